"""`./course starters`: for maintainers, keeps the committed starters true to the solutions."""

import argparse
import subprocess
import sys

from grading import paths
from grading.command import Commands, add_command
from grading.errors import CourseError
from grading.manifest import Lesson, load_lessons
from grading.starter import read_source, starter_text


def register(commands: Commands) -> None:
    """Adds the command."""
    parser = add_command(
        commands,
        "starters",
        _run,
        summary="For maintainers: make the starters in lessons/ from the marked solutions.",
        example="./course starters --check",
    )
    parser.add_argument("--check", action="store_true", help="only say which ones have drifted")


def _is_safe_to_replace(lesson: Lesson) -> bool:
    """Only a file that git can bring back may be replaced: any other could be a student's work."""
    if not lesson.student_file.exists():
        return True
    status = ["git", "status", "--porcelain", "--ignored", "--", lesson.file]
    git = subprocess.run(status, cwd=lesson.folder, capture_output=True, check=False)
    return git.returncode == 0 and git.stdout[1:2] in (b"", b" ")


def _run(options: argparse.Namespace) -> int:
    drifted = [
        lesson
        for lesson in load_lessons()
        if not lesson.student_file.exists()
        or read_source(lesson.student_file) != starter_text(lesson)
    ]
    if options.check:
        for lesson in drifted:
            file = paths.shown(lesson.student_file)
            print(f"{file} is not what its solution gives: ./course starters", file=sys.stderr)
        return 1 if drifted else 0
    for lesson in drifted:
        if not _is_safe_to_replace(lesson):
            file = paths.shown(lesson.student_file)
            raise CourseError(f"{file} has changes that git does not hold; add or remove it first")
    for lesson in drifted:
        lesson.student_file.write_text(starter_text(lesson), encoding="utf-8")
        print(f"Wrote {paths.shown(lesson.student_file)}")
    return 0
