"""Asks an nvcc what it is, and tries it out on a program that is known to be right."""

import os
import re
import shutil
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from grading.system.process import run_limited

# How a user or conda steers nvcc.
VARIABLES = ("NVCC_PREPEND_FLAGS", "NVCC_APPEND_FLAGS", "NVCC_CCBIN")

OLDEST_CUDA = 12  # The first with C++20, which a GPU worker needs.
LESSON_FLAGS = ("-std=c++17", "-O3", "-lineinfo", "--extended-lambda")

_SECONDS = 120
_REFUSAL = re.compile(r"gcc versions later than (\d+)")
# glibc declares a function of C23 that the Toolkit's headers have declared in another way.
_GLIBC_CLASH = re.compile(r'mathcalls\.h\S*: error: exception\s+specification[^"]*"(\w+)"')
# Each header here is one that some Toolkit cannot read, or that the lessons include.
_TRIAL = """\
#include <algorithm>
#include <cmath>
#include <cstdio>
#include <functional>
#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

__device__ int mark;
__global__ void set_mark() { mark = 1; }

int main() {
  set_mark<<<1, 1>>>();
  cudaError_t status = cudaGetLastError();
  if (status == cudaSuccess) status = cudaDeviceSynchronize();
  if (status != cudaSuccess) std::puts(cudaGetErrorString(status));
  return status != cudaSuccess;
}
"""


class TrialError(Exception):
    """A step failed. The message is the line of its output that says most."""

    def __init__(self, output: str) -> None:
        lines = [line.strip() for line in output.splitlines() if line.strip()]
        telling = [line for line in lines if re.search("error|fatal|cannot", line, re.IGNORECASE)]
        super().__init__([*telling, *lines, "it stopped without a word"][0][:200])
        refusal = _REFUSAL.search(output)
        self.newest_gcc = int(refusal[1]) if refusal else None  # If nvcc refused the compiler.
        self.unknown_architecture = re.search("gpu.architecture", output) is not None
        self.clashes_with_glibc = _GLIBC_CLASH.findall(output)  # The functions.


class TooOldError(Exception):
    """Such an nvcc is not even tried. It might pass the trial, and still refuse a right answer."""

    def __init__(self, version: tuple[int, int]) -> None:
        super().__init__()
        self.version = version


def _run(*command: str | Path, cwd: Path = Path()) -> str:
    try:
        scratch = {"TMPDIR": "."} if cwd.is_absolute() else {}
        finished = run_limited(command, cwd=cwd, seconds=_SECONDS, variables=scratch)
    except OSError as error:
        raise TrialError(f"it cannot be started: {error.strerror}") from error
    if finished.status != 0:
        raise TrialError(finished.output)
    return finished.output


def link_flags(compiler: str) -> list[str]:
    """The course's g++ built the worker's archives, so it links them, whichever nvcc prefers.

    The device linker has nothing to do, and cannot read Meson's thin archives.
    """
    return ["-ccbin", compiler, "--no-device-link"]


@dataclass(frozen=True)
class Nvcc:
    """An nvcc that at least answers."""

    path: Path
    version: tuple[int, int]
    capabilities: tuple[int, ...]  # That it can build for, as in 86.

    @classmethod
    def at(cls, path: Path) -> "Nvcc":
        """Raises TrialError or TooOldError."""
        release = re.search(r"release (\d+)\.(\d+)", _run(path, "--version"))
        if release is None:
            raise TrialError("it does not say which version it is")
        version = (int(release[1]), int(release[2]))
        if version[0] < OLDEST_CUDA:
            raise TooOldError(version)
        codes = re.findall(r"sm_(\d+)", _run(path, "--list-gpu-code"))
        if not codes:
            raise TrialError("it does not say which GPUs it builds for")
        return cls(path, version, tuple(sorted(map(int, codes))))

    def host_flags_that_work(self, compiler: str, flags: Sequence[str], folder: Path) -> list[str]:
        """Tries the course's g++, then the version that nvcc asks for, then nvcc's own choice."""
        (folder / "trial.cu").write_text(_TRIAL, encoding="utf-8")

        def compiled_with(*host: str) -> list[str]:
            _run(self.path, *flags, *host, *LESSON_FLAGS, "-c", "trial.cu", cwd=folder)
            return list(host)

        try:
            return compiled_with("-ccbin", compiler)
        except TrialError as error:
            if error.newest_gcc and (older := shutil.which(f"g++-{error.newest_gcc}")):
                return compiled_with("-ccbin", older)
        return compiled_with()

    def headers(self, host_flags: Sequence[str], folder: Path) -> Path:
        """The folder that has cuda_runtime.h. Each way of installing puts it somewhere else."""
        (folder / "empty.cu").write_bytes(b"")
        _run(self.path, *host_flags, "-E", "empty.cu", "-o", "empty.ii", cwd=folder)
        found = re.search(rb'"(.*)/cuda_runtime\.h"', (folder / "empty.ii").read_bytes())
        if found is None:
            raise TrialError("it has no cuda_runtime.h")
        return Path(os.fsdecode(found[1])).resolve()

    def run_trial(self, compiler: str, folder: Path) -> None:
        """Links what `host_flags_that_work` compiled, and runs it on the GPU."""
        _run(self.path, *link_flags(compiler), "trial.o", "-o", "trial", cwd=folder)
        _run(folder / "trial", cwd=folder)


def settings() -> list[str | None]:
    """What decides whether an nvcc works, apart from the programs themselves."""
    return [*map(os.environ.get, VARIABLES), glibc(), _TRIAL]


def glibc() -> str:
    """As in "glibc 2.41"."""
    return os.confstr("CS_GNU_LIBC_VERSION") or "glibc"


def cupti_flags(nvcc: Path) -> list[str]:
    """What nvcc needs to build with CUPTI; nothing if the Toolkit lacks it."""
    toolkit = nvcc.resolve().parent.parent
    for root in (toolkit, toolkit / "extras/CUPTI", *toolkit.glob("targets/*"), Path("/usr")):
        libraries = [*root.glob("lib*/libcupti.so"), *root.glob("lib/*/libcupti.so")]
        if libraries and (root / "include/cupti.h").exists():
            folder = libraries[0].parent
            include = [] if root == Path("/usr") else [f"-I{root / 'include'}"]
            link = [f"-L{folder}", f"-Xlinker=-rpath={folder}", "-lcupti"]
            return ["-DLIFE_HAS_CUPTI", *include, *link]
    return []
