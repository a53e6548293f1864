"""The options with which `exec`, `profile` and `debug` are told what to run."""

import argparse
import functools
import re
from dataclasses import replace
from pathlib import Path

from grading.lessons.manifest import Lesson, find_lesson, load_course
from grading.programs.play import Play, lesson_as_program
from grading.programs.program import Program
from grading.setup import ensure_optional
from grading.system import paths
from grading.system.errors import CourseError
from grading.toolchain.mpi import find_mpi, includes_mpi

_LONGEST_SIDE = 1 << 20
_MOST_CELLS = 1 << 30
_FOR_LESSONS = ("solution", "file", "size", "generations", "wrap", "block_size")


def add_program_options(parser: argparse.ArgumentParser, *, or_lesson: bool = False) -> None:
    """The files, and the compiler's flags."""
    files = ".cu and .cpp files" + ", or a lesson's number" * or_lesson
    parser.add_argument("files", nargs="+", type=Path, metavar="FILE", help=files)
    add_many = functools.partial(parser.add_argument, action="append", default=[])
    add_many("-I", dest="folders", type=Path, metavar="DIR", help="look for headers there")
    add_many("-D", dest="macros", metavar="NAME[=VALUE]", help="define a macro")
    add_many("--nvcc", metavar="FLAG", help="one more flag, as in --nvcc=-std=c++20")


def program_of(options: argparse.Namespace, *, checked: bool = True) -> Program:
    """Raises CourseError for files that cannot be compiled."""
    lists = (options.files, options.folders, options.macros, options.nvcc)
    files, folders, macros, flags = map(tuple, lists)
    program = Program(files, folders, macros, flags, checked=checked)
    program.check()
    if not (
        getattr(options, "ranks", None) or any(includes_mpi(one.read_bytes()) for one in files)
    ):
        return program
    if not hasattr(options, "ranks"):
        raise CourseError(f"{files[0]} uses MPI, so only ./course exec --ranks N can run it")
    ensure_optional("mpi")
    return replace(program, mpi=find_mpi())


def indices(text: str) -> tuple[int, ...]:
    """An argparse type for a block or a thread. Y and Z may be left out."""
    if not re.fullmatch(
        r"\d{1,9}(,\d{1,9}){0,2}", plain := text.strip("() ").replace(" ", ""), re.ASCII
    ):
        raise argparse.ArgumentTypeError(f"needs X, X,Y or X,Y,Z, not {text!r}")
    return (*map(int, plain.split(",")), 0, 0)[:3]


def board_size(text: str) -> tuple[int, int]:
    """An argparse type."""
    sides = re.fullmatch(r"(\d{1,9})(?:\s*[xX]\s*(\d{1,9}))?", text, re.ASCII)
    width, height = (int(sides[1]), int(sides[2] or sides[1])) if sides else (0, 0)
    if not (0 < width * height <= _MOST_CELLS and max(width, height) <= _LONGEST_SIDE):
        raise argparse.ArgumentTypeError(f"needs WIDTHxHEIGHT, with 1 to 2^30 cells, not {text!r}")
    return width, height


def _up_to(most: int, text: str) -> int:
    if not (text.isdecimal() and 0 < int(text) <= most):
        raise argparse.ArgumentTypeError(f"needs a whole number from 1 to {most}, not {text!r}")
    return int(text)


def add_lesson_options(parser: argparse.ArgumentParser, usual: str) -> None:
    """`usual` is the default size, in words."""
    add = parser.add_argument_group("for a lesson").add_argument
    add("--solution", action="store_true", help="the solution, and not your file")
    add("--file", type=Path, metavar="FILE", help="another answer to it, and not your file")
    add("--size", type=board_size, metavar="WxH", help=f"the board (default: {usual})")
    add(
        "--generations",
        type=functools.partial(_up_to, 10_000),
        metavar="N",
        help="how many to play",
    )
    add("--wrap", action="store_true", help="join the board's opposite edges")
    add(
        "--block-size",
        type=functools.partial(_up_to, 1024),
        metavar="N",
        help="lesson 09's (default: 256)",
    )


def lesson_of(options: argparse.Namespace) -> Lesson | None:
    """The one that is named by its number, its folder or its file."""
    first, course = options.files[0], load_course()
    by_file = [one for one in course if first.resolve() in (one.student_file, one.solution_file)]
    if by_file or not (first.suffix or first.is_file()):
        lesson = by_file[0] if by_file else find_lesson(course, str(first))
        options.solution |= first.resolve() == lesson.solution_file
        if lesson.kind == "program":
            options.files[0] = Path(paths.shown(lesson.source(solution=options.solution)))
            return None
        if (
            options.files[1:]
            or options.folders
            or options.macros
            or options.nvcc
            or options.arguments
        ):
            raise CourseError(
                "a lesson takes no other file, no flag for the compiler, and no arguments"
            )
        return lesson
    if given := [name for name in _FOR_LESSONS if getattr(options, name)]:
        raise CourseError(f"--{given[0].replace('_', '-')} is for a lesson, and not for a file")
    return None


def lesson_program(
    lesson: Lesson, options: argparse.Namespace, usual: Play
) -> tuple[Program, Play]:
    """`usual` holds where the options say nothing."""
    if options.wrap and "wrap" not in lesson.edges:
        raise CourseError(f"{lesson.name} has only dead edges, and cannot wrap")
    source = options.file or lesson.source(solution=options.solution)
    Program((source,)).check()
    width, height = options.size or (usual.width, usual.height)
    play = Play(width, height, options.generations or usual.generations, wraps=options.wrap)
    return lesson_as_program(source), replace(
        play, block_size=options.block_size or play.block_size
    )
