"""Each sentence that quotes the recording, by its page. Only its numbers are ever rewritten."""

import functools

from grading.timings.figures import factor
from tests.figures.exercise_quotes import exercise_quotes
from tests.figures.lesson_quotes import lesson_quotes
from tests.figures.record_tables import range_over_the_peer
from tests.figures.recording import BITS, LARGEST, engine, kernel_ms, ms, run_of_08, tcups, two


def _steps():
    # The numbers in a step's name would match any step, so each is known by the words after it.
    gains = {
        "nvcc": kernel_ms(3) / kernel_ms(4),
        "Pinned": ms(4) / ms(5),
        "The L1": kernel_ms(5) / kernel_ms(6, "tile, cells"),
        "Four cells": kernel_ms(5) / kernel_ms("06b"),
        "Upload": ms("06b") / ms(7),
        "No copies": 20 * ms(7) / run_of_08(),
        "Coalescing": ms(9, "starter") / ms(9),
        "An unrolled": ms(8) / ms(9),
        "Sixteen": ms(9) / ms("09b"),
        "PCIe bandwidth": ms(7) / ms(11),
        "An eighth": tcups(12) / tcups("09b"),
        "Four generations": tcups(13) / tcups(12),
        "Hardly": tcups(14) / tcups(13),
    }
    over_cpu = (two(1e12 * tcups(lesson) / engine(BITS).rate) for lesson in (12, 14))
    return [
        *(f"| {factor(gain)} | {why}" for why, gain in gains.items()),
        "Lesson 12 is {}x faster than the engine, and lesson 14 is {}x faster".format(*over_cpu),
    ]


@functools.cache
def quotes():
    record = f"{tcups(14, on=LARGEST):.1f}"
    return {
        **lesson_quotes(),
        **exercise_quotes(),
        "README.md": [f"**{record} trillion cell updates", f"is {range_over_the_peer()} as fast"],
        "docs/record.md": [f"at up to **{record} Tcups**", f"are {range_over_the_peer()} as fast"],
        "docs/timings.md": _steps(),
    }
