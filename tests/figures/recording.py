"""The recording's rows, by a lesson's number and the name of its experiment."""

import functools

from grading.profile.exercise_bench import recorded_results
from grading.timings.recorded import recorded_runs

runs = functools.cache(recorded_runs)
BYTES, BITS, LARGEST, DEFAULT = range(4)


def row(lesson, variant="solution", *, on=None):
    number = str(lesson).zfill(2)
    run = runs()[on if on is not None else BITS if number >= "12" else BYTES]
    (found,) = (
        each
        for each in run.rows
        if each.name.startswith(f"{number}-") and each.label.endswith(f"({variant})")
    )
    return found


def blocks_of(threads):
    return next(each for each in runs()[BYTES].rows if each.label.endswith(f"blocks of {threads}"))


def engine(on):
    return runs()[on].rows[-1].timing


def ms(*which, **where):
    """Of a generation."""
    return 1e3 * row(*which, **where).timing.median


def kernel_ms(*which):
    return 1e3 * row(*which).timing.kernels


def transfer_ms(*which):
    return 1e3 * row(*which).timing.transfers


def outside_ms(key, *which):
    return 1e3 * row(*which).outside[f"{key}_seconds"]


def tcups(*which, **where):
    return row(*which, **where).timing.rate / 1e12


def two(figure):
    """Two significant digits: 1.6, 17, 330."""
    return f"{float(f'{figure:.2g}'):g}"


def pcie(*ways):
    """In GB/s: the mean of those ways, or of upload and download."""
    ceilings = runs()[BYTES].ceilings
    rates = [ceilings[f"pinned_{way}_bytes_per_second"] for way in ways or ("upload", "download")]
    return two(sum(rates) / len(rates) / 1e9)


def copy_ms():
    """Of the board, one way, from pinned memory."""
    return two(transfer_ms(5) / 2)


def run_of_08():
    """20 generations, with its one upload and one download."""
    return 20 * ms(8) + outside_ms("load_and_store_transfer", 8)


def bandwidth_share(*which):
    """In percent of the roofline."""
    return round(100 * row(*which).timing.rate / row(*which).ceiling_rate)


def cells(figures, digits=2):
    """Part of a table's row."""
    return " | ".join(f"{figure:.{digits}f}" for figure in figures)


def call_ms(lesson, version="solution"):
    """Of an exercise."""
    rows = (one for one in recorded_results().rows if one.lesson.startswith(f"{lesson}-"))
    return next(1e3 * one.seconds for one in rows if one.version == version)


def call_speed(lesson, version, over):
    return call_ms(lesson, over) / call_ms(lesson, version)
