"""One run of `./course term`: reads the term, writes its folder, and says what is left to do."""

from collections import Counter
from collections.abc import Iterator
from datetime import datetime, timezone
from pathlib import Path

from grading.documents.text import count, printable
from grading.system import paths
from grading.system.files import write_if_changed
from grading.term import aliases, folder, marking
from grading.term.gradebook import Gradebook, folder_of, gradebook_of
from grading.term.leaderboard import rankings_of
from grading.term.marks import percentage
from grading.term.outputs import output_files
from grading.term.settings import Assignment, read_term

_MOST_WARNINGS = 20


def _about(book: Gradebook, assignment: Assignment) -> Iterator[str]:
    marks = book.marks_in(assignment).values()
    if not any(mark.is_graded for mark in marks):
        yield f"{assignment.name}: not graded yet ({paths.shown(assignment.results)} has no grades)"
        return
    settled = [mark for mark in marks if mark.points is not None]
    tally = {
        "marked": len(settled),
        "late": sum(mark.lateness.days != 0 for mark in marks),
        "with nothing handed in": sum(mark.work is None for mark in settled),
        "excused": sum(mark.is_excused for mark in marks),
    }
    parts = (f"{amount} {what}" for what, amount in tally.items() if amount or what == "marked")
    yield f"{assignment.name}: {', '.join(parts)}"
    for reason, amount in Counter(reason for mark in marks for reason in mark.waiting).items():
        yield f"  {amount} waiting for {reason}"
    if any(each.points is None for mark in marks for each in mark.written):
        yield f"  Mark them in {paths.shown(book.term.out / folder_of(assignment) / marking.FILE)}"
    works = [mark for mark in marks if mark.work]
    has_times = assignment.times or any(mark.lateness.handed_in for mark in works)
    is_from_canvas = any(m.work and m.work.student.platform.startswith("canvas") for m in works)
    if book.term.penalty.amount and works and not (has_times or is_from_canvas or tally["late"]):
        yield '  Nothing says when work came in, so all is on time. "times" can name a list.'


def _summary(book: Gradebook, written: list[str]) -> Iterator[str]:
    out = book.term.out
    for assignment in book.term.assignments:
        yield from _about(book, assignment)
    yield from (f"Warning: {warning}" for warning in book.warnings[:_MOST_WARNINGS])
    if len(book.warnings) > _MOST_WARNINGS:
        yield f"All {len(book.warnings)} warnings are in {paths.shown(out / 'warnings.txt')}"
    if book.questions:
        where = paths.shown(book.roster.decisions.path)
        yield f"Answer {count(len(book.questions), 'question')} in {where}, and run this again."
    final = sum(percentage(marks) is not None for marks in book.marks.values())
    totals = f"{count(len(book.marks), 'student')}, {final} with a final total"
    yield f"Gradebook: {paths.shown(out / folder.GRADEBOOK)} ({totals})"
    if folder.LEADERBOARD in written:
        yield f"Leaderboard: {paths.shown(out / folder.LEADERBOARD)}"


def run_term(path: Path, now: datetime | None = None) -> list[str]:
    """Returns the lines to show."""
    term = read_term(path)
    out = folder.TermFolder(term.out)
    with out.claimed():
        book = gradebook_of(term, now or datetime.now(timezone.utc))
        rankings, decisions = rankings_of(book), book.roster.decisions
        names = aliases.Aliases(term.out / aliases.FILE, book.roster.people) if rankings else None
        # The instructor writes in these, so they are never among the files that a run removes.
        kept = {**book.sheets, decisions.path: decisions.with_questions(book.questions)}
        for file, content in (kept | ({names.path: names.content()} if names else {})).items():
            write_if_changed(file, content)

        def files() -> Iterator[tuple[str, bytes]]:
            yield from output_files(book, rankings, names)
            if book.warnings:
                yield "warnings.txt", "".join(f"{each}\n" for each in book.warnings).encode()

        written = out.publish(files())
    return [printable(line, 1000) for line in _summary(book, written)]
