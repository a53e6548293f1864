"""One test of either language, and how it ended."""

import json
import subprocess
import tempfile
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, TypeAlias

from grading.system import paths

Status: TypeAlias = Literal["passed", "failed", "skipped"]

# No test is judged by its speed. This only keeps one that hangs from hiding all the others.
GIVE_UP_SECONDS = 900


@dataclass(frozen=True)
class Outcome:
    """`detail` is the reason for a skip, or the output of a failure."""

    status: Status
    detail: str = ""


# Runs one test, given the files for its JSON report and its output. A hang has the status None.
Start: TypeAlias = Callable[[Path, Path], int | None]


def as_command(command: Callable[[Path], list[str]]) -> Start:
    """`command` is given the report's path."""

    def start(report: Path, log: Path) -> int | None:
        with suppress(subprocess.TimeoutExpired), log.open("wb") as output:
            return subprocess.run(
                command(report),
                cwd=paths.ROOT,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=subprocess.STDOUT,
                timeout=GIVE_UP_SECONDS,
                check=False,
            ).returncode
        return None

    return start


@dataclass(frozen=True)
class Case:
    """`read_report` gets the test's report, and what it printed."""

    name: str
    start: Start
    read_report: Callable[[Any, str], Outcome]

    def run(self) -> Outcome:
        """Runs the test. It passes only if its report says so: exit status 0 is not enough."""
        with tempfile.TemporaryDirectory() as folder:
            report, log = Path(folder, "report.json"), Path(folder, "log")
            if (status := self.start(report, log)) is None:
                return Outcome("failed", f"still running after {GIVE_UP_SECONDS} seconds")
            printed = log.read_text(encoding="utf-8", errors="replace")
            if not report.exists():
                return Outcome("failed", f"{printed}ended early, with status {status}")
            outcome = self.read_report(json.loads(report.read_bytes()), printed)
        if outcome.status == "failed" or status != 0:
            return Outcome("failed", printed + outcome.detail)
        return outcome
