"""Runs the project's own tests, each in a process of its own, on all cores."""
