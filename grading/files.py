"""Writes files so that an interruption leaves the old content or the new, never a part."""

import os
import secrets
import zipfile
from contextlib import suppress
from pathlib import Path

from grading.errors import CourseError


def write_atomically(path: Path, content: bytes) -> None:
    """Creates the folders on the way. Safe with several writers, also on several machines."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{secrets.token_hex(8)}.tmp")
    try:
        with draft.open("xb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def write_if_changed(path: Path, content: bytes) -> bool:
    """Leaves a file that is already right untouched, so that nothing rebuilds. True if written."""
    if path.is_file() and path.read_bytes() == content:
        return False
    write_atomically(path, content)
    return True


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
