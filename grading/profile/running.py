"""Runs a program under the emulator's profiler, and collects the recording."""

import json
import os
import selectors
import subprocess
import sys
import tempfile
import time
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path

from grading.profile.assembly import Assembled
from grading.profile.gpus import Gpu
from grading.profile.recording import Recording, read_recording
from grading.system.errors import CourseError
from grading.system.interrupts import stop_if_interrupted

_SETTINGS = "CUDA_EMULATOR_PROFILE"
_MOST_BYTES = 256 << 20
_LOOK_SECONDS = 0.1


@dataclass(frozen=True)
class Budgets:
    """In instructions of warps. common/emulator/profile/sampling.hpp explains them."""

    watched_in_launch: float
    watched_in_all: float
    unwatched_in_all: float


# The program's results are right unless it is very large.
USUAL = Budgets(6e6, 4e7, 4e8)
EVERY_BLOCK = Budgets(1e18, 1e18, 1e18)
# For a program whose results nobody reads.
COUNTS_ONLY = Budgets(1e6, 4e6, 0)


@dataclass(frozen=True)
class Command:
    """An untrusted program has a time limit, no input, and nowhere to print."""

    file: Path | str
    words: Sequence[str]
    variables: Mapping[str, str] = field(default_factory=dict)
    seconds: float | None = None


def _read_report(process: subprocess.Popen[bytes], pipe: int, seconds: float | None) -> bytes:
    report = bytearray()
    deadline = time.monotonic() + (seconds or float("inf"))
    with selectors.DefaultSelector() as selector:
        selector.register(pipe, selectors.EVENT_READ)
        while True:
            stop_if_interrupted()
            has_ended = process.poll() is not None
            if time.monotonic() > deadline:
                raise CourseError(f"it takes over {seconds:.0f} seconds")
            if len(report) > _MOST_BYTES:
                raise CourseError(f"its profile is over {_MOST_BYTES >> 20} MB: launch less often")
            more = (
                os.read(pipe, 1 << 20) if selector.select(_LOOK_SECONDS * (not has_ended)) else None
            )
            report += more or b""
            if has_ended and not more:
                return bytes(report)
            if more == b"":
                time.sleep(0.01)  # It has reported, and is about to end.


def _run_for_report(command: Command, settings: Mapping[str, object]) -> tuple[bytes, int]:
    """The program reads its settings from the descriptor that a variable names, and reports to
    their `output`. Its own output goes to standard error. Returns the report and its status."""
    pipe, their_end = os.pipe()
    quiet = subprocess.DEVNULL if command.seconds else None
    sys.stderr.flush()
    with (
        tempfile.TemporaryFile() as file,
        os.fdopen(pipe, "rb"),
        os.fdopen(their_end, "wb") as theirs,
    ):
        file.write(json.dumps({**settings, "output": their_end}).encode())
        file.seek(0)
        with subprocess.Popen(
            command.words,
            executable=command.file,
            env={**os.environ, **command.variables, _SETTINGS: str(file.fileno())},
            pass_fds=(file.fileno(), their_end),
            stdin=quiet,
            stdout=quiet or 2,
            stderr=quiet,
        ) as process:
            theirs.close()
            try:
                return _read_report(process, pipe, command.seconds), process.returncode
            finally:
                process.kill()


@dataclass(frozen=True)
class Options:
    """What a profile is to hold."""

    gpu: Gpu
    budgets: Budgets = USUAL
    makes_portraits: bool = False
    block: Sequence[int] | None = None


def record(
    command: Command, code: Mapping[str, Assembled], options: Options
) -> tuple[Recording, int]:
    """The program sees a device with the SMs of the GPU. Returns its status too."""
    gpu = options.gpu
    each = {"threads": gpu.threads, "blocks": gpu.blocks, "shared_bytes": gpu.shared_kb << 10}
    settings = {
        "budgets": asdict(options.budgets),
        "makes_portraits": options.makes_portraits,
        "block": options.block,
        "zeros_as_junk": options.budgets is COUNTS_ONLY,
        "registers": {symbol: function.registers for symbol, function in code.items()},
        "multiprocessors": {"count": gpu.multiprocessors, **each},
    }
    report, status = _run_for_report(command, settings)
    try:
        return read_recording(report), status
    except (ValueError, LookupError, TypeError) as error:
        ending = f"was killed by signal {-status}" if status < 0 else f"ended with status {status}"
        raise CourseError(f"the program {ending} before it had written its profile") from error
