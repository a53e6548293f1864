"""The programs and libraries that grading needs. They are built once, and hold no student code."""

import json
from dataclasses import dataclass
from pathlib import Path

from grading.setup import ensure_built
from grading.system import paths
from grading.toolchain.editor import write_compile_commands

TARGET = "harness"


@dataclass(frozen=True)
class Harness:
    """Where the built parts are. Meson writes this down in `harness.json`."""

    compiler: str
    rewriter: Path  # The emulator's driver, `cuda-emulate`.
    emulator: Path
    worker_library: Path
    checker: Path
    gpu_archives: tuple[Path, ...] = ()
    use_nvcc: bool = False
    gpu_arch: str = ""
    common: Path = paths.ROOT / "common"

    @classmethod
    def read(cls, path: Path) -> "Harness":
        """Paths in the file are relative to its folder, or absolute."""
        entry = json.loads(path.read_bytes())
        programs = ("rewriter", "emulator", "worker_library", "checker")
        return cls(
            compiler=entry["compiler"],
            gpu_archives=tuple(path.parent / name for name in entry["gpu_archives"]),
            use_nvcc=entry["use_nvcc"],
            gpu_arch=entry["gpu_arch"],
            **{name: path.parent / entry[name] for name in programs},
        )


def built_harness(*other_targets: str) -> Harness:
    """Sets up and builds whatever is missing or out of date."""
    ensure_built(TARGET, *other_targets)
    write_compile_commands()
    return Harness.read(paths.build_dir() / "harness.json")
