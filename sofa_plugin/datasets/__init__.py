"""Labelled data sets from many runs. See docs/datasets.md."""
