"""Images, videos, tables, annotations and output folders."""
