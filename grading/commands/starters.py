"""`./course starters`: for maintainers, keeps what is made from the solutions true to them."""

import argparse
import shutil
import subprocess
import sys
from pathlib import Path

from grading.command import Commands, add_command
from grading.lessons.manifest import Lesson, load_lessons
from grading.lessons.starter import (
    digests_file,
    is_untouched,
    read_source,
    starter_digests,
    starter_text,
)
from grading.system import paths
from grading.system.errors import CourseError
from grading.system.files import write_together
from grading.toolchain.cuda_tools import CudaTools
from grading.toolchain.harness import built_harness
from grading.verdicts.checkout import CheckoutGrader
from grading.verdicts.debrief import counts_file, recorded_counts
from grading.verdicts.results import Status


def register(commands: Commands) -> None:
    """Adds the command."""
    parser = add_command(
        commands,
        "starters",
        _run,
        summary="For maintainers: make the starters in lessons/ from the solutions, "
        "and record the solutions' counts.",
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
        due[counts_file(one.lesson)] = recorded_counts(one.result)
    for lesson in solved:
        due[digests_file(lesson)] = "".join(f"{one}\n" for one in starter_digests(lesson)).encode()
    return {file: due[file] for file in due if not file.exists() or file.read_bytes() != due[file]}


def _run(options: argparse.Namespace) -> int:
    lessons = load_lessons()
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
    drifted = _drifted_records(lessons) | drifted
    if not options.check:
        write_together(drifted)
    for file in map(paths.shown, drifted):
        if options.check:
            print(f"{file} is not what its solution gives: ./course starters", file=sys.stderr)
        else:
            print(f"Wrote {file}")
    return 1 if options.check and drifted else 0
