"""`./course setup`: install and configure now, and not on first use."""

import argparse

from grading.command import Commands, add_command
from grading.setup import ensure_built, ensure_optional, nvidia_wheels, similarity_wheels
from grading.setup.packages import install_missing
from grading.setup.requirements import OPTIONAL, REQUIRED
from grading.system import paths
from grading.toolchain.editor import write_compile_commands


def register(commands: Commands) -> None:
    """Adds the command."""
    parser = add_command(
        commands,
        "setup",
        _run,
        summary="Install what is missing and configure the build, without grading.",
        example="./course setup --with giflib --with sdl2",
    )
    parser.add_argument(
        "--with",
        dest="extras",
        action="append",
        default=[],
        choices=sorted([*OPTIONAL, "nvcc", similarity_wheels.NAME]),
        help="also install this optional package, which otherwise comes on first use; "
        "nvcc is NVIDIA's compiler, under NVIDIA's licence",
    )


def _run(options: argparse.Namespace) -> int:
    packages = [name for name in options.extras if name in OPTIONAL]
    # All at once, so that the user is asked only once.
    install_missing([*REQUIRED, *(OPTIONAL[name] for name in packages)])
    for name in packages:
        ensure_optional(name)
    if "nvcc" in options.extras:
        nvidia_wheels.install()
    if similarity_wheels.NAME in options.extras:
        similarity_wheels.install()
    ensure_built()
    write_compile_commands()
    print(f"Everything is installed, and {paths.shown(paths.build_dir())} is configured.")
    return 0
