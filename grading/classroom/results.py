"""Everything that the spreadsheets, the feedback and the report are made from."""

import hashlib
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

from grading.classroom.conditions import Conditions
from grading.classroom.gradebook import Grade
from grading.classroom.students import Student
from grading.classroom.verdict import Timing
from grading.lessons.manifest import Lesson


@dataclass(frozen=True)
class GpuRun:
    """Where and on what `--timing` measured, and the solutions' times by lesson name."""

    description: str
    solutions: dict[str, Timing] = field(default_factory=dict)
    is_estimated: bool = False


@dataclass(frozen=True)
class ClassResults:
    """One graded class."""

    assignment: str
    lessons: Sequence[Lesson]
    grades: Sequence[Grade]
    conditions: Conditions
    gpu: GpuRun | None = None
    canvas_points: float | None = None  # What the assignment is worth there, if not `possible`.
    similarity: str = ""  # The summary of that report, if there is one.

    @property
    def possible(self) -> float:
        """The total of a student who passes everything."""
        return sum(lesson.points for lesson in self.lessons)

    @cached_property
    def folder_names(self) -> dict[Student, str]:
        """For each student a name that is safe in a path, a link and a shell, and theirs alone."""
        names = {grade.student: _safe_name(grade.student) for grade in self.grades}
        uses = Counter(name.casefold() for name in names.values())
        return {
            student: name if uses[name.casefold()] == 1 else f"{name}_{_tag(student)}"
            for student, name in names.items()
        }


def _safe_name(student: Student) -> str:
    # Fifty characters of any script stay within a file name's 255 bytes.
    name = re.sub(r"[^\w.-]+", "_", student.name).strip("._-")[:50] or "student"
    return f"{name}_{student.id[:20]}" if student.id else name


def _tag(student: Student) -> str:
    return hashlib.sha256(repr(student).encode()).hexdigest()[:8]
