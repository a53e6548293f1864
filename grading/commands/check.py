"""`./course check`: grades lessons and explains the first mistake. `meson test` runs this too."""

import argparse

from grading.command import Commands, add_blank_option, add_command, chosen_lesson, seed_number
from grading.lessons.manifest import Lesson, load_course
from grading.lessons.starter import is_begun
from grading.setup import ensure_optional
from grading.system import paths
from grading.system.progress_bar import ProgressBar
from grading.system.style import Style
from grading.toolchain.cuda_tools import find_cuda_tools
from grading.toolchain.harness import built_harness
from grading.verdicts import report
from grading.verdicts.check import DEFAULT_SEED
from grading.verdicts.checkout import CheckoutGrader, Graded, work_dir
from grading.verdicts.debrief import debrief
from grading.verdicts.results import LACKING, LessonResult, Status

_SKIPPED = 77  # As Meson and Automake read it.


def register(commands: Commands) -> None:
    """Adds the command."""
    parser = add_command(
        commands,
        "check",
        _run,
        summary="Grade lessons, and explain the first mistake in each.",
        example="./course check 03",
    )
    parser.add_argument(
        "lessons", nargs="*", metavar="NN", help="default: those of lessons/course.json"
    )
    add_blank_option(parser)
    parser.add_argument("--solution", action="store_true", help="grade the solution instead")
    parser.add_argument("--json", action="store_true", help="print only JSON")
    parser.add_argument(
        "--seed", type=seed_number, default=DEFAULT_SEED, metavar="N", help="for the random boards"
    )
    parser.add_argument(
        "--gpu-sanitize", action="store_true", help="on a GPU, also run compute-sanitizer"
    )
    parser.add_argument(
        "--no-estimate", action="store_true", help="after a pass, do not estimate the answer's time"
    )
    parser.add_argument(
        "--skip-unbegun",
        action="store_true",
        help="end with status 77, not 1, if it is not started",
    )


def _after(lesson: Lesson, course: list[Lesson]) -> str:
    later = [one for one in course[course.index(lesson) + 1 :] if not one.is_blank]
    if not later:
        return "that was the last lesson. See what you have gained: ./course bench"
    return f"read {paths.shown(later[0].page)}"


def _among_others(graded: Graded) -> str:
    lesson, result = graded.lesson, graded.result
    step = "" if result.all_passed else report.mend_and(lesson, result)
    text = report.full_report(lesson, result, step, style=Style.for_output())
    return f"{text}\n" if "\n" in text else text


def _check_alone(
    grader: CheckoutGrader, lesson: Lesson, course: list[Lesson], *, estimates: bool
) -> LessonResult:
    """The points are shown as soon as they are known, and what takes nvcc when it arrives."""
    style, has_begun = Style.for_output(), False
    with ProgressBar("Grading", 1) as bar:

        def begin(result: LessonResult) -> None:
            nonlocal has_begun
            bar.print(f"{report.emulators_verdict(result, style)}\n")
            has_begun = True

        result = grader.grade(lesson, begin).result
    # Imported here, so that no verdict waits for it.
    from grading.profile.for_check import comparison, picture_of

    def show(step: str, after: str) -> None:
        text = report.full_report(
            lesson, result, step, after=after, style=style, has_begun=has_begun
        )
        print(text, flush=True)

    picture = picture_of(
        lesson, result, work_dir(lesson, "solution" if grader.solution else "student")
    )
    if not result.all_passed:
        show(report.mend_and(lesson, result), picture)
    elif grader.solution:
        show(_after(lesson, course), "")
    else:
        show("", debrief(lesson, result))
        speed = comparison(grader.harness, lesson) if estimates else ""
        print(f"\n{report.ending(speed, _after(lesson, course), style)}")
    return result


def _status(results: list[LessonResult], *, skips_unbegun: bool) -> int:
    """What could not be graded is neither a pass nor a failure."""
    others = [one for one in results if not one.all_passed]
    are_skipped = (
        one.cause in LACKING or (skips_unbegun and one.status is Status.NOT_STARTED)
        for one in others
    )
    return 0 if not others else _SKIPPED if all(are_skipped) else 1


def _run(options: argparse.Namespace) -> int:
    course = load_course()
    lessons = list(dict.fromkeys(chosen_lesson(course, name, options) for name in options.lessons))
    if not lessons:
        lessons = [one for one in course if (one.is_blank if options.blank else not one.is_extra)]
    for lesson in lessons:
        lesson.source(solution=options.solution)  # Refused before the long first build.
    if not options.skip_unbegun and any(
        lesson.needs_mpi and (options.solution or is_begun(lesson)) for lesson in lessons
    ):
        ensure_optional("mpi")
    harness = built_harness()
    grader = CheckoutGrader(
        harness, find_cuda_tools(harness), options.solution, options.seed, options.gpu_sanitize
    )
    if len(lessons) == 1 and not options.json:
        result = _check_alone(grader, lessons[0], course, estimates=not options.no_estimate)
        return _status([result], skips_unbegun=options.skip_unbegun)
    results = []
    for graded in grader.grade_all(lessons):
        results.append(graded.result)
        if not options.json:
            print(_among_others(graded), flush=True)
    if options.json:
        print(report.as_json(results, options.seed))
    return _status(results, skips_unbegun=options.skip_unbegun)
