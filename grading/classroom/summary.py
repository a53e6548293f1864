"""What `./course grade` prints at its end: all that the instructor should not miss."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from grading.classroom import results_folder
from grading.classroom.gradebook import Grade
from grading.classroom.moodle import FilledWorksheet
from grading.classroom.students import Student
from grading.documents.text import count
from grading.system import paths

_SHOWN = 10


def _some(heading: str, cases: Sequence[str]) -> Iterator[str]:
    if cases:
        yield heading
        yield from (f"  {case}" for case in cases[:_SHOWN])
    if len(cases) > _SHOWN:
        yield f"  and {len(cases) - _SHOWN} more in the report"


def lines(folder: Path, grades: Sequence[Grade]) -> Iterator[str]:
    """For standard output."""
    blank = count(sum(grade.total is None for grade in grades), "total")
    reviews = [f"{grade.student}: {reason}" for grade in grades for reason in grade.to_review()]
    yield from _some(f"{blank} left blank for you to review:", reviews)
    worse = [
        f"{grade.student}: {score.lesson.number}: {score.both_uploads}"
        for grade in grades
        for score in grade.scores
        if score.lost_by_being_late
    ]
    yield from _some(
        "The latest upload counts, though these are worse than the one on time:", worse
    )
    listing = paths.shown(folder / results_folder.NOT_TAKEN)
    if surprises := sum(
        not each.expected for grade in grades for each in grade.submission.left_out
    ):
        yield f"{count(surprises, 'file')} that may be work could not be taken: {listing}"
    yield f"Grades: {paths.shown(folder / results_folder.GRADES)}"
    yield f"Report: {paths.shown(folder / results_folder.REPORT)}"


def warnings(
    grades: Sequence[Grade], earlier: Sequence[Student], worksheet: FilledWorksheet | None
) -> Iterator[str]:
    """For standard error. `earlier` are the students of the last run."""
    for grade in grades:
        yield from (f"{grade.student}: {note}" for note in grade.unused_overrides())
    present = {grade.student.name.lstrip("'") for grade in grades}
    if gone := [str(each) for each in earlier if each.name.lstrip("'") not in present]:
        names = ", ".join(gone[:_SHOWN]) + " and others" * (len(gone) > _SHOWN)
        yield f"{count(len(gone), 'student')} of the last run no longer in the results: {names}"
    if worksheet and worksheet.unmatched:
        names = ", ".join(map(str, worksheet.unmatched))
        yield f"the Moodle worksheet has no row of their own for {names}"
    is_from_moodle = any(grade.student.platform == "moodle" for grade in grades)
    if is_from_moodle and not (worksheet and worksheet.has_status):
        yield 'Moodle says who was late only in the column "Status" of its --moodle-worksheet'
