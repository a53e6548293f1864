"""Remembers slow work in a folder, so that it is done again only when its inputs change."""

import fcntl
import hashlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from grading.system.files import write_atomically


def fingerprint(*facts: object, files: Iterable[Path] = ()) -> str:
    """Changes when a fact does, or when one of the files is written."""
    stamps = [(path, path.stat().st_mtime_ns) for path in files if path.exists()]
    return hashlib.sha256(repr((facts, stamps)).encode()).hexdigest()


@dataclass(frozen=True)
class Memo:
    """`recalled` is what was kept for the same inputs, or None if the work has to be done."""

    recalled: str | None
    _file: Path
    _inputs: str

    def keep(self, text: str = "") -> None:
        """Marks the work as done. The fingerprint comes last, so half a file matches nothing."""
        write_atomically(self._file, (text + self._inputs).encode())


@contextmanager
def memo_in(folder: Path, inputs: str, *, afresh: bool = False) -> Iterator[Memo]:
    """Locks the folder, since `meson test` and `watch` may want the same work at once."""
    folder.mkdir(parents=True, exist_ok=True)
    file = folder / "built"
    with (folder / "lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        kept = file.read_text(encoding="utf-8", errors="replace") if file.exists() else ""
        if kept.endswith(inputs) and not afresh:
            yield Memo(kept.removesuffix(inputs), file, inputs)
        else:
            file.unlink(missing_ok=True)
            yield Memo(None, file, inputs)
