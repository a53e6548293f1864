"""Installs Python packages into a folder of their own."""

import subprocess
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

from grading.setup.packages import pip_command
from grading.system.errors import CourseError

ONLY_THESE = ("--no-deps", "--only-binary=:all:", "--no-compile")


def install_into(folder: Path, what: str, arguments: Sequence[str]) -> None:
    """The folder appears whole, or not at all. `arguments` are those of `pip install`."""
    pip = pip_command()
    folder.parent.mkdir(parents=True, exist_ok=True)
    print(f"Installing {what} into {folder}", file=sys.stderr, flush=True)
    with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
        draft = Path(scratch, "packages")
        installer = subprocess.run(
            [*pip, "install", "--retries=1", "--target", str(draft), *arguments],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            errors="replace",
            check=False,
        )
        if installer.returncode != 0:
            reason = installer.stderr.strip().rpartition("\n")[2]
            raise CourseError(f"pip could not install {what}. Are you online? {reason}")
        try:
            draft.rename(folder)
        except OSError:
            if not folder.is_dir():  # Otherwise another ./course has just installed it.
                raise
