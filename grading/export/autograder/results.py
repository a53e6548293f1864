"""Gradescope's `results.json`."""

import json
from dataclasses import dataclass, field
from typing import Any

from grading.classroom.conditions import Conditions
from grading.classroom.gradebook import Grade, Score

_MOST_LISTED = 20
_REVIEW = (
    "A lesson below could not be graded automatically, and its points are not in the score. "
    "Fix what it says and submit again, or ask your instructor to review it."
)


@dataclass(frozen=True)
class Display:
    """What students see, and when. `visibility` is by lesson name."""

    visibility: dict[str, str] = field(default_factory=dict)
    hidden_visibility: str = "after_published"
    has_leaderboard: bool = False
    has_times: bool = False  # On the leaderboard.


def _test(score: Score) -> dict[str, Any]:
    lesson, verdict = score.lesson, score.verdict
    doubt = score.doubt and f"For your instructor to look at: {score.doubt}."
    test = {
        "name": f"{lesson.number} {lesson.title}",
        "number": lesson.number,
        "status": "passed" if verdict.status == "passed" and not doubt else "failed",
        "output": "\n\n".join(filter(None, [doubt, verdict.feedback])),
        "output_format": "text",
        "extra_data": {"lesson": lesson.name, "status": verdict.status, "cause": verdict.cause},
    }
    if score.points is None:
        return {**test, "name": f"{test['name']} (needs review)", "tags": ["needs-review"]}
    return {**test, "score": score.points, "max_score": lesson.points}


def _with_hidden_checks(score: Score, display: Display) -> list[dict[str, Any]]:
    """The first of two tests is just what the student's own copy of the course can see."""
    whole, verdict = _test(score), score.verdict
    shown = display.visibility.get(score.lesson.name, "visible")
    visibility = {} if shown == "visible" else {"visibility": shown}
    if verdict.open_weight == 1 or score.points is None:
        return [whole | visibility]
    worth = round(score.lesson.points * verdict.open_weight, 2)
    earned = round(worth * verdict.open_share, 2)
    of_open = {
        "score": earned,
        "max_score": worth,
        "status": "passed" if earned == worth else "failed",
        "output": verdict.open_feedback,
        "extra_data": {"lesson": score.lesson.name},
    }
    of_hidden = {
        "name": f"{whole['name']}: with the hidden checks",
        "score": round(score.points - earned, 2),
        "max_score": round(score.lesson.points - worth, 2),
        "visibility": display.hidden_visibility,
    }
    return [whole | of_open | visibility, whole | of_hidden]


def _leaderboard(grade: Grade, tests: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """Classmates see it, so it tells nothing of a test that is not visible yet."""
    seen = [test for test in tests if test.get("visibility", "visible") == "visible"]
    entries = [
        {
            "name": f"{score.lesson.number}: ms, estimated for an {timing.estimated_for}",
            "value": round(timing.milliseconds, 5),
            "order": "asc",
        }
        for score in grade.scores
        if (timing := grade.timings.get(score.lesson.name)) and timing.milliseconds
        if any(test["number"] == score.lesson.number for test in seen)
    ]
    points = round(sum(test.get("score", 0) for test in seen), 2)
    return [{"name": "Points", "value": points}, *entries]


def results_json(
    grade: Grade, conditions: Conditions, seconds: float, display: Display | None = None
) -> bytes:
    """One test for each lesson. Every output is plain text, so a student's cannot be markup.

    Students see all of this, so the seed is not in it.
    """
    surprises = [each for each in grade.submission.left_out if not each.expected]
    lines = [
        *([_REVIEW] if grade.total is None else []),
        *grade.submission.notes,
        *(f"Not graded: {one.path} {one.reason}." for one in surprises[:_MOST_LISTED]),
        "Graded on the course's CUDA emulator.",
        f"Compiler: {conditions.compiler}. Course version: {conditions.course_version}.",
    ]
    display = display or Display()
    tests = [test for score in grade.scores for test in _with_hidden_checks(score, display)]
    results = {
        "score": round(sum(score.points or 0 for score in grade.scores), 2),
        "execution_time": round(seconds),
        "output": "\n".join(lines),
        "output_format": "text",
        "test_name_format": "text",
        "stdout_visibility": "hidden",
        "tests": tests,
        **({"leaderboard": _leaderboard(grade, tests)} if display.has_leaderboard else {}),
    }
    return json.dumps(results, indent=2).encode()
