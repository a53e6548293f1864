"""Fills in the grading worksheet that an instructor downloaded from a Moodle assignment."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from grading.classroom.gradebook import Grade
from grading.classroom.selection import Submission
from grading.classroom.students import Student
from grading.documents.tables import (
    MissingColumnsError,
    Row,
    Table,
    parse_number,
    read_table,
    table_bytes,
)
from grading.documents.text import comparable, number, printable
from grading.system import paths
from grading.system.errors import CourseError

GRADE_COLUMN = "Grade"
_COMMENT_START = "Points by lesson:"
_STATUS_COLUMNS = ("Status", "Statut", "Estado", "Stato")
_IDENTIFIER = re.compile(r"\D+(\d+)")


@dataclass(frozen=True)
class FilledWorksheet:
    """The rows to upload, and the students for whom the worksheet had no row."""

    rows: list[list[str]]
    unmatched: list[Student]
    has_status: bool


class Worksheet:
    """Reading it checks it, so that a wrong file is refused before any grading."""

    def __init__(
        self, path: Path, grade_column: str = GRADE_COLUMN, *, was_filled: bool = False
    ) -> None:
        """With `was_filled` it is an earlier run's result, whose grades may be out of date."""
        # Only numbers are read and written, so names in another encoding can pass through as is.
        try:
            self._table = read_table(path, [grade_column], errors="surrogateescape", is_row=_is_row)
        except MissingColumnsError as error:
            advice = "if Moodle is in another language, name that column with --moodle-column"
            raise CourseError(f"{error}; {advice}") from error
        self._grade = self._table.column(grade_column) or 0
        # In every language the identifier comes first, and the maximum follows the grade.
        self._identifier = self._table.column("Identifier") or 0
        maximum = self._table.column("Maximum Grade")
        self._maximum = self._grade + 1 if maximum is None else maximum
        if self._maximum >= len(self._table.header):
            raise CourseError(f'{paths.shown(path)} has no column "Maximum Grade"')
        self._rows: dict[str, Row] = {}
        for row in self._table.rows:
            self._maximum_of(row)
            if self._rows.setdefault(self._participant(row), row) is not row:
                raise self._table.error(row, f"participant {self._participant(row)} is here twice")
        self._by_name = _rows_by_name(self._table)
        self._comments = self._table.column("Feedback comments")
        statuses = (self._table.column(name) for name in _STATUS_COLUMNS)
        self._status = next((column for column in statuses if column is not None), None)
        for row in self._table.rows if was_filled else ():
            self._empty(row)

    def _empty(self, row: Row) -> None:
        """Moodle skips a row with no grade, so one that was entered there by hand is safe."""
        row.cells[self._grade] = ""
        if self._comments is not None and _is_ours(row.cells[self._comments]):
            row.cells[self._comments] = ""

    def blank(self) -> bytes:
        """The worksheet as it was read, for the next run."""
        return table_bytes([self._table.header, *(row.cells for row in self._table.rows)])

    def others_than(self, students: Sequence[Student]) -> list[Student]:
        """Those who are enrolled, and handed in nothing."""
        present = {row.line for row in map(self._row_of, students) if row}
        return [
            Student(printable(self._name_in(row), 200), participant, "moodle")
            for participant, row in self._rows.items()
            if row.line not in present
        ]

    def _name_in(self, row: Row) -> str:
        """In every language the name follows the identifier, unless marking is blind."""
        name = self._table.column("Full name") or self._identifier + 1
        return row.cells[self._identifier if name in (self._status, self._grade) else name].strip()

    def mark_lateness(self, submissions: Sequence[Submission]) -> None:
        """Moodle's download says nothing of it."""
        for submission in submissions:
            row = self._row_of(submission.student)
            if row and self._status is not None and (late := _lateness(row.cells[self._status])):
                submission.late = True
                submission.notes.append(f"Moodle says: {printable(late, 200)}")

    def _participant(self, row: Row) -> str:
        identifier = row.cells[self._identifier].strip()
        if match := _IDENTIFIER.fullmatch(identifier):
            return match[1]
        raise self._table.error(row, f'expected an id like "Participant 12", not {identifier!r}')

    def _maximum_of(self, row: Row) -> float:
        text = row.cells[self._maximum].strip()
        # Moodle writes two decimals, so three digits after a mark could be either kind of mark.
        maximum = None if re.fullmatch(r"\d+[.,]\d{3}", text) else parse_number(text)
        if maximum is None or maximum <= 0:
            raise self._table.error(row, f"the maximum grade must be a plain number, not {text!r}")
        return maximum

    def _row_of(self, student: Student) -> Row | None:
        if student.platform == "moodle":
            return self._rows.get(student.id)
        rows = self._by_name.get(comparable(student.name), [])
        return rows[0] if len(rows) == 1 else None

    def filled(self, grades: Sequence[Grade], possible: float) -> FilledWorksheet:
        """Totals are scaled to the worksheet's maximum. All other rows stay as they were."""
        table, comments = self._table, self._comments
        cells = {row.line: row.cells[: len(table.header)] for row in table.rows}
        unmatched, taken = [], set()
        for grade in grades:
            row = self._row_of(grade.student)
            if row is None or row.line in taken:
                unmatched.append(grade.student)
                continue
            taken.add(row.line)
            if grade.total is None:
                continue
            # Moodle skips a grade above the maximum without a word.
            share = min(1.0, grade.total / possible) if possible else 0.0
            points = f"{share * self._maximum_of(row):.2f}"
            uses_comma = "," in row.cells[self._maximum]
            cells[row.line][self._grade] = points.replace(".", ",") if uses_comma else points
            if comments is not None and _is_ours(row.cells[comments]):
                cells[row.line][comments] = _comment(grade)
        header = [name.strip() for name in table.header]
        return FilledWorksheet([header, *cells.values()], unmatched, self._status is not None)


def _is_row(cells: list[str]) -> bool:
    """A title may end in a number too, but has no maximum grade beside it."""
    has_maximum = any(re.fullmatch(r"\d+[.,]\d\d", cell.strip()) for cell in cells)
    return has_maximum and _IDENTIFIER.fullmatch(cells[0].strip()) is not None


def _lateness(status: str) -> str:
    """From "Submitted for grading - 2 days 3 hours late - Graded", in any language.

    The other parts that hold a number, an extension and an overdue notice, also hold a colon.
    """
    parts = re.split(r"\s[-\N{EN DASH}\N{EM DASH}]\s", status)[1:]
    return next((part.strip() for part in parts if re.fullmatch(r"[^:]*\d[^:]*", part)), "")


def _rows_by_name(table: Table) -> dict[str, list[Row]]:
    """For submissions that did not come from Moodle, in folders named after their students."""
    rows: dict[str, list[Row]] = {}
    for row in table.rows:
        email = table.cell(row, "Email address")
        names = (table.cell(row, "Full name"), table.cell(row, "ID number"), email)
        for name in set(map(comparable, (*names, email.partition("@")[0]))):
            rows.setdefault(name, []).append(row)
    return rows


def _is_ours(comment: str) -> bool:
    """An instructor's own words are never replaced."""
    return re.fullmatch(rf"({_COMMENT_START}[ \d:./,]*)?", comment.strip()) is not None


def _comment(grade: Grade) -> str:
    points = (
        f"{score.lesson.number}: {number(score.points)}/{number(score.lesson.points)}"
        for score in grade.scores
    )
    return f"{_COMMENT_START} {', '.join(points)}"
