"""What grading one file found, in the form that is kept between runs."""

from dataclasses import dataclass

# Beside the statuses of `./course check`:
MISSING = "missing"  # Nothing was handed in for the lesson.
REFUSED = "refused"  # The file was too large, or was a link.
UNDECIDED = "undecided"  # It is not clear what to grade, or the grader or the machine failed.

PICTURE = "difference.png"


@dataclass(frozen=True)
class Verdict:
    """`share` is the fraction of the lesson's points, so that changing points regrades nothing."""

    status: str
    share: float = 0.0
    cause: str = ""
    feedback: str = ""
    picture: str = ""  # The digest of a PNG in the store.
    lacked_nvcc: bool = False  # It is `unsupported`, and might not be once nvcc is there.
    # Where there are hidden checks: the others' part of the points, and the verdict by those alone.
    open_weight: float = 1.0
    open_share: float = 0.0
    open_feedback: str = ""

    @property
    def needs_review(self) -> bool:
        """Whether the points are left blank for the instructor."""
        return self.status in ("unsupported", UNDECIDED)


@dataclass(frozen=True)
class Timing:
    """One file's time for a generation on a GPU, or else what went wrong."""

    milliseconds: float | None = None
    problem: str = ""
    estimated_for: str = ""  # The GPU, if nothing was measured.
