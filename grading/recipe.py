"""The one recipe that builds a lesson's file into a worker, for every use that the course has."""

import functools
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import Enum
from pathlib import Path

from grading.compile_errors import (
    BuildError,
    explain_compiler_output,
    first_warning,
    refuse_foreign_headers,
)
from grading.cuda_tools import CudaTools
from grading.faults import MachineError, disk_full, fault_in_output, is_full
from grading.harness import Harness
from grading.lesson_file import read_lesson_file
from grading.memo import fingerprint, memo_in
from grading.nvcc import LESSON_FLAGS, cupti_flags, link_flags
from grading.process import run_limited

COMPILE_SECONDS = 120
_REFUSED = 2

# C++17, because its standard headers take half as long to compile as C++20's.
_STANDARD = "-std=c++17"
_WARNINGS = ("-Wall", "-Wno-sign-compare", "-Wno-unknown-pragmas", "-Werror=return-type")
_DIAGNOSIS = (
    "-O0",
    "-g",
    "-fsanitize=thread,bounds",
    "-fsanitize-coverage=trace-pc",
    "--param=tsan-instrument-func-entry-exit=0",
    "-fno-builtin-memcpy",
    "-fno-builtin-memmove",
    "-fno-builtin-memset",
    "-fcallgraph-info",
)
# Library functions that the emulator stands in for; the mangled ones are new and delete.
_WRAPPED = (
    *("malloc", "calloc", "realloc", "aligned_alloc", "free", "memcpy", "memmove", "memset"),
    *("_Znwm", "_Znam", "_ZdlPv", "_ZdaPv", "_ZdlPvm", "_ZdaPvm"),
)


class Flavour(Enum):
    """The ways in which one file is built."""

    CHECKED = "checked"  # On the emulator, with diagnosis. Points come from this alone.
    FAST = "fast"  # On the emulator, optimised.
    GPU = "gpu"  # With nvcc. Where there is no GPU it is only compiled.


@dataclass(frozen=True)
class Built:
    """A worker, and the compiler's first warning about its source, if any."""

    program: Path
    warning: str


@dataclass(frozen=True)
class _Job:
    harness: Harness
    folder: Path
    file: str
    sandbox: Sequence[str]
    cuda: CudaTools

    def run(self, *command: str | Path) -> str:
        """Runs one step in the job's folder, and returns what it printed."""
        finished = run_limited(
            [*self.sandbox, *command],
            cwd=self.folder,
            seconds=COMPILE_SECONDS,
            # A compiler that is stopped leaves its scratch files behind.
            variables={"TMPDIR": str(self.folder)},
        )
        if finished.status is None:
            raise MachineError(f"compiling takes over {COMPILE_SECONDS} seconds", "compile-timeout")
        if command[0] == self.harness.rewriter and finished.status == _REFUSED:
            raise BuildError.from_rewriter(finished.output)
        refuse_foreign_headers(finished.output, self.harness.common)
        if finished.status == 0:
            return finished.output
        if is_full(self.folder):
            raise disk_full(self.folder)
        fault = fault_in_output(finished.output, self.folder)
        raise fault or explain_compiler_output(finished.output, self.file, self.harness.common)


@functools.cache
def _junk_in_locals(compiler: str) -> list[str]:
    """From g++ 12 on, a variable that was never set holds the same junk in every run."""
    flag = "-ftrivial-auto-var-init=pattern"
    probe = run_limited([compiler, "-dumpversion"], cwd=Path("/"), seconds=COMPILE_SECONDS)
    if probe.status != 0:
        raise MachineError(f"{compiler} does not say which version it is", "compiler-failed")
    return [flag] if int(probe.output.partition(".")[0]) >= 12 else []


