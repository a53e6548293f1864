"""`./course export`: what an instructor hands out to students, or uploads to Gradescope."""

import argparse
import sys
from pathlib import Path
from typing import Any

from grading.command import Commands, add_command, seed_number
from grading.export import gradescope, release
from grading.export.student import ALL_HINTS, earlier_options, student_release
from grading.lessons.manifest import Lesson, find_lesson, graded_lessons, load_course
from grading.lessons.own_version import LISTING
from grading.system import paths
from grading.system.errors import CourseError
from grading.system.files import check_zip_target, write_atomically
from grading.verdicts.check import DEFAULT_SEED


def register(commands: Commands) -> None:
    """Adds the command, and its two kinds."""
    summary = "For instructors: write a copy of the course that holds no solutions."
    parser = commands.add_parser(
        "export",
        help=summary,
        description=summary,
        epilog="example: ./course export student ../handout --through 03",
    )
    kinds = parser.add_subparsers(title="kinds", metavar="KIND", required=True)

    student = add_command(
        kinds,
        "student",
        _export_student,
        summary="Write the course for students, or bring an earlier export up to date. "
        "That folder remembers its options.",
        example="./course export student ../handout --through 03 --hints 2",
    )
    student.add_argument("folder", type=Path, metavar="DIR")
    student.add_argument("--through", metavar="NN", help="the last lesson, or all (the default)")
    student.add_argument(
        "--hints",
        type=int,
        choices=range(ALL_HINTS + 1),
        help="how many of each lesson's hints; the third is nearly the code (default: all)",
    )
    student.add_argument(
        "--answers",
        metavar="NN",
        help="the last lesson whose worked answers ./course explain may show, or none, or all "
        "(the default)",
    )

    autograder = add_command(
        kinds,
        "gradescope",
        _export_gradescope,
        summary="Write an autograder to upload to Gradescope. The file remembers its options.",
        example="./course export gradescope lesson-03.zip --lessons 03",
    )
    autograder.add_argument("file", type=Path, metavar="FILE.zip")
    autograder.add_argument("--lessons", metavar="NN,NN-NN", help="default: those that count")
    autograder.add_argument("--seed", type=seed_number, metavar="N", help="for the random boards")
    autograder.add_argument(
        "--with-nvcc",
        action="store_const",
        const=True,
        help="have the image install NVIDIA's compiler, under NVIDIA's licence, so that answers "
        "which use CUDA beyond the lessons' are graded too",
    )
    autograder.add_argument(
        "--visibility",
        metavar="WHEN",
        help=f"when students see a lesson's test: {', '.join(gradescope.VISIBILITIES)}. Or a list "
        "such as 03=visible,04=after_due_date (default: visible)",
    )
    autograder.add_argument(
        "--hidden-visibility",
        choices=gradescope.VISIBILITIES,
        help="the same for your hidden checks (default: after_published)",
    )
    autograder.add_argument(
        "--leaderboard",
        action="store_const",
        const=True,
        help="fill the leaderboard with points, and with --with-nvcc with estimated times",
    )
    for kind in (student, autograder):
        kind.add_argument("--term", metavar="FILE", help="give each student the term's variants")
        kind.add_argument("--forget", action="store_true", help="use no remembered option")


def _check_destination(folder: Path) -> None:
    if folder.resolve().is_relative_to(paths.ROOT):
        # The course's own files are found by pattern, so the next export could sweep this one up.
        top = folder.resolve().relative_to(paths.ROOT).parts[:1]
        if not top or top[0] in ("common", "docs", "grading", "lessons", "solutions", "tests"):
            raise CourseError(f"{folder} is part of the course itself; choose a folder outside it")
    if folder.exists() and not release.is_release(folder):
        others = sorted(path.name for path in folder.iterdir() if path.name != ".git")
        if others:
            raise CourseError(f"{folder} holds {others[0]}, and is not an earlier export")


def _chosen(
    options: argparse.Namespace, place: Path, earlier: dict[str, Any], defaults: dict[str, Any]
) -> dict[str, Any]:
    """For each option what was given, else what is remembered, else its default."""
    chosen, remembered = {}, []
    for name, default in defaults.items():
        given, kept = getattr(options, name), None if options.forget else earlier.get(name)
        chosen[name] = next((value for value in (given, kept) if value is not None), default)
        if given is None and chosen[name] != default and name != "term":
            flag = f"--{name.replace('_', '-')}"
            remembered.append(flag if kept is True else f"{flag} {kept}")
    if remembered:
        print(f"Remembered from the last export to {place}: {', '.join(remembered)}.")
        print("A flag replaces its setting, and --forget drops them all.")
    return chosen


