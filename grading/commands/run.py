"""`./course run`: simulates a pattern or a soup, and draws it."""

import argparse
from pathlib import Path

from grading.command import Commands, add_life_command
from grading.lessons.manifest import Lesson, find_lesson, load_course
from grading.life.handover import hand_over
from grading.setup import ensure_optional
from grading.system.errors import CourseError
from grading.system.files import write_atomically
from grading.toolchain.harness import built_harness
from grading.toolchain.mpi import find_mpi, is_one_of_several_ranks
from grading.verdicts.checker import Checker, CheckOptions
from grading.verdicts.checkout import work_dir
from grading.verdicts.exercise_checks import picture_by


def register(commands: Commands) -> None:
    """Adds the command."""
    add_life_command(
        commands,
        "run",
        _run,
        summary="Run a pattern or a soup, and make pictures.",
        example="./course run --lesson 01 --pattern glider --generations 20 --frames frames",
        page="docs/running.md",
    )


def _draw_exercise(lesson: Lesson, arguments: list[str]) -> int:
    parser = argparse.ArgumentParser("./course run", description="Draws an exercise's picture.")
    parser.add_argument("--lesson")
    parser.add_argument("--solution", action="store_true")
    parser.add_argument("--output", type=Path, default=Path("picture.png"), metavar="FILE.png")
    options = parser.parse_args(arguments)
    if options.output.suffix.lower() != ".png":
        raise CourseError(f"--output needs a name that ends in .png, not {options.output}")
    folder = work_dir(lesson, "solution" if options.solution else "student")
    source = lesson.source(solution=options.solution)
    picture = picture_by(Checker(built_harness(), lesson, source, CheckOptions(folder)))
    write_atomically(options.output.resolve(), picture)
    print(f"Wrote {options.output}. A browser shows it, and plays it if it has several frames.")
    return 0


def _run(options: argparse.Namespace) -> int:
    parser = argparse.ArgumentParser(add_help=False, allow_abbrev=False)
    parser.add_argument("--lesson", nargs="?")  # `life` explains a missing value.
    if wanted := parser.parse_known_args(options.arguments)[0].lesson:
        lesson = find_lesson(load_course(), wanted)
        if lesson.kind == "function":
            return _draw_exercise(lesson, options.arguments)
    if any(argument.partition("=")[0] == "--gif" for argument in options.arguments):
        ensure_optional("giflib")
    if is_one_of_several_ranks() and find_mpi():
        ensure_optional("mpi")  # It installs nothing, but the build may not know of it yet.
    return hand_over("run", options.arguments)
