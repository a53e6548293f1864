"""`./course bench`: the timing table."""

import argparse

from grading import paths
from grading.command import Commands, add_life_command
from grading.handover import hand_over

_RECORDED = paths.ROOT / "docs/timings.md"


def register(commands: Commands) -> None:
    """Adds the command."""
    add_life_command(commands, "bench", _run, summary="Time the lessons, and count what they do.")


def _recorded_table() -> str:
    """The first section of the page is the one place where these figures stand."""
    section = _RECORDED.read_text(encoding="utf-8").split("\n## ")[1].partition("\n")[2]
    return f"Recorded on an H100, not measured on this machine.\n{section}"


def _run(options: argparse.Namespace) -> int:
    if "--recorded" not in options.arguments:
        hand_over("bench", options.arguments, every_lesson=True)
    print(_recorded_table())
    return 0
