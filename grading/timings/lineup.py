"""Matches the rows of several runs, and notes why two of them may not be compared."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from grading.timings.results import Row, Run

_EXTRAPOLATED = "Extrapolated: each run was a single generation."
# What must be the same for two times to differ by the code alone. Nothing stands for unknown.
_CONDITIONS: dict[str, Callable[[Run, Row], object]] = {
    "board size": lambda run, _: run.board,
    "number of generations": lambda run, _: run.generations,
    "seed": lambda run, _: run.seed,
    "CPU": lambda run, _: run.cpu,
    "GPU": lambda run, row: run.gpu if row.runs_on == "gpu" else None,
    "CUDA version": lambda run, row: run.cuda if row.runs_on == "gpu" else None,
    "compiler": lambda run, _: run.compiler,
    "course version": lambda run, _: run.course_version,
    "number of threads": lambda _, row: row.threads,
    "instruction set": lambda _, row: row.instruction_set,
    "device-memory budget": lambda _, row: row.device_memory,
    "timing method": lambda _, row: (
        "extrapolated" if row.timing and row.timing.extrapolated else "whole runs"
    ),
    "number of runs": lambda _, row: row.timing.runs if row.timing else None,
}


@dataclass(frozen=True)
class Entry:
    """One file's row. `speed` is its rate over that of the first file that timed the row."""

    run: Run
    row: Row
    speed: float | None
    within_spread: bool
    caveats: tuple[str, ...]

    @property
    def speed_up(self) -> float | None:
        """Over the first timed row of its own run, as `bench` gives it."""
        return self.run.speed_up(self.row)


@dataclass(frozen=True)
class Lineup:
    """The runs that stand side by side, and their entries for each subject."""

    runs: list[Run]
    subjects: dict[str, list[Entry]]

    @property
    def entries(self) -> list[Entry]:
        """Subject by subject."""
        return [entry for entries in self.subjects.values() for entry in entries]

    @property
    def board(self) -> str:
        """The size that all the runs have, or nothing."""
        boards = {run.board for run in self.runs}
        return boards.pop() if len(boards) == 1 else ""


@dataclass(frozen=True)
class Comparison:
    """One lineup, or one for each board size if a file is a sweep."""

    runs: list[Run]
    files: list[str]
    lineups: list[Lineup]
    caveats: dict[str, int]  # The number of each, as the tables cite it.
    gaps: list[str]  # Board sizes that a file lacks.

    @property
    def comparable(self) -> bool:
        """Rows that all the files extrapolated alike are."""
        return not self.gaps and set(self.caveats) <= {_EXTRAPOLATED}

    def marks(self, entry: Entry) -> str:
        """Such as ` [1,3]`."""
        numbers = sorted(self.caveats[caveat] for caveat in entry.caveats)
        return f" [{','.join(map(str, numbers))}]" if numbers else ""


def _differences(run: Run, row: Row, first: Entry) -> Iterator[str]:
    for name, condition in _CONDITIONS.items():
        own, other = condition(run, row), condition(first.run, first.row)
        if own != other and {own, other}.isdisjoint({None, ""}):
            yield f"The {name} differs: {own} in {run.file}, {other} in {first.run.file}."


def _entry(run: Run, row: Row, earlier: Sequence[Entry]) -> Entry:
    if row.timing is None:
        return Entry(run, row, None, False, ())
    own = row.timing
    caveats = (_EXTRAPOLATED,) if own.extrapolated else ()
    for first in earlier:
        if other := first.row.timing:
            speed = own.rate / other.rate
            # Each run's time over its own median, so that boards of two sizes line up.
            slowest, fastest = own.median / own.slowest, own.median / own.fastest
            within_spread = (
                speed * slowest <= other.median / other.fastest
                and speed * fastest >= other.median / other.slowest
            )
            return Entry(run, row, speed, within_spread, (*caveats, *_differences(run, row, first)))
    return Entry(run, row, None, False, caveats)


def _line_up(runs: list[Run]) -> Lineup:
    subjects: dict[str, list[Entry]] = {}
    for run in runs:
        seen: Counter[str] = Counter()
        for row in run.rows:
            seen[row.subject] += 1
            repeat = f" #{seen[row.subject]}" if seen[row.subject] > 1 else ""
            entries = subjects.setdefault(row.subject + repeat, [])
            entries.append(_entry(run, row, entries))
    # A lesson that only a later file has still takes its place in the course.
    return Lineup(runs, dict(sorted(subjects.items(), key=lambda item: item[1][0].row.name)))


def compare(runs: list[Run]) -> Comparison:
    """Files of one size each stand side by side even if the sizes differ, with a caveat."""
    files = list(dict.fromkeys(run.file for run in runs))
    by_board: dict[str, list[Run]] = {}
    for run in sorted(runs, key=lambda run: run.width * run.height):
        by_board.setdefault(run.board, []).append(run)
    groups = [runs] if len(runs) == len(files) else list(by_board.values())
    lineups = [_line_up(group) for group in groups]
    caveats = dict.fromkeys(
        caveat for lineup in lineups for entry in lineup.entries for caveat in entry.caveats
    )
    gaps = [
        f"{file} has no run at the board size {lineup.board}."
        for lineup in lineups
        for file in files
        if all(run.file != file for run in lineup.runs)
    ]
    return Comparison(runs, files, lineups, {text: n for n, text in enumerate(caveats, 1)}, gaps)
