"""How long a warp would take if it had an SM to itself.

ptxas writes into each instruction how long to stall after it, and which earlier results to wait
for. So this is a walk through the code with a clock, on which loads that overlap cost one wait.
"""

from collections.abc import Sequence
from dataclasses import dataclass

from grading.profile.executions import Run
from grading.profile.recording import Counted
from grading.profile.sass import Kind

_SCOREBOARDS = 6
_LONG_WAIT = 500  # Any, to tell the waits for misses from the rest.
_FROM_GLOBAL = (Kind.GLOBAL_LOAD, Kind.GENERIC_LOAD, Kind.GLOBAL_ATOMIC)
# In cycles, from an instruction to its result.
_LATENCIES = {
    **dict.fromkeys((*_FROM_GLOBAL, Kind.LOCAL_LOAD), 33),
    **dict.fromkeys((Kind.SHARED_LOAD, Kind.SHUFFLE), 24),
    Kind.SHARED_ATOMIC: 40,
}
_OTHER_LATENCY = 18
_TAKEN_BRANCH = 8
_BARRIER, _BARRIER_FOR_A_WARP = 16, 2


@dataclass(frozen=True)
class Path:
    """Of a block's slowest warp: its cycles if every load hit L1, and its waits for misses."""

    cycles: float
    misses: float


def _walk(runs: Sequence[Run], counted: Counted, miss_cycles: float) -> float:
    seen = {one.statement: one for one in counted.requests}
    # For each scoreboard: when its result would arrive from L1, and whether it is from memory.
    pending: list[list[tuple[float, int | None]]] = [[] for _ in range(_SCOREBOARDS)]
    colds: list[float] = []  # Of the loads since the last wait for one. They miss together.
    delays: list[float] = []  # For each load, once somebody has waited for its group.
    barrier = _BARRIER + _BARRIER_FOR_A_WARP * counted.warps_in_block
    pauses = {Kind.BRANCH: _TAKEN_BRANCH, Kind.BARRIER: barrier}
    clock = total = 0.0
    for one, number, counts, _ in runs:
        if not counts.runs:
            continue
        start = clock
        for board in (board for board in range(_SCOREBOARDS) if one.waits >> board & 1):
            for due, load in pending[board]:
                if load is not None and load >= len(delays):
                    delays += [min(sum(colds), 1) * miss_cycles] * len(colds)
                    colds.clear()
                clock = max(clock, due + (0 if load is None else delays[load]))
            pending[board].clear()
        if one.scoreboard is not None:
            own = seen.get(-1 if number is None else number)
            turns = (
                max(own.wavefronts[0], own.lines * (own.path == "global")) / own.requests
                if own
                else 1
            )
            due, load = clock + _LATENCIES.get(one.kind, _OTHER_LATENCY) + 2 * (turns - 1), None
            if one.kind in _FROM_GLOBAL and own and own.path == "global":
                load = len(delays) + len(colds)
                colds.append(1 if own.use == "atomic" else own.cold / own.requests)
            pending[one.scoreboard].append((due, load))
        clock += max(one.stall, 1) + pauses.get(one.kind, 0)
        total += (clock - start) * counts.longest
    return total / counted.blocks


def critical_path(runs: Sequence[Run], counted: Counted) -> Path:
    """The mean over the launch's blocks."""
    hitting = _walk(runs, counted, 0)
    return Path(hitting, (_walk(runs, counted, _LONG_WAIT) - hitting) / _LONG_WAIT)
