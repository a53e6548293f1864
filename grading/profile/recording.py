"""What the emulator counted in one run. common/emulator/profile/counts.hpp explains the fields."""

import bisect
import itertools
import json
import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

WARP = 32
SECTOR_BYTES = 32
LINE_BYTES = 128


class Place(NamedTuple):
    """A line of the author's own."""

    file: str
    path: str
    line: int


class Statement(NamedTuple):
    """One instruction of PTX. `stretch` is the number of the first statement of its stretch."""

    function: str
    ptx_line: int
    opcode: str
    place: Place | None
    stretch: int

    @property
    def name(self) -> str:
        """The opcode without its modifiers."""
        return self.opcode.partition(".")[0]


@dataclass(frozen=True, order=True)
class Stretch:
    """How often the warps ran some statements that have no branch among them."""

    runs: float = 0
    lanes: float = 0
    longest: float = 0


@dataclass(frozen=True)
class Requests:
    """Those of one statement, in one kind of memory."""

    statement: int
    path: str
    use: str
    requests: float
    lanes: float
    bytes: float
    sectors: float
    lines: float
    cold: float
    crowds: float
    bank_crowds: float
    wavefronts: list[float]
    ideal_wavefronts: list[float]


@dataclass(frozen=True)
class Flow:
    """The loads from one allocation, or the stores to it."""

    lowest: int
    highest: int
    bytes: float
    sectors: float
    pairs: float
    lines: float

    @property
    def span(self) -> int:
        """In bytes."""
        return max(self.highest + LINE_BYTES - self.lowest, 0)


@dataclass(frozen=True)
class Region:
    """The traffic between a launch and one allocation."""

    is_on_host: bool
    loaded: Flow
    stored: Flow
    reloaded: list[float]


@dataclass(frozen=True)
class Traffic:
    """Global memory, beyond the single request."""

    regions: list[Region]
    lines_by_block: float
    lines_by_warp: float
    atomic_turns: float
    turns_in_hottest_sector: float
    turns_in_hottest_slice: float


@dataclass(frozen=True, eq=False)
class Counted:
    """A launch that was watched. Later ones that are like it may share this."""

    symbol: str
    name: str
    grid: list[int]
    block: list[int]
    dynamic_shared_bytes: int
    stretches: dict[int, Stretch]
    divergences: dict[int, float]
    requests: list[Requests]
    traffic: Traffic
    portrait: dict[str, Any] | None

    @property
    def blocks(self) -> int:
        """In the grid."""
        return math.prod(self.grid)

    @property
    def warps_in_block(self) -> int:
        """The last may be partly empty."""
        return math.ceil(math.prod(self.block) / WARP)


@dataclass(frozen=True)
class Launch:
    """`operation` is its index among the recording's."""

    operation: int
    blocks_watched: int
    blocks_skipped: int
    is_whole: bool
    counted: Counted


@dataclass(frozen=True)
class Operation:
    """A piece of work in a stream."""

    kind: str
    name: str
    stream: int
    stream_name: str
    position: int
    may_follow: list[int]
    bytes: int
    pageable: bool


@dataclass(frozen=True)
class Recording:
    """`findings` are as in the emulator's JSON."""

    statements: list[Statement | None]
    launches: list[Launch]
    operations: list[Operation]
    findings: list[dict[str, Any]]
    checked_races: bool

    @cached_property
    def _function_starts(self) -> list[int]:
        known = [(number, one) for number, one in enumerate(self.statements) if one]
        pairs = itertools.pairwise(known)
        # Each device has a copy of a function, whose lines then start again.
        later = [
            n for (_, a), (n, b) in pairs if a.function != b.function or b.ptx_line < a.ptx_line
        ]
        return [0, *later, len(self.statements)]

    def statements_of(self, counted: Counted) -> dict[int, Statement]:
        """All those of the functions that it ran, by number."""
        starts = self._function_starts
        functions = sorted({bisect.bisect(starts, first) for first in counted.stretches})
        numbers = (n for after in functions for n in range(starts[after - 1], starts[after]))
        return {number: one for number in numbers if (one := self.statements[number])}


def _statements(data: dict[str, Any]) -> list[Statement | None]:
    places = [place and Place(*place) for place in data["places"]]
    statements: list[Statement | None] = []
    stretch = 0
    for number, entry in enumerate(data["statements"]):
        if entry is None:
            statements.append(None)
            continue
        function, line, opcode, place, begins_stretch = entry
        stretch = number if begins_stretch else stretch
        statements.append(
            Statement(data["functions"][function], line, opcode, places[place], stretch)
        )
    return statements


def _counted(entry: dict[str, Any]) -> Counted:
    regions = [
        Region(one["is_on_host"], Flow(**one["loaded"]), Flow(**one["stored"]), one["reloaded"])
        for one in entry["traffic"]["regions"]
    ]
    plain = ("symbol", "name", "grid", "block", "dynamic_shared_bytes", "portrait")
    return Counted(
        **{key: entry[key] for key in plain},
        stretches={first: Stretch(**counts) for first, counts in entry["stretches"]},
        divergences=dict(entry["divergences"]),
        requests=[Requests(**counts) for counts in entry["requests"]],
        traffic=Traffic(**{**entry["traffic"], "regions": regions}),
    )


def read_recording(content: bytes) -> Recording:
    """Only the part from the program's last call of cuda_profile_from_here()."""
    data = json.loads(content)
    launches: list[Launch] = []
    for entry in data["launches"]:
        counted = launches[entry["same_as"]].counted if "same_as" in entry else _counted(entry)
        figures = (entry[key] for key in ("operation", "blocks_watched", "blocks_skipped"))
        operation, watched, skipped = figures
        launches.append(Launch(operation, watched, skipped, entry["is_whole"], counted))
    first = data["first_operation"]
    return Recording(
        _statements(data),
        [replace(one, operation=one.operation - first) for one in launches[data["first_launch"] :]],
        [Operation(**entry) for entry in data["operations"][first:]],
        data["findings"],
        data["checked_races"],
    )
