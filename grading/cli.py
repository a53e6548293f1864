"""Finds the command that was asked for, runs it, and turns errors into plain messages."""

import argparse
import difflib
import importlib
import os
import pkgutil
import signal
import sys

from grading import commands
from grading.system.errors import CourseError
from grading.system.faults import explained
from grading.system.interrupts import Interrupted, stopping_on_signals

BAD_USAGE = 2
# `--help` lists these first, and the rest by name.
_FOR_STUDENTS = (
    *(
        "progress",
        "watch",
        "check",
        "hint",
        "explain",
        "start",
        "variant",
        "drill",
        "reset",
        "doctor",
    ),
    *("exec", "profile", "debug", "run", "view", "bench"),
)


def _command_names() -> list[str]:
    found = (module.name for module in pkgutil.iter_modules(commands.__path__))
    return list(dict.fromkeys([*_FOR_STUDENTS, *found]))


def _not_a_command(word: str) -> str:
    guesses = difflib.get_close_matches(word, _command_names(), n=1)
    if word.isdecimal():
        guesses = [f"check {word}"]
    advice = f"did you mean ./course {guesses[0]}?" if guesses else "./course --help lists them"
    return f"course: there is no command {word!r}; {advice}"


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="./course",
        description="Learn CUDA by building Conway's Game of Life. With no command: set up, "
        "grade what has changed, and show the next step.",
        epilog="example: ./course check 03",
    )
    subparsers = parser.add_subparsers(title="commands", metavar="COMMAND")
    for name in _command_names():
        importlib.import_module(f"{commands.__name__}.{name}").register(subparsers)
    return parser


def main(arguments: list[str]) -> int:
    """Runs one command and returns its exit status."""
    arguments = arguments or ["progress"]
    if arguments[0] == "help":
        arguments = [*arguments[1:], "--help"]
    if not arguments[0].startswith("-") and arguments[0] not in _command_names():
        print(_not_a_command(arguments[0]), file=sys.stderr)
        return BAD_USAGE
    parser = _parser()
    options, unknown = parser.parse_known_args(arguments)
    # A command that hands over to another program passes on everything after its own name.
    if getattr(options, "hands_over", False):
        options.arguments = arguments[1:]
    elif unknown:
        parser.error(f"unrecognized arguments: {' '.join(unknown)}")
    try:
        with stopping_on_signals():
            status: int = options.run(options)
    except BrokenPipeError:  # Whoever reads, such as `head`, has seen enough.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 128 + signal.SIGPIPE
    except (CourseError, OSError) as error:
        print(
            f"course: {explained(error) if isinstance(error, OSError) else error}", file=sys.stderr
        )
        return 1
    except Interrupted as interruption:
        return interruption.status
    return status
