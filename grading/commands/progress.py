"""`./course` by itself: sets up, grades every lesson, and shows the next step."""

import argparse

from grading import report
from grading.checkout import check_lessons
from grading.command import Commands, add_command
from grading.cuda_tools import CudaTools, find_cuda_tools
from grading.harness import built_harness
from grading.manifest import load_lessons
from grading.results import Status


def register(commands: Commands) -> None:
    """Adds the command."""
    add_command(
        commands,
        "progress",
        _run,
        summary="Grade every lesson and show the next step. This is the default command.",
        example="./course",
    )


def _machine(cuda: CudaTools) -> str:
    if cuda.gpu:
        return f"Points come from the emulator. nvcc and your {cuda.gpu.name} are tried too."
    if cuda.nvcc:
        return f"Points come from the emulator. nvcc is tried too. No GPU: {cuda.missing}."
    return f"Points come from the emulator. No nvcc or GPU run: {cuda.missing}."


def _run(_: argparse.Namespace) -> int:
    lessons = load_lessons()
    harness = built_harness()
    graded = []
    for lesson, result in zip(lessons, check_lessons(harness, lessons), strict=True):
        print(report.summary_line(result) + ("" if lesson.counts else "  (extra)"), flush=True)
        graded.append((lesson, result))

    counted = [result for lesson, result in graded if lesson.counts]
    points = sum(result.points or 0 for result in counted)
    print(f"\n{points:g} of {sum(result.max_points for result in counted):g} points.")
    print(_machine(find_cuda_tools(harness)), end="\n\n")
    for lesson, result in graded:
        if result.status is Status.NOT_STARTED:
            print(f"Next: {result.feedback}\nThen: ./course check {lesson.number}")
        elif not result.all_passed:
            print(report.full_report(lesson, result))
        if not result.all_passed:
            return 0
    print("Every lesson passes. See what you have gained: ./course bench")
    return 0
