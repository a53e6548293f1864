"""Tells whose work a file or folder is, from the name that Canvas, Moodle or a person gave it."""

import re
from dataclasses import dataclass
from typing import Literal, TypeAlias

from grading.classroom.entries import Entry

Platform: TypeAlias = Literal["canvas", "canvas-anonymous", "moodle", "none"]

# The plugin is `file` or `onlinetext`. With no folder for each student, the file's name follows.
_MOODLE = re.compile(r"(?P<name>.+?)_(?P<id>\d+)_assignsubmission_[a-z]+(?:_(?P<original>.*))?")
# After the student comes an attachment's number and name, or a typed text or a link.
_CANVAS_UPLOAD = r"_(?:(?P<attachment>\d+)_(?P<original>.+)|(?P<page>text|link)\.html)"
_CANVAS = re.compile(rf"(?P<name>\S*?)(?P<late>_late)?_(?P<id>\d+){_CANVAS_UPLOAD}", re.IGNORECASE)
_CANVAS_ANONYMOUS = re.compile(
    rf"(?P<late>late_)?(?P<name>anon)_(?P<id>[a-z0-9]{{5}}){_CANVAS_UPLOAD}", re.IGNORECASE
)
_PATTERNS: tuple[tuple[Platform, re.Pattern[str]], ...] = (
    ("moodle", _MOODLE),
    ("canvas-anonymous", _CANVAS_ANONYMOUS),
    ("canvas", _CANVAS),
)
_EXTENSION = re.compile(r"\.(zip|tar(\.\w+)?|tgz|rar|7z|cu|cpp|pdf|txt|md|html)$", re.IGNORECASE)


@dataclass(frozen=True, order=True)
class Student:
    """`id` is the platform's, and is empty where there is no platform."""

    name: str
    id: str = ""
    platform: Platform = "none"

    def __str__(self) -> str:
        return f"{self.name} ({self.id})" if self.id else self.name


@dataclass(frozen=True)
class Upload:
    """One thing that a student handed in. Of two, the one with the higher `sequence` is later."""

    student: Student
    entry: Entry
    original_name: str
    late: bool = False
    sequence: int = 0


def plain_upload(entry: Entry) -> Upload:
    """A folder or a file that is simply named after its student."""
    if entry.kind == "folder":
        return Upload(Student(entry.name), entry, "")
    # The name is the student's, so a number in it says nothing about a lesson.
    name = _EXTENSION.sub("", entry.name) or entry.name
    return Upload(Student(name), entry, "submission" + entry.name[len(name) :])


def is_platform_name(name: str) -> bool:
    """Whether it would be read as Canvas's or Moodle's."""
    return any(pattern.fullmatch(name) for _, pattern in _PATTERNS)


def platform_upload(entry: Entry) -> Upload | None:
    """A folder or a file from a bulk download, or None if its name is not of that kind."""
    for platform, pattern in _PATTERNS:
        if match := pattern.fullmatch(entry.name):
            found = match.groupdict("")
            return Upload(
                Student(found["name"], found["id"], platform),
                entry,
                original_name=found["original"] or ("" if entry.kind == "folder" else entry.name),
                late=bool(found.get("late")),
                sequence=int(found.get("attachment", "")[:18] or 0),
            )
    return None
