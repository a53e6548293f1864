"""The tables of the record at every size, and of several ranks."""

import functools
import json

from grading.system import paths
from grading.timings.figures import three_digits
from grading.timings.layout import Table

SMALL_BOARD = 85_000_000  # As in common/app/run/run.cpp.
# The model's network, which is assumed and not measured: 100 Gbit/s, and 5 µs for a message.
BYTES_PER_MS, LATENCY_MS = 12.5e6, 0.005


@functools.cache
def _rows(name):
    return json.loads((paths.ROOT / f"docs/h100-{name}.json").read_bytes())["rows"]


def _only(name, **facts):
    (found,) = (row for row in _rows(name) if facts.items() <= row.items())
    return found


def board_ms(lesson, width, height=None, version="solution", edges="dead"):
    board = {"width": width, "height": height or width}
    return _only("sizes", lesson=lesson, version=version, edges=edges, **board)["ms"]


def ranks_ms(version, height, ranks=1):
    return _only("ranks", version=version, height=height, ranks=ranks)["ms"]


def _chosen(board):
    return "14b" if board["width"] * board["height"] <= SMALL_BOARD else "14"


def _over_the_peer(board):
    return board["ms"] / board_ms(_chosen(board), board["width"], board["height"])


def range_over_the_peer():
    ratios = [_over_the_peer(board) for board in _rows("peer")]
    return f"{min(ratios):.1f} to {max(ratios):.1f} times"


def _every_size():
    lines = []
    for board in _rows("peer"):
        width, height, chosen = board["width"], board["height"], _chosen(board)
        timed = {
            row["lesson"]
            for row in _rows("sizes")
            if (row["width"], row["height"]) == (width, height)
        }
        times = [
            three_digits(board_ms(one, width, height)) if one in timed else "-"
            for one in ("14b", "14")
        ]
        lines.append(
            [
                f"{width:,} x {height:,}",
                *times,
                chosen,
                three_digits(board_ms(chosen, width, height, edges="wrap")),
                three_digits(width * height * 1024 / board_ms(chosen, width, height) / 1e9),
                f"{three_digits(board['ms'])} ({board['rows_per_thread']})",
                f"{_over_the_peer(board):.2f}x",
            ]
        )
    ours = ["14b's ms", "14's ms", "Chosen", "Its ms on a torus", "Its Tcups"]
    return Table("", ["Board", *ours, "The peer's ms (rows)", "Our speed over it"], lines)


def _launches():
    ways = {
        "A launch per round (the starter)": ("starter, short rounds", "starter"),
        "A graph": ("graph, short rounds", "solution"),
        "A persistent kernel": ("persistent, short rounds", "persistent"),
    }
    lines = [
        [way, *(three_digits(board_ms("14b", 1024, version=one)) for one in versions)]
        for way, versions in ways.items()
    ]
    return Table("", ["ms", "1024 rounds of 1 generation", "32 rounds of 32"], lines)


def _one_rank():
    lines = [
        [f"{rows:,}", *(three_digits(ranks_ms(one, rows)) for one in ("no overlap", "solution"))]
        for rows in (20_000, 2500, 312, 2)
    ]
    return Table("", ["Rows", "ms without overlap", "ms with overlap"], lines)


def _model_of_the_lesson():
    network, alone = LATENCY_MS + 2 * 20_000 / BYTES_PER_MS, ranks_ms("solution", 20_000)
    lines = []
    for gpus in (8, 64):
        plain = ranks_ms("no overlap", 20_000 // gpus) + network
        hidden = max(ranks_ms("solution", 20_000 // gpus), ranks_ms("solution", 2) + network)
        lines.append([str(gpus), f"{alone / plain:.1f}x", f"{alone / hidden:.1f}x"])
    return Table("", ["GPUs", "Modelled speed-up, no overlap", "With overlap"], lines)


def _sharing_a_gpu():
    lines = [
        [title, *(three_digits(ranks_ms(version, side, ranks)) for ranks in (1, 2, 3, 4))]
        for title, version, side in (
            ("life run, 65,536 x 65,536", "life run", 65_536),
            ("Lesson 14c, 20,000 x 20,000", "solution", 20_000),
        )
    ]
    return Table("", ["ms per generation", "1 rank", "2", "3", "4"], lines)


def _model_of_life_run():
    alone = ranks_ms("life run", 65_536)
    trade = ranks_ms("life run", 65_536, 2) - alone + 2 * 8192 / BYTES_PER_MS
    lines = [
        [
            str(gpus),
            f"{alone / (ranks_ms('life run', rows) + trade):.1f}x",
            f"{gpus * alone / (alone + trade):.1f}x",
        ]
        for gpus, rows in ((8, 8192 + 512), (64, 1024 + 64))
    ]
    titles = ["Modelled speed-up, 65,536 rows in all", "Modelled throughput, 65,536 rows each"]
    return Table("", ["GPUs", *titles], lines)


def record_tables():
    return {
        "every size": _every_size(),
        "launches": _launches(),
        "one rank": _one_rank(),
        "model of the lesson": _model_of_the_lesson(),
        "sharing a GPU": _sharing_a_gpu(),
        "model of life run": _model_of_life_run(),
    }
