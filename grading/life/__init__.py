"""Prepares what the `life` program needs for `run`, `view` and `bench`, and starts it."""
