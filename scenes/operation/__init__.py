"""The operation: its instruments, phases and script, who moves them, and the score."""
