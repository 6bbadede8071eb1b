"""Views, the overlay and the keys of a live viewport."""
