"""Shows on standard error that long work is going on: a bar on a terminal, and lines in a log."""

import sys
import threading
import time

# Work that is over sooner is not worth a line in a log.
LOG_SECONDS = 10.0
_TERMINAL_SECONDS = 1.0
_WIDTH = 24
_CLEAR_LINE = "\r\033[K"


class ProgressBar:
    """Counts steps up to a known total. Use it in a `with` statement.

    It keeps its own time, so a single long step shows as well.
    """

    def __init__(self, label: str, total: int) -> None:
        self._label = label
        self._total = total
        self._done = 0
        self._started = time.monotonic()
        self._on_terminal = sys.stderr.isatty()
        self._is_drawn = False
        self._output = threading.Lock()
        self._finished = threading.Event()
        self._clock = threading.Thread(target=self._keep_showing, daemon=True)

    def __enter__(self) -> "ProgressBar":
        self._clock.start()
        return self

    def __exit__(self, *_exception: object) -> None:
        self._finished.set()
        self._clock.join()
        self._clear()

    def advance(self) -> None:
        """Counts one more step."""
        self._done += 1

    def update(self, done: int, total: int) -> None:
        """For work that does its own counting."""
        self._done, self._total = done, total

    def print(self, text: str) -> None:
        """Prints to standard output without tearing the bar."""
        with self._output:
            self._clear()
            print(text, flush=True)

    def _keep_showing(self) -> None:
        while not self._finished.wait(_TERMINAL_SECONDS if self._on_terminal else LOG_SECONDS):
            with self._output:
                self._show()

    def _time(self) -> str:
        spent = time.monotonic() - self._started
        left = spent * (self._total - self._done) / self._done if self._done else 0
        return f"about {left / 60:.0f} min left" if left >= 60 else f"{spent:.0f} s so far"

    def _show(self) -> None:
        counted = f"{self._done} of {self._total}, {self._time()}"
        if not self._on_terminal:
            print(f"{self._label}: {counted}", file=sys.stderr, flush=True)
            return
        bar = "#" * (_WIDTH * self._done // max(self._total, 1))
        line = f"{_CLEAR_LINE}{self._label} [{bar:<{_WIDTH}}] {counted}"
        print(line, end="", file=sys.stderr, flush=True)
        self._is_drawn = True

    def _clear(self) -> None:
        if self._is_drawn:
            print(_CLEAR_LINE, end="", file=sys.stderr, flush=True)
            self._is_drawn = False
