"""Masks, polygons and class tables, as other tools save them."""
