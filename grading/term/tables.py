"""The rows of the term's gradebook, and of the files that Canvas and Moodle import."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

from grading.documents.text import count, number
from grading.term import clock
from grading.term.gradebook import Gradebook
from grading.term.marks import Mark, percentage, percentage_so_far
from grading.term.roster import Person
from grading.term.settings import Assignment


def _cell(mark: Mark) -> str:
    return "excused" if mark.is_excused else number(mark.points)


def _note(mark: Mark) -> str:
    notes = ["extension"] * (mark.deadline != mark.assignment.due)
    if mark.points is not None and mark.work is None:
        notes.append("nothing handed in")
    if mark.lateness.days != 0:
        days = mark.lateness.days
        notes.append(f"{count(days, 'day')} late" if days else "late")
    if mark.grace_used:
        notes.append(count(mark.grace_used, "grace day"))
    if mark.points is not None and mark.penalty:
        notes.append(f"{number(mark.penalty)} off")
    return f"{mark.assignment.name}: {', '.join(notes)}" if notes else ""


def gradebook_rows(book: Gradebook) -> Iterator[list[str]]:
    """Points for each assignment, and the totals as percentages."""
    names = [assignment.name for assignment in book.term.assignments]
    yield ["student", "id", "email", *names, "so far", "total", "grace left", "waiting", "notes"]
    for person, marks in book.marks.items():
        waiting = (
            f"{one.assignment.name}: {', '.join(one.waiting)}" for one in marks if one.waiting
        )
        yield [
            *(person.name, person.id, person.email or person.login * ("@" in person.login)),
            *map(_cell, marks),
            number(percentage_so_far(marks)),
            number(percentage(marks)),
            number(marks[-1].grace_left),
            " | ".join(waiting),
            " | ".join(filter(None, map(_note, marks))),
        ]


def assignment_rows(book: Gradebook, assignment: Assignment) -> Iterator[list[str]]:
    """Each step from the code's points to the mark."""
    yield [
        *("student", "id", "submission", "code", "written", "deadline", "handed in"),
        *("days late", "grace days", "penalty", "points", "out of", "waiting"),
    ]
    zone = book.term.zone
    for person, mark in book.marks_in(assignment).items():
        work, handed_in, is_known = mark.work, mark.lateness.handed_in, mark.points is not None
        is_marked = mark.written and all(each.points is not None for each in mark.written)
        yield [
            *(person.name, person.id, str(work.student) if work else ""),
            number(work.total if work else None),
            number(mark.written_points if is_marked else None),
            clock.shown(mark.deadline, zone),
            clock.shown(handed_in, zone) if handed_in else "",
            number(mark.lateness.days if work else None),
            number(mark.grace_used if is_known else None),
            number(mark.penalty if is_known else None),
            *(_cell(mark), number(mark.possible), ", ".join(mark.waiting)),
        ]


@dataclass(frozen=True)
class Column:
    """One column of a platform's gradebook. None stands for excused, and a blank is left out."""

    title: str
    out_of: float
    points: Mapping[Person, float | None]


def _as_the_platform_knows(person: Person, marks: list[Mark]) -> Person:
    """A download or a worksheet may say what the roster does not."""
    students = (mark.work.student for mark in marks if mark.work)
    ids = (student.id for student in students if student.platform == "canvas")
    emails = (mark.participant.person.email for mark in marks if mark.participant)
    canvas_id, email = person.canvas_id or next(ids, ""), next(filter(None, emails), person.email)
    return replace(person, canvas_id=canvas_id, email=email)


def assignment_column(book: Gradebook, assignment: Assignment) -> Column:
    """Scaled to the assignment's "platform points"."""
    marks = book.marks_in(assignment)
    possible = next(iter(marks.values())).possible
    out_of = assignment.platform_points or possible
    points = {
        _as_the_platform_knows(person, book.marks[person]): (
            None if mark.points is None else mark.points * (out_of / possible if possible else 1)
        )
        for person, mark in marks.items()
        if mark.is_excused or mark.points is not None
    }
    return Column(assignment.title, out_of, points)


def total_column(book: Gradebook) -> Column:
    """Only totals that are final."""
    points = {
        _as_the_platform_knows(person, marks): total
        for person, marks in book.marks.items()
        if (total := percentage(marks)) is not None
    }
    return Column(f"{book.term.name} total", 100, points)


def canvas_rows(column: Column) -> Iterator[list[str]]:
    """A blank cell could erase a grade that was entered by hand, so each column has a file."""
    yield ["Student", "ID", "SIS User ID", "SIS Login ID", "Section", column.title]
    yield ["Points Possible", "", "", "", "", number(column.out_of)]
    for one, points in column.points.items():
        grade = "EX" if points is None else number(points)
        yield [one.name, one.canvas_id, one.number, one.login or one.email, "", grade]


def moodle_rows(column: Column) -> Iterator[list[str]]:
    """For the gradebook's import, which has no word for excused."""
    yield ["Full name", "Email address", "ID number", "Username", column.title]
    for one, points in column.points.items():
        if points is not None:
            yield [one.name, one.email, one.number, one.login, number(min(points, column.out_of))]
