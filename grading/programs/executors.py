"""The ways in which `exec`, `profile` and `debug` can run a program."""

import os
import re
import shutil
import sys
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from grading.programs.program import Program
from grading.programs.steps import StepError, compile_all, folder_for, link, run_step
from grading.setup import ensure_built, nvidia_wheels
from grading.system import paths
from grading.system.errors import CourseError
from grading.system.process import host_compiler
from grading.toolchain import ptx
from grading.toolchain.cuda_tools import CudaTools, examine_cuda
from grading.toolchain.lacking import lacking_in

_DRIVER = "common/emulator/cuda-emulate"
_WITHOUT_NVCC = f"""\
course: there is no working nvcc, so the emulator runs the source. That takes one file, and the CUDA
of the lessons: no CUB, cooperative groups, half precision, textures, graphs or inline PTX.
{nvidia_wheels.COMMAND} lifts these limits."""

_DEBUGGERS_LIMITS = """\
The debugger runs the source, so it knows only the CUDA of the lessons: no CUB, cooperative groups,
half precision, textures, graphs or inline PTX. ./course exec runs and checks those."""


@dataclass(frozen=True)
class Runnable:
    """`words` come before the program's own arguments, and start with its name."""

    file: Path
    words: list[str]
    variables: dict[str, str] = field(default_factory=dict)
    objects: Sequence[Path] = ()


def _name(program: Program) -> list[str]:
    """As if it had been built beside its source, where programs look for their data."""
    return [str(program.sources[0].with_suffix(""))]


def _openmp(program: Program) -> list[str]:
    return ["-fopenmp"] * any("-fopenmp" in flag for flag in program.nvcc_flags)


def _in_place_of_nvlink(objects: Sequence[Path]) -> list[str]:
    """Each file registers its device code under a name of its own, which nvlink would define."""
    undefined = run_step(["nm", "--undefined-only", *objects], objects[0].parent)
    names = sorted(set(re.findall(r"__cudaRegisterLinkedBinary_\w+", undefined)))
    return [f"-Wl,--defsym={name}=cuda_emulator_register_file" for name in names]


def on_ptx_executor(program: Program, toolkit: ptx.Toolkit, host: str = ptx.REPORTER) -> Runnable:
    """nvcc compiles it, and the emulator takes the place of NVIDIA's runtime."""
    libraries = ptx.build_runtime(toolkit, host, ptx.LINKED_FILES)
    libraries += [program.player] if program.player else []
    libraries += program.mpi.watched_libraries() if program.mpi else []
    flags = [
        *ptx.link_flags(libraries, program.exports, checked=program.checked),
        *_openmp(program),
    ]
    try:
        objects = compile_all(toolkit.compile_command(checked=program.checked), program)
        if names := _in_place_of_nvlink(objects):
            flags = [*names, str(paths.build_dir() / ptx.LINKED_FILES), *flags]
        built = link([host_compiler(), "-pthread"], objects, flags)
    except StepError as error:
        if "undefined reference to `main'" in error.output:
            raise CourseError(
                "the program has no main(). To run a lesson's file, use ./course run --lesson NN"
            ) from error
        if lacking := lacking_in(error.output):
            raise CourseError(
                f"the emulator does not support {lacking}. That says nothing against the "
                "program; docs/emulator.md lists what runs"
            ) from error
        raise
    return Runnable(built, _name(program), {"CUDA_EMULATOR_TOOLKIT": str(toolkit.headers)}, objects)


def on_source_executor(program: Program) -> Runnable:
    """It needs g++ alone."""
    print(_WITHOUT_NVCC, file=sys.stderr)
    if len(program.sources) > 1 or program.nvcc_flags:
        raise CourseError("several files, and --nvcc, need nvcc")
    ensure_built("emulator")
    flags = [*program.preprocessor_flags, f"--cache={paths.build_dir() / 'preambles'}"]
    flags += [f"--compiler={host_compiler()}", *(() if program.checked else ("--unchecked",))]
    if program.mpi:
        flags += [f"--library={library}" for library in program.mpi.watched_libraries()]
    source = str(program.sources[0])
    return Runnable(paths.build_dir() / _DRIVER, ["cuda-emulate", "run", source, *flags, "--"])


def for_debugger(program: Program) -> Runnable:
    """On the source executor, whose kernels are ordinary functions to gdb."""
    if len(program.sources) > 1 or program.nvcc_flags:
        raise CourseError("the debugger takes one source file, and no --nvcc. #include the others")
    ensure_built("emulator")
    flags = [*program.preprocessor_flags, f"--compiler={host_compiler()}", "--debug"]
    flags += [f"--library={program.player}", f"--exports={program.exports}"] * bool(program.player)
    source = program.sources[0].absolute()
    folder = folder_for("debug", source, flags)
    try:
        warnings = run_step(
            [paths.build_dir() / _DRIVER, "build", source, "-o", "program", *flags], folder
        )
    except StepError as error:
        raise CourseError(f"{error}\n{_DEBUGGERS_LIMITS}") from error
    print(warnings, end="", file=sys.stderr)
    return Runnable(folder / "program", _name(program))


def gpu_tools() -> CudaTools:
    """The course's own nvcc will do, if there is no other."""
    own = nvidia_wheels.installed_nvcc()
    if own and not shutil.which("nvcc"):
        os.environ["PATH"] += f"{os.pathsep}{own.parent}"
        os.environ["LIBRARY_PATH"] = str(own.parent.parent / "lib")
    return examine_cuda(host_compiler(), use_nvcc=True, gpu_arch="")


def on_gpu(program: Program, more_to_link: Sequence[str] = ()) -> Runnable:
    """An ordinary build, with NVIDIA's runtime. Nothing is checked."""
    cuda = gpu_tools()
    if cuda.gpu is None:
        raise CourseError(f"--gpu needs a GPU, but {cuda.why_no_gpu}")
    nvcc = [str(cuda.nvcc), *cuda.flags]
    objects = compile_all([*nvcc, "-O2", "-lineinfo", "-DEXERCISE_ON_GPU"], program)
    flags = [*program.nvcc_flags, *more_to_link]
    for library in filter(None, [program.player, *(program.mpi.libraries if program.mpi else ())]):
        flags += [f"-L{library.parent}", f"-l:{library.name}", f"-Xlinker=-rpath={library.parent}"]
    return Runnable(link(nvcc, objects, flags), _name(program))
