"""Recordings: a folder with a video, metrics, a manifest and the streams asked for. See docs/formats.md."""
