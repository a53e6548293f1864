"""Each sentence that quotes the recording, by its page. Only its numbers are ever rewritten."""

import functools

from grading.timings.figures import factor
from tests.figures.recording import (
    BITS,
    BYTES,
    LARGEST,
    blocks_of,
    engine,
    kernel_ms,
    ms,
    outside_ms,
    row,
    runs,
    tcups,
    transfer_ms,
    two,
)
from tests.figures.tables import BLOCK_SIZES


def _link(*ways):
    """In GB/s: the mean of those ways."""
    rates = [runs()[BYTES].ceilings[f"pinned_{way}_bytes_per_second"] for way in ways]
    return two(sum(rates) / len(rates) / 1e9)


def _cells(figures):
    return " | ".join(figures) + " |"


def _run_of_08():
    """20 generations, with its one upload and one download."""
    return 20 * ms(8) + outside_ms("load_and_store_transfer", 8)


def _copy():
    return two(transfer_ms(5) / 2)


def _part_one():
    one_way = _link("upload", "download")

    def speed(variant):
        return two(kernel_ms(5) / kernel_ms(6, variant))

    return {
        "03-naive-kernel": [
            f"a generation takes about {two(ms(3))} ms, some {two(ms(1) / ms(3))} times less",
            f"the kernel takes just {two(kernel_ms(3))} ms",
        ],
        "04-branchless-rules": [
            f"Lesson 03's kernel takes {two(kernel_ms(3))} ms",
            f"the kernel gains about {100 * (kernel_ms(3) / kernel_ms(4) - 1):.0f}%",
            f"is {two(kernel_ms(4, 'no edge branches') / kernel_ms(4))}x slower",
        ],
        "05-pinned-memory": [
            f"takes {two(kernel_ms(4))} ms, in a generation that takes about {two(ms(4))}.",
            f"program {two(ms(4) / ms(5))} times as fast",
            f"falls from {two(ms(4))} ms to {two(ms(5))}. Each copy moves 400 MB in {_copy()} ms",
            f"all that the link can carry: {one_way} GB/s",
            f"From {one_way} GB/s, predict",
        ],
        "06-shared-memory-tiling": [
            f"| 1 | {speed('tile, cells')} (part one) |",
            f"| **{speed('no tile, words')}** (the control) | {speed('solution')} (part two) |",
            f"the copies still take {two(transfer_ms(6))} ms",
        ],
        "07-streams": [
            (
                f"takes about {two(ms(6))} ms: {_copy()} to upload, {two(kernel_ms(6))} to "
                f"compute, and {_copy()} to download"
            ),
            f"carries {one_way} GB/s one way, and {_link('both_ways')} GB/s both ways",
            f"falls from {two(ms(6))} ms to {two(ms(7))}, which is {two(ms(1) / ms(7))} times",
            f"copies of {_copy()} ms each way and a kernel of {two(kernel_ms(6))} ms",
            f"take {two(kernel_ms(7, '1024 strips'))} ms in place of {two(kernel_ms(7))}",
        ],
    }


