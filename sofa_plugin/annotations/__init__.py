"""Masks and polygons as people have them, read as label maps."""
