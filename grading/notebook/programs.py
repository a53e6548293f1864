"""Runs the course's programs for a cell, and keeps their errors short."""

import os
import subprocess
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

from grading.life.handover import LIFE
from grading.setup import ensure_optional
from grading.system.errors import CourseError
from grading.toolchain.harness import built_harness


class CellError(CourseError):
    """IPython shows the message alone, with no traceback through the course's code."""

    def _render_traceback_(self) -> list[str]:
        return [str(self)]


@contextmanager
def plain_errors() -> Iterator[None]:
    """Decorates what a cell calls."""
    try:
        yield
    except (CourseError, OSError) as error:
        raise CellError(str(error)) from None


@plain_errors()
def set_up() -> None:
    """Installs and builds whatever is missing, as `./course` does."""
    ensure_optional("giflib")
    built_harness(LIFE)
    print("The course is ready.")


def run_program(
    command: Sequence[str | Path], *, given: str = "", variables: Mapping[str, str] | None = None
) -> tuple[str, str]:
    """A program's standard output and standard error. Raises CourseError if it fails."""
    finished = subprocess.run(
        command,
        input=given,
        env={**os.environ, **(variables or {})},
        capture_output=True,
        encoding="utf-8",
        errors="replace",
        check=False,
    )
    if finished.returncode != 0:
        said = (finished.stdout + finished.stderr).strip()
        raise CourseError(said or f"{command[0]} ended with status {finished.returncode}")
    return finished.stdout, finished.stderr
