"""Faults of the machine, or of the course. None of them may become a student's mark."""

import errno
import os
import shutil
import tempfile
from pathlib import Path

from grading.system.errors import CourseError

DISK_FULL = "disk-full"
SCRATCH = "cuda-life-"  # Starts the name of each folder that grading makes in TMPDIR.
_NO_ROOM = (errno.ENOSPC, errno.EDQUOT)
_TROUBLES = (errno.EIO, errno.ENOMEM, errno.EAGAIN, errno.EMFILE, errno.ENFILE, errno.ESTALE)
# Building a lesson takes more, so a step that fails with less than this left may have run out.
_LEAST_FREE_BYTES = 1 << 20


class MachineError(CourseError):
    """It says nothing about the file that was being graded. `cause` is a stable name."""

    def __init__(self, message: str, cause: str = "machine-fault") -> None:
        super().__init__(message)
        self.cause = cause


def scratch_folder() -> Path:
    """Left to itself, Python passes over a TMPDIR that is full, and fills another disk unasked."""
    chosen = Path(os.environ.get("TMPDIR") or "/tmp").absolute()
    return chosen if os.access(chosen, os.W_OK | os.X_OK) else Path(tempfile.gettempdir())


def disk_full(path: Path) -> MachineError:
    """Of scratch files it names the folder, since they are gone by the time anybody looks."""
    scratch = scratch_folder()
    is_ours = (
        each.parent == scratch and each.name.startswith(SCRATCH) for each in (path, *path.parents)
    )
    if path == scratch or any(is_ours):
        advice = "free some there, or set TMPDIR to another folder"
        return MachineError(f"the disk is full: no space is left in {scratch}; {advice}", DISK_FULL)
    return MachineError(f"the disk is full: no space is left for {path}", DISK_FULL)


def is_full(folder: Path) -> bool:
    """Whether it has too little room, or too few inodes, for a lesson to be built there."""
    inodes = os.statvfs(folder)
    has_no_inodes = inodes.f_files > 0 and inodes.f_favail == 0
    return has_no_inodes or shutil.disk_usage(folder).free < _LEAST_FREE_BYTES


def fault_in_output(output: str, folder: Path) -> MachineError | None:
    """What the system told a program that failed while it worked in `folder`."""
    # Indented lines are source code, which a compiler quotes.
    lines = [line for line in output.splitlines() if not line.startswith(" ")]
    if any(os.strerror(code) in line for code in _NO_ROOM for line in lines):
        return disk_full(folder)
    said = (line for line in lines if line.endswith(tuple(map(os.strerror, _TROUBLES))))
    return next(map(MachineError, said), None)


def explained(error: OSError, where: Path | None = None) -> MachineError:
    """A failed write does not know its file, so `where` may name the folder that was in use."""
    path = Path(error.filename) if isinstance(error.filename, str) else where
    if error.errno in _NO_ROOM:
        return disk_full(path) if path else MachineError("the disk is full", DISK_FULL)
    if path and error.strerror:
        return MachineError(f"{path}: {error.strerror}")
    return MachineError(str(error))
