"""Moodle's grading worksheet, which says who a participant is and when they handed in."""

import re
from dataclasses import dataclass
from pathlib import Path

from grading.classroom.results_folder import MOODLE, ResultsFolder
from grading.documents.tables import MissingColumnsError, read_table
from grading.system import paths
from grading.system.errors import CourseError
from grading.term.people import Person, person_in
from grading.term.settings import Assignment
from grading.term.sheets import Columns


@dataclass(frozen=True)
class Participant:
    """`id` holds for this assignment only. `handed_in` is as Moodle wrote it."""

    id: str
    person: Person
    handed_in: str
    status: str
    file: Path

    @property
    def is_late(self) -> bool:
        """As in "Submitted for grading - 2 days 3 hours late"."""
        return re.search(r"\d[^:-]* late\b", self.status) is not None

    @property
    def has_extension(self) -> bool:
        """As in "Submitted for grading - Extension granted until: ..."."""
        return "extension granted" in self.status.lower()

    @property
    def has_handed_in(self) -> bool:
        """A draft does not count."""
        return self.status.lower().startswith("submitted")


def participants_of(assignment: Assignment) -> list[Participant]:
    """From the worksheet that the term names, or else the one that `grade` was given."""
    results = ResultsFolder(assignment.results)
    named = assignment.worksheet
    if named and not named.is_file() and (results.path / "run.json").exists():
        raise CourseError(
            f"{paths.shown(named)}, the worksheet of {assignment.name}, is not a file"
        )
    candidates = (named, results.worksheet, results.path / MOODLE)
    path = next((each for each in candidates if each and each.is_file()), None)
    if path is None:
        return []
    try:
        table = read_table(path, ["Identifier"], errors="replace")
    except MissingColumnsError as error:
        if named:
            raise CourseError(f"{error}; download it with Moodle set to English") from error
        return []  # It is in another language. grades.csv still says who was late.
    columns, participants = Columns(table), []
    for row in table.rows:
        if found := re.fullmatch(r"\D+(\d+)", columns.first(row, "Identifier")):
            time = columns.first(row, "Last modified (submission)").strip("-")
            status = columns.first(row, "Status")
            participants.append(Participant(found[1], person_in(columns, row), time, status, path))
    return participants
