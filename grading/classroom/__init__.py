"""Grades a whole class.

A run goes one way: `intake` finds each student's lesson files, `jobs` grades those that the
`store` has no verdict for, `gradebook` adds up, and `outputs` writes what the instructor reads.
"""
