"""A lesson's file as a program of its own, which plays one soup."""

from dataclasses import dataclass
from pathlib import Path

from grading.programs.program import Program
from grading.setup import ensure_built
from grading.system import paths
from grading.toolchain.ptx import PLAYER

# The host's code is alike in all generations, and each takes seconds on a large board.
_MOST_GENERATIONS_OF_BYTES = 4
_MOST_GENERATIONS_OF_BITS = 1024


@dataclass(frozen=True)
class Play:
    """With no `device_memory`, lesson 11 gets its usual budget."""

    width: int
    height: int
    generations: int
    seed: int = 1
    wraps: bool = False
    block_size: int = 256
    device_memory: int = 0

    @classmethod
    def standing_for(cls, width: int, height: int, generations: int, bits_per_cell: int) -> "Play":
        """With no more generations than it takes to estimate so many."""
        most = _MOST_GENERATIONS_OF_BITS if bits_per_cell == 1 else _MOST_GENERATIONS_OF_BYTES
        return cls(width, height, min(generations, most))

    def words(self, *, steps_only: bool) -> list[str]:
        """The arguments of common/worker/player.cpp."""
        board = (
            self.width,
            self.height,
            self.generations,
            self.seed,
            "wrap" if self.wraps else "dead",
        )
        return [
            *map(str, (*board, self.block_size, self.device_memory)),
            "steps" if steps_only else "all",
        ]


def lesson_as_program(source: Path) -> Program:
    """The player has its main()."""
    ensure_built(PLAYER)
    return Program((Path(paths.shown(source)),), player=paths.build_dir() / PLAYER)
