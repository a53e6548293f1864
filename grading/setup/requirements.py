"""What the course needs, and how to tell that each thing works.

Each is tried and not looked up, because it may come from pip, conda, a module system or CPATH.
"""

import re
import subprocess
import tempfile
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from grading.system.cores import usable_cores


@dataclass(frozen=True)
class Requirement:
    """A tool or a library, with its package's name on each family of systems."""

    name: str
    is_usable: Callable[[], bool]
    debian: str
    fedora: str
    arch: str


def _output(*command: str, given: str = "") -> str | None:
    """What a command prints, or None if it is absent or fails."""
    try:
        finished = subprocess.run(
            command, input=given, capture_output=True, text=True, errors="replace", check=True
        )
    except (OSError, subprocess.CalledProcessError):
        return None
    return finished.stdout


def _version(program: str) -> str | None:
    found = re.search(r"\d+(\.\d+)+", _output(program, "--version") or "")
    return found[0] if found else None


def _program(name: str, at_least: tuple[int, ...] = ()) -> Callable[[], bool]:
    def is_usable() -> bool:
        version = _version(name)
        return version is not None and tuple(map(int, version.split("."))) >= at_least

    return is_usable


def _module(*names: str) -> Callable[[], bool]:
    return lambda: _output("pkg-config", "--exists", *names) is not None


def _compiles(condition: str, *flags: str) -> Callable[[], bool]:
    """Whether g++ can link a program with these flags, and finds the condition true."""

    def is_usable() -> bool:
        source = f"#include <cstdlib>\n#if {condition}\nint main() {{}}\n#endif\n"
        with tempfile.TemporaryDirectory() as folder:
            program = str(Path(folder, "probe"))
            return _output("g++", "-xc++", "-", "-o", program, *flags, given=source) is not None

    return is_usable


def mpi_flags() -> list[str]:
    """The -I, -L and -l flags that MPI's compiler wrapper adds, or none if there is no MPI."""
    words = (_output("mpicc", "-show") or "").split()
    return [word for word in words if word.startswith(("-I", "-L", "-l"))]


def _has_mpi() -> bool:
    flags = mpi_flags()
    return bool(flags) and _compiles("__has_include(<mpi.h>)", *flags)()


COMPILER = Requirement(
    "g++ 11 or newer", _compiles("__GNUC__ >= 11 && !defined(__clang__)"), "g++", "gcc-c++", "gcc"
)
BINUTILS = Requirement("binutils", _program("ld"), "binutils", "binutils", "binutils")
OLDEST_MESON = "1.0.1"
MESON = Requirement(
    f"Meson {OLDEST_MESON} or newer",
    _program("meson", at_least=tuple(map(int, OLDEST_MESON.split(".")))),
    "meson",
    "meson",
    "meson",
)

REQUIRED = (
    COMPILER,
    BINUTILS,
    MESON,
    Requirement("Ninja", _program("ninja"), "ninja-build", "ninja-build", "ninja"),
    Requirement("pkg-config", _program("pkg-config"), "pkg-config", "pkgconf", "pkgconf"),
    Requirement(
        "GoogleTest", _module("gtest", "gtest_main"), "libgtest-dev", "gtest-devel", "gtest"
    ),
    Requirement(
        "stb",
        _compiles("__has_include(<stb/stb_image_write.h>) && __has_include(<stb/stb_easy_font.h>)"),
        "libstb-dev",
        "stb-devel",
        "stb",
    ),
    Requirement("CLI11", _module("CLI11"), "libcli11-dev", "cli11-devel", "cli11"),
    Requirement(
        "nlohmann-json",
        _module("nlohmann_json"),
        "nlohmann-json3-dev",
        "json-devel",
        "nlohmann-json",
    ),
    Requirement(
        "Boost.Context",
        _compiles("__has_include(<boost/context/fiber.hpp>)", "-lboost_context"),
        "libboost-context-dev",
        "boost-devel",
        "boost",
    ),
    Requirement(
        "{fmt}", _compiles("__has_include(<fmt/core.h>)", "-lfmt"), "libfmt-dev", "fmt-devel", "fmt"
    ),
    Requirement(
        "libdw",
        _compiles("__has_include(<elfutils/libdw.h>)", "-ldw", "-lelf"),
        "libdw-dev",
        "elfutils-devel",
        "libelf",
    ),
    Requirement("zlib", _module("zlib"), "zlib1g-dev", "zlib-devel", "zlib"),
)

# Libraries that Meson looks for, and builds without if they are absent.
OPTIONAL_LIBRARIES = {
    "sdl2": Requirement("SDL2", _module("sdl2"), "libsdl2-dev", "SDL2-devel", "sdl2-compat"),
    "giflib": Requirement(
        "giflib",
        _compiles("__has_include(<gif_lib.h>)", "-lgif"),
        "libgif-dev",
        "giflib-devel",
        "giflib",
    ),
    "mpi": Requirement("MPI", _has_mpi, "libopenmpi-dev", "openmpi-devel", "openmpi"),
}
OPTIONAL = {
    **OPTIONAL_LIBRARIES,
    "bubblewrap": Requirement(
        "bubblewrap", _program("bwrap"), "bubblewrap", "bubblewrap", "bubblewrap"
    ),
    "gdb": Requirement(
        "gdb, with Python",
        lambda: _output("gdb", "-nx", "-batch", "-ex", "python print(6 * 7)") == "42\n",
        "gdb",
        "gdb",
        "gdb",
    ),
}


def missing(requirements: Iterable[Requirement]) -> list[Requirement]:
    """Those that do not work now. With no compiler, that includes every library it would try."""
    with ThreadPoolExecutor(usable_cores()) as pool:
        trials = [(each, pool.submit(each.is_usable)) for each in requirements]
    return [requirement for requirement, trial in trials if not trial.result()]


def versions() -> list[tuple[str, str]]:
    """Of the main tools that are there."""
    found = ((tool, _version(tool)) for tool in ("g++", "meson", "ninja", "python3"))
    return [(tool, version) for tool, version in found if version]
