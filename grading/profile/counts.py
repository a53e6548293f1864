"""Turns what the emulator counted in PTX into what a GPU would count, line by line."""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace

from grading.profile.executions import Run
from grading.profile.recording import SECTOR_BYTES, Counted, Place, Requests, Statement, Stretch
from grading.profile.sass import Kind

_KINDS = {
    ("global", "load"): (Kind.GLOBAL_LOAD, Kind.GENERIC_LOAD),
    ("global", "store"): (Kind.GLOBAL_STORE, Kind.GENERIC_STORE),
    ("global", "atomic"): (Kind.GLOBAL_ATOMIC, Kind.REDUCTION),
    ("shared", "load"): (Kind.SHARED_LOAD, Kind.GENERIC_LOAD),
    ("shared", "store"): (Kind.SHARED_STORE, Kind.GENERIC_STORE),
    ("shared", "atomic"): (Kind.SHARED_ATOMIC, Kind.GLOBAL_ATOMIC),
    ("local", "load"): (Kind.LOCAL_LOAD, Kind.GENERIC_LOAD),
    ("local", "store"): (Kind.LOCAL_STORE, Kind.GENERIC_STORE),
}
_LOCAL_USES = {Kind.LOCAL_LOAD: "load", Kind.LOCAL_STORE: "store"}
_SHARED_USES = {Kind.SHARED_LOAD: "load", Kind.SHARED_STORE: "store", Kind.SHARED_ATOMIC: "atomic"}
_MERGED_WIDTHS = {8: 1, 16: 2}  # The index among Requests.wavefronts.


class Tally(defaultdict[str, float]):
    """Counts by name. Most are in metrics.py, and the rest serve the estimate and the advice."""

    def __init__(self, parts: Iterable[Mapping[str, float]] = ()) -> None:
        super().__init__(float)
        for part in parts:
            self.add("", **part)

    def add(self, prefix: str, **counts: float) -> None:
        """Each name gets the prefix."""
        for name, count in counts.items():
            self[prefix + name] += count

    def ratio(self, part: str, whole: str) -> float:
        """0 if there is nothing to divide by."""
        return self[part] / self[whole] if self[whole] else 0

    def of_all_uses(self, path: str, count: str) -> float:
        """Loads, stores and atomics together."""
        return sum(self[f"{path}_{use}_{count}"] for use in ("load", "store", "atomic"))


@dataclass
class Counts:
    """Of one launch. `widths` has each statement that ptxas merged with its neighbours."""

    lines: dict[Place | None, Tally] = field(default_factory=lambda: defaultdict(Tally))
    by_kind: dict[Kind, float] = field(default_factory=lambda: defaultdict(float))
    total: Tally = field(default_factory=Tally)
    widths: dict[int, int] = field(default_factory=dict)  # 0 for one that is gone.


def _tally_instructions(
    counts: Counts, runs: list[Run], statements: Mapping[int, Statement], counted: Counted
) -> None:
    # The first instructions set up the stack, and belong to no line.
    places = (statements[run.statement].place for run in runs if run.statement is not None)
    place = next(filter(None, places), None)
    for one, number, block, _ in runs:
        if not block.runs:
            continue
        working = block.lanes
        if number is not None:
            statement = statements[number]
            place = statement.place or place
            own = counted.stretches.get(statement.stretch, Stretch())
            if one.is_guarded and one.kind not in (Kind.BRANCH, Kind.EXIT):
                working = min(own.lanes * block.runs / max(own.runs, block.runs), working)
        line = counts.lines[place]
        line.add("", instructions=block.runs, lanes=block.lanes, working_lanes=working)
        counts.by_kind[one.kind] += block.runs
        # Nsight Compute counts these even when every lane's predicate is off.
        if use := _SHARED_USES.get(one.kind):
            line[f"shared_{use}_requests"] += block.runs


def _tally_global(line: Tally, seen: Requests, own: list[Run]) -> None:
    prefix = f"global_{seen.use}_"
    line.add(prefix, sectors=seen.sectors, lines=seen.lines, wavefronts=seen.wavefronts[0])
    line.add(prefix, ideal_sectors=max(seen.bytes / SECTOR_BYTES, seen.requests))
    kinds = {run.instruction.kind for run in own}
    is_reduction = seen.use == "atomic" and Kind.GLOBAL_ATOMIC not in kinds
    line["global_reduction_requests" if is_reduction else f"{prefix}requests"] += seen.requests
    if seen.use == "atomic":
        line.add("atomic_", requests=seen.requests, crowds=seen.crowds)
        line["global_atomic_crowds"] += seen.crowds
        if Kind.ELECT in kinds:
            line["atomic_turns_saved"] += seen.crowds - seen.requests


