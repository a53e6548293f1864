"""Writes files so that an interruption leaves the old content or the new, never a part."""

import fcntl
import os
import secrets
import zipfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

from grading.system import paths
from grading.system.errors import CourseError


def write_together(contents: Mapping[Path, bytes]) -> None:
    """Replaces no file until all have been written, so a full disk leaves them as they were.

    Creates the folders on the way. Safe with several writers, also on several machines.
    """
    drafts = {path: path.with_name(f".{secrets.token_hex(8)}.tmp") for path in contents}
    try:
        for path, draft in drafts.items():
            path.parent.mkdir(parents=True, exist_ok=True)
            with draft.open("xb") as file:
                file.write(contents[path])
                file.flush()
                os.fsync(file.fileno())
        for path, draft in drafts.items():
            draft.replace(path)
    except OSError as error:
        # A failed write names no file, and the draft's name would mean nothing to the user.
        raise OSError(error.errno, error.strerror, str(path)) from error
    finally:
        for draft in drafts.values():
            with suppress(OSError):
                draft.unlink()


def write_atomically(path: Path, content: bytes) -> None:
    """`write_together` for one file."""
    write_together({path: content})


def write_if_changed(path: Path, content: bytes) -> bool:
    """Leaves a file that is already right untouched, so that nothing rebuilds. True if written."""
    if path.is_file() and path.read_bytes() == content:
        return False
    write_atomically(path, content)
    return True


@contextmanager
def only_writer_of(folder: Path) -> Iterator[None]:
    """Makes the folder, and keeps a second run out of it."""
    folder.mkdir(parents=True, exist_ok=True)
    with (folder / ".lock").open("w") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError as error:
            raise CourseError(f"another run is writing to {paths.shown(folder)}") from error
        yield


def check_zip_target(path: Path, comment: bytes) -> None:
    """Refuses to replace anything but an earlier archive of the same kind, known by its comment."""
    if path.suffix.lower() != ".zip":
        raise CourseError(f"the file's name must end in .zip, unlike {path}")
    if not path.exists():
        return
    with suppress(zipfile.BadZipFile), zipfile.ZipFile(path) as archive:
        if archive.comment == comment:
            return
    raise CourseError(f"{path} exists and was not written by this command; choose another name")
