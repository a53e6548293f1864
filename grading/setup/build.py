"""Configures the Meson build folder when needed, and builds targets in it."""

import configparser
import fcntl
import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import threading
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path

from grading.setup import user_folder
from grading.setup.packages import install_missing
from grading.setup.requirements import OPTIONAL, OPTIONAL_LIBRARIES, REQUIRED
from grading.system import paths
from grading.system.cores import usable_cores
from grading.system.errors import CourseError
from grading.system.faults import fault_in_output
from grading.system.interrupts import stop_if_interrupted
from grading.system.process import host_compiler
from grading.system.progress_bar import LOG_SECONDS, ProgressBar

# Meson remembers where these were, so it must look again when one comes, goes or changes.
_TOOLS = ("g++", "meson", "mpicc", "ninja")
_STAMP = "course-setup.json"
_PROGRESS = re.compile(r"\[(\d+)/(\d+)\] ")
_FAILURE_LINES = 40
_PATIENCE_SECONDS = 2
_BUILDING = "Building the course's tools, each on its first use"


def _say_waiting() -> None:
    print("Waiting for another ./course, which is building", file=sys.stderr, flush=True)


@contextmanager
def _locked_build_folder() -> Iterator[Path]:
    """`meson test` starts every lesson at once, and two Ninjas in one folder corrupt it."""
    build = paths.build_dir()
    build.mkdir(parents=True, exist_ok=True)
    with (build / "course.lock").open("w") as lock:
        notice = threading.Timer(
            _PATIENCE_SECONDS if sys.stderr.isatty() else LOG_SECONDS, _say_waiting
        )
        notice.start()
        try:
            fcntl.flock(lock, fcntl.LOCK_EX)
        finally:
            notice.cancel()
        yield build


def _surroundings() -> dict[str, str]:
    """All that a configured folder depends on and Ninja does not watch."""
    found = {"source": str(paths.ROOT), "build": str(paths.build_dir())}
    # A later release may need a package that is not installed yet.
    found["requirements"] = ", ".join(requirement.name for requirement in REQUIRED)
    if hidden := sorted(file.name for file in paths.HIDDEN_CHECKS.glob("*.cpp")):
        found["hidden checks"] = ", ".join(hidden)
    for tool in _TOOLS:
        if location := shutil.which(tool):
            found[tool] = f"{Path(location).resolve()} {Path(location).stat().st_size}"
    return found


def _configured_libraries(build: Path) -> list[str] | None:
    """The optional libraries that the folder was configured with, or None if it is out of date."""
    try:
        stamp = json.loads((build / _STAMP).read_bytes())
    except (FileNotFoundError, ValueError):
        return None
    if stamp["surroundings"] != _surroundings() or not (build / "build.ninja").exists():
        return None
    return list(stamp["libraries"])


def chosen_options(build: Path) -> dict[str, str]:
    """The -D options that the user has given Meson, including any that no build has seen yet."""
    recorded = configparser.ConfigParser(interpolation=None, delimiters=["="])
    recorded.optionxform = str  # type: ignore[method-assign, assignment]
    recorded.read_dict({"options": {}})
    recorded.read(build / "meson-private/cmd_line.txt", encoding="utf-8")
    return dict(recorded["options"])


def _configure(build: Path) -> None:
    install_missing(REQUIRED)
    print(f"Configuring {paths.shown(build)}", file=sys.stderr)
    (build / _STAMP).unlink(missing_ok=True)
    # --reconfigure would trust what Meson found last time, and --wipe would compile all again.
    (build / "meson-private/coredata.dat").unlink(missing_ok=True)
    options = [f"-D{name}={value}" for name, value in chosen_options(build).items()]
    meson = subprocess.run(
        ["meson", "setup", *options, build, paths.ROOT],
        # Verdicts must not vary by compiler, whatever CXX says.
        env={**os.environ, "CXX": shlex.quote(host_compiler())},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        errors="replace",
        check=False,
    )
    if meson.returncode != 0:
        if fault := fault_in_output(meson.stdout, build):
            raise fault
        lines = meson.stdout.strip().splitlines()
        reason = next((line for line in lines if "ERROR" in line), "\n".join(lines[-5:]))
        raise CourseError(f"Meson could not configure {paths.shown(build)}: {reason}")
    libraries = [name for name, library in OPTIONAL_LIBRARIES.items() if library.is_usable()]
    stamp = {"surroundings": _surroundings(), "libraries": libraries}
    (build / _STAMP).write_text(json.dumps(stamp, indent=2), encoding="utf-8")


def _run_ninja(build: Path, targets: Sequence[str]) -> None:
    messages: list[str] = []
    with ExitStack() as running:
        ninja = running.enter_context(
            subprocess.Popen(
                # Older Ninjas count the machine's cores, whatever a container's quota.
                ["ninja", "-C", build, f"-j{usable_cores()}", *targets],
                env={**os.environ, "NINJA_STATUS": "[%f/%t] ", "TMPDIR": str(build)},
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                text=True,
                errors="replace",
            )
        )
        bar = None
        for line in ninja.stdout or ():
            if progress := _PROGRESS.match(line):
                if bar is None:
                    print(_BUILDING, file=sys.stderr, flush=True)
                    bar = running.enter_context(ProgressBar("Building", int(progress[2])))
                bar.update(int(progress[1]), int(progress[2]))
            elif not line.startswith("ninja: Entering"):
                messages.append(line)
    stop_if_interrupted()
    if ninja.returncode != 0:
        if fault := fault_in_output("".join(messages), build):
            raise fault
        # A library may have been removed, so the next command checks the requirements again.
        (build / _STAMP).unlink(missing_ok=True)
        failed_at = next((i for i, line in enumerate(messages) if line.startswith("FAILED")), 0)
        shown = "".join(messages[failed_at : failed_at + _FAILURE_LINES]).rstrip()
        raise CourseError(f"the course's own code did not build:\n{shown}")


def ensure_built(*targets: str) -> None:
    """Installs what is missing, configures the build folder, and builds these Ninja targets.

    Quiet and quick when there is nothing to do. Afterwards child processes find the packages that
    were installed without root.
    """
    user_folder.activate()
    with _locked_build_folder() as build:
        if _configured_libraries(build) is None:
            _configure(build)
        if targets:
            _run_ninja(build, targets)


def ensure_optional(name: str) -> None:
    """Installs one of OPTIONAL, such as `gdb`, on first use. Call it before `ensure_built`."""
    user_folder.activate()
    if name not in OPTIONAL_LIBRARIES:
        install_missing([OPTIONAL[name]])
        return
    with _locked_build_folder() as build:
        if name not in (_configured_libraries(build) or ()):
            install_missing([*REQUIRED, OPTIONAL[name]])
            _configure(build)
