"""Reads a list of people as Canvas, Moodle, Gradescope or a spreadsheet writes it."""

import re
from dataclasses import dataclass
from pathlib import Path

from grading.documents.tables import Row
from grading.documents.text import comparable, printable
from grading.system import paths
from grading.system.errors import CourseError
from grading.term.sheets import Columns, table_with_any

_NAMES = ("student", "full name", "student name", "name")
_FIRST_NAMES = ("first name", "given name", "forename")
_LAST_NAMES = ("last name", "surname", "family name")
_NUMBERS = ("sis user id", "id number", "student id", "student number", "sid", "student sis id")
_LOGINS = ("sis login id", "login", "login id", "username", "user name", "netid")
_EMAILS = ("email address", "email")


@dataclass(frozen=True)
class Person:
    """`id` is the first of `identifiers`, or the name if there is none."""

    id: str
    name: str
    identifiers: tuple[str, ...] = ()
    canvas_id: str = ""
    number: str = ""  # The institution's.
    login: str = ""
    email: str = ""

    def __str__(self) -> str:
        return self.name if self.id == self.name else f"{self.name} ({self.id})"


def id_key(identifier: str) -> str:
    """A spreadsheet turns 00123 into 123, or into 123.0."""
    found = re.fullmatch(r"0*(\d+)(?:[.,]0{1,2})?", identifier.strip())
    return found[1] if found else comparable(identifier)


def person_in(columns: Columns, row: Row) -> Person:
    """Moodle's "Identifier" is left out: it numbers a participant of one assignment."""

    def cells(*titles: str) -> list[str]:
        found = (" ".join(cell.split()) for cell in columns.every(row, *titles))
        return [printable(cell, 200) for cell in found if cell != "-"]

    is_canvas = columns.has("sis user id", "sis login id")
    canvas = cells("canvas id", "canvas user id", *["id"] * is_canvas)
    numbers = cells(*_NUMBERS, *["id", "user id"] * (not is_canvas))
    logins, emails = cells(*_LOGINS), cells(*_EMAILS)
    identifiers = tuple(dict.fromkeys([*canvas, *numbers, *logins, *emails]))
    given, family, whole = cells(*_FIRST_NAMES)[:1], cells(*_LAST_NAMES)[:1], cells(*_NAMES)[:1]
    # Beside only one of the two, "name" is the other.
    parts = [*given, *family] if given and family else [*given, *whole, *family]
    name = " ".join(parts) or next(iter(identifiers), "")
    firsts = (next(iter(each), "") for each in (canvas, numbers, logins, emails))
    return Person(next(iter(identifiers), name), name, identifiers, *firsts)


def _is_nobody(person: Person) -> bool:
    """Canvas's export has a row of maxima, and its own test student, who has no number."""
    name = comparable(person.name)
    is_test = name == "test student" and bool(person.canvas_id) and not person.number
    is_blank = not any(map(str.isalnum, name))
    return is_blank or is_test or name in ("points possible", "student, test")


def read_people(path: Path) -> list[Person]:
    """In the file's order. Somebody in two sections is listed once."""
    titles = (*_NAMES, *_FIRST_NAMES, *_LAST_NAMES, *_EMAILS, *_LOGINS, *_NUMBERS, "id")
    table = table_with_any(path, titles)
    columns, header = Columns(table), list(map(comparable, table.header))
    people: dict[str, tuple[Person, int]] = {}
    for row in table.rows:
        person = person_in(columns, row)
        if _is_nobody(person) or list(map(comparable, row.cells)) == header:
            continue
        for identifier in person.identifiers:
            if re.fullmatch(r"\d[.,]\d+e\+\d+", identifier, re.IGNORECASE):
                raise table.error(row, f"a spreadsheet has rounded an id to {identifier}")
        earlier, line = people.setdefault(id_key(person.id), (person, row.line))
        if line != row.line and (earlier != person or not person.identifiers):
            problem = f"{person.id!r} is on line {line} too; give each student an id of their own"
            raise table.error(row, problem)
    if not people:
        raise CourseError(f"{paths.shown(path)} lists nobody")
    return [person for person, _ in people.values()]
