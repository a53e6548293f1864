"""Grades the answers in tests/unseen, and counts the verdicts of each round. It is no test.

From the top of a built course:

    PYTHONPATH=tests/grading python3 -m tests.benchmarks.unseen_answers [--feedback] [ROUND...]
"""

import sys
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

from answers import grade, unseen

from grading.system.cores import usable_cores


def outcomes(answer, shows_feedback):
    fields, result = answer.edit.fields, grade(answer.lesson, answer.text())
    has_full_marks = result.points == result.max_points
    found = {"right": True, "right, with full marks": has_full_marks}
    if fields["is"] == "wrong":
        found = {
            "wrong": True,
            "wrong, and lose points": result.points is not None and not has_full_marks,
        }
        found["wrong, with the cause named"] = result.cause == fields.get("cause")
    if shows_feedback or not all(found.values()):
        feedback = f"\n{fields['truth']}\n{result.feedback}\n" * shows_feedback
        print(f"{answer.name}: {result.points} {result.cause}{feedback}", flush=True)
    return [(fields["round"], kind) for kind, holds in found.items() if holds]


if __name__ == "__main__":
    rounds = [word for word in sys.argv[1:] if word != "--feedback"]
    answers = [one for one in unseen() if not rounds or one.edit.fields["round"] in rounds]
    with ThreadPoolExecutor(usable_cores()) as pool:
        graded = pool.map(lambda one: outcomes(one, "--feedback" in sys.argv), answers)
        counts = Counter(outcome for each in graded for outcome in each)
    for (number, kind), count in sorted(counts.items()):
        print(f"round {number}: {count:3} {kind}")
