"""Labelled data sets from many episodes. See docs/datasets.md."""
