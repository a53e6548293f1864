"""Runs a profiled program once more on a real GPU, for times to set beside the estimates."""

import os
import subprocess
import tempfile
from collections.abc import Sequence
from pathlib import Path

from grading.profile.analysis import Profile
from grading.profile.summary import Measured
from grading.programs.executors import gpu_tools, on_gpu
from grading.programs.program import Program
from grading.system import paths
from grading.system.errors import CourseError
from grading.toolchain.cuda_tools import may_have_gpu
from grading.toolchain.nvcc import cupti_flags

_TIMER = paths.ROOT / "common/timer/kernel_times.cpp"


def matched(profile: Profile, listing: str, gpu: str) -> Measured:
    """Each line of the listing has a kernel's nanoseconds and its symbol."""
    timed = [line.partition(" ") for line in listing.splitlines()]
    names = [kernel.counted.name for _, kernel in profile.launches]
    # A symbol can hold a hash of its file, or the architecture, so only the plain name must agree.
    if len(timed) != len(names) or any(
        name not in one[2] for name, one in zip(names, timed, strict=False)
    ):
        raise CourseError(
            f"there the program made other launches: {len(timed)}, against {len(names)}"
        )
    return Measured(gpu, [int(nanoseconds) / 1e3 for nanoseconds, _, _ in timed])


def measure(program: Program, arguments: Sequence[str], profile: Profile) -> Measured | None:
    """None where there is no GPU. This run has no input, and its output is not shown."""
    if not may_have_gpu():
        return None
    cuda = gpu_tools()
    if cuda.gpu is None or cuda.nvcc is None:
        raise CourseError(cuda.why_no_gpu)
    if not (flags := cupti_flags(cuda.nvcc)):
        raise CourseError("that needs CUPTI, which comes with the CUDA Toolkit")
    runnable = on_gpu(program, [str(_TIMER), *flags])
    with tempfile.TemporaryDirectory() as scratch:
        listing = Path(scratch, "times")
        finished = subprocess.run(
            [*runnable.words, *arguments],
            executable=runnable.file,
            env={**os.environ, "COURSE_KERNEL_TIMES": str(listing)},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            check=False,
        )
        if not listing.exists():
            raise CourseError(f"there the program ended early, with status {finished.returncode}")
        return matched(profile, listing.read_text(errors="replace"), cuda.gpu.name)
