"""Writes the `compile_commands.json` with which an editor understands the lessons' files.

Meson writes one for the course's own code, but it never sees a lesson. clangd takes the nearest.
"""

import json
import subprocess
from contextlib import suppress
from pathlib import Path

from grading.lessons.manifest import load_course
from grading.setup.requirements import mpi_flags
from grading.system import paths
from grading.system.files import write_if_changed

DATABASE = "compile_commands.json"
_EMULATOR = paths.ROOT / "common/emulator"
_AS_CUDA = (
    *("-xcuda", "--cuda-host-only", "-nocudainc", "-nocudalib", "--no-cuda-version-check"),
    *("-Wno-unknown-cuda-version", "-isystem", str(_EMULATOR / "include")),
    *("-isystem", str(_EMULATOR / "editor"), "-include", str(_EMULATOR / "editor/prelude.h")),
)


def _standard_headers() -> list[str]:
    """Where g++ finds them. clangd guesses wrongly if there are two GCCs, or one without root."""
    search = subprocess.run(
        ["g++", "-xc++", "-E", "-Wp,-v", "/dev/null"], capture_output=True, text=True, check=False
    )
    folders = [Path(line[1:]) for line in search.stderr.splitlines() if line.startswith(" /")]
    # GCC's own intrinsics are in one of them, and clang has to use its own.
    usable = (folder.resolve() for folder in folders if not (folder / "stdarg.h").exists())
    return ["-nostdlibinc", *(word for folder in usable for word in ("-idirafter", str(folder)))]


def write_compile_commands() -> None:
    """One for `lessons`, and one for `solutions` if this copy has any."""
    flags = ["-std=c++17", "-Wall", f"-I{paths.ROOT / 'common'}", *_standard_headers()]
    flags += [flag for flag in mpi_flags() if flag.startswith("-I")]
    lessons = load_course()
    for folder in filter(Path.is_dir, (paths.LESSONS, paths.SOLUTIONS)):
        entries = [
            {
                "directory": str(folder / lesson.name),
                "file": str(folder / lesson.name / lesson.file),
                "arguments": ["clang++", *flags, *_AS_CUDA * lesson.uses_cuda, "-c", lesson.file],
            }
            for lesson in lessons
        ]
        with suppress(OSError):  # A course that is read-only can still be graded.
            write_if_changed(folder / DATABASE, json.dumps(entries, indent=1).encode())
