"""The small CUDA programs that must print the same on the emulator as on a GPU."""

import subprocess
import tempfile
from pathlib import Path

from emulator_driver import driver

from grading.system import paths
from grading.toolchain.recipe import Flavour

FOLDER = paths.ROOT / "tests/conformance"
PROGRAMS = sorted(FOLDER.glob("*.cu"))
NEED_NVCC = sorted(FOLDER.glob("nvcc/*.cu"))  # Only the PTX executor can run these.


def _output_of(*command):
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout


def on_emulator(source, flavour):
    # These programs make mistakes on purpose, to show the error codes.
    flags = ["--error-status=0", *(["--unchecked"] if flavour is Flavour.FAST else [])]
    return _output_of(driver(), "run", source, *flags)


def on_gpu(source):
    with tempfile.TemporaryDirectory() as folder:
        program = Path(folder, "program")
        flags = [
            "-w",
            "-arch=native",
            "--extended-lambda",
            f"-rdc={source.stem == 'nested_work'}".lower(),
        ]
        subprocess.run(["nvcc", *flags, source, "-o", program], check=True)
        return _output_of(program)
