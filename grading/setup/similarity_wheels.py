"""copydetect and what it needs, from PyPI, for `grade --similarity`."""

import importlib
import sys
from pathlib import Path

from grading.setup import user_folder
from grading.setup.wheels import ONLY_THESE, install_into

NAME = "similarity"
# Without Matplotlib, Jinja and tqdm, which only copydetect's own report needs.
_WHEELS = ("copydetect==0.5.0", "pygments==2.19.2", "markupsafe>=2,<4", "numpy>=1.24,<3")


def install() -> Path:
    """Returns the folder to import from. An interrupted download leaves nothing in it."""
    # NumPy is compiled for one version of Python.
    folder = user_folder.activate() / f"{NAME}-{sys.implementation.cache_tag}"
    if not folder.is_dir():
        install_into(folder, "copydetect", [*ONLY_THESE, *_WHEELS])
        importlib.invalidate_caches()
    return folder
