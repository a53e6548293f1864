"""What grading one lesson gives."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from enum import Enum
from typing import Any

FORMAT = 1
NO_NVCC = "no-nvcc"  # The cause for an exercise that this machine cannot grade.
NO_MPI = "no-mpi"
LACKING = {NO_NVCC: "nvcc", NO_MPI: "MPI"}


class Status(str, Enum):
    """A lesson's verdict. It comes from the emulator alone, so it is the same on every machine."""

    PASSED = "passed"
    FAILED = "failed"
    NOT_STARTED = "not-started"
    DOES_NOT_COMPILE = "does-not-compile"
    UNSUPPORTED = "unsupported"
    UNDECIDED = "undecided"  # The machine failed, or the file could not be read as text.


@dataclass(frozen=True)
class Check:
    """One of a lesson's checks. `kind` is `correctness`, `technique` or `optional`."""

    name: str
    title: str
    kind: str
    weight: float
    is_new: bool  # The starter and the last lesson's answer both fail it.
    passed: bool
    cause: str = ""
    feedback: str = ""
    is_attempted: bool = False  # It fails, but the answer has gone some way towards it.
    is_hidden: bool = False  # An instructor's own, which students' copies lack.

    @property
    def todo(self) -> int | None:
        """The TODO that its title starts with, if any."""
        named = re.match(r"TODO (\d+)", self.title)
        return int(named[1]) if named else None


@dataclass(frozen=True)
class SideVerdict:
    """What nvcc, a GPU or compute-sanitizer made of the file. It changes no points."""

    status: str  # "passed", "failed" or "not-run"
    detail: str = ""  # The GPU's name, the failure, or why it was not run.


@dataclass(frozen=True)
class LessonResult:
    """`points` is None for `unsupported` and `undecided`, which blame nobody."""

    name: str
    status: Status
    points: float | None
    max_points: float
    cause: str = ""
    feedback: str = ""
    notes: list[str] = field(default_factory=list)
    checks: list[Check] = field(default_factory=list)
    beside: dict[str, SideVerdict] = field(default_factory=dict)
    next_todo: str = ""  # One that is not begun, and where it is, if those before it pass.
    counts: dict[str, float] = field(default_factory=dict)  # After a pass; by title.
    counted_on: str = ""  # The board and the generations that they come from.
    stalled: bool = False  # The clock stopped a check, which a busy machine can make it do.
    nvcc: str = ""  # Its version, if the verdict comes from its PTX.
    printed: str = (
        ""  # The start of what the code printed in one run, under a line that says which.
    )
    finding: dict[str, Any] | None = (
        None  # The emulator's, if the failure is one that can be drawn.
    )

    @classmethod
    def from_json(cls, entry: dict[str, Any]) -> "LessonResult":
        """The inverse of `dataclasses.asdict`."""
        parts = {
            "status": Status(entry["status"]),
            "checks": [Check(**check) for check in entry["checks"]],
            "beside": {side: SideVerdict(**said) for side, said in entry["beside"].items()},
        }
        return cls(**{**entry, **parts})

    @property
    def all_passed(self) -> bool:
        """Whether the emulator passed it, and nothing that ran beside the emulator failed it."""
        sides = (verdict.status for verdict in self.beside.values())
        return self.status is Status.PASSED and "failed" not in sides


def _share_of(some: Iterable[Check], checks: list[Check]) -> float:
    return sum(check.weight for check in some) / sum(check.weight for check in checks)


def earned_share(checks: list[Check]) -> float:
    """The passed checks' share of the points, once the student has attempted something new."""
    new = (check for check in checks if check.is_new and check.weight > 0)
    if not any(check.passed or check.is_attempted for check in new):
        return 0
    if any(check.cause == "computed-on-host" for check in checks):
        return 0  # An earlier lesson's answer behind a decoy kernel is nothing new either.
    return _share_of((check for check in checks if check.passed), checks)


def share(checks: list[Check]) -> float:
    """A wrong result earns no more than a right one that only attempts the lesson's technique."""
    earned = earned_share(checks)
    if not earned or all(check.passed for check in checks if check.kind == "correctness"):
        return earned
    others = (check for check in checks if not (check.is_new and check.kind == "technique"))
    return min(earned, _share_of(others, checks))


def score(checks: list[Check], max_points: float) -> float:
    """The points that these checks earn."""
    points = round(max_points * share(checks), 2)
    return int(points) if points == int(points) else points
