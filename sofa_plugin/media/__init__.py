"""Pictures, videos and tables on disk."""
