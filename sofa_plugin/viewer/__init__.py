"""`surreal view`: a window on the embedded host, for people without runSofa."""
