"""A frame, its camera and its ground truth."""
