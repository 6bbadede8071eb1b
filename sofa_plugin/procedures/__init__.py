"""A kit for training tasks."""
