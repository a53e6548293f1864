"""NVIDIA's compiler, from NVIDIA's own Python packages. It is not free software, so we ask."""

import shutil
import sys
from pathlib import Path

from grading.setup import user_folder
from grading.setup.wheels import ONLY_THESE, install_into
from grading.system.errors import CourseError
from grading.system.files import write_atomically

COMMAND = "./course setup --with nvcc"
_WHEELS = (
    "nvidia-cuda-nvcc==13.0.88",
    "nvidia-nvvm==13.0.88",
    "nvidia-cuda-crt==13.0.88",
    "nvidia-cuda-cccl==13.0.85",
    "nvidia-cuda-runtime==13.0.96",
)
_NVCC = "nvidia/cu13/bin/nvcc"
_QUESTION = """\
There is no working nvcc here. With it, the emulator runs nearly any CUDA program.
NVIDIA's compiler is a download of about 100 MB and needs no root. It is not free software:
its licence is at https://docs.nvidia.com/cuda/eula/
Install it into {folder}? [y/N] """


def _folder() -> Path:
    return user_folder.activate() / "nvcc"


def installed_nvcc() -> Path | None:
    """It is not on PATH, so that grading a lesson stays as quick as it was."""
    nvcc = _folder() / _NVCC
    return nvcc if nvcc.exists() else None


def install() -> None:
    """Asks nothing. An interrupted download leaves no half of a compiler."""
    if not installed_nvcc():
        shutil.rmtree(_folder(), ignore_errors=True)
        install_into(_folder(), "NVIDIA's compiler", [*ONLY_THESE, *_WHEELS])


def offer() -> bool:
    """Asks at a terminal, and installs. A "no" is remembered. True if the compiler is now there."""
    declined = _folder().with_name("nvcc-declined")
    if declined.exists() or not (sys.stdin.isatty() and sys.stderr.isatty()):
        return False
    print(_QUESTION.format(folder=_folder()), end="", file=sys.stderr, flush=True)
    if sys.stdin.readline().strip().lower() not in ("y", "yes"):
        write_atomically(declined, f"{COMMAND} installs it after all.\n".encode())
        return False
    try:
        install()
    except CourseError as error:
        print(f"course: {error}", file=sys.stderr)
    return installed_nvcc() is not None
