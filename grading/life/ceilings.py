"""Builds the program that measures a GPU's ceilings for `bench`."""

import sys

from grading.system import paths
from grading.system.memo import fingerprint, memo_in
from grading.system.process import run_limited
from grading.toolchain.cuda_tools import CudaTools
from grading.toolchain.harness import Harness
from grading.toolchain.recipe import COMPILE_SECONDS


def build_ceilings_program(harness: Harness, cuda: CudaTools) -> str:
    """Its path. Nothing if there is no GPU or nvcc fails, since times are of use without it."""
    if cuda.nvcc is None or cuda.gpu is None:
        return ""
    source = harness.common / "ceilings/measure.cu"
    command = [str(cuda.nvcc), *cuda.flags, f"-I{harness.common}"]
    command += ["-std=c++17", "-O3", str(source), "-o", "measure"]
    inputs = fingerprint(command, files=(source, harness.common / "cuda/check.cuh", cuda.nvcc))
    folder = paths.build_dir() / "ceilings"
    with memo_in(folder, inputs) as memo:
        if memo.recalled is None:
            finished = run_limited(command, cwd=folder, seconds=COMPILE_SECONDS)
            if finished.status != 0:
                problem = f"course: {paths.shown(source)} did not build\n{finished.output}"
                print(problem, file=sys.stderr)
                return ""
            memo.keep()
    return str(folder / "measure")
