"""Runs a program that a student's file can make slow or talkative."""

import os
import signal
import subprocess
import tempfile
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

MAX_OUTPUT_BYTES = 1 << 20


@dataclass(frozen=True)
class Finished:
    """`status` is None if the time ran out. `output` is the start of both output streams."""

    status: int | None
    output: str


def run_limited(command: Sequence[str | Path], *, cwd: Path, seconds: float) -> Finished:
    """Runs the command, and leaves none of its child processes behind."""
    with tempfile.TemporaryFile() as output:
        process = subprocess.Popen(
            command,
            cwd=cwd,
            env={**os.environ, "LC_ALL": "C"},  # Compilers' messages are read by their words.
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=subprocess.STDOUT,
            start_new_session=True,
        )
        try:
            status: int | None = process.wait(seconds)
        except subprocess.TimeoutExpired:
            status = None
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            process.wait()
        output.seek(0)
        return Finished(status, output.read(MAX_OUTPUT_BYTES).decode(errors="replace"))
