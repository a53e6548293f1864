"""Colour for a person at a terminal. The words always say the same without it."""

import os
import sys
from dataclasses import dataclass


def is_screen() -> bool:
    """Whether standard output is a terminal that understands escape codes."""
    return sys.stdout.isatty() and os.environ.get("TERM", "dumb") != "dumb"


@dataclass(frozen=True)
class Style:
    """Plain unless it comes from `for_output`, so that a file never gets escape codes."""

    coloured: bool = False

    @classmethod
    def for_output(cls) -> "Style":
        """Follows no-color.org: any NO_COLOR that is not empty turns colour off."""
        return cls(is_screen() and not os.environ.get("NO_COLOR"))

    def _painted(self, code: int, text: str) -> str:
        return f"\033[{code}m{text}\033[0m" if self.coloured else text

    def good(self, text: str) -> str:
        """Green."""
        return self._painted(32, text)

    def bad(self, text: str) -> str:
        """Red."""
        return self._painted(31, text)

    def strong(self, text: str) -> str:
        """Bold."""
        return self._painted(1, text)

    def faint(self, text: str) -> str:
        """Dim."""
        return self._painted(2, text)


PLAIN = Style()
