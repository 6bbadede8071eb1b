"""Working on images, videos and recordings that are on the disk."""
