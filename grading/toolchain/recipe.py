"""The one recipe that builds a lesson's file into a worker, for every use that the course has."""

import functools
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import Enum
from pathlib import Path

from grading.system import paths
from grading.system.faults import MachineError, disk_full, fault_in_output, is_full
from grading.system.memo import fingerprint, memo_in
from grading.system.process import run_limited
from grading.toolchain import ptx
from grading.toolchain.compile_errors import BuildError, explain_compiler_output, first_warning
from grading.toolchain.cuda_tools import CudaTools
from grading.toolchain.harness import Harness
from grading.toolchain.lacking import lacking_in
from grading.toolchain.lesson_file import read_lesson_file
from grading.toolchain.mpi import Mpi
from grading.toolchain.nvcc import LESSON_FLAGS, cupti_flags, link_flags

COMPILE_SECONDS = 120
_REFUSED = 2
_CALLER = "caller.cu"


class Flavour(Enum):
    """The ways in which one file is built."""

    CHECKED = "checked"  # On the emulator, with diagnosis. Points come from this.
    FAST = "fast"  # On the emulator, optimised.
    PTX = "ptx"  # With nvcc, for the emulator's second executor, where the first lacks something.
    PROFILED = "profiled"  # The same, but optimised, and with a profiler in place of the worker.
    OPINION = "opinion"  # Only compiled, to see whether nvcc accepts what g++ does not.
    PROGRAM = "program"  # As CHECKED, for a file with a main() of its own.
    EXERCISE = "exercise"  # With nvcc, optimised, for the second executor and its reporter.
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
    toolkit: ptx.Toolkit | None
    caller: str = ""  # A main() that includes the file, and calls its function.
    mpi: Mpi | None = None

    @property
    def compiled(self) -> str:
        """The file that the compiler is given."""
        return _CALLER if self.caller else self.file

    def run(self, *command: str | Path) -> str:
        """Runs one step in the job's folder, and returns what it printed."""
        finished = run_limited(
            [*self.sandbox, *command],
            cwd=self.folder,
            seconds=COMPILE_SECONDS,
            # A compiler that is stopped leaves scratch files. nvcc cannot take a comma in the path.
            variables={"TMPDIR": "."},
        )
        if finished.status is None:
            raise MachineError(f"compiling takes over {COMPILE_SECONDS} seconds", "compile-timeout")
        if command[0] == self.harness.rewriter and finished.status == _REFUSED:
            raise BuildError.from_refusal(finished.output)
        if finished.status == 0:
            return finished.output
        if is_full(self.folder):
            raise disk_full(self.folder)
        if self.toolkit and (lacking := lacking_in(finished.output)):
            raise BuildError.unsupported(lacking)
        fault = fault_in_output(finished.output, self.folder)
        raise fault or explain_compiler_output(finished.output, self.file, self.harness.common)


def _build_emulated(job: _Job, flavour: Flavour) -> str:
    """The emulator's driver knows the steps. The worker's library hosts the lesson."""
    harness = job.harness
    options: dict[str, str | Path] = {
        "compiler": harness.compiler,
        "emulator-sources": harness.common / "emulator",
        "temporaries": "lesson",
    }
    if flavour is not Flavour.PROGRAM:
        options |= {"host": harness.worker_library, "exports": harness.common / "worker/lesson.map"}
    if not job.sandbox:  # An untrusted build shares nothing with any other.
        options["cache"] = paths.build_dir() / "preambles"
    flags = [f"--{name}={value}" for name, value in options.items()]
    flags += [f"-I{harness.common}", *["--unchecked"] * (flavour is Flavour.FAST)]
    if job.mpi:
        flags += job.mpi.preprocessor_flags
        flags += [f"--library={library}" for library in job.mpi.watched_libraries()]
    return job.run(harness.rewriter, "build", job.file, "-o", "worker", *flags)


def _compile_to_ptx(job: _Job, toolkit: ptx.Toolkit, *, optimised: bool) -> str:
    nvcc = toolkit.compile_command(checked=True, optimised=optimised)
    flags = ["-std=c++17", f"-I{job.harness.common}", "--extended-lambda"]
    return job.run(*nvcc, *flags, "-c", job.compiled, "-o", "lesson.o")


def _build_from_ptx(
    job: _Job, toolkit: ptx.Toolkit, libraries: Sequence[Path], *, optimised: bool
) -> str:
    messages = _compile_to_ptx(job, toolkit, optimised=optimised)
    exports = "emulator/driver/program.map" if job.caller else "worker/lesson.map"
    flags = ptx.link_flags(libraries, job.harness.common / exports, checked=True)
    job.run(job.harness.compiler, "-pthread", "lesson.o", *flags, "-o", "worker")
    return messages


