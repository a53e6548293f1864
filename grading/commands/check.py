"""`./course check`: grades lessons and explains the first mistake. `meson test` runs this too."""

import argparse

from grading import paths, report
from grading.check import DEFAULT_SEED
from grading.checkout import check_lessons
from grading.command import Commands, add_command, seed_number
from grading.harness import built_harness
from grading.manifest import Lesson, find_lesson, load_lessons


def register(commands: Commands) -> None:
    """Adds the command."""
    parser = add_command(
        commands,
        "check",
        _run,
        summary="Grade lessons, and explain the first mistake in each.",
        example="./course check 03",
    )
    parser.add_argument("lessons", nargs="*", metavar="NN", help="default: every lesson")
    parser.add_argument("--solution", action="store_true", help="grade the solution instead")
    parser.add_argument("--json", action="store_true", help="print only JSON")
    parser.add_argument(
        "--seed", type=seed_number, default=DEFAULT_SEED, metavar="N", help="for the random boards"
    )
    parser.add_argument(
        "--gpu-sanitize", action="store_true", help="on a GPU, also run compute-sanitizer"
    )


def _after(lesson: Lesson, course: list[Lesson]) -> str:
    later = course[course.index(lesson) + 1 :]
    if not later:
        return "that was the last lesson. See what you have gained: ./course bench"
    return f"read {paths.shown(later[0].folder / 'README.md')}"


def _run(options: argparse.Namespace) -> int:
    course = load_lessons()
    lessons = list(dict.fromkeys(find_lesson(course, name) for name in options.lessons)) or course
    graded = check_lessons(
        built_harness(),
        lessons,
        solution=options.solution,
        seed=options.seed,
        gpu_sanitize=options.gpu_sanitize,
    )
    results = []
    for lesson, result in zip(lessons, graded, strict=True):
        results.append(result)
        if not options.json:
            alone = len(lessons) == 1
            text = report.full_report(lesson, result, _after(lesson, course) if alone else None)
            print(text, end="\n" if alone or "\n" not in text else "\n\n", flush=True)
    if options.json:
        print(report.as_json(results, options.seed))
    return 0 if all(result.all_passed for result in results) else 1
