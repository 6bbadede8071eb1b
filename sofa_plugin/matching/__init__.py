"""Fitting a style, a microscope and a camera to real video."""
