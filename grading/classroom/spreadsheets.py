"""The rows of `grades.csv`, `times.csv`, `not-taken.csv` and the file that Canvas imports."""

from collections.abc import Iterator, Sequence

from grading.classroom.gradebook import Grade
from grading.classroom.results import GpuRun
from grading.documents.text import number
from grading.lessons.manifest import Lesson


def grade_rows(grades: Sequence[Grade], lessons: Sequence[Lesson]) -> Iterator[list[str]]:
    """A header, then a row for each student."""
    names = [lesson.name for lesson in lessons]
    yield ["student", "id", *names, "total", "extra", "late", "review", "notes"]
    for grade in grades:
        yield [
            grade.student.name,
            grade.student.id,
            *(number(score.points) for score in grade.scores),
            number(grade.total),
            number(grade.extra),
            "late" if grade.submission.late else "",
            " | ".join(grade.to_review()),
            " | ".join(grade.notes()),
        ]


def time_rows(grades: Sequence[Grade], gpu: GpuRun) -> Iterator[list[str]]:
    """A header, then the ranking's times: the solutions', and each student's."""
    yield ["student", "id", "lesson", "ms", "estimated_for"]
    timed = [(grade.student.name, grade.student.id, grade.timings) for grade in grades]
    for name, identity, timings in (("(solution)", "", gpu.solutions), *timed):
        for lesson, timing in timings.items():
            if timing.milliseconds:
                yield [name, identity, lesson, f"{timing.milliseconds:.6f}", timing.estimated_for]


def not_taken_rows(grades: Sequence[Grade]) -> Iterator[list[str]]:
    """A header, then a row for each file or folder."""
    yield ["student", "id", "file", "reason"]
    for grade in grades:
        for each in grade.submission.left_out:
            yield [grade.student.name, grade.student.id, each.path, each.reason]


def canvas_rows(
    grades: Sequence[Grade], assignment: str, possible: float, worth: float | None = None
) -> Iterator[list[str]]:
    """Canvas reads five columns by position, and matches a student by ID, login or name.

    With `worth`, totals are scaled so that `possible` becomes that.
    """
    scale = worth / possible if worth and possible else 1
    yield ["Student", "ID", "SIS User ID", "SIS Login ID", "Section", assignment]
    yield ["Points Possible", "", "", "", "", number(worth or possible)]
    for grade in grades:
        # A blank cell could erase a grade that was entered by hand, so that row is left out.
        if grade.total is not None:
            student = grade.student
            # Any other platform's id would be some other Canvas user's.
            canvas_id = student.id if student.platform == "canvas" else ""
            login = student.name if student.platform == "none" else ""
            yield [student.name, canvas_id, "", login, "", number(grade.total * scale)]
