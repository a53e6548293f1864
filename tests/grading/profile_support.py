"""The kernels in tests/profile: what an H100 made of them, and what `profile` does."""

import itertools
import json
import tempfile
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from grading.profile.analysis import Kernel
from grading.profile.gpus import DEFAULT, find_gpu
from grading.profile.lessons import estimate_lesson
from grading.profile.programs import profile_program
from grading.profile.running import USUAL, Budgets, Options
from grading.profile.summary import totals_of
from grading.programs.program import Program
from grading.system import paths
from grading.toolchain.harness import built_harness
from grading.toolchain.ptx import find_toolkit
from grading.toolchain.recipe import Flavour, build_worker

HERE = paths.ROOT / "tests/profile"
FITTED = sorted(source.stem for source in HERE.glob("fitted_*.cu"))
JUDGED = sorted(source.stem for source in HERE.glob("judged_*.cu"))
# No case reads another's results, so the blocks that are not watched need not run.
SAMPLES = Budgets(1e6, 1e12, 0)


@dataclass(frozen=True)
class Case:
    problem: str
    version: str
    us: float
    ncu: dict
    kernel: Kernel

    @property
    def name(self):
        return f"{self.problem}, {self.version}"


@cache
def cases_of(name, size):
    """ncu counted the `small` size, and the `large` one was timed."""
    options = Options(find_gpu(DEFAULT), USUAL if size == "small" else SAMPLES)
    program = Program((HERE / f"{name}.cu",))
    profile, status = profile_program(program, find_toolkit(), [size], options)
    assert status == 0, profile.recording.findings
    recorded = json.loads((HERE / f"{name}.json").read_bytes())["cases"]
    return [
        Case(one["problem"], one["version"], one["us"], one["ncu"], kernel)
        for one, (_, kernel) in zip(recorded, profile.launches, strict=True)
    ]


def count_errors(cases, key):
    """For each case in which either side counts any: the relative error, and the case's name."""
    for case in cases:
        ours, theirs = totals_of(case.kernel)[key], case.ncu[key]
        if key == "registers":
            ours = max(ours, 16)  # A GPU gives a thread no fewer.
        if ours or theirs:
            yield abs(ours - theirs) / (theirs or ours), case.name


def ranked_pairs(timed):
    """For each two versions of a problem that differ by 1.3x: whether the estimates agree."""
    return [
        slow[3] > fast[3]
        for slow, fast in itertools.permutations(timed, 2)
        if slow[0] == fast[0] and slow[2] >= 1.3 * fast[2]
    ]


def estimate_of(lesson, text, play):
    harness, toolkit = built_harness(), find_toolkit()
    with tempfile.TemporaryDirectory() as folder:
        (source := Path(folder, lesson.file)).write_text(text)
        built = build_worker(
            harness, source, Flavour.PROFILED, Path(folder, "work"), toolkit=toolkit
        )
        return estimate_lesson(built.program, toolkit.nvcc, play, find_gpu(DEFAULT))