def _build_emulated(job: _Job, *, checked: bool) -> str:
    harness = job.harness
    common = [harness.compiler, _STANDARD, *_WARNINGS, "-fPIC", "-fmax-errors=5"]
    includes = [f"-I{harness.common}", "-isystem", str(harness.common / "emulator/include")]
    # Ubuntu's g++ turns this on by itself, and it would take memcpy past the emulator.
    includes.append("-U_FORTIFY_SOURCE")
    if job.file.endswith(".cu"):
        includes += ["-D__CUDACC__", "-include", "cuda_runtime.h"]
    preprocess = ["-E", "-H", "-ftrack-macro-expansion=0", "-xc++"]
    job.run(*common, *includes, *preprocess, job.file, "-o", "in.ii")
    job.run(harness.rewriter, "in.ii", "lesson.ii")
    # Lessons read cells as words, as GPU code does; nvcc's optimiser allows it and g++'s must too.
    flags = ["-O3", "-fno-strict-aliasing", "-fno-semantic-interposition"]
    if checked:
        flags = [*_DIAGNOSIS, *_junk_in_locals(harness.compiler)]
    messages = job.run(*common, *flags, "-c", "lesson.ii", "-o", "lesson.o")
    if checked:
        job.run(harness.rewriter, "--calls", "in.ii", "lesson.ci")

    libraries = (harness.worker_library, harness.emulator)
    wrapped = ["__assert_fail", *(_WRAPPED if checked else ())]
    linker = [
        f"--version-script={harness.common / 'worker/lesson.map'}",
        *(f"--wrap={name}" for name in wrapped),
        *(f"-rpath={library.parent}" for library in libraries),
    ]
    options = (word for option in linker for word in ("-Xlinker", option))
    job.run(harness.compiler, "lesson.o", *libraries, *options, "-o", "worker")
    for name in ("in.ii", "lesson.ii", "lesson.ci"):
        (job.folder / name).unlink(missing_ok=True)
    return messages


def _build_for_gpu(job: _Job) -> str:
    harness, cuda = job.harness, job.cuda
    if cuda.nvcc is None:
        raise BuildError("no-nvcc", cuda.missing)
    nvcc = [str(cuda.nvcc), f"-I{harness.common}"]
    flags = [*cuda.flags, *LESSON_FLAGS]
    messages = job.run(*nvcc, *flags, "-c", job.file, "-o", "lesson.o")
    if cuda.gpu is not None:
        parts = ["lesson.o", harness.common / "worker/platform_gpu.cpp", *harness.gpu_archives]
        flags = [*link_flags(harness.compiler), "-std=c++20", "-O1"]
        job.run(*nvcc, *flags, *map(str, parts), *cupti_flags(cuda.nvcc), "-o", "worker")
    return messages


def build_inputs(harness: Harness, cuda: CudaTools) -> list[Path]:
    """The files that a worker is made from or by, apart from the lesson's own."""
    inputs = [Path(__file__), Path(harness.compiler), harness.rewriter, harness.worker_library]
    for headers in ("life/*.hpp", "cuda/*", "emulator/include/**/*.h", "worker/platform*"):
        inputs += sorted(harness.common.glob(headers))
    return [*inputs, cuda.nvcc] if cuda.nvcc else inputs


def build_worker(
    harness: Harness,
    source: Path,
    flavour: Flavour,
    out_dir: Path,
    *,
    sandbox: Sequence[str] = (),
    cuda: CudaTools | None = None,
) -> Built:
    """Builds `source` in `out_dir`, unless it was built there already.

    Raises BuildError for a fault of the file, and MachineError for any other.
    The file is compiled from a copy called life.cu or life.cpp, alone in its folder, so it builds
    alike in a checkout and in a submission. `sandbox` is put before every command.
    """
    content = read_lesson_file(source)
    job = _Job(harness, out_dir, f"life{source.suffix}", sandbox, cuda or CudaTools())
    build: Callable[[_Job], str] = _build_for_gpu
    if flavour is not Flavour.GPU:
        build = functools.partial(_build_emulated, checked=flavour is Flavour.CHECKED)

    inputs = fingerprint(
        flavour, job.file, job.cuda, harness, content, files=build_inputs(harness, job.cuda)
    )
    with memo_in(out_dir, inputs) as memo:
        warning = memo.recalled
        if warning is None:
            (out_dir / job.file).write_bytes(content)
            warning = first_warning(build(job), job.file)
            memo.keep(warning)
    return Built(out_dir / "worker", warning)
