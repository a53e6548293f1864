"""Grades or times one untrusted file. As a program, reads a request and prints the answer in JSON.

Only the compiler and the student's program are in the sandbox. The checks, the reference and the
verdict are outside it, and the student's program can write no file at all, unless it needs MPI.
"""

import dataclasses
import json
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, TypeAlias

from grading.classroom import sandbox
from grading.classroom.measure import estimate, measure
from grading.classroom.store import Store
from grading.classroom.verdict import PICTURE, Timing, Verdict
from grading.documents.text import printable
from grading.lessons.manifest import find_lesson, load_course
from grading.system import paths
from grading.system.faults import SCRATCH, MachineError, explained, scratch_folder
from grading.system.interrupts import Interrupted, collect_orphans, stopping_on_signals
from grading.system.process import run_limited
from grading.toolchain import mpi
from grading.toolchain.compile_errors import BuildError
from grading.toolchain.cuda_tools import find_cuda_tools
from grading.toolchain.harness import Harness
from grading.toolchain.lesson_file import UNREADABLE
from grading.toolchain.ptx import has_nvcc
from grading.toolchain.recipe import COMPILE_SECONDS, Flavour, build_worker
from grading.verdicts.check import CheckOptions, check_lesson
from grading.verdicts.report import checklist
from grading.verdicts.results import NO_MPI, LessonResult, Status, share

LONGEST_FEEDBACK = 8000
NO_SANDBOX = "no-sandbox"
# Of no lesson, since an export may have any of them, and an instructor's starter need not compile.
_SOUND_FILE = """\
#include "cuda/check.cuh"
#include "life/lesson.hpp"
std::unique_ptr<life::Simulation> make_simulation(const life::Config&) { return nullptr; }
"""

# "try" shows that the sandbox lets a sound file through, and takes no lesson or source.
Task: TypeAlias = Literal["try", "grade", "time", "estimate"]


@dataclass(frozen=True)
class Request:
    """`source` is a digest in the store, and `work` an empty folder."""

    task: Task
    lesson: str
    source: str
    store: str
    work: str
    seed: int
    confinement: sandbox.Confinement
    hidden: list[str]
    variant: str = ""


def needed_to_build(harness: Harness) -> list[Path]:
    """Of common/life only the headers, because the reference's source is an answer."""
    sources = [harness.common / name for name in ("cuda", "emulator", "exercise", "worker")]
    # The emulator's driver finds the emulator's libraries in its own folder.
    built = [harness.rewriter.parent, harness.worker_library.parent, *harness.gpu_archives]
    # Meson's archives are thin: they only name the objects in the folder beside them.
    built += [archive.with_suffix(".a.p") for archive in harness.gpu_archives]
    return [*sources, *sorted(harness.common.glob("life/*.hpp")), *filter(Path.exists, built)]


def _prefix(request: Request, harness: Harness, limits: sandbox.Limits) -> list[str]:
    work = Path(request.work)
    if request.confinement == "none":
        return limits.prefix(own_user=False)
    if request.confinement == "other-user":
        return sandbox.as_spare_user(work, limits)
    hidden = [paths.ROOT, paths.build_dir(), *map(Path, request.hidden)]
    return sandbox.Bubblewrap(needed_to_build(harness), hidden).prefix(work, limits)


def _options(request: Request, harness: Harness, private: Path) -> CheckOptions:
    work = Path(request.work)
    for flavour in Flavour:
        (work / flavour.value).mkdir()
    running = sandbox.TIMING if request.task == "time" else sandbox.RUNNING
    if request.task == "grade" and find_lesson(load_course(), request.lesson).needs_mpi:
        running = sandbox.RUNNING_RANKS
    return CheckOptions(
        work,
        request.seed,
        sandbox=_prefix(request, harness, sandbox.COMPILING),
        worker_sandbox=_prefix(request, harness, running),
        private=private,
        variant=request.variant,
    )


