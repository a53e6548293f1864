"""`./course run`: simulates a pattern or a soup, and draws it."""

import argparse

from grading.command import Commands, add_life_command
from grading.life.handover import hand_over
from grading.setup import ensure_optional


def register(commands: Commands) -> None:
    """Adds the command."""
    add_life_command(
        commands,
        "run",
        _run,
        summary="Run a pattern or a soup, and make pictures.",
        example="./course run --lesson 01 --pattern glider --generations 20 --frames frames",
        page="docs/running.md",
    )


def _run(options: argparse.Namespace) -> int:
    if any(argument.partition("=")[0] == "--gif" for argument in options.arguments):
        ensure_optional("giflib")
    hand_over("run", options.arguments)
