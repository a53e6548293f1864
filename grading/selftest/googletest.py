"""Finds the C++ tests."""

import json
import subprocess
import tempfile
from pathlib import Path
from typing import Any

from grading.selftest.case import Case, Outcome, as_command
from grading.system.errors import CourseError

ALIAS = "unit-tests"


def programs(build: Path) -> list[Path]:
    """The programs in Meson's `unit_tests` list, which are the inputs of its alias."""
    query = subprocess.run(
        ["ninja", "-C", build, "-t", "query", ALIAS], capture_output=True, text=True, check=True
    ).stdout
    inputs = query.partition("input: phony\n")[2].partition("  outputs:")[0]
    return [build / line.strip(" |") for line in inputs.splitlines()]


def _outcome(report: Any, printed: str) -> Outcome:
    ran = [test for suite in report["testsuites"] for test in suite["testsuite"]]
    if len(ran) != 1 or report["failures"]:
        return Outcome("failed")
    if ran[0]["status"] != "RUN":
        return Outcome("skipped", "disabled")
    if ran[0]["result"] == "SKIPPED":
        # GoogleTest 1.12 prints the reason, but leaves it out of the report.
        reason = printed.partition(": Skipped\n")[2].partition("[  SKIPPED ]")[0]
        return Outcome("skipped", reason.strip())
    return Outcome("passed")


def _case(program: Path, test: str) -> Case:
    def command(report: Path) -> list[str]:
        return [str(program), f"--gtest_filter={test}", f"--gtest_output=json:{report}"]

    return Case(f"{program.name}/{test}", as_command(command), _outcome)


def cases(program: Path) -> list[Case]:
    """Every test in one GoogleTest program."""
    with tempfile.TemporaryDirectory() as folder:
        listing = Path(folder, "tests.json")
        command = [str(program), "--gtest_list_tests", f"--gtest_output=json:{listing}"]
        subprocess.run(command, stdout=subprocess.DEVNULL, check=False)
        suites = json.loads(listing.read_bytes())["testsuites"] if listing.exists() else []
    if not suites:
        raise CourseError(f"{program.name} lists no tests")
    return [
        _case(program, f"{suite['name']}.{test['name']}")
        for suite in suites
        for test in suite["testsuite"]
    ]
