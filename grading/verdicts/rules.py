"""Runs the checks that are written in Python, and makes a lesson's result of them."""

import re
from collections.abc import Sequence
from typing import TypeVar

from grading.exercises.checks import Rule
from grading.exercises.runs import Mistake
from grading.toolchain.recipe import Built
from grading.verdicts.checker import Checker
from grading.verdicts.results import Check, LessonResult, Status, score

Subject = TypeVar("Subject")


def outcome(checker: Checker, rule: Rule[Subject], subject: Subject) -> Check:
    """Its name is made from its title."""
    name = re.sub(r"\W+", "-", rule.title.lower())
    facts = (name, rule.title, rule.kind, rule.weight, rule.is_new)
    try:
        rule.body(subject)
    except Mistake as mistake:
        return Check(
            *facts,
            False,
            mistake.cause,
            checker.in_users_terms(str(mistake)),
            is_hidden=rule.is_hidden,
        )
    return Check(*facts, passed=True, is_hidden=rule.is_hidden)


def result_of(
    checker: Checker, built: Built, rules: Sequence[Rule[Subject]], subject: Subject
) -> LessonResult:
    """The first failure gives the feedback."""
    checks = []
    for rule in rules:
        checks.append(outcome(checker, rule, subject))
        if checker.options.stops_at_first_loss and not checks[-1].passed:
            break
    failed = [check for check in checks if not check.passed]
    warnings = [f"The compiler warns:\n{built.warning}"] if built.warning else []
    return LessonResult(
        name=checker.lesson.name,
        status=Status.FAILED if failed else Status.PASSED,
        points=score(checks, checker.lesson.points),
        max_points=checker.lesson.points,
        cause=failed[0].cause if failed else "",
        feedback=failed[0].feedback if failed else "",
        notes=list(map(checker.in_users_terms, warnings)),
        checks=checks,
    )
