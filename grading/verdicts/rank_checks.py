"""Grades a program that runs as several ranks. Its checks are in `tests/lessons/NAME.py`."""

import functools
import os
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TypeAlias

from grading.exercises.checks import Rule
from grading.exercises.model import defined_for
from grading.exercises.runs import SECONDS, TRACE, Mistake, Run, emulator_variables, recorded_run
from grading.system import paths
from grading.system.process import run_limited
from grading.toolchain import mpi
from grading.toolchain.compile_errors import BuildError
from grading.toolchain.recipe import Flavour
from grading.verdicts.checker import Checker
from grading.verdicts.results import LessonResult
from grading.verdicts.rules import result_of

_NEXT_RANK = "\n== rank ==\n"
# A launcher mixes the ranks' standard errors, so each gets a file. MPI's own files go there too.
_LAUNCH = f"""
TMPDIR=$(mktemp -d -p "$PWD") || exit
export TMPDIR HOME="$TMPDIR"
export OMPI_MCA_btl_vader_backing_directory="$TMPDIR" OMPI_MCA_osc_sm_backing_directory="$TMPDIR"
"$@"
status=$?
for log in "$TMPDIR"/rank.*; do [ -f "$log" ] && printf '{_NEXT_RANK}' && cat "$log"; done >&2
rm -rf "$TMPDIR"
exit $status
"""
_AS_A_RANK = ("sh", "-c", 'exec "$@" 2>"$TMPDIR/rank.$$"', "sh")
# These move no data and wait for no message, so they need no watching.
_HARMLESS = re.compile(
    r"MPI_(Comm_|Cart_|Dims_|Type_|Get_|Error_|Info_|Wti|Initialized|Finalized|Query_thread)"
)


@dataclass(frozen=True)
class Ranks:
    """What a check is given. `run` takes a number of ranks, the arguments, and experiments."""

    run: Callable[..., list[Run]]
    seed: int

    def clean_run(self, ranks: int, *arguments: int) -> list[Run]:
        """A record for each rank. Each has the whole job's output."""
        runs = self.run(ranks, *arguments)
        # One rank's error ends the others, so it comes before what they have to say.
        for run in sorted(runs, key=lambda one: not (one.errors.strip() or _has_error(one))):
            try:
                run.forbid("message-in-device-memory")
                run.require_no_errors()
            except Mistake as mistake:
                where = f"In rank {run.rank} of {ranks}: " * (mistake.cause != "deadlock")
                raise Mistake(mistake.cause, f"{where}{mistake}") from mistake
        return runs


RanksCheck: TypeAlias = Rule[Ranks]


def _has_error(run: Run) -> bool:
    return any(finding["severity"] == "error" for finding in run.findings)


def _run_ranks(
    program: Path, sandbox: Sequence[str], ranks: int, *arguments: int, **experiment: int
) -> list[Run]:
    words = [*mpi.launcher(ranks), *_AS_A_RANK, str(program), *map(str, arguments)]
    # With a status of 0 after a finding, every rank lives to write its record.
    variables = {**mpi.ON_ONE_MACHINE, **emulator_variables(error_status=0, **experiment)}
    with Path(os.devnull).open("rb") as nothing:
        finished = run_limited(
            [*sandbox, "sh", "-c", _LAUNCH, "sh", *words],
            cwd=program.parent,
            seconds=SECONDS,
            variables=variables,
            dialogue=nothing,
        )
    logs = [log for log in finished.errors.split(_NEXT_RANK) if TRACE in log]
    if not logs or (finished.status == 0 and len(logs) < ranks):
        logs = [finished.errors.replace(_NEXT_RANK, "").replace(TRACE, "")]  # This raises, below.
    runs = [recorded_run(replace(finished, errors=log)) for log in logs]
    return sorted(runs, key=lambda run: run.rank)


def _mpi_functions(file: Path, which: str) -> set[str]:
    listed = run_limited(["nm", "--dynamic", which, file], cwd=file.parent, seconds=SECONDS)
    return set(re.findall(r"\bMPI_[A-Z][a-z]\w+", listed.output))


def check_ranks(checker: Checker) -> LessonResult:
    """Raises BuildError or MachineError."""
    built = checker.build(Flavour.PROGRAM)
    watched = _mpi_functions(paths.build_dir() / mpi.WATCHER, "--defined-only")
    for name in sorted(_mpi_functions(built.program, "--undefined-only") - watched):
        if not _HARMLESS.match(name):
            raise BuildError.unsupported(name)
    run = functools.partial(_run_ranks, built.program, checker.options.before_worker)
    ranks = Ranks(functools.cache(run), checker.options.seed)
    return result_of(checker, built, defined_for(checker.lesson, "CHECKS"), ranks)
