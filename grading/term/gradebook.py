"""Puts the roster, the results folders, lateness and written answers together into marks."""

import shlex
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path

from grading.documents.text import count, number
from grading.lessons.manifest import Lesson, load_course, named_lessons
from grading.system import paths
from grading.system.errors import CourseError
from grading.term import marking
from grading.term.graded import read_graded
from grading.term.hand_ins import HandIns, extensions_of, hand_ins_of
from grading.term.lateness import HandInTimes
from grading.term.marks import Mark
from grading.term.questions import Question
from grading.term.roster import Person, Roster, roster_of
from grading.term.settings import Assignment, Term
from grading.term.versions import ClassVersions
from grading.term.worksheets import participants_of


def folder_of(assignment: Assignment) -> str:
    """Within the term's own."""
    return f"assignments/{assignment.name}"


@dataclass
class Gradebook:
    """Each person's marks are in the order of the term's assignments."""

    term: Term
    roster: Roster
    marks: dict[Person, list[Mark]]
    questions: list[Question] = field(default_factory=list)
    sheets: dict[Path, bytes] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)

    def marks_in(self, assignment: Assignment) -> dict[Person, Mark]:
        """Everybody's."""
        at = self.term.assignments.index(assignment)
        return {person: marks[at] for person, marks in self.marks.items()}


def _lessons(term: Term, assignment: Assignment, course: list[Lesson]) -> list[Lesson]:
    try:
        return named_lessons(course, assignment.lessons)
    except CourseError as error:
        where = f"{paths.shown(term.path)}, [assignment {assignment.name}]"
        raise CourseError(f"{where}: {error}") from error


def _without_work(mark: Mark, person: Person, hand_ins: HandIns, now: datetime) -> None:
    """It is a zero only if nothing can still turn out to be theirs."""
    if person in hand_ins.twice:
        mark.waiting.append("a choice between submissions")
    elif hand_ins.has_strays:
        mark.waiting.append("the owner of an unmatched submission")
    elif mark.deadline > max(now, mark.assignment.due):
        mark.waiting.append("the end of an extension")
    elif mark.participant and mark.participant.has_handed_in:
        mark.waiting.append("work that Moodle has, and the download lacks")
    if mark.waiting and mark.grace_left:
        mark.grace_left = None


def _spend_grace(mark: Mark) -> None:
    days = mark.lateness.days
    if days is None:
        mark.waiting.append("the time of handing in")
        mark.grace_left = None if mark.grace_left else mark.grace_left
    elif days and mark.grace_left is None:
        mark.waiting.append("the grace days that an earlier assignment used")
    elif days and mark.grace_left:
        mark.grace_used = min(days, mark.grace_left)
        mark.grace_left -= mark.grace_used


def _with_work(book: Gradebook, mark: Mark, person: Person, times: HandInTimes) -> None:
    if mark.work is None:
        return
    if mark.work.total is None:
        mark.waiting.append("a review of the code")
    if mark.work.is_out_of_date:
        mark.waiting.append("grading again with the changed overrides")
    if any(each.points is None for each in mark.written):
        mark.waiting.append("the marks for written answers")
    mark.lateness = times.lateness(person, mark.work, mark.deadline)
    if mark.lateness.question:
        book.questions.append(mark.lateness.question)
    if mark.lateness.warning:
        book.warnings.append(mark.lateness.warning)
    if book.term.penalty.amount:
        _spend_grace(mark)
    is_extended_there = mark.participant and mark.participant.has_extension
    if mark.lateness.days and is_extended_there and mark.deadline == mark.assignment.due:
        book.warnings.append(
            f"{mark.assignment.name}: {person} counts as late, but has an extension in Moodle; "
            f"give it under [extensions {mark.assignment.name}] too"
        )
    if mark.penalty and (mark.work.extra or 0) < 0:
        book.warnings.append(
            f"{mark.assignment.name}: {person} has a late penalty, and {number(mark.work.extra)} "
            "in overrides.csv; if that is for lateness too, remove it and grade again"
        )


def _hold_other_versions(book: Gradebook, assignment: Assignment, lessons: list[Lesson]) -> None:
    """A right answer earns nothing as Conway's Life, or as the version of somebody else."""
    versions = ClassVersions(book.term, book.roster)
    held = [
        mark
        for person, mark in book.marks_in(assignment).items()
        if mark.work
        and not mark.is_excused
        and mark.work.versions() != versions.as_graded(person, lessons)
    ]
    for mark in held:
        mark.waiting.append("grading as the student's own version")
    if held:
        term, name = shlex.quote(paths.shown(book.term.path)), shlex.quote(assignment.name)
        book.warnings.append(
            f"{assignment.name}: {count(len(held), 'submission')} not graded as the student's own "
            f"version; run ./course grade --term {term} --assignment {name}"
        )


def _add_assignment(
    book: Gradebook, assignment: Assignment, course: Sequence[Lesson], now: datetime
) -> None:
    term, roster = book.term, book.roster
    lessons = _lessons(term, assignment, list(course))
    extensions = extensions_of(term, assignment, roster)
    graded = read_graded(assignment, lessons, course, roster)
    asked = marking.questions_in(lessons) if assignment.points_per_question else {}
    possible = graded.possible if graded else sum(lesson.points for lesson in lessons)
    possible += assignment.points_per_question * sum(map(len, asked.values()))
    if assignment.weight and not possible:
        raise CourseError(f"{assignment.name} has a weight, but its lessons are worth no points")
    hand_ins = hand_ins_of(assignment, graded.works if graded else [], roster)
    book.questions += hand_ins.questions
    book.warnings += graded.warnings if graded else []
    written = {}
    if graded and asked:
        path = term.out / folder_of(assignment) / marking.FILE
        sheet = marking.Sheet(path, assignment.points_per_question)
        written = sheet.marks(hand_ins.works, asked)
        book.sheets[path] = sheet.content()
        if sheet.unused:
            rows = count(sheet.unused, "marked row")
            book.warnings.append(f"{paths.shown(path)} ends with {rows} that no work belongs to")
    times = HandInTimes(term, assignment, roster, participants_of(assignment)) if graded else None
    for person, marks in book.marks.items():
        mark = Mark(
            assignment,
            possible,
            deadline=extensions.get(person) or assignment.due,
            is_graded=graded is not None,
            is_excused=person in extensions and extensions[person] is None,
            work=hand_ins.works.get(person),
            written=written.get(person, []),
            grace_left=marks[-1].grace_left if marks else term.grace_days,
            cost_per_day=term.penalty.points(possible),
        )
        marks.append(mark)
        if times is None or mark.is_excused:
            continue
        mark.participant = times.participant(person, mark.work)
        if mark.work:
            _with_work(book, mark, person, times)
        else:
            _without_work(mark, person, hand_ins, now)
    if graded and assignment.variants:
        _hold_other_versions(book, assignment, lessons)


def gradebook_of(term: Term, now: datetime) -> Gradebook:
    """Reads everything and writes nothing, so an error leaves the last gradebook as it was."""
    roster, course = roster_of(term), load_course()
    book = Gradebook(term, roster, {person: [] for person in roster.people})
    for assignment in term.assignments:
        _add_assignment(book, assignment, course, now)
    return book
