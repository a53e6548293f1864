"""All that a verdict depends on, apart from the student's file."""

import dataclasses
import hashlib
import json
import re
import subprocess
from dataclasses import dataclass
from pathlib import Path

from grading.classroom.sandbox import Confinement
from grading.system import paths
from grading.system.faults import MachineError

# Points are not among these: a verdict holds a share, so changing points regrades nothing.
_GRADER = ("meson.build", "common", "grading", "tests/lessons", "tests/hidden")


@dataclass(frozen=True)
class Conditions:
    """Under equal conditions the same file gets the same verdict."""

    seed: int
    compiler: str
    course_version: str
    confinement: Confinement

    @classmethod
    def here(cls, seed: int, confinement: Confinement) -> "Conditions":
        """Those of this machine and this copy of the course."""
        return cls(seed, _compiler(), course_version(), confinement)

    def digest(self, *subject: str) -> str:
        """Names what was found out about a subject under these conditions."""
        return hashlib.sha256(json.dumps([dataclasses.astuple(self), subject]).encode()).hexdigest()


def _compiler() -> str:
    version = subprocess.run(["g++", "--version"], capture_output=True, text=True, check=False)
    if version.returncode != 0:
        raise MachineError("g++ does not say which version it is", "compiler-failed")
    return version.stdout.partition("\n")[0]


def _grader_files() -> list[Path]:
    tops = [paths.ROOT / name for name in _GRADER]
    found = [path for top in tops for path in (top, *top.rglob("*")) if path.is_file()]
    return sorted(path for path in found if path.suffix != ".pyc" and path.name[0] != ".")


def course_version() -> str:
    """The release, and a digest of the grader, which also tells an instructor's edits apart."""
    digest = hashlib.sha256()
    for path in _grader_files():
        digest.update(bytes(path.relative_to(paths.ROOT)))
        digest.update(hashlib.sha256(path.read_bytes()).digest())
    project = (paths.ROOT / "meson.build").read_text(encoding="utf-8")
    release = re.findall(r"\bversion: '([^']+)'", project)[0]
    return f"{release}+{digest.hexdigest()[:12]}"
