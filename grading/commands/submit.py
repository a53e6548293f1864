"""`./course submit`: packs a student's work into the one file that they hand in."""

import argparse
import io
import zipfile
from pathlib import Path

from grading import paths
from grading.classroom.selection import ANSWERS, LARGEST_FILE
from grading.command import Commands, add_command
from grading.errors import CourseError
from grading.files import check_zip_target, write_atomically
from grading.manifest import Lesson, load_lessons
from grading.starter import is_untouched, read_source

# Marks an archive as one that a later `submit` may replace.
_COMMENT = b"CUDA Life submission, format 1"


def register(commands: Commands) -> None:
    """Adds the command."""
    parser = add_command(
        commands,
        "submit",
        _run,
        summary="Pack your lesson files and written answers into one zip. It uploads nothing.",
        example="./course submit",
    )
    parser.add_argument(
        "file",
        nargs="?",
        type=Path,
        default=Path("submission.zip"),
        metavar="FILE.zip",
        help="where to write it (default: submission.zip)",
    )


def _work_in(lesson: Lesson) -> list[Path]:
    files = [path for path in (lesson.student_file, lesson.folder / ANSWERS) if path.is_file()]
    for path in files:
        if path.stat().st_size > LARGEST_FILE:
            limit = f"{LARGEST_FILE >> 20} MiB"
            raise CourseError(f"{paths.shown(path)} is larger than {limit}, which grading refuses")
    return files


def _description(lesson: Lesson, files: list[Path]) -> str:
    if lesson.student_file not in files:
        source = f"{lesson.file} is missing"
    elif is_untouched(lesson, read_source(lesson.student_file)):
        source = f"{lesson.file} (not started)"
    else:
        source = lesson.file
    return f"{source}, {ANSWERS}" if lesson.folder / ANSWERS in files else source


def _run(options: argparse.Namespace) -> int:
    target: Path = options.file
    check_zip_target(target, _COMMENT)
    work = {lesson: _work_in(lesson) for lesson in load_lessons()}
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as archive:
        archive.comment = _COMMENT
        for files in work.values():
            for path in files:
                archive.write(path, path.relative_to(paths.ROOT))
    write_atomically(target, packed.getvalue())
    width = max(len(lesson.name) for lesson in work)
    for lesson, files in work.items():
        print(f"{lesson.name:<{width}}  {_description(lesson, files)}")
    print(f"\nWrote {target}. Nothing has been sent: upload it where your instructor asks.")
    return 0
