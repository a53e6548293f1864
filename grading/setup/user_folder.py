"""The folder that holds the packages which were installed without root."""

import os
import subprocess
from pathlib import Path

SCRIPTS = Path(__file__).resolve().parent
ENVIRONMENT_SCRIPT = SCRIPTS / "environment.sh"
VARIABLES = (
    "COURSE_PREFIX",
    "PATH",
    "LD_LIBRARY_PATH",
    "PYTHONPATH",
    "PKG_CONFIG_PATH",
    "PKG_CONFIG_SYSTEM_INCLUDE_PATH",
)


def activate() -> Path:
    """Lets child processes find what is in the folder, and returns it. It may not exist."""
    # The launcher needs the same settings before there is a Python, so the script is their home.
    values = " ".join(f'"${name}"' for name in VARIABLES)
    printed = subprocess.run(
        ["/bin/sh", "-c", f'. "$0" && printf "%s\\0" {values}', ENVIRONMENT_SCRIPT],
        stdout=subprocess.PIPE,
        check=True,
    ).stdout
    for name, value in zip(VARIABLES, printed.split(b"\0"), strict=False):
        if value:
            os.environ[name] = os.fsdecode(value)
    return Path(os.environ["COURSE_PREFIX"])
