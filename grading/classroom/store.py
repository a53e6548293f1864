"""Keeps files and verdicts under digests of their content, which is what lets a run resume.

Each is one file that is written once and atomically, so Slurm's tasks share a store with no lock.
"""

import dataclasses
import hashlib
import json
from pathlib import Path
from typing import TypeVar

from grading.classroom.verdict import Timing, Verdict
from grading.system.files import write_atomically, write_if_changed

Finding = TypeVar("Finding", Verdict, Timing)


class Store:
    """Nothing in it is precious: deleting it only makes the next run grade everything."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def keep(self, content: bytes) -> str:
        """Stores a file and returns its digest."""
        digest = hashlib.sha256(content).hexdigest()
        write_if_changed(self.folder / "files" / digest, content)
        return digest

    def file(self, digest: str) -> bytes:
        """What `keep` was given."""
        return (self.folder / "files" / digest).read_bytes()

    def record(self, key: str, finding: Verdict | Timing) -> None:
        """Stores a verdict or a timing."""
        content = json.dumps(dataclasses.asdict(finding)).encode()
        write_atomically(self.folder / "findings" / f"{key}.json", content)

    def recall(self, key: str, kind: type[Finding]) -> Finding | None:
        """What was recorded. One that cannot be read counts as not found, and is made again."""
        try:
            return kind(**json.loads((self.folder / "findings" / f"{key}.json").read_bytes()))
        except (FileNotFoundError, ValueError, TypeError):
            return None
