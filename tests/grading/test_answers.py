"""Every known mistake fails for its own reason, and every known right answer passes."""

import unittest

from answers import for_each, grade, known, lines_named

from grading.verdicts.report import checklist
from grading.verdicts.results import Status


@for_each(known("mistakes"), lambda answer: answer.name)
class Mistakes(unittest.TestCase):
    def check(self, answer):
        expected, text = answer.edit.fields, answer.text()
        needs_every_check = bool({"marks", "points"} & expected.keys())
        result = grade(answer.lesson, text, stops_at_first_loss=not needs_every_check)
        self.assertEqual(result.cause, expected["cause"], f"\n{result.feedback}")
        self.assertIn(result.status, (Status.FAILED, Status.DOES_NOT_COMPILE))
        self.assertLess(result.points, result.max_points)
        self.assertLessEqual(len(result.feedback.splitlines()), 20, "feedback fits one screen")
        if "says" in expected:
            self.assertIn(expected["says"], " ".join(result.feedback.split()))
        if "never" in expected:
            self.assertNotIn(expected["never"], result.feedback)
        if "marks" in expected:
            self.assertIn(f"FAIL  {expected['marks']}", checklist(result))
        if "points" in expected:
            self.assertEqual(result.points, float(expected["points"]))
        if "line" in expected:
            named = "\n".join(lines_named(result.feedback, text))
            self.assertIn(expected["line"], named, f"\n{result.feedback}")


@for_each(known("variations"), lambda answer: answer.name)
class Variations(unittest.TestCase):
    def check(self, answer):
        result = grade(answer.lesson, answer.text())
        self.assertEqual(result.status, Status.PASSED, f"\n{result.feedback}")
        self.assertEqual(result.points, result.max_points)
        if "says" in answer.edit.fields:
            self.assertIn(answer.edit.fields["says"], "".join(result.notes))
