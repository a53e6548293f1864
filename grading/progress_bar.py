"""A progress bar on standard error: redrawn on a terminal, and a line for each tenth in a log."""

import sys
import time

_WIDTH = 24
_CLEAR_LINE = "\r\033[K"


class ProgressBar:
    """Counts steps up to a known total. Use it in a `with` statement."""

    def __init__(self, label: str, total: int) -> None:
        self._label = label
        self._total = total
        self._done = 0
        self._started = time.monotonic()
        self._on_terminal = sys.stderr.isatty()

    def __enter__(self) -> "ProgressBar":
        self._draw()
        return self

    def __exit__(self, *_exception: object) -> None:
        self._clear()

    def advance(self) -> None:
        """Counts one more step."""
        self._done += 1
        self._draw()
        new_tenth = self._done * 10 // self._total > (self._done - 1) * 10 // self._total
        if new_tenth and self._total >= 10 and not self._on_terminal:
            print(f"{self._label}: {self._done} of {self._total}", file=sys.stderr, flush=True)

    def print(self, text: str) -> None:
        """Prints to standard output without tearing the bar."""
        self._clear()
        print(text, flush=True)
        self._draw()

    def _time_left(self) -> str:
        if not self._done:
            return ""
        seconds = (time.monotonic() - self._started) * (self._total - self._done) / self._done
        return f", about {seconds / 60:.0f} min left" if seconds >= 60 else ""

    def _draw(self) -> None:
        if self._on_terminal and self._total:
            bar = "#" * (_WIDTH * self._done // self._total)
            text = f"{self._label} [{bar:<{_WIDTH}}] {self._done}/{self._total}{self._time_left()}"
            print(_CLEAR_LINE + text, end="", file=sys.stderr, flush=True)

    def _clear(self) -> None:
        if self._on_terminal:
            print(_CLEAR_LINE, end="", file=sys.stderr, flush=True)
