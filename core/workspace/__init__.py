"""The SQLite store and the run folders."""
