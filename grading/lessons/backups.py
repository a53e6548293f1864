"""Replaces a student's lesson file, and never without keeping what it held."""

import hashlib
from pathlib import Path

from grading.lessons.manifest import Lesson
from grading.system import paths
from grading.system.files import write_atomically

FOLDER = paths.ROOT / ".course"


def replace_student_file(lesson: Lesson, text: str, *, by: str) -> Path | None:
    """Returns the backup, which lies in `.course/before-BY`. None if there was no file."""
    own, backup = lesson.student_file, None
    if own.exists():
        content = own.read_bytes()
        # Named by content, so that a later backup cannot overwrite an earlier one.
        name = f"{hashlib.sha256(content).hexdigest()[:8]}-{own.name}"
        backup = FOLDER / f"before-{by}" / lesson.name / name
        write_atomically(backup, content)
    write_atomically(own, text.encode())
    return backup
