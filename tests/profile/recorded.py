"""The kernels beside this file: what an H100 made of them, and what `profile` does."""

import json
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from grading.profile.analysis import Kernel
from grading.profile.gpus import DEFAULT, find_gpu
from grading.profile.programs import profile_program
from grading.profile.running import USUAL, Budgets, Options
from grading.programs.program import Program
from grading.toolchain.ptx import find_toolkit

HERE = Path(__file__).parent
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
