"""Obtains the requirements that are missing, or says how to."""

import os
import shlex
import shutil
import subprocess
import sys
from collections.abc import Sequence

from grading.setup import user_folder
from grading.setup.requirements import MESON, OLDEST_MESON, Requirement, missing
from grading.system import paths
from grading.system.errors import CourseError


def _names(requirements: Sequence[Requirement]) -> str:
    return ", ".join(requirement.name for requirement in requirements)


def advice(absent: Sequence[Requirement]) -> str:
    """What to tell a user whose system has no apt."""
    if shutil.which("dnf"):
        step = "Run: sudo dnf install " + " ".join(each.fedora for each in absent)
    elif shutil.which("pacman"):
        step = "Run: sudo pacman -S " + " ".join(each.arch for each in absent)
    elif sys.platform == "darwin":
        step = "On a Mac, use the container in docs/setup.md"
    else:
        step = "Debian calls them: " + " ".join(each.debian for each in absent)
    return f"this system lacks {_names(absent)}. {step}"


def _install_with_apt(packages: Sequence[str]) -> None:
    installer = subprocess.run(["sh", user_folder.SCRIPTS / "install.sh", *packages], check=False)
    if installer.returncode != 0:
        raise SystemExit(1)  # The script has said why, and once is enough.
    user_folder.activate()


def pip_command() -> list[str]:
    """Installs pip first, where Python comes without it."""
    pip = [sys.executable, "-m", "pip"]
    if subprocess.run([*pip, "--version"], capture_output=True, check=False).returncode != 0:
        if not shutil.which("apt-get"):
            raise CourseError(f"this needs pip, which {sys.executable} lacks")
        _install_with_apt(["python3-pip"])
    return pip


def _install_meson_with_pip() -> None:
    """For Ubuntu 22.04, whose own Meson is too old."""
    pip = pip_command()
    print(f"This system's Meson is older than {OLDEST_MESON}; taking PyPI's.", file=sys.stderr)
    folder = user_folder.activate()
    # Root's goes on everyone's PATH, so that a bare `meson test` finds it.
    system_wide = os.geteuid() == 0 and os.environ.get("COURSE_INSTALL") != "folder"
    target = [] if system_wide else ["--upgrade", "--target", str(folder / "python")]
    installer = subprocess.run(
        [*pip, "install", "--quiet", *target, f"meson>={OLDEST_MESON}"],
        stdout=sys.stderr,
        check=False,
    )
    if installer.returncode != 0:
        raise CourseError(f"pip could not install {MESON.name}")
    if not system_wide:
        (folder / "bin").mkdir(exist_ok=True)
        shutil.copy(folder / "python/bin/meson", folder / "bin")
        user_folder.activate()


def _say_how_to_use_the_folder() -> None:
    if (user_folder.activate() / "bin").is_dir():
        script = shlex.quote(paths.shown(user_folder.ENVIRONMENT_SCRIPT))
        print(
            f"./course finds these packages by itself. Before you run meson by hand, type:\n"
            f"  . {script}",
            file=sys.stderr,
        )


def install_missing(requirements: Sequence[Requirement]) -> None:
    """Makes all of these usable, asking first unless the user is root or this is CI."""
    user_folder.activate()
    absent = missing(requirements)
    if not absent:
        return
    if not shutil.which("apt-get"):
        raise CourseError(advice(absent))
    _install_with_apt([requirement.debian for requirement in absent])
    if MESON in absent and not MESON.is_usable():
        _install_meson_with_pip()
    if broken := missing(absent):
        raise CourseError(
            f"still not usable after installing: {_names(broken)}. The system may be too old, or "
            "another copy may come first on PATH; see docs/setup.md"
        )
    _say_how_to_use_the_folder()
