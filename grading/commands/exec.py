"""`./course exec`: runs any CUDA program, and checks it, with no GPU."""

import argparse
import os
import signal
import sys
from pathlib import Path
from typing import NoReturn

from grading.command import Commands, add_program_command, positive_integer
from grading.programs import executors
from grading.programs.options import add_program_options, program_of
from grading.programs.program import Program
from grading.setup import ensure_built
from grading.system.errors import CourseError
from grading.toolchain import mpi
from grading.toolchain.ptx import find_toolkit


def register(commands: Commands) -> None:
    """Adds the command."""
    parser = add_program_command(
        commands,
        "exec",
        _run,
        summary="Run and check a CUDA program of your own. Its arguments go after --.",
        example="./course exec main.cu kernels.cu -I include -DTILE=32 -- 1024",
    )
    add_program_options(parser)
    add = parser.add_argument
    add("--gpu", action="store_true", help="run on a real GPU, with no checks")
    add("--unchecked", action="store_true", help="check no access to memory, and use all cores")
    add(
        "--max-steps",
        type=positive_integer,
        metavar="N",
        help="instructions that a block's warps may run before it counts as endless "
        "(default: 500000000)",
    )
    add("--ranks", type=positive_integer, metavar="N", help="run an MPI program as N processes")
    add("--json", type=Path, metavar="FILE", help="write the findings there too")


def _runnable(program: Program, options: argparse.Namespace) -> executors.Runnable:
    if options.gpu:
        if options.json or options.max_steps:
            raise CourseError("--json and --max-steps are for the emulator, and not for --gpu")
        return executors.on_gpu(program)
    ensure_built()
    if toolkit := find_toolkit(may_ask=True):
        return executors.on_ptx_executor(program, toolkit)
    return executors.on_source_executor(program)


def _run(options: argparse.Namespace) -> NoReturn:
    if options.ranks and mpi.is_one_of_several_ranks():
        raise CourseError("under mpirun or srun, leave out --ranks: they have started the ranks")
    if (options.ranks or 1) > mpi.MOST_RANKS:
        raise CourseError(f"--ranks takes at most {mpi.MOST_RANKS}; for more, use mpirun or srun")
    if options.json and ((options.ranks or 1) > 1 or mpi.is_one_of_several_ranks()):
        raise CourseError("--json is for one process, and not for several ranks")
    program = program_of(options, checked=not options.unchecked)
    if options.json and options.json.suffix != ".json":
        raise CourseError(f"--json takes a file whose name ends in .json, unlike {options.json}")
    runnable = _runnable(program, options)
    variables = {**os.environ, **runnable.variables}
    if options.max_steps:
        variables["CUDA_EMULATOR_MAX_STEPS"] = str(options.max_steps)
    if options.json:
        variables["CUDA_EMULATOR_JSON"] = str(options.json.absolute())
    sys.stderr.flush()
    for ignored_by_python in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(ignored_by_python, signal.SIG_DFL)
    if program.mpi and not mpi.is_one_of_several_ranks():
        launch = [*mpi.launcher(options.ranks or 1), str(runnable.file), *runnable.words[1:]]
        defaults = mpi.PERMISSIONS if options.gpu else mpi.ON_ONE_MACHINE
        os.execvpe(launch[0], [*launch, *options.arguments], {**defaults, **variables})
    os.execve(runnable.file, [*runnable.words, *options.arguments], variables)
