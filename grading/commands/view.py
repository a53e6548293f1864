"""`./course view`: builds the window and every lesson, and hands over to `life view`."""

import argparse
import os

from grading.command import Commands, add_life_command
from grading.life.handover import hand_over
from grading.setup import ensure_optional
from grading.system.errors import CourseError

_DISPLAYS = ("DISPLAY", "WAYLAND_DISPLAY", "SDL_VIDEODRIVER")


def register(commands: Commands) -> None:
    """Adds the command."""
    add_life_command(
        commands,
        "view",
        _run,
        summary="Draw a world in a window, and watch it.",
        example="./course view --pattern gosper-gun",
        page="docs/window.md",
    )


def _run(options: argparse.Namespace) -> int:
    if {"-h", "--help"} & set(options.arguments):
        hand_over("view", options.arguments)
    # `life` would say the same, but only after SDL2 was installed and every lesson built.
    if not any(os.environ.get(variable) for variable in _DISPLAYS):
        raise CourseError(
            "there is no display to open a window on; "
            "`./course run --generations 100 --gif life.gif` makes an animation instead"
        )
    ensure_optional("sdl2")
    hand_over("view", options.arguments, every_lesson=True)
