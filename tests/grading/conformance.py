"""The small CUDA programs that must print the same on the emulator as on a GPU."""

import subprocess
import tempfile
from dataclasses import replace
from pathlib import Path

from grading import paths
from grading.harness import built_harness
from grading.recipe import build_worker

FOLDER = paths.ROOT / "tests/conformance"
PROGRAMS = sorted(FOLDER.glob("*.cu"))


def _output_of(program):
    return subprocess.run([program], capture_output=True, text=True, check=True).stdout


def on_emulator(source, flavour):
    harness = built_harness()
    # These programs have a main() of their own, so the emulator is all that they link.
    harness = replace(harness, worker_library=harness.emulator)
    with tempfile.TemporaryDirectory() as folder:
        for header in FOLDER.glob("*.cuh"):
            Path(folder, header.name).symlink_to(header)
        return _output_of(build_worker(harness, source, flavour, Path(folder)).program)


def on_gpu(source):
    with tempfile.TemporaryDirectory() as folder:
        program = Path(folder, "program")
        subprocess.run(["nvcc", "-w", "-arch=native", source, "-o", program], check=True)
        return _output_of(program)
