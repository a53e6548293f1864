"""`./course run`: simulates a pattern or a soup, and draws it."""

import argparse

from grading.command import Commands, add_life_command
from grading.handover import hand_over


def register(commands: Commands) -> None:
    """Adds the command."""
    add_life_command(commands, "run", _run, summary="Run a pattern or a soup, and make pictures.")


def _run(options: argparse.Namespace) -> int:
    hand_over("run", options.arguments)
