"""Runs a whole program on the emulator, and tells what it did."""

import json
import math
import tempfile
import textwrap
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from grading.documents.text import printable
from grading.system import paths
from grading.system.faults import MachineError
from grading.system.process import MAX_OUTPUT_BYTES, Finished, run_limited

TRACE = "\ncuda-emulator-trace: "
# A count gives the same verdict on every machine. The clock is only a backstop.
_STEPS, SECONDS = 200_000_000, 90


class Mistake(Exception):  # noqa: N818
    """What a check has to say to the student. `cause` is a stable name."""

    def __init__(self, cause: str, headline: str, advice: str = "") -> None:
        super().__init__("\n".join(filter(None, [headline, textwrap.fill(advice, 94)])))
        self.cause = cause


@dataclass(frozen=True)
class Operation:
    """A copy, a fill or a kernel. docs/emulator.md describes the fields."""

    kind: str
    name: str
    stream: int
    position: int
    may_follow: list[int]
    bytes: int
    grid: list[int]
    block: list[int]
    counts: dict[str, int]

    @property
    def threads(self) -> int:
        """Of a launch."""
        return math.prod(self.grid) * math.prod(self.block)

    def _may_wait_for(self, other: "Operation") -> bool:
        return (
            other.stream < len(self.may_follow) and self.may_follow[other.stream] >= other.position
        )

    def is_free_to_overlap(self, other: "Operation") -> bool:
        """Whether nothing puts one of the two before the other."""
        return not (self._may_wait_for(other) or other._may_wait_for(self))


@dataclass(frozen=True)
class Run:
    """`errors` is what the program itself wrote to standard error."""

    status: int
    output: str
    errors: str
    findings: list[dict[str, Any]]
    operations: list[Operation]
    device_bytes: int  # The most that it held at once.
    failure_injected: bool
    data: bytes = b""  # The output as it came.
    rank: int = 0

    def of_kind(self, *kinds: str) -> list[Operation]:
        """Each is `upload`, `download` or `kernel`."""
        return [one for one in self.operations if one.kind in kinds]

    def forbid(self, *causes: str) -> None:
        """Raises the emulator's first finding whose cause starts with one of these."""
        for finding in self.findings:
            if finding["cause"].startswith(causes):
                raise Mistake(finding["cause"], finding["text"])

    def require_no_errors(self) -> None:
        """Raises the emulator's first error, or else the program's own."""
        errors = [one for one in self.findings if one["severity"] == "error"]
        last_words = printable(self.errors.strip().rpartition("\n")[2].strip(), 300)
        if errors and not (errors[0]["cause"] == "aborted" and "what():" in last_words):
            raise Mistake(errors[0]["cause"], errors[0]["text"])
        if errors or self.status != 0:
            self.forbid("invalid-")
            headline = "The program stops with an error, and should end with status 0"
            raise Mistake("exit-status", headline, last_words.removeprefix("what():").strip())


def emulator_variables(**experiment: int | Path) -> dict[str, str]:
    """The environment in which a program leaves a record."""
    settings = {"trace": 1, "max_steps": _STEPS, **experiment}
    return {f"CUDA_EMULATOR_{name.upper()}": str(value) for name, value in settings.items()}


def run_program(
    program: Path,
    given: str | bytes = "",
    sandbox: Sequence[str] = (),
    data_bytes: int = 0,
    **experiment: int | Path,
) -> Run:
    """`experiment` sets the variables of common/emulator/report/settings.hpp."""
    with tempfile.TemporaryFile() as dialogue:
        dialogue.write(given.encode() if isinstance(given, str) else given)
        dialogue.seek(0)
        finished = run_limited(
            [*sandbox, program],
            cwd=program.parent,
            seconds=SECONDS,
            variables=emulator_variables(**experiment),
            dialogue=dialogue,
            data_bytes=data_bytes,
        )
    return recorded_run(finished)


def recorded_run(finished: Finished) -> Run:
    """Reads the record at the end of its standard error."""
    if finished.status is None or finished.status in (-9, 137):
        raise MachineError("the program was stopped: it hangs, or the machine is too busy")
    errors, marker, rest = finished.errors.rpartition(TRACE)
    try:
        trace = json.loads(rest.partition("\n")[0].replace(f"{paths.ROOT}/", "") if marker else "")
        operations = [Operation(**one) for one in trace["operations"]]
    except (ValueError, KeyError, TypeError) as error:
        if len(finished.errors) >= MAX_OUTPUT_BYTES // 2:
            advice = (
                "It writes a megabyte to standard error, or makes thousands of copies and launches."
            )
            raise Mistake("too-much-work", "The program does too much to record", advice) from error
        last_words = printable(finished.errors.strip().rpartition("\n")[2], 200)
        raise MachineError(
            f"the program ended without the emulator's report. {last_words}"
        ) from error
    return Run(
        finished.status,
        finished.output,
        errors,
        trace["findings"],
        operations,
        trace["peak_device_bytes"],
        trace["failure_injected"],
        finished.data,
        trace.get("rank", 0),
    )
