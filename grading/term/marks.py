"""The arithmetic of a mark, and of a term's total."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime

from grading.term.graded import Work
from grading.term.lateness import Lateness
from grading.term.marking import WrittenMark
from grading.term.settings import Assignment
from grading.term.worksheets import Participant


@dataclass
class Mark:
    """One person's result in one assignment. `waiting` holds the reasons why it is blank."""

    assignment: Assignment
    possible: float
    deadline: datetime
    is_graded: bool
    is_excused: bool = False
    work: Work | None = None
    participant: Participant | None = None
    written: list[WrittenMark] = field(default_factory=list)
    lateness: Lateness = field(default_factory=Lateness)
    grace_used: int = 0
    grace_left: int | None = 0  # None while an earlier lateness is not known.
    cost_per_day: float = 0
    waiting: list[str] = field(default_factory=list)

    @property
    def written_points(self) -> float:
        """Of the answers that are marked."""
        return sum(each.points or 0 for each in self.written)

    @property
    def earned(self) -> float:
        """Before lateness."""
        return ((self.work.total or 0) if self.work else 0) + self.written_points

    @property
    def days_charged(self) -> int:
        """The late days that no grace day covers."""
        return (self.lateness.days or 0) - self.grace_used

    @property
    def penalty(self) -> float:
        """Never more than was earned."""
        return round(min(self.earned, self.days_charged * self.cost_per_day), 2)

    @property
    def points(self) -> float | None:
        """None is a blank, which is never added up as a zero."""
        if self.waiting or self.is_excused or not self.is_graded:
            return None
        return round(self.earned - self.penalty, 2)


def percentage(marks: Sequence[Mark]) -> float | None:
    """The weighted mean of those that count, or None while any of them is blank."""
    counted = [mark for mark in marks if mark.assignment.weight and not mark.is_excused]
    if not counted or any(mark.points is None for mark in counted):
        return None
    earned = sum(mark.assignment.weight * (mark.points or 0) / mark.possible for mark in counted)
    return 100 * earned / sum(mark.assignment.weight for mark in counted)


def percentage_so_far(marks: Sequence[Mark]) -> float | None:
    """Of the assignments that have been graded."""
    return percentage([mark for mark in marks if mark.is_graded])
