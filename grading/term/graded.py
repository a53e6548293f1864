"""Reads what `./course grade` left in an assignment's results folder, and changes none of it."""

import functools
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from grading.classroom.feedback import FEEDBACK_FILE
from grading.classroom.overrides import EXTRA, Override, read_overrides
from grading.classroom.results_folder import CANVAS, FEEDBACK, GRADES, ResultsFolder
from grading.classroom.students import Platform, Student
from grading.classroom.verdict import UNDECIDED
from grading.documents.tables import Row, Table, parse_number, read_table
from grading.documents.text import number
from grading.lessons.manifest import Lesson
from grading.system import paths
from grading.system.errors import CourseError
from grading.term.roster import Roster
from grading.term.settings import Assignment
from grading.term.sheets import Columns


@dataclass(frozen=True)
class Work:
    """One row of `grades.csv`. `folder` is the student's under `feedback/`."""

    student: Student
    total: float | None
    extra: float | None
    is_flagged_late: bool
    folder: Path | None
    is_out_of_date: bool = False  # Its overrides have changed since it was graded.

    def feedback(self) -> str:
        """What `grade` told the student."""
        return (self.folder / FEEDBACK_FILE).read_text("utf-8", "replace") if self.folder else ""

    def versions(self) -> set[str]:
        """The variants that it was graded as, each as `NN=CODE`, from the command for an appeal."""
        found = re.search(r" --variants (\S+).*\n?\Z", self.feedback())
        return set(found[1].split(",")) if found else set()

    def may_hold_more(self) -> bool:
        """Whether written answers could have been handed in, and yet not be in `folder`."""
        text = self.feedback()
        return not text or re.search(rf"(?m)^Not taken:|^\S+: {UNDECIDED}\b", text) is not None


@dataclass(frozen=True)
class Graded:
    """`possible` is what the code was out of when it was graded."""

    works: list[Work]
    possible: float
    warnings: list[str] = field(default_factory=list)


def _platform(results: Path, students: Sequence[tuple[str, str]]) -> Platform:
    """No file records it, but `canvas.csv` gives an id only if it is Canvas's."""
    names = {name for name, id_ in students if id_ and name != "anon"}
    if (results / CANVAS).is_file():
        table = read_table(results / CANVAS, ["Student", "ID"], errors="replace")
        columns = Columns(table)
        rows = [row for row in table.rows if columns.first(row, "Student") in names]
        if rows:
            return "canvas" if any(columns.first(row, "ID") for row in rows) else "moodle"
    return "canvas" if all(name == "".join(name.lower().split()) for name in names) else "moodle"


def _students(results: Path, table: Table) -> list[Student]:
    columns = Columns(table)
    found = [(columns.first(row, "student"), columns.first(row, "id")) for row in table.rows]
    platform = _platform(results, found)
    return [
        Student(
            name, id_, "none" if not id_ else "canvas-anonymous" if name == "anon" else platform
        )
        for name, id_ in found
    ]


def _feedback(results: Path, students: Sequence[Student]) -> tuple[dict[str, Path], float | None]:
    """Each student's folder, by the heading of the feedback in it, and what that is out of."""
    wanted, folders, possible = set(map(str, students)), {}, None
    for file in sorted((results / FEEDBACK).glob(f"*/{FEEDBACK_FILE}")):
        with file.open(encoding="utf-8", errors="replace") as text:
            heading, total = text.readline().strip(), text.readline()
        parts = heading.removesuffix(" (handed in late)").split(": ")
        endings = (": ".join(parts[start:]).strip() for start in range(1, len(parts)))
        if student := next((ending for ending in endings if ending in wanted), None):
            folders[student] = file.parent
            if found := re.match(r"Total: \S+ of ([\d.]+) points", total):
                possible = parse_number(found[1])
    return folders, possible


def _points(table: Table, row: Row, text: str) -> float | None:
    if text and parse_number(text) is None:
        raise table.error(row, f"{text!r} is not a number of points")
    return parse_number(text)


def _differ(overrides: list[Override], columns: Columns, row: Row) -> bool:
    """Whether the row was written with other overrides than these."""
    extra = sum(each.points for each in overrides if each.lesson == EXTRA)
    own = [each for each in overrides if each.lesson != EXTRA and columns.has(each.lesson)]
    applied = re.findall(r"(?:^|\| )\S+: set to \S+ by override", columns.first(row, "notes"))
    return (
        number(extra) != number(parse_number(columns.first(row, EXTRA)) or 0)
        or len(applied) > len(own)
        or any(
            number(each.points) != number(parse_number(columns.first(row, each.lesson)))
            for each in own
        )
    )


def read_graded(
    assignment: Assignment, lessons: Sequence[Lesson], course: Sequence[Lesson], roster: Roster
) -> Graded | None:
    """None if it has not been graded yet."""
    results = ResultsFolder(assignment.results)
    if not (results.path / GRADES).is_file():
        return None
    if (results.path / "run.json").exists():
        results.last_run()  # Refuses a format of the future.
    table = read_table(results.path / GRADES, ["student", "id", "total"])
    columns, students = Columns(table), _students(results.path, table)
    there = [title.strip() for title in table.header if re.match(r"\s*\d", title)]
    if set(map(str.lower, there)) != {lesson.name.lower() for lesson in lessons}:
        raise CourseError(
            f"{paths.shown(table.path)} is for {', '.join(there) or 'no lesson'}, but "
            f"{assignment.name} has lessons = {assignment.lessons}; correct that, or grade again"
        )
    folders, possible = _feedback(results.path, students)
    warnings, overrides = [], None
    try:
        if results.overrides.is_file():
            names = functools.partial(roster.names_of, assignment.name)
            overrides = read_overrides(results.overrides, students, course, names)
    except CourseError as error:
        warnings.append(f"{error}. Its changes count only once you grade {assignment.name} again")
    works = [
        Work(
            student,
            total=_points(table, row, columns.first(row, "total")),
            extra=_points(table, row, columns.first(row, EXTRA)),
            is_flagged_late=bool(columns.first(row, "late")),
            folder=folders.get(str(student)),
            is_out_of_date=overrides is not None
            and _differ(overrides.get(student, []), columns, row),
        )
        for student, row in zip(students, table.rows, strict=True)
    ]
    if set(overrides or ()) - set(students) or any(work.is_out_of_date for work in works):
        warnings.append(
            f"{paths.shown(results.overrides)} has changed; grade {assignment.name} again"
        )
    if possible is None:
        possible = sum(lesson.points for lesson in lessons)
    return Graded(works, possible, warnings)
