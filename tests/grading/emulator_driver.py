"""Calls the emulator's driver, as somebody with a CUDA program of their own would."""

import os
import subprocess
from pathlib import Path

from grading.toolchain.harness import built_harness


def driver() -> Path:
    return built_harness("emulator").rewriter


def cuda_emulate(*words: str | Path, cwd: Path | None = None) -> subprocess.CompletedProcess[str]:
    return subprocess.run(
        [driver(), *words],
        cwd=cwd,
        env={**os.environ, "LC_ALL": "C"},
        capture_output=True,
        text=True,
        check=False,
    )
