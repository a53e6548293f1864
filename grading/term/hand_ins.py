"""Sorts one assignment's graded work by person, and says what stays in doubt."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime

from grading.system import paths
from grading.system.errors import CourseError
from grading.term.graded import Work
from grading.term.questions import WHO, Question
from grading.term.roster import IGNORE, Person, Roster
from grading.term.settings import Assignment, Term

# Each searches the whole roster, and the wrong roster leaves the whole class unmatched.
_MOST_WITH_SUGGESTIONS = 50


@dataclass
class HandIns:
    """While `has_strays`, somebody who seems to have handed in nothing may own one of those."""

    works: dict[Person, Work] = field(default_factory=dict)
    twice: set[Person] = field(default_factory=set)
    has_strays: bool = False
    questions: list[Question] = field(default_factory=list)


def _question(assignment: Assignment, work: Work, text: str) -> Question:
    return Question(WHO, assignment.name, work.student.name, work.student.id, text)


def hand_ins_of(assignment: Assignment, works: Sequence[Work], roster: Roster) -> HandIns:
    """A person with two submissions gets neither, until the instructor has chosen."""
    hand_ins, owned = HandIns(), dict[Person, list[Work]]()
    for work in works:
        if person := roster.person_of(work.student, assignment.name):
            owned.setdefault(person, []).append(work)
        elif not roster.is_ignored(work.student, assignment.name):
            hand_ins.has_strays = True
            suggests = len(hand_ins.questions) < _MOST_WITH_SUGGESTIONS
            close = roster.candidates(work.student.name) if suggests else []
            perhaps = f"Perhaps {' or '.join(map(str, close))}. " if close else ""
            text = f'Whose work is this? {perhaps}Give an id from the roster, or "{IGNORE}".'
            hand_ins.questions.append(_question(assignment, work, text))
    for person, own in owned.items():
        if len(own) == 1:
            hand_ins.works[person] = own[0]
            continue
        hand_ins.twice.add(person)
        names = " and ".join(repr(str(work.student)) for work in own)
        text = f'{names} all seem to be from {person}. If this one is not to count, say "{IGNORE}".'
        hand_ins.questions += [_question(assignment, work, text) for work in own]
    return hand_ins


def extensions_of(
    term: Term, assignment: Assignment, roster: Roster
) -> dict[Person, datetime | None]:
    """Each one's own deadline, or None for somebody who is excused."""
    where = f"{paths.shown(term.path)}, [extensions {assignment.name}]"
    deadlines: dict[Person, datetime | None] = {}
    for extension in assignment.extensions:
        try:
            person = roster.named(extension.student)
        except ValueError as error:
            raise CourseError(f"{where}: {error}") from error
        if person in deadlines:
            raise CourseError(f"{where}: {person} is there twice")
        deadlines[person] = extension.until
    return deadlines