def _part_two():
    def census(variant, part=""):
        return f"{two(outside_ms(f'census{part}', 10, variant))} ms"

    blocks = [
        blocks_of(threads).timing.rate / blocks_of(256).timing.rate for threads in BLOCK_SIZES
    ]
    slots = [ms(11, variant) / ms(11) for variant in ("one slot", "two slots", "solution")]
    depths = ("1 generation", "2 generations", "solution", "8 generations", "12 generations")
    privatised = outside_ms("census", 10, "global atomics") / outside_ms("census", 10)
    heat_map = (f"{two(outside_ms(key, 10))} ms" for key in ("heat_map", "heat_map_kernel"))
    return {
        "08-ghost-cells": [
            f"a generation took {two(ms(7))} ms, and the kernel",
            f"a generation takes {two(ms(8))} ms, where lesson 06 took {two(ms(6))}.",
            (
                f"take {two(_run_of_08())} ms in place of {two(20 * ms(6))}, which is "
                f"{two(20 * ms(6) / _run_of_08())} times as fast"
            ),
            (
                f"A copy takes {_copy()} ms each way. Lesson 07 takes {two(ms(7))} ms a "
                f"generation, and this lesson's kernel {two(ms(8))} ms"
            ),
        ],
        "09-launch-tuning": [
            f"takes {two(ms(9, 'starter'))} ms a generation, where lesson 08 took {two(ms(8))}.",
            f"from {two(ms(9, 'starter'))} ms to {two(ms(9, 'a thread a cell'))}. That",
            f"relative to 256 | {_cells(f'{speed:.2f}' for speed in blocks)}",
            f"is only {ms(9, 'starter') / ms(9, 'a thread a cell'):.0f} times as slow",
        ],
        "10-heat-map": [
            f"a generation takes {two(ms(10))} ms",
            f"The copy alone takes {_copy()} ms",
            f"| The heat map | {_cells(heat_map)}",
            f"| The census | {census('solution')} | {census('solution', '_kernel')} |",
            f"each cell | {census('global atomics')} | {census('global atomics', '_kernel')} |",
            (f"census {two(privatised)} times as fast"),
        ],
        "11-bigger-than-memory": [
            f"a generation takes {two(ms(11))} ms, where lesson 07 took {two(ms(7))}",
            f"relative to three | {_cells(f'{time:.1f}' for time in slots)}",
            f"still {ms(11) / ms(8):.0f} times as slow",
        ],
        "12-bit-packing": [
            f"can pass {two(row(8).ceiling_rate / 1e12)} trillion",
            f"Lesson 08 runs at {two(tcups(8))}.",
            f"about **{two(tcups(12))} Tcups**. That is {two(tcups(12) / tcups(8))} times",
            f"makes about {two(engine(BITS).rate / 1e12)} Tcups",
            f"it reaches {two(tcups(12, 'a word a thread'))} Tcups, since",
            f"the ceiling is {two(row(12).ceiling_rate / 1e12)} Tcups",
        ],
        "13-temporal-blocking": [
            (
                f"Lesson 12 runs at {two(tcups(12))} Tcups, and memory would stop it at "
                f"{two(row(12).ceiling_rate / 1e12)}."
            ),
            f"reaches about **{two(tcups(13))} Tcups**",
            f"relative to four | {_cells(f'{tcups(13, one) / tcups(13):.2f}' for one in depths)}",
        ],
        "14-the-record": [
            f"Lesson 13 runs at about {two(tcups(13))} Tcups",
            f"reaches **{tcups(14):.1f}**, and **{tcups(14, on=LARGEST):.1f}** on a",
            f"| The starter | {tcups(14, 'starter'):.1f} |",
            f"in place of 8 | {tcups(14, '4 generations'):.1f} |",
            f"with no prefetch | {tcups(14, 'no prefetch'):.1f} |",
            f"with gates only | {tcups(14, 'gates only'):.1f} |",
            f"| The solution | {tcups(14):.1f} |",
        ],
    }


def _steps():
    gains = {
        "03's kernel to 04's": kernel_ms(3) / kernel_ms(4),
        "04 to 05": ms(4) / ms(5),
        "04's kernel to 06's": kernel_ms(4) / kernel_ms(6),
        "06 to 07": ms(6) / ms(7),
        "06 to 08": 20 * ms(6) / _run_of_08(),
        "09's starter to its solution": ms(9, "starter") / ms(9),
        "07 to 11": ms(7) / ms(11),
        "08 to 12": tcups(12) / tcups(8),
        "12 to 13": tcups(13) / tcups(12),
        "13 to 14": tcups(14) / tcups(13),
    }
    # The numbers in a step's name would match any step, so each is known by the words after it.
    reasons = ("nvcc", "Pinned", "Four cells", "Upload", "No copies", "Coalescing")
    reasons += ("The same link", "32 cells", "Four generations", "Hardly")
    over_cpu = (two(row(lesson).timing.rate / engine(BITS).rate) for lesson in (12, 14))
    return [
        *(f"| {factor(gain)} | {why}" for gain, why in zip(gains.values(), reasons, strict=True)),
        "Lesson 12 is {} times as fast as it, and lesson 14 is {} times".format(*over_cpu),
    ]


@functools.cache
def quotes():
    record = f"{tcups(14, on=LARGEST):.1f}"
    lessons = _part_one() | _part_two()
    return {
        **{f"lessons/{name}/README.md": sentences for name, sentences in lessons.items()},
        "README.md": [f"**{record} trillion cell updates"],
        "docs/record.md": [f"at up to **{record} Tcups**"],
        "docs/timings.md": _steps(),
    }