def _tally_shared(line: Tally, seen: Requests, own: list[Run], width: int) -> None:
    index = _MERGED_WIDTHS.get(width, 0)
    taken, ideal = seen.wavefronts[index], seen.ideal_wavefronts[index]
    requests = sum(run.counts.runs for run in own if run.instruction.kind in _SHARED_USES)
    # It may have been merged across the rounds of a loop, or moved out of one.
    share = min(requests / seen.requests, 1) if requests else 1
    taken, ideal = taken * share, ideal * share
    if seen.use == "atomic":
        line.add("atomic_", requests=seen.requests, crowds=seen.crowds)
        line["shared_atomic_crowds"] += seen.crowds
        kinds = {run.instruction.kind for run in own}
        if any(run.is_retried for run in own):
            taken = requests * seen.bank_crowds / seen.crowds
            line.add("shared_load_", wavefronts=requests / 2)
            line["shared_cycles"] += requests
        elif Kind.ELECT not in kinds and not any(run.instruction.counts_lanes for run in own):
            taken = max(taken, seen.bank_crowds)
    line.add(f"shared_{seen.use}_", wavefronts=taken, conflicts=taken - ideal)
    is_repeated = any(run.is_retried for run in own)
    line["shared_served_requests"] += requests if is_repeated else seen.requests * share
    if not requests:
        line[f"shared_{seen.use}_requests"] += seen.requests * bool(own)
    # A broadcast saves wavefronts, but every lane's bytes still have to reach its registers.
    line["shared_cycles"] += max(taken, seen.requests * share * min(width / 4, 3))


def _tally_requests(
    counts: Counts, runs: list[Run], statements: Mapping[int, Statement], counted: Counted
) -> None:
    by_statement: dict[int | None, list[Run]] = defaultdict(list)
    for run in runs:
        by_statement[run.statement].append(run)
    present = {
        (statements[run.statement].stretch, run.instruction.kind)
        for run in runs
        if run.statement is not None
    }
    local_costs = {}
    for seen in counted.requests:
        statement, own = statements[seen.statement], by_statement[seen.statement]
        line = counts.lines[statement.place]
        if seen.path == "constant":
            line["constant_turns"] += seen.bytes / 4 - seen.requests
            continue
        kinds = _KINDS.get((seen.path, seen.use), ())
        widths = [run.instruction.width for run in own if run.instruction.kind in kinds]
        if seen.path == "local":
            local_costs[seen.statement] = (seen.sectors / seen.requests, seen.lines / seen.requests)
            if not any(run.instruction.kind in _LOCAL_USES for run in own) and widths:
                line.add(
                    f"local_{seen.use}_",
                    requests=seen.requests,
                    sectors=seen.sectors,
                    lines=seen.lines,
                )
        elif not widths and any((statement.stretch, kind) in present for kind in kinds):
            counts.widths[seen.statement] = 0
        elif seen.path == "global":
            _tally_global(line, seen, own)
        else:
            width = max(widths, default=4) if statement.name in ("ld", "st") else 4
            counts.widths[seen.statement] = width
            _tally_shared(line, seen, own, width)

    # Spills are in no statement of PTX, so local memory is counted in the machine code.
    for one, number, block, _ in runs:
        if (use := _LOCAL_USES.get(one.kind)) and block.runs:
            words = max(one.width / 4, 1)
            sectors, lines = local_costs.get(-1 if number is None else number, (4 * words, words))
            line = counts.lines[None if number is None else statements[number].place]
            line.add(
                f"local_{use}_",
                requests=block.runs * words,
                sectors=block.runs * sectors,
                lines=block.runs * lines,
            )


def with_retries(runs: list[Run], counted: Counted) -> list[Run]:
    """A loop of compare-and-swap goes round once for each lane that has the same address."""
    # The block's other warps get in the way too, by as much as their timing has it.
    rivals = math.sqrt(counted.warps_in_block)
    crowds = {one.statement: rivals * one.crowds / one.requests for one in counted.requests}

    def retried(run: Run) -> Run:
        times = crowds.get(-1 if run.statement is None else run.statement, 1)
        whole = run.counts
        lanes = whole.lanes * (times + 1) / 2
        return run._replace(
            counts=replace(
                whole, runs=whole.runs * times, lanes=lanes, longest=whole.longest * times
            )
        )

    return [retried(run) if run.is_retried else run for run in runs]


def count(runs: list[Run], statements: Mapping[int, Statement], counted: Counted) -> Counts:
    """`runs` and `statements` are those of every function that the launch ran."""
    counts = Counts()
    _tally_instructions(counts, runs, statements, counted)
    _tally_requests(counts, runs, statements, counted)
    # A branch that became a predicate, or an exit, splits no warp.
    branches = {run.statement for run in runs if run.instruction.kind is Kind.BRANCH}
    for number, times in counted.divergences.items():
        if number in branches:
            counts.lines[statements[number].place]["divergent_branches"] += times
    counts.total = Tally(counts.lines.values())
    return counts