def _build_for_gpu(job: _Job) -> str:
    harness, cuda = job.harness, job.cuda
    if cuda.nvcc is None:
        raise BuildError("no-nvcc", cuda.missing)
    nvcc = [str(cuda.nvcc), f"-I{harness.common}"]
    flags = [*cuda.flags, *LESSON_FLAGS]
    if job.caller:
        libraries = ["-lcublas"] * (b"<cublas" in (job.folder / job.file).read_bytes())
        return job.run(*nvcc, *flags, "-DEXERCISE_ON_GPU", _CALLER, *libraries, "-o", "worker")
    messages = job.run(*nvcc, *flags, "-c", job.file, "-o", "lesson.o")
    if cuda.gpu is not None:
        parts = ["lesson.o", harness.common / "worker/platform_gpu.cpp", *harness.gpu_archives]
        flags = [*link_flags(harness.compiler), "-std=c++20", "-O1"]
        job.run(*nvcc, *flags, *map(str, parts), *cupti_flags(cuda.nvcc), "-o", "worker")
    return messages


def nvcc_accepts(
    harness: Harness, source: Path, toolkit: ptx.Toolkit, out_dir: Path, sandbox: Sequence[str]
) -> bool:
    """This only compiles, so it needs none of the PTX executor to be built."""
    out_dir.mkdir(parents=True, exist_ok=True)
    job = _Job(harness, out_dir, f"life{source.suffix}", sandbox, CudaTools(), toolkit)
    (out_dir / job.file).write_bytes(read_lesson_file(source))
    try:
        _compile_to_ptx(job, toolkit, optimised=False)
    except BuildError:
        return False
    return True


def build_inputs(harness: Harness, cuda: CudaTools) -> list[Path]:
    """The files that a worker is made from or by, apart from the lesson's own."""
    inputs = [Path(__file__), Path(harness.compiler), harness.rewriter, harness.worker_library]
    inputs.append(harness.rewriter.with_name("libcuda_hooks.a"))
    for headers in (
        "life/*.hpp",
        "cuda/*",
        "exercise/*",
        "emulator/include/**/*.h",
        "worker/platform*",
    ):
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
    toolkit: ptx.Toolkit | None = None,
    caller: str = "",
    mpi: Mpi | None = None,
) -> Built:
    """Builds `source` in `out_dir`, unless it was built there already.

    Raises BuildError for a fault of the file, and MachineError for any other.
    The file is compiled from a copy called life.cu or life.cpp, alone in its folder, so it builds
    alike in a checkout and in a submission. `sandbox` is put before every command.
    The flavour GPU takes `cuda`, and PTX, PROFILED and EXERCISE take `toolkit`. An exercise has
    a `caller` in every flavour. A PROGRAM may take `mpi`.
    """
    content = read_lesson_file(source)
    file = f"life{source.suffix}"
    job = _Job(harness, out_dir, file, sandbox, cuda or CudaTools(), toolkit, caller, mpi)
    build: Callable[[_Job], str] = _build_for_gpu
    files = build_inputs(harness, job.cuda)
    if toolkit is not None:
        # The checks count the source's loads and branches, and the optimiser would remove some.
        optimised = flavour is not Flavour.PTX
        if flavour is Flavour.EXERCISE:
            libraries = ptx.build_runtime(toolkit, ptx.REPORTER)
        elif caller:
            libraries = ptx.build_runtime(toolkit, ptx.PROFILER)
        else:
            libraries = ptx.build_for_lessons(toolkit, profiled=optimised)
        files += [*libraries, toolkit.nvcc, Path(ptx.__file__)]
        build = functools.partial(
            _build_from_ptx, toolkit=toolkit, libraries=libraries, optimised=optimised
        )
    elif flavour is not Flavour.GPU:
        build = functools.partial(_build_emulated, flavour=flavour)

    inputs = fingerprint(
        flavour, job.file, job.cuda, toolkit, harness, content, caller, mpi, files=files
    )
    with memo_in(out_dir, inputs) as memo:
        warning = memo.recalled
        if warning is None:
            (out_dir / job.file).write_bytes(content)
            if caller:
                (out_dir / _CALLER).write_text(caller, encoding="utf-8")
            warning = first_warning(build(job), job.file)
            memo.keep(warning)
    return Built(out_dir / "worker", warning)
