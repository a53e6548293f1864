"""The course's manifest, and each lesson's starter, edits and student's file."""