def _verdict(result: LessonResult, options: CheckOptions, store: Store) -> Verdict:
    """Raises MachineError where another run might find otherwise, so that nothing is stored."""
    if result.status is Status.UNDECIDED and result.cause not in UNREADABLE:
        raise MachineError(result.feedback.partition("\n")[0].removeprefix("Not graded, because "))
    if result.cause == NO_MPI:
        raise MachineError(f"this machine has no MPI: {mpi.COMMAND}")
    if result.stalled:
        raise MachineError(
            "the program gave no answer in time; it hangs, or the machine is too busy"
        )
    picture = options.work_dir / PICTURE
    paragraphs = [checklist(result), result.feedback, *(f"Note: {each}" for each in result.notes)]
    paragraphs += [f"Graded from the PTX of nvcc {result.nvcc}."] * (
        result.nvcc not in "".join(result.notes)
    )
    feedback = "\n\n".join(filter(None, paragraphs))
    has_picture = str(picture) in feedback and picture.is_file() and not picture.is_symlink()
    # The work folder's name is random, and the same file must get the same words every time.
    feedback = feedback.replace(str(options.work_dir), f"lessons/{result.name}")
    return Verdict(
        status=result.status.value,
        share=share(result.checks),
        cause=result.cause,
        feedback=printable(feedback, LONGEST_FEEDBACK),
        picture=store.keep(picture.read_bytes()) if has_picture else "",
        lacked_nvcc=result.status is Status.UNSUPPORTED and not has_nvcc(),
        **_without_hidden_checks(result, options),
    )


def _without_hidden_checks(result: LessonResult, options: CheckOptions) -> dict[str, Any]:
    """What a student may see before the instructor shows the rest."""
    shown = [check for check in result.checks if not check.is_hidden]
    if len(shown) == len(result.checks):
        return {}
    failed = [check for check in shown if not check.passed and check.kind != "optional"]
    words = [
        checklist(dataclasses.replace(result, checks=shown)),
        *(one.feedback for one in failed[:1]),
    ]
    feedback = "\n\n".join(words).replace(str(options.work_dir), f"lessons/{result.name}")
    weights = [sum(check.weight for check in checks) for checks in (shown, result.checks)]
    return {
        "open_weight": weights[0] / weights[1],
        "open_share": share(shown),
        "open_feedback": printable(feedback, LONGEST_FEEDBACK),
    }


def _tried(harness: Harness, options: CheckOptions) -> Verdict:
    work = options.work_dir
    entered = run_limited([*options.before_worker, "true"], cwd=work, seconds=COMPILE_SECONDS)
    if entered.status != 0:
        return Verdict("failed", cause=NO_SANDBOX, feedback=entered.output or "it does not start")
    (work / "life.cu").write_text(_SOUND_FILE, encoding="utf-8")
    try:
        folder = work / Flavour.CHECKED.value
        build_worker(harness, work / "life.cu", Flavour.CHECKED, folder, sandbox=options.sandbox)
    except BuildError as error:
        return Verdict("does-not-compile", feedback=str(error))
    return Verdict("passed")


def answer(request: Request) -> Verdict | Timing:
    """Does what was asked. The harness has been built already."""
    harness = Harness.read(paths.build_dir() / "harness.json")
    with tempfile.TemporaryDirectory(prefix=SCRATCH, dir=scratch_folder()) as private:
        options = _options(request, harness, Path(private))
        if request.task == "try":
            return _tried(harness, options)
        lesson, store = find_lesson(load_course(), request.lesson), Store(Path(request.store))
        options = dataclasses.replace(options, shown_as=f"lessons/{lesson.name}/{lesson.file}")
        source = options.work_dir / lesson.file
        source.write_bytes(store.file(request.source))
        if request.task == "grade":
            return _verdict(check_lesson(harness, lesson, source, options), options, store)
        if request.task == "estimate":
            return estimate(harness, lesson, source, options)
        options = dataclasses.replace(options, cuda=find_cuda_tools(harness))
        return measure(harness, lesson, source, options)


def _main(request: Request) -> None:
    try:
        with stopping_on_signals():
            print(json.dumps(dataclasses.asdict(answer(request))))
    except MachineError as fault:
        sys.exit(" ".join(str(fault).split()))
    except OSError as error:
        sys.exit(str(explained(error, Path(request.work))))
    except Interrupted:
        sys.exit("it was interrupted")
    finally:
        collect_orphans()


if __name__ == "__main__":
    _main(Request(**json.load(sys.stdin)))
