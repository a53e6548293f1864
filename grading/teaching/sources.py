"""Chooses the lessons, and reads the files that their slides and questions are written in."""

from pathlib import Path

from grading.lessons.manifest import Lesson, load_course, named_lessons
from grading.system import paths
from grading.system.errors import CourseError


def read_text(path: Path) -> str:
    """Whatever its line ends, and with or without a byte order mark."""
    try:
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        raise CourseError(f"{paths.shown(path)} is not UTF-8 text; save it as that") from error


def chosen_lessons(wanted: str | None) -> list[Lesson]:
    """All, or those in a list such as `03-07,06b`. A blank form stands for its lesson."""
    course = load_course()
    named = course if wanted is None else named_lessons(course, wanted)
    names = {lesson.first_form.name for lesson in named}
    return [lesson for lesson in course if lesson.name in names]
