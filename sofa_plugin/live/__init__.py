"""What a running viewport has, on either host: Data, keys, views, the overlay and recording."""
