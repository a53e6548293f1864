"""One block's steps, in the form that the page's script draws."""

import itertools
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from typing import Any

from grading.profile.analysis import Kernel
from grading.profile.figures import coordinates
from grading.profile.recording import WARP, Place, Recording, Statement
from grading.profile.summary import source_of

_NO_LINE = "(in a library)"


def _stride_of_runs(portrait: dict[str, Any], region: int) -> int | None:
    """A block uses a piece of each of several rows, and those start a row apart."""
    pieces = sorted(
        (start + pattern["offsets"][lane], pattern["size"])
        for *_, own, start, number in portrait["requests"]
        for pattern in [portrait["patterns"][number]] * (own == region)
        for lane in range(WARP)
        if pattern["lanes"] >> lane & 1
    )
    starts = [
        pieces[0][0],
        *(b for (a, size), (b, _) in itertools.pairwise(pieces) if b > a + size),
    ]
    strides = Counter(b - a for a, b in itertools.pairwise(starts)).most_common(1)
    return strides[0][0] if strides else None


def _row_bytes(portrait: dict[str, Any], region: int, block: list[int], element: int) -> int:
    """PTX has no shapes. But the thread below, or a thread's own next step, is usually a row on."""
    least = max(min(block[0], WARP), 2) * element
    facts = portrait["regions"][region]
    if not facts["is_shared"] and (apart := _stride_of_runs(portrait, region) or 0) >= least:
        return apart
    steps: dict[tuple[int, int], dict[int, int]] = defaultdict(dict)  # Addresses, by thread.
    taken: Counter[tuple[int, int]] = Counter()
    for warp, statement, _, _, own, start, number in portrait["requests"]:
        if own == region and taken[statement, warp] < 2:
            pattern, step = portrait["patterns"][number], steps[statement, taken[statement, warp]]
            taken[statement, warp] += 1
            lanes = (lane for lane in range(WARP) if pattern["lanes"] >> lane & 1)
            step.update({warp * WARP + lane: start + pattern["offsets"][lane] for lane in lanes})
    strides: Counter[int] = Counter()
    for (statement, nth), addresses in steps.items():
        later = steps.get((statement, nth + 1), {}) if block[1] > 1 else {}
        for thread, address in addresses.items():
            others = (
                addresses.get(thread + block[0]),
                addresses.get(thread + 1),
                later.get(thread),
            )
            strides.update(abs(other - address) for other in others if other is not None)
    long = Counter({stride: seen for stride, seen in strides.items() if stride >= least})
    rows = sorted(stride for stride, seen in long.items() if 4 * seen >= max(long.values()))
    whole = [row for row in rows if facts["is_shared"] and facts["bytes"] % row == 0]
    return [*whole, *rows, WARP * element][0]


def _regions(portrait: dict[str, Any], block: list[int]) -> Iterator[dict[str, object]]:
    unnamed = itertools.count(1)
    for number, region in enumerate(portrait["regions"]):
        own = [request for request in portrait["requests"] if request[4] == number]
        element = min(portrait["patterns"][request[6]]["size"] for request in own)
        uses = " and ".join(
            dict.fromkeys(
                {"load": "read", "store": "written"}.get(request[3], "updated") for request in own
            )
        )
        name = region["name"] or f"global array {next(unnamed)} ({uses})"
        row = max(_row_bytes(portrait, number, block, element) // element, 1)
        yield {**region, "name": name, "element": element, "row": row}


def _stretches(
    statements: Mapping[int, Statement], lines: dict[Place | None, int]
) -> dict[int, list[object]]:
    """Each is cut at its barriers. A part has its length, its lines, and its barrier's line."""
    stretches: dict[int, list[object]] = defaultdict(list)
    for first, members in itertools.groupby(statements.values(), key=lambda one: one.stretch):
        part: list[Statement] = []
        listed = list(members)
        for number, statement in enumerate(listed, 1):
            part.append(statement)
            waits = statement.name in ("bar", "barrier") and not {"warp", "arrive"} & set(
                statement.opcode.split(".")
            )
            if waits or number == len(listed):
                busiest = Counter(one.place for one in part[: len(part) - waits]).most_common()
                places = [lines[place] for place, _ in busiest]
                stretches[first].append(
                    [len(part), places, lines[statement.place] if waits else None]
                )
                part = []
    return stretches


def portrait_data(kernel: Kernel, recording: Recording, marked: Place | None) -> dict[str, object]:
    """Lines are numbered in the order of the source. The `marked` one is shown first."""
    counted, portrait = kernel.counted, kernel.counted.portrait or {}
    statements = recording.statements_of(counted)
    places = sorted({one.place for one in statements.values() if one.place})
    lines: dict[Place | None, int] = {place: number for number, place in enumerate([*places, None])}
    has_several_files = len({place.path for place in places}) > 1
    labels = [
        f"{place.file}:{place.line}" if has_several_files else str(place.line) for place in places
    ]
    return {
        **{key: portrait[key] for key in ("patterns", "runs", "lacks_requests", "lacks_runs")},
        "at": coordinates(portrait["block"], counted.grid),
        "marked": lines.get(marked),
        "block": counted.block,
        "lines": [
            *(
                [label, source_of(place).strip()]
                for label, place in zip(labels, places, strict=True)
            ),
            ["", _NO_LINE],
        ],
        "regions": list(_regions(portrait, counted.block)),
        "stretches": _stretches(statements, lines),
        "requests": [
            [warp, lines[statements[number].place], *rest, kernel.counts.widths.get(number)]
            for warp, number, *rest in portrait["requests"]
        ],
    }
