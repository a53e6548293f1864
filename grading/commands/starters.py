"""`./course starters`: for maintainers, keeps what is made from the solutions true to them."""

import argparse
import json
import math
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from grading.command import Commands, add_command
from grading.lessons.manifest import Lesson, load_course
from grading.lessons.starter import (
    digests_file,
    is_untouched,
    read_source,
    starter_digests,
    starter_text,
)
from grading.system import paths
from grading.system.cores import usable_cores
from grading.system.errors import CourseError
from grading.system.files import write_together
from grading.toolchain.cuda_tools import CudaTools
from grading.toolchain.harness import built_harness
from grading.toolchain.ptx import find_toolkit
from grading.verdicts.checkout import CheckoutGrader
from grading.verdicts.debrief import counts_file, estimate_file, recorded_counts
from grading.verdicts.results import LACKING, Status


def register(commands: Commands) -> None:
    """Adds the command."""
    parser = add_command(
        commands,
        "starters",
        _run,
        summary="For maintainers: make the starters in lessons/ from the solutions, "
        "and record the solutions' counts and estimates.",
        example="./course starters --check",
    )
    parser.add_argument("--check", action="store_true", help="only say which ones have drifted")


def _is_safe_to_replace(lesson: Lesson) -> bool:
    """A starter is, and so is a file that git can bring back. Any other could be real work."""
    own = lesson.student_file
    if not own.exists() or is_untouched(lesson, read_source(own)):
        return True
    if not shutil.which("git"):
        return False
    status = ["git", "status", "--porcelain", "--ignored", "--", lesson.file]
    git = subprocess.run(status, cwd=lesson.folder, capture_output=True, check=False)
    return git.returncode == 0 and git.stdout[1:2] in (b"", b" ")


def _drifted_records(lessons: list[Lesson]) -> dict[Path, bytes]:
    grader = CheckoutGrader(built_harness(), CudaTools(), solution=True, only_changed=True)
    solved = [lesson for lesson in lessons if lesson.solution_file.exists()]
    due = {}
    for one in grader.grade_all(solved):
        if one.result.status is Status.UNDECIDED:
            raise CourseError(f"{paths.shown(one.lesson.solution_file)}: {one.result.feedback}")
        if one.result.cause not in LACKING:
            due[counts_file(one.lesson)] = recorded_counts(one.result)
    for lesson in solved:
        due[digests_file(lesson)] = "".join(f"{one}\n" for one in starter_digests(lesson)).encode()
    return {file: due[file] for file in due if not file.exists() or file.read_bytes() != due[file]}


def _drifted_estimates(lessons: list[Lesson]) -> dict[Path, bytes]:
    # Imported here, so that other commands do not wait for it.
    from grading.profile.for_check import estimate_of, recorded_estimate

    harness = built_harness()
    solved = [lesson for lesson in lessons if lesson.uses_cuda and lesson.solution_file.exists()]
    solved = [lesson for lesson in solved if lesson.kind != "program"]
    if not (solved and harness.use_nvcc and (toolkit := find_toolkit())):
        print("The solutions' estimates need nvcc, and were left as they are.", file=sys.stderr)
        return {}

    def drift_of(lesson: Lesson) -> dict[Path, bytes]:
        file = estimate_file(lesson)
        due = recorded_estimate(estimate_of(harness, toolkit, lesson, solution=True))
        kept = json.loads(file.read_bytes()) if file.exists() else {}
        # Another nvcc makes slightly other code.
        if all(math.isclose(kept.get(key, 0), us, rel_tol=0.1) for key, us in due.items()):
            return {}
        return {file: f"{json.dumps(due)}\n".encode()}

    with ThreadPoolExecutor(usable_cores()) as pool:
        return {file: due for one in pool.map(drift_of, solved) for file, due in one.items()}


def _run(options: argparse.Namespace) -> int:
    lessons = [lesson for lesson in load_course() if not lesson.is_blank]
    drifted = {}
    for lesson in lessons:
        own, starter = lesson.student_file, starter_text(lesson)
        if own.exists() and read_source(own) == starter:
            continue
        if not options.check and not _is_safe_to_replace(lesson):
            file = paths.shown(own)
            raise CourseError(f"{file} has changes that git does not hold; add or remove it first")
        drifted[own] = starter.encode()
    # The records come first: by them the next run knows a starter as its own.
    drifted = _drifted_records(lessons) | _drifted_estimates(lessons) | drifted
    if not options.check:
        write_together(drifted)
    for file in map(paths.shown, drifted):
        if options.check:
            print(f"{file} is not what its solution gives: ./course starters", file=sys.stderr)
        else:
            print(f"Wrote {file}")
    return 1 if options.check and drifted else 0
