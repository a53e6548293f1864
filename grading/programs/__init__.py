"""Builds and runs a user's own CUDA program, for `./course exec`."""
