"""Profiles a user's own program."""

from collections.abc import Sequence

from grading.profile.analysis import Profile, analyse
from grading.profile.assembly import assemble
from grading.profile.running import Command, Options, record
from grading.programs.executors import on_ptx_executor
from grading.programs.program import Program
from grading.programs.steps import run_step
from grading.setup import ensure_built, nvidia_wheels
from grading.system.errors import CourseError
from grading.toolchain import ptx


def required_toolkit(*, may_ask: bool = False) -> ptx.Toolkit:
    """Counts are of the code that a GPU would run, and only nvcc knows that."""
    ensure_built()
    if toolkit := ptx.find_toolkit(may_ask=may_ask):
        return toolkit
    raise CourseError(
        f"a profile or an estimate needs nvcc, though no GPU: {nvidia_wheels.COMMAND}"
    )


def profile_program(
    program: Program, toolkit: ptx.Toolkit, arguments: Sequence[str], options: Options
) -> tuple[Profile, int]:
    """Returns the program's status too."""
    runnable = on_ptx_executor(program, toolkit, ptx.PROFILER)
    code = assemble(runnable.objects, toolkit.nvcc, run_step)
    command = Command(runnable.file, [*runnable.words, *arguments], runnable.variables)
    recording, status = record(command, code, options)
    return analyse(recording, code, options.gpu), status
