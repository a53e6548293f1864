"""Grades one file or a whole checkout, and puts the result into words."""
