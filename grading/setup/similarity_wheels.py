"""copydetect and what it needs, from PyPI, for `grade --similarity`."""

import importlib
import subprocess
import sys
import tempfile
from pathlib import Path

from grading.setup import user_folder
from grading.setup.packages import pip_command
from grading.system.errors import CourseError

NAME = "similarity"
# Without Matplotlib, Jinja and tqdm, which only copydetect's own report needs.
_WHEELS = ("copydetect==0.5.0", "pygments==2.19.2", "markupsafe>=2,<4", "numpy>=1.24,<3")


def install() -> Path:
    """Returns the folder to import from. An interrupted download leaves nothing in it."""
    # NumPy is compiled for one version of Python.
    folder = user_folder.activate() / f"{NAME}-{sys.implementation.cache_tag}"
    if folder.is_dir():
        return folder
    pip = pip_command()
    folder.parent.mkdir(parents=True, exist_ok=True)
    print(f"Installing copydetect into {folder}", file=sys.stderr, flush=True)
    with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
        draft = Path(scratch, NAME)
        options = ["--no-deps", "--only-binary=:all:", "--no-compile", "--retries=1"]
        installer = subprocess.run(
            [*pip, "install", *options, "--target", str(draft), *_WHEELS],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            errors="replace",
            check=False,
        )
        if installer.returncode != 0:
            reason = installer.stderr.strip().rpartition("\n")[2]
            raise CourseError(f"pip could not install copydetect. Are you online? {reason}")
        try:
            draft.rename(folder)
        except OSError:
            if not folder.is_dir():  # Otherwise another ./course has just installed it.
                raise
    importlib.invalidate_caches()
    return folder
