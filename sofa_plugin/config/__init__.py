"""Settings, the options of a run, and the table of streams."""
