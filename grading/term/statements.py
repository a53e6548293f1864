"""What a student is told: how each mark came about, and the term's total."""

import textwrap
from collections.abc import Sequence

from grading.classroom.feedback import APPEAL
from grading.documents.text import count, number
from grading.term import clock
from grading.term.marks import Mark, percentage, percentage_so_far
from grading.term.roster import Person
from grading.term.settings import Term


def _points(amount: float) -> str:
    return f"{number(amount)} point{'s' * (number(amount) != '1')}"


def _outcome(mark: Mark) -> str:
    if mark.is_excused:
        return "excused, so it is left out of the total"
    if not mark.is_graded:
        return "not graded yet"
    if mark.waiting:
        return f"waiting for {', and '.join(mark.waiting)}"
    return f"{number(mark.points)} of {number(mark.possible)} points"


def _lateness(mark: Mark, term: Term) -> list[str]:
    days, handed_in = mark.lateness.days, mark.lateness.handed_in
    when = f"Handed in {clock.shown(handed_in, term.zone)}" if handed_in else "Handed in"
    if days == 0:
        return [f"{when}, on time."] if handed_in else []
    if not term.penalty.amount or days is None:
        return [f"{when} late, which costs nothing."]
    lines = [f"{when}, {count(days, 'day')} late. Each day that has begun counts."]
    if term.grace_days:
        left = f"{mark.grace_left} of {term.grace_days} left"
        lines.append(f"Grace days used here: {mark.grace_used}, with {left}.")
    if mark.days_charged:
        rate = f"{_points(mark.cost_per_day)} a day"
        if term.penalty.is_percentage:
            rate += f" ({number(term.penalty.amount)}% of {number(mark.possible)})"
        is_capped = mark.penalty < round(mark.days_charged * mark.cost_per_day, 2)
        lines.append(
            f"Late penalty: {count(mark.days_charged, 'day')} at {rate}, so "
            f"{_points(mark.penalty)} off{', since a mark stops at 0' * is_capped}."
        )
    return lines


def _explanation(mark: Mark, term: Term) -> list[str]:
    assignment = mark.assignment
    due = f"Due {clock.shown(assignment.due, term.zone)}"
    if mark.deadline != assignment.due:
        due += f", with an extension to {clock.shown(mark.deadline, term.zone)}"
    if mark.points is None:
        return [f"{due}."]
    if mark.work is None:
        return [f"{due}.", "Nothing was handed in."]
    each = assignment.points_per_question
    written = each * len(mark.written)
    lines = [f"Code: {number(mark.work.total)} of {number(mark.possible - written)} points."]
    if mark.written:
        lines.append(f"Written answers: {number(mark.written_points)} of {number(written)} points.")
    for one in mark.written:
        # With full marks, the marker has accepted whatever differs from the key.
        numbers = f" ({one.numbers})" if one.numbers and one.points != each else ""
        line = f"{one.label}: {number(one.points)} of {number(each)}{numbers}. {one.comment}"
        lines.append(textwrap.indent(line.rstrip(), "    "))
    return [*lines, f"{due}.", *_lateness(mark, term)]


def _summary(mark: Mark, term: Term) -> str:
    body = textwrap.indent("\n".join(_explanation(mark, term)), "    ")
    return f"{mark.assignment.name}: {_outcome(mark)}\n{body}"


def _checks(mark: Mark) -> str:
    text = mark.work.feedback().rstrip() if mark.work and mark.points is not None else ""
    # The student gets this text, and not the folder that its last lines are about.
    text = text.rpartition(f"\n{APPEAL}")[0] or text
    heading = f"The code's points in {mark.assignment.name}, before any late penalty:"
    return f"{heading}\n\n{textwrap.indent(text, '    ')}" if text else ""


def _letter(term: Term, person: Person, alias: str, *parts: str) -> bytes:
    heading = f"{term.name}: {person}"
    if alias:
        heading += f"\nOn the leaderboard you are {alias}. No other student is told this."
    return ("\n\n".join(filter(None, (heading, *parts))) + "\n").encode()


def assignment_statement(term: Term, person: Person, mark: Mark, alias: str) -> bytes:
    """For the archive that a platform hands back."""
    return _letter(term, person, alias, _summary(mark, term), _checks(mark))


def term_statement(term: Term, person: Person, marks: Sequence[Mark], alias: str) -> bytes:
    """Every assignment, and how they add up."""
    total, so_far = percentage(marks), percentage_so_far(marks)
    standing = "Total: not known yet" if total is None else f"Total: {number(total)}%"
    if total is None and so_far is not None:
        standing += f". So far: {number(so_far)}% of what has been graded"
    weights = ", ".join(
        f"{mark.assignment.name} {number(mark.assignment.weight)}"
        for mark in marks
        if not mark.is_excused
    )
    standing += f".\nIt is the mean of the assignments' percentages, with these weights: {weights}."
    summaries = (_summary(mark, term) for mark in marks)
    return _letter(term, person, alias, standing, *summaries, *map(_checks, marks))
