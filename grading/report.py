"""Presents results: a line for each lesson, its feedback, and JSON."""

import json
import textwrap
from dataclasses import asdict

from grading.manifest import Lesson
from grading.results import FORMAT, LessonResult, Status

_NAME_WIDTH = 26
_SIDE_NAMES = {"nvcc": "nvcc", "gpu": "GPU", "compute-sanitizer": "compute-sanitizer"}


def _indented(text: str) -> str:
    return textwrap.indent(text.rstrip(), "  ")


def _failed_beside(result: LessonResult) -> list[str]:
    return [side for side, verdict in result.beside.items() if verdict.status == "failed"]


def summary_line(result: LessonResult) -> str:
    """The lesson's name, its state and its points."""
    counted = [check for check in result.checks if check.kind != "optional"]
    state = result.status.value.replace("-", " ")
    if result.status is Status.FAILED:
        state = f"{sum(check.passed for check in counted)} of {len(counted)} checks pass"
    elif result.status is Status.PASSED and not result.all_passed:
        state = f"fails with {_SIDE_NAMES[_failed_beside(result)[0]]}"
    points = "no score" if result.points is None else f"{result.points:g}/{result.max_points:g}"
    return f"{result.name:<{_NAME_WIDTH}}{state:<22}{points}"


def _what_ran(lesson: Lesson, result: LessonResult) -> str:
    parts = ["Graded on the emulator." if lesson.uses_cuda else "Graded on the CPU."]
    said = set()
    for side, verdict in result.beside.items():
        part = f"{_SIDE_NAMES[side]}: {verdict.status.replace('-', ' ')}"
        if verdict.status != "failed" and verdict.detail and verdict.detail not in said:
            part += f" ({verdict.detail})"
            said.add(verdict.detail)
        parts.append(f"{part}.")
    return textwrap.fill(" ".join(parts), 96)


def checklist(result: LessonResult) -> str:
    """One mistake stops many checks, and "FAIL nothing leaks" would send a student after a leak."""
    lines = []
    causes = set()
    for check in result.checks:
        mark = "wait" if check.cause in causes else "FAIL"
        if check.passed or check.kind == "optional":
            mark = "pass" if check.passed else "open"
        else:
            causes.add(check.cause)
        lines.append(f"{mark}  {check.title}")
    return "\n".join(lines)


def full_report(lesson: Lesson, result: LessonResult, next_step: str | None = None) -> str:
    """One screen: the first cause only, what was run, and what to do next."""
    if result.status is Status.NOT_STARTED:
        return f"{result.name}: not started. {result.feedback}"
    paragraphs = [checklist(result), result.feedback]
    if result.status is Status.PASSED:
        for side in _failed_beside(result)[:1]:
            heading = f"Your points stand, but it fails with {_SIDE_NAMES[side]}:"
            paragraphs.append(f"{heading}\n{result.beside[side].detail}")
        paragraphs += [check.feedback for check in result.checks if not check.passed]
    paragraphs += [f"Note: {note}" for note in result.notes[:2]]
    paragraphs.append(_what_ran(lesson, result))
    if not result.all_passed:
        again = f"./course check {lesson.number}"
        next_step = f"mend that, then {again}"
        if result.status is Status.FAILED:
            next_step += f"   (stuck? ./course hint {lesson.number})"
    if next_step:
        paragraphs.append(f"Next: {next_step}")
    return "\n\n".join([summary_line(result), *map(_indented, filter(None, paragraphs))])


def as_json(results: list[LessonResult], seed: int) -> str:
    """The document that `check --json` prints."""
    lessons = [asdict(result) for result in results]
    return json.dumps({"format": FORMAT, "seed": seed, "lessons": lessons}, indent=2)
