"""Reads `overrides.csv`, the instructor's own points. Grading never writes to it."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TypeAlias

from grading.classroom.selection import numbered_lesson
from grading.classroom.students import Platform, Student
from grading.documents.tables import Row, Table, parse_number, read_table
from grading.documents.text import comparable, number, printable
from grading.lessons.manifest import Lesson

COLUMNS = ("student", "lesson", "points", "reason")
# In place of a lesson: points added to the total, such as a late penalty or written answers.
EXTRA = "extra"
# A student with no submission is added on purpose, so that a misspelt name adds nobody.
_ABSENT = re.compile(
    r"absent\s*:\s*(?P<name>.+?)(?:\s*\((?P<id>\d+)\))?", re.IGNORECASE | re.DOTALL
)


@dataclass(frozen=True)
class Override:
    """`lesson` is a lesson's name, or EXTRA."""

    lesson: str
    points: float
    reason: str


Overrides: TypeAlias = dict[Student, list[Override]]
# What a term's roster calls the owner of a submission.
OtherNames: TypeAlias = Callable[[Student], Iterable[str]]


def no_other_names(_student: Student) -> Iterable[str]:
    """Outside a term."""
    return ()


def _names(student: Student) -> set[str]:
    """What the instructor may have typed, or copied from grades.csv."""
    names = {student.name, f"'{student.name}", student.id, str(student)}
    # A spreadsheet turns the folder name 00123 into the number 123.
    if student.name.isdecimal():
        names.add(student.name.lstrip("0"))
    return {comparable(name) for name in names if name}


class _Roster:
    """Finds the student whom a row names."""

    def __init__(self, table: Table, students: Sequence[Student], other_names: OtherNames) -> None:
        self._table, self._other_names = table, other_names
        self._known: dict[str, list[Student]] = {}
        platforms = {student.platform for student in students} - {"none"}
        self._platform: Platform = platforms.pop() if len(platforms) == 1 else "none"
        for student in students:
            self._add(student)
        for row in table.rows:
            if (absent := self._absent(row)) and not self._matches(absent.id or absent.name):
                self._add(absent)

    def _add(self, student: Student) -> None:
        for name in _names(student) | set(map(comparable, self._other_names(student))):
            self._known.setdefault(name, []).append(student)

    def _absent(self, row: Row) -> Student | None:
        typed = _ABSENT.fullmatch(self._table.cell(row, "student"))
        if typed is None:
            return None
        name = printable(" ".join(typed["name"].split()), 200)
        return Student(name, typed["id"], self._platform) if typed["id"] else Student(name)

    def _matches(self, typed: str) -> list[Student]:
        matches = self._known.get(comparable(typed), [])
        return [student for student in matches if str(student) == typed] or matches

    def student_of(self, row: Row) -> Student:
        absent = self._absent(row)
        typed = (absent.id or absent.name) if absent else self._table.cell(row, "student")
        matches = self._matches(typed)
        if not matches:
            raise self._table.error(
                row,
                f"no submission is from {typed!r}; use a name or id from grades.csv. For a "
                'student who handed in nothing, write "absent: NAME", or "absent: NAME (ID)"',
            )
        if len(matches) > 1:
            choices = " or ".join(repr(str(student)) for student in matches)
            raise self._table.error(row, f"{typed!r} could be {choices}; write one of those")
        return matches[0]


def _one_lesson(typed: str, course: Sequence[Lesson]) -> Lesson | None:
    """`3-4` and `3 and 4` start with a lesson's number too. A spreadsheet may write `3.0`."""
    lesson = numbered_lesson(typed, course)
    numbers = {int(digits) for digits in re.findall(r"\d{1,9}", typed)}
    own = re.findall(r"\d{1,9}", f"0 {lesson.name} {lesson.title}") if lesson else []
    return lesson if numbers <= set(map(int, own)) else None


def _override(table: Table, row: Row, course: Sequence[Lesson]) -> Override:
    points = parse_number(table.cell(row, "points"))
    if points is None:
        raise table.error(row, f"points must be a number, not {table.cell(row, 'points')!r}")
    reason = printable(" ".join(table.cell(row, "reason").split()), 2000)
    typed = table.cell(row, "lesson")
    if comparable(typed) == EXTRA:
        return Override(EXTRA, points, reason)
    lesson = _one_lesson(typed, course)
    if lesson is None:
        raise table.error(row, f'there is no lesson {typed!r}; write its number, or "{EXTRA}"')
    if not 0 <= points <= lesson.points:
        worth = f"{lesson.name} is worth 0 to {number(lesson.points)} points, not {number(points)}"
        raise table.error(row, f'{worth}; for a bonus or a penalty use "{EXTRA}"')
    return Override(lesson.name, points, reason)


def _is_an_override(cells: list[str], course: Sequence[Lesson]) -> bool:
    """In columns of any order: a student, a lesson and points."""
    words = [cell.strip(' "') for cell in cells if cell.strip(' "')]
    return len(words) >= 3 and any(
        (comparable(lesson) == EXTRA or _one_lesson(lesson, course))
        and any(parse_number(points) is not None for points in words[:at] + words[at + 1 :])
        for at, lesson in enumerate(words[: 2 * len(COLUMNS)])
    )


def read_overrides(
    path: Path,
    students: Sequence[Student],
    course: Sequence[Lesson],
    other_names: OtherNames = no_other_names,
) -> Overrides:
    """Each student's overrides. A row that cannot be applied is an error, never passed over.

    The result may hold students who are not among `students`: those marked as absent.
    """
    table = read_table(path, COLUMNS[:3], is_row=lambda cells: _is_an_override(cells, course))
    roster = _Roster(table, students, other_names)
    overrides: Overrides = {}
    for row in table.rows:
        student, override = roster.student_of(row), _override(table, row, course)
        earlier = overrides.setdefault(student, [])
        if override.lesson != EXTRA and any(each.lesson == override.lesson for each in earlier):
            raise table.error(row, f"{student} already has an override for {override.lesson}")
        earlier.append(override)
    return overrides
