"""Counts what kernels do, says what limits them, and estimates their time, with no GPU."""
