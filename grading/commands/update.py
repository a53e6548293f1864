"""`./course update`: a student takes the next release of the course."""

import argparse
from pathlib import Path

from grading.command import Commands, add_command
from grading.export.release import install, is_release, read_release, recorded_options
from grading.lessons.manifest import load_lessons
from grading.system import paths
from grading.system.errors import CourseError


def register(commands: Commands) -> None:
    """Adds the command."""
    parser = add_command(
        commands,
        "update",
        _run,
        summary="Take the new lessons from a later release. Your own files are not touched.",
        example="./course update ~/Downloads/cuda-life-week-2",
    )
    parser.add_argument("release", type=Path, metavar="FOLDER", help="the release, unpacked")


def _run(options: argparse.Namespace) -> int:
    if not is_release(paths.ROOT):
        raise CourseError("this is the whole course and not a handed-out copy; use git pull")
    release = read_release(options.release)
    for lesson in load_lessons():
        if f"lessons/{lesson.name}/{lesson.file}" not in release:
            raise CourseError(f"{options.release} is older than your copy: it has no {lesson.name}")
    changes = install(release, paths.ROOT, recorded_options(options.release))
    for name in changes.new_lessons:
        print(f"New: {name}")
    for backup in changes.backed_up:
        print(f"You had edited a file of the course's. Your version is now {backup}")
    print(f"Other files updated: {len(changes.updated)}. Your lesson files are as you left them.")
    return 0
