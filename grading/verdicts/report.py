"""Presents results: a line for each lesson, its feedback, and JSON."""

import json
import re
import textwrap
from dataclasses import asdict

from grading.lessons.manifest import BLANK, Lesson
from grading.system.style import PLAIN, Style
from grading.verdicts.results import (
    FORMAT,
    LACKING,
    Check,
    LessonResult,
    Status,
    earned_share,
    share,
)

ALL_DONE = "Every lesson passes. See what you have gained: ./course bench"
_NAME_WIDTH = 25
_STOPS_THE_PROGRAM = ("out-of-bounds", "crash", "exception")
_SIDE_NAMES = {"nvcc": "nvcc", "gpu": "GPU", "compute-sanitizer": "compute-sanitizer"}


def _indented(text: str) -> str:
    return textwrap.indent(text.rstrip(), "  ")


def _failed_beside(result: LessonResult) -> list[str]:
    return [side for side, verdict in result.beside.items() if verdict.status == "failed"]


def state(result: LessonResult) -> str:
    """How far the lesson has come, in a few words."""
    counted = [check for check in result.checks if check.kind != "optional"]
    if result.cause in LACKING:
        return f"needs {LACKING[result.cause]}"
    if result.status is Status.FAILED:
        return f"{sum(check.passed for check in counted)} of {len(counted)} checks pass"
    if result.status is Status.PASSED and not result.all_passed:
        return f"fails with {_SIDE_NAMES[_failed_beside(result)[0]]}"
    return str(result.status.value).replace("-", " ")


def summary_line(result: LessonResult, style: Style = PLAIN) -> str:
    """The lesson's name, its state and its points."""
    paint = style.good if result.all_passed else style.bad
    if result.status is Status.NOT_STARTED:
        paint = style.faint
    name = re.sub(rf"-.*/(?={BLANK}$)", "-", result.name)
    points = "no score" if result.points is None else f"{result.points:g}/{result.max_points:g}"
    return f"{name:<{_NAME_WIDTH}} {paint(f'{state(result):<22}')}{points}"


def _what_ran(lesson: Lesson, result: LessonResult) -> str:
    parts = ["Graded on the emulator." if lesson.uses_cuda else "Graded on the CPU."]
    if lesson.needs_nvcc and result.nvcc:
        parts = [f"Graded on the emulator, from the PTX of nvcc {result.nvcc}."]
    said = set()
    for side, verdict in result.beside.items():
        part = f"{_SIDE_NAMES[side]}: {verdict.status.replace('-', ' ')}"
        if verdict.status != "failed" and verdict.detail and verdict.detail not in said:
            part += f" ({verdict.detail})"
            said.add(verdict.detail)
        parts.append(f"{part}.")
    return textwrap.fill(" ".join(parts), 96)


def _blamed(checks: list[Check]) -> set[str]:
    """For each cause, the check to mark. "FAIL nothing leaks" would send a student after a leak."""
    failed = [check for check in checks if not check.passed and check.kind != "optional"]
    blamed = {check.cause: check for check in reversed(failed)}
    # Nor is a TODO at fault just because its check was the first that the program did not survive.
    plain = (one for one in checks if one.kind == "correctness" and one.todo is None)
    life = next(plain, None)
    if life in failed and "race" not in life.cause:
        is_bystander = blamed[life.cause].kind == "technique" or life.cause in _STOPS_THE_PROGRAM
        if is_bystander:
            blamed[life.cause] = life
    return {check.name for check in blamed.values()}


def checklist(result: LessonResult, style: Style = PLAIN) -> str:
    """A line for each check. Those that one mistake stops wait for it."""
    blamed = _blamed(result.checks)

    def mark(check: Check) -> str:
        if check.passed:
            return style.good("pass")
        if check.name in blamed:
            return style.bad("FAIL")
        return style.faint("open" if check.kind == "optional" else "wait")

    return "\n".join(f"{mark(check)}  {check.title}" for check in result.checks)


def _why_so_few_points(result: LessonResult) -> str:
    if (most := share(result.checks)) < earned_share(result.checks):
        return f"While a result is wrong, this lesson gives at most {most:.0%} of its points."
    gate = next((check for check in result.checks if check.is_new and check.weight), None)
    if gate is None or gate.passed or result.points or not result.max_points:
        return ""
    if 2 * sum(check.passed for check in result.checks) < len(result.checks):
        return ""  # With most checks failing, no points is no surprise.
    return textwrap.fill(f'Points start with what is new in this lesson: "{gate.title}".', 96)


def how_to_start(result: LessonResult) -> str:
    """For a lesson that is not started. On one line, a terminal would break it inside a path."""
    return result.feedback.replace(", then do", ",\n      then do")


def mend_and(lesson: Lesson, result: LessonResult, again: str = "") -> str:
    """The next step after a failure. `again` is how to have it graded, by default with `check`."""
    deed = f"do {result.next_todo}" if result.next_todo else "fix that"
    step = f"{deed}, then {again or f'./course check {lesson.number}'}"
    if result.status is Status.FAILED:
        step += f"\n(Stuck? ./course hint {lesson.first_form.number})"
    return step


def emulators_verdict(result: LessonResult, style: Style = PLAIN) -> str:
    """The start of the report, which need not wait for nvcc."""
    paragraphs = filter(None, [checklist(result, style), result.feedback])
    return "\n\n".join([summary_line(result, style), *map(_indented, paragraphs)])


def full_report(
    lesson: Lesson,
    result: LessonResult,
    next_step: str = "",
    *,
    after: str = "",
    style: Style = PLAIN,
    has_begun: bool = False,
) -> str:
    """One screen: the first cause only, what was run, anything `after` that, and the next step.

    With `has_begun`, it goes on from `emulators_verdict`.
    """
    if result.status is Status.NOT_STARTED:
        return f"{result.name}: not started. {result.feedback}"
    if result.cause in LACKING:
        return f"{result.name}: not graded. {result.feedback}"
    paragraphs = []
    if result.status is Status.PASSED:
        for side in _failed_beside(result)[:1]:
            heading = f"Your points stand, but it fails with {_SIDE_NAMES[side]}:"
            paragraphs.append(f"{heading}\n{result.beside[side].detail}")
        paragraphs += [check.feedback for check in result.checks if not check.passed]
    elif result.status is Status.FAILED:
        if "nvcc" in _failed_beside(result):
            paragraphs.append(f"nvcc does not compile it:\n{result.beside['nvcc'].detail}")
        paragraphs.append(_why_so_few_points(result))
    if "The last that it printed" not in result.feedback:
        paragraphs.append(result.printed)
    paragraphs += [f"Note: {note}" for note in result.notes[:2]]
    paragraphs += ["" if result.status is Status.UNDECIDED else _what_ran(lesson, result), after]
    start = [] if has_begun else [emulators_verdict(result, style)]
    end = [ending("", next_step, style)] if next_step else []
    return "\n\n".join([*start, *map(_indented, filter(None, paragraphs)), *end])


def ending(remark: str, next_step: str, style: Style = PLAIN) -> str:
    """For a report that was printed without its next step."""
    paragraphs = filter(None, [remark, f"{style.strong('Next:')} {next_step}"])
    return "\n\n".join(map(_indented, paragraphs))


def as_json(results: list[LessonResult], seed: int) -> str:
    """The document that `check --json` prints."""
    lessons = [asdict(result) for result in results]
    return json.dumps({"format": FORMAT, "seed": seed, "lessons": lessons}, indent=2)
