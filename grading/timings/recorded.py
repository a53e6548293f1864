"""The run on an H100 that comes with the course. Every timing in the docs is taken from it."""

from grading.system import paths
from grading.timings.results import Run
from grading.timings.saved import read_saved

RECORDING = paths.ROOT / "docs/h100.json"
NOTICE = "Recorded on an H100, not measured on this machine."


def recorded_runs() -> list[Run]:
    """First the lessons with a byte per cell, then those with a bit, then other boards."""
    return read_saved([RECORDING])
