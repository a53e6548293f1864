"""Where things are in a checkout."""

import os
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
LESSONS = ROOT / "lessons"
SOLUTIONS = ROOT / "solutions"
HIDDEN_CHECKS = ROOT / "tests/hidden"


def build_dir() -> Path:
    """The Meson build folder: `build`, unless COURSE_BUILD_DIR names another."""
    return Path(os.environ.get("COURSE_BUILD_DIR") or ROOT / "build").resolve()


def shown(path: Path) -> str:
    """A path as the user would type it from where they stand."""
    return str(path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path)
