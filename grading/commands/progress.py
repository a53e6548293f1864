"""`./course` by itself: sets up, grades what has changed, and shows the next step."""

import argparse
import textwrap

from grading.command import Commands, add_command
from grading.lessons.drills import load_drills
from grading.lessons.manifest import Lesson, load_course, parts_of
from grading.system.style import Style
from grading.toolchain.cuda_tools import CudaTools
from grading.verdicts import report
from grading.verdicts.checkout import Graded, on_the_way, remembering_grader
from grading.verdicts.debrief import debrief
from grading.verdicts.results import LessonResult, Status


def register(commands: Commands) -> None:
    """Adds the command."""
    add_command(
        commands,
        "progress",
        _run,
        summary="Show your progress and the next step. This is the default command.",
        example="./course",
    )


def _machine(cuda: CudaTools) -> str:
    if cuda.gpu:
        return f"Points come from the emulator. nvcc and your {cuda.gpu.name} are tried too."
    if cuda.nvcc:
        return f"Points come from the emulator. nvcc is tried too. No GPU: {cuda.why_no_gpu}."
    return f"Points come from the emulator. No nvcc or GPU run: {cuda.why_no_gpu}."


def _total(results: list[LessonResult]) -> str:
    points = sum(result.points or 0 for result in results)
    return f"{points:g} of {sum(result.max_points for result in results):g}"


def _part_total(graded: list[Graded]) -> str:
    counted = [one.result for one in graded if one.lesson.counts]
    extra = [one.result for one in graded if not (one.lesson.counts or one.lesson.is_aside)]
    totals = [f"{_total(counted)} points"] if counted else []
    totals += [f"{_total(extra)} extra points"] if extra else []
    blanks = [one.result.all_passed for one in graded if one.lesson.is_blank]
    whole = f" Written from an empty file: {sum(blanks)} of {len(blanks)}." if blanks else ""
    return f"{', and '.join(totals)}.{whole}"


def _mark(lesson: Lesson) -> str:
    if lesson.counts:
        return ""
    if lesson.is_blank or lesson.needs_mpi or not lesson.is_aside:
        return "  (extra)"
    return "  (warm-up)" if lesson.kind == "program" else "  (second stage)"


def _drills() -> str:
    drills = load_drills()
    fixed = sum(drill.is_fixed for drill in drills)
    return f"Bugs found: {fixed} of {len(drills)}, in ./course drill\n" if drills else ""


def _next_step(graded: list[Graded], style: Style) -> str:
    due = on_the_way([one.lesson for one in graded])
    unfinished = next(
        (one for one in graded if one.lesson in due and not one.result.all_passed), None
    )
    if unfinished is None:
        return report.ALL_DONE
    lesson, result = unfinished.lesson, unfinished.result
    if result.status is not Status.NOT_STARTED:
        return report.full_report(lesson, result, report.mend_and(lesson, result), style=style)
    return (
        f"{style.strong('Next:')} {report.how_to_start(result)}\n"
        f"Grade it with ./course check {lesson.number}, or on every save with ./course watch"
    )


def _run(_: argparse.Namespace) -> int:
    lessons, style = load_course(), Style.for_output()
    grader = remembering_grader()
    verdicts = grader.grade_all(lessons)
    graded: list[Graded] = []
    for part in parts_of(lessons):
        if part[0].part:
            print(style.strong(part[0].part))
        for lesson in part:
            graded.append(next(verdicts))
            if lesson.student_file.exists() or not lesson.is_blank:
                print(report.summary_line(graded[-1].result, style) + _mark(lesson), flush=True)
        print(f"\n{_part_total(graded[-len(part) :])}\n")
    print(_drills() + _machine(grader.cuda), end="\n\n")

    just_passed = [one for one in graded if one.is_fresh and one.result.all_passed]
    for latest in just_passed[-1:]:
        after = textwrap.indent(debrief(latest.lesson, latest.result), "  ")
        print(f"{style.good(f'{latest.lesson.name} passes.')}\n\n{after}\n")
    print(_next_step(graded, style))
    return 0
