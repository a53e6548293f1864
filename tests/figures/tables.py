"""The tables that the docs take from the recording, by the names in their markers."""

import dataclasses
import functools

from grading.profile.exercise_bench import recorded_results, table_of
from grading.timings import bench_page
from grading.timings.figures import milliseconds, percent, three_digits
from grading.timings.layout import MARKDOWN, Table
from tests.figures.record_tables import record_tables
from tests.figures.recording import BITS, BYTES, DEFAULT, LARGEST, blocks_of, row, runs, tcups

BLOCK_SIZES = (32, 64, 128, 256, 512)


def _only(run, is_wanted):
    return dataclasses.replace(run, rows=tuple(filter(is_wanted, run.rows)))


def _solutions(*wanted):
    rows = [row for run in wanted for row in run.rows if row.label.endswith("(solution)")]
    return dataclasses.replace(wanted[0], rows=tuple(rows))


def _block_sizes():
    rows = [blocks_of(threads) for threads in BLOCK_SIZES]
    lines = [
        ["Generation ms", *(milliseconds(one.timing.median) for one in rows)],
        ["Occupancy", *(percent(one.outside["occupancy"]) for one in rows)],
    ]
    return Table("", ["Threads per block", *map(str, BLOCK_SIZES)], lines)


def _parts_of_the_record():
    variants = {
        "solution": "The solution",
        "gates only": "Gates only, with no work for the multiplier",
        "ordinary launches": "Ordinary launches, with no dependent launch",
        "no prefetch": "No prefetch",
        "4 generations": "4 generations per launch in place of 8",
        "starter": "The starter: one generation per launch",
    }
    rows = [
        [title, *(three_digits(tcups(14, variant, on=board)) for board in (BITS, LARGEST))]
        for variant, title in variants.items()
    ]
    return Table("", ["Tcups", "16,384 x 16,384", "65,536 x 65,536"], rows)


def _of_exercises():
    """One for each lesson's page, and one of all the solutions beside their yardsticks."""
    results, made = recorded_results(), {}
    for lesson in dict.fromkeys(one.lesson for one in results.rows):
        table = table_of(_only(results, lambda one, lesson=lesson: one.lesson == lesson))
        lines = [
            [name.partition("(")[2][:-1], time, speed] for name, time, _, speed, _ in table.rows
        ]
        made[lesson] = Table("", ["Version", "ms", f"Speed, {table.rows[0][-1]} = 1"], lines)
    chosen = _only(results, lambda one: one.is_rival or one.version in ("solution", "starter"))
    return made | {"exercises": table_of(chosen)}


@functools.cache
def tables():
    bytes_ = _only(runs()[BYTES], lambda row: "blocks of" not in row.label)
    bits = runs()[BITS]
    atomics = row(10, "global atomics")
    outside = _only(bytes_, lambda one: "(solution)" in one.label or one is atomics)
    byte_counts, bit_counts = bench_page.counts_tables([bytes_, bits])
    made = {
        "bytes": bench_page.times_table(bytes_),
        "bits": bench_page.times_table(bits),
        "bounds": bench_page.bounds_table(_solutions(bytes_, bits)),
        "ceilings": bench_page.ceilings_table(bytes_),
        "outside": bench_page.outside_table(outside),
        "block sizes": _block_sizes(),
        "byte counts": byte_counts,
        "bit counts": bit_counts,
        "default bench": bench_page.times_table(runs()[DEFAULT]),
        "parts of the record": _parts_of_the_record(),
    }
    made |= _of_exercises() | record_tables()
    return {name: MARKDOWN.table(table) for name, table in made.items()}
