"""`./course term`: makes a term's gradebook from its graded assignments."""

import argparse
from pathlib import Path

from grading.command import Commands, add_command


def register(commands: Commands) -> None:
    """Adds the command."""
    parser = add_command(
        commands,
        "term",
        _run,
        summary="For instructors: make the term's gradebook, feedback and leaderboard from the "
        "assignments graded so far.",
        example="./course term ../autumn/term.ini",
    )
    parser.add_argument(
        "settings", type=Path, metavar="TERM.ini", help="the term's settings; see docs/term.md"
    )


def _run(options: argparse.Namespace) -> int:
    # Imported here, so that a student's commands do not wait for it.
    from grading.term.run import run_term

    print(*run_term(options.settings), sep="\n")
    return 0
