"""Finds the Python tests. As a program, runs one: `python -m ... FILE TEST REPORT`."""

import dataclasses
import json
import sys
import unittest
from collections.abc import Iterator
from pathlib import Path

from grading.selftest.case import Case, Outcome


def _flattened(suite: unittest.TestSuite) -> Iterator[unittest.TestCase]:
    for test in suite:
        if isinstance(test, unittest.TestSuite):
            yield from _flattened(test)
        else:
            yield test


def _tests_in(file: Path) -> list[unittest.TestCase]:
    """A file that cannot be imported yields one test, which fails with the reason."""
    return list(_flattened(unittest.TestLoader().discover(str(file.parent), pattern=file.name)))


def _case(file: Path, test: str) -> Case:
    def command(report: Path) -> list[str]:
        return [sys.executable, "-X", "utf8", "-m", __name__, str(file), test, str(report)]

    return Case(test, command, lambda report, _: Outcome(**report))


def cases(folder: Path) -> list[Case]:
    """Every test in the folder's test_*.py files."""
    files = sorted(folder.glob("test_*.py"))
    return [_case(file, test.id()) for file in files for test in _tests_in(file)]


def _run(file: Path, name: str) -> Outcome:
    result = unittest.TestResult()
    unittest.TestSuite(test for test in _tests_in(file) if test.id() == name).run(result)
    if not result.wasSuccessful():
        problems = result.errors + result.failures
        return Outcome("failed", "\n".join(f"{test}\n{trace}" for test, trace in problems))
    if result.skipped:
        return Outcome("skipped", result.skipped[0][1])
    if result.expectedFailures:
        return Outcome("skipped", "expected to fail")
    return Outcome("passed") if result.testsRun else Outcome("failed", "the test did not run")


if __name__ == "__main__":
    test_file, test_name, report_file = sys.argv[1:]
    outcome = _run(Path(test_file), test_name)
    Path(report_file).write_text(json.dumps(dataclasses.asdict(outcome)), encoding="utf-8")
