"""Every file that is made from the gradebook."""

import hashlib
import re
from collections import Counter
from collections.abc import Iterator, Sequence

from grading.documents.tables import table_bytes
from grading.term import folder, tables
from grading.term.aliases import Aliases
from grading.term.archives import canvas_archive, moodle_archive
from grading.term.gradebook import Gradebook, folder_of
from grading.term.leaderboard import Ranking, leaderboard_html
from grading.term.marks import Mark
from grading.term.roster import Person
from grading.term.statements import assignment_statement, term_statement


def _file_names(people: Sequence[Person]) -> dict[Person, str]:
    """Safe in a path, and each person's alone."""
    names = {
        person: re.sub(r"[^\w.-]+", "_", str(person)).strip("._-")[:55] or "student"
        for person in people
    }
    uses = Counter(name.casefold() for name in names.values())
    for person, name in names.items():
        if uses[name.casefold()] > 1:
            names[person] = f"{name}_{hashlib.sha256(person.id.encode()).hexdigest()[:8]}"
    return names


def _imports(place: str, column: tables.Column) -> Iterator[tuple[str, bytes]]:
    if column.points:
        yield place + folder.CANVAS, table_bytes(tables.canvas_rows(column))
        yield place + folder.MOODLE, table_bytes(tables.moodle_rows(column))


def output_files(
    book: Gradebook, rankings: Sequence[Ranking], aliases: Aliases | None
) -> Iterator[tuple[str, bytes]]:
    """Names and contents, one at a time, so that the class's feedback is never held at once."""
    term = book.term

    def alias(person: Person) -> str:
        return aliases.of(person) if aliases else ""

    def statement(person: Person, mark: Mark) -> bytes:
        return assignment_statement(term, person, mark, alias(person))

    for person, name in _file_names(book.roster.people).items():
        text = term_statement(term, person, book.marks[person], alias(person))
        yield f"{folder.FEEDBACK}/{name}.txt", text
    for assignment in term.assignments:
        marks, place = book.marks_in(assignment), f"{folder_of(assignment)}/"
        if not any(mark.is_graded for mark in marks.values()):
            continue
        yield f"{place}marks.csv", table_bytes(tables.assignment_rows(book, assignment))
        yield from _imports(place, tables.assignment_column(book, assignment))
        if archive := canvas_archive(marks, statement, book.warnings.append):
            yield f"{place}canvas-feedback.zip", archive
        if archive := moodle_archive(marks, statement):
            yield f"{place}moodle-feedback.zip", archive
    if aliases:
        yield folder.LEADERBOARD, leaderboard_html(term.name, rankings, aliases).encode()
    yield from _imports("", tables.total_column(book))
    yield folder.GRADEBOOK, table_bytes(tables.gradebook_rows(book))
