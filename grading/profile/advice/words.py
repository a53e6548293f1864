"""What a piece of advice consists of."""

from collections.abc import Callable
from dataclasses import dataclass

from grading.profile.analysis import Kernel
from grading.profile.counts import Tally
from grading.profile.recording import Place


@dataclass(frozen=True)
class Advice:
    """`cause` is a stable name. `picture` is the one that shows it."""

    cause: str
    headline: str
    why: str
    remedy: str
    lesson: str
    place: Place | None = None
    picture: str = ""


def worst_line(kernel: Kernel, badness: Callable[[Tally], float]) -> tuple[Place | None, Tally]:
    """The line of which `badness` says most."""
    return max(kernel.counts.lines.items(), key=lambda item: badness(item[1]))
