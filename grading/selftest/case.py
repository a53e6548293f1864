"""One test of either language, and how it ended."""

import json
import subprocess
import tempfile
from collections.abc import Callable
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


@dataclass(frozen=True)
class Case:
    """A command that runs one test and writes a JSON report to the path that it is given.

    `read_report` gets that report and what the command printed.
    """

    name: str
    command: Callable[[Path], list[str]]
    read_report: Callable[[Any, str], Outcome]

    def run(self) -> Outcome:
        """Runs the test. It passes only if its report says so: exit status 0 is not enough."""
        with tempfile.TemporaryDirectory() as folder:
            report, log = Path(folder, "report.json"), Path(folder, "log")
            try:
                with log.open("wb") as output:
                    status = subprocess.run(
                        self.command(report),
                        cwd=paths.ROOT,
                        stdin=subprocess.DEVNULL,
                        stdout=output,
                        stderr=subprocess.STDOUT,
                        timeout=GIVE_UP_SECONDS,
                        check=False,
                    ).returncode
            except subprocess.TimeoutExpired:
                return Outcome("failed", f"still running after {GIVE_UP_SECONDS} seconds")
            printed = log.read_text(encoding="utf-8", errors="replace")
            if not report.exists():
                return Outcome("failed", f"{printed}ended early, with status {status}")
            outcome = self.read_report(json.loads(report.read_bytes()), printed)
        if outcome.status == "failed" or status != 0:
            return Outcome("failed", printed + outcome.detail)
        return outcome