def _through(course: list[Lesson], last: str) -> list[Lesson]:
    """A numbered lesson brings its extras along."""
    if last == "all":
        return course
    lesson = find_lesson(course, last)
    ends = [
        one
        for one in course
        if one == lesson or (one.is_aside and one.family == lesson.family and not lesson.is_extra)
    ]
    return course[: course.index(ends[-1]) + 1]


def _versions(chosen: dict[str, Any], lessons: list[Lesson], *, is_first: bool) -> release.Release:
    """The list of the class's versions. `chosen` keeps only that there is one, and no path."""
    if chosen["term"] is None:
        return {}
    if chosen["term"] is True:
        raise CourseError("the last export had variants, so give --term again, or --forget")
    # Imported here, so that a student's commands do not wait for them.
    from grading.term.settings import read_term
    from grading.term.versions import ClassVersions

    versions = ClassVersions(read_term(Path(chosen["term"])), may_create_secret=is_first)
    for coincidence in versions.coincidences():
        print(f"course: {coincidence}", file=sys.stderr)
    listing = versions.hand_out(lessons)
    chosen["term"] = True if versions.lessons else None
    return {LISTING: release.File(listing)} if listing else {}


def _export_student(options: argparse.Namespace) -> int:
    course, folder = [one for one in load_course() if not one.is_blank], options.folder
    _check_destination(folder)
    defaults = {"through": "all", "hints": ALL_HINTS, "answers": "all", "term": None}
    earlier = earlier_options(folder)
    chosen = _chosen(options, folder, earlier, defaults)
    for name, words in (("through", ["all"]), ("answers", ["all", "none"])):
        if chosen[name] not in words:
            chosen[name] = find_lesson(course, str(chosen[name])).number
    lessons = _through(course, chosen["through"])
    explained = (
        [] if chosen["answers"] == "none" else _through(course, chosen["answers"])[: len(lessons)]
    )
    files = student_release(lessons, chosen["hints"], explained)
    files |= _versions(chosen, lessons, is_first=not earlier.get("term"))
    kept = {name: value for name, value in chosen.items() if value is not None}
    changes = release.install(files, folder, kept)
    for backup in changes.backed_up:
        print(f"A file there had been edited. That version is now {options.folder / backup}")
    print(
        f"Wrote lessons {lessons[0].number} to {lessons[-1].number} to {options.folder}: "
        f"{len(changes.new_lessons)} new, {len(lessons) - len(changes.new_lessons)} left as they "
        f"were. Hints for each: {chosen['hints']}. Worked answers: "
        f"{f'up to {explained[-1].number}' if explained else 'none'}."
    )
    return 0


def _export_gradescope(options: argparse.Namespace) -> int:
    check_zip_target(options.file, gradescope.COMMENT)
    earlier = gradescope.earlier_options(options.file)
    defaults: dict[str, Any] = {"lessons": None, "seed": DEFAULT_SEED, "with_nvcc": False}
    defaults |= {
        "term": None,
        "visibility": "visible",
        "hidden_visibility": "after_published",
        "leaderboard": False,
    }
    chosen = _chosen(options, options.file, earlier, defaults)
    graded = graded_lessons(load_course(), chosen["lessons"])
    versions = _versions(chosen, graded, is_first=False)
    gradescope.visibilities(chosen["visibility"], graded)  # Refused now, and not in the image.
    display = ("term", "visibility", "hidden_visibility", "leaderboard")
    files = gradescope.autograder_files(
        graded,
        chosen["seed"],
        were_named=bool(chosen["lessons"]),
        with_nvcc=chosen["with_nvcc"],
        more_settings={name: chosen[name] for name in display if chosen[name] != defaults[name]},
    )
    files |= {f"course/{name}": file for name, file in versions.items()}
    write_atomically(options.file, gradescope.zipped(files))
    points = sum(lesson.points for lesson in graded)
    print(f"Wrote {options.file}. In Gradescope, set the autograder's points to {points:g}.")
    return 0
