"""Stops a command, and every process that it started, on SIGINT, SIGTERM or SIGHUP."""

import ctypes
import os
import signal
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
_PR_SET_CHILD_SUBREAPER = 36
# From the signal: first the time for child processes to tidy up, then for this one.
_CHILDREN_SECONDS = 1.0
_OWN_SECONDS = 1.5

_stopping = threading.Event()


class Interrupted(KeyboardInterrupt):
    """Ctrl+C, or a signal that means the same."""

    def __init__(self, number: int = signal.SIGINT) -> None:
        super().__init__()
        self.number = number

    @property
    def status(self) -> int:
        """The exit status that a shell gives a command which this signal ended."""
        return 128 + self.number


def stop_if_interrupted() -> None:
    """For other threads: a process that the interruption ended has said nothing about a file."""
    if _stopping.is_set():
        raise Interrupted


def _refuse_new_processes(event: str, _details: object) -> None:
    """A pool would go on with its queue, and start one just after the last was ended."""
    if event == "subprocess.Popen" and threading.current_thread() is not threading.main_thread():
        raise Interrupted


def _descendants() -> list[int]:
    """Those that still run. They may be in any process group or session."""
    children: dict[int, list[int]] = {}
    for status in Path("/proc").glob("[0-9]*"):
        with suppress(OSError, ValueError):  # It has just ended.
            state, parent, *_ = (status / "stat").read_bytes().rpartition(b")")[2].split()
            if state != b"Z":
                children.setdefault(int(parent), []).append(int(status.name))
    family = [os.getpid()]
    for process in family:
        family.extend(children.get(process, ()))
    return family[1:]


def _signal_descendants(number: int) -> None:
    for process in _descendants():
        with suppress(ProcessLookupError, PermissionError):
            os.kill(process, number)


def _end_descendants(since: float) -> None:
    while _descendants() and time.monotonic() < since + _OWN_SECONDS:
        if time.monotonic() > since + _CHILDREN_SECONDS:
            _signal_descendants(signal.SIGKILL)
        time.sleep(0.02)


def _enforce(since: float, status: int) -> None:
    """A thread that waits for a lock cannot be interrupted, and Python would wait for it."""
    time.sleep(_CHILDREN_SECONDS)
    _end_descendants(since)
    time.sleep(max(0, since + _OWN_SECONDS - time.monotonic()))
    os._exit(status)


@contextmanager
def stopping_on_signals() -> Iterator[None]:
    """Raises Interrupted in the main thread. The process has to end soon afterwards."""
    since = 0.0

    def stop(number: int, _frame: object) -> None:
        nonlocal since
        if _stopping.is_set():
            return  # A second Ctrl+C must not cut the tidying short.
        _stopping.set()
        sys.addaudithook(_refuse_new_processes)
        since, interruption = time.monotonic(), Interrupted(number)
        threading.Thread(target=_enforce, args=(since, interruption.status), daemon=True).start()
        _signal_descendants(signal.SIGTERM)
        raise interruption

    # An orphan then becomes this process's child, where it can still be found.
    ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, ctypes.c_ulong(1))
    # One that is ignored, as under nohup, stays so.
    heeded = [number for number in _SIGNALS if signal.getsignal(number) != signal.SIG_IGN]
    before = {number: signal.signal(number, stop) for number in heeded}
    try:
        yield
    finally:
        if _stopping.is_set():
            _end_descendants(since)
            collect_orphans()
        else:
            for number, handler in before.items():
                signal.signal(number, handler)


def collect_orphans() -> None:
    """Each bwrap leaves one, and in a container nobody else may ever wait for it."""
    with suppress(ChildProcessError):
        while os.waitpid(-1, os.WNOHANG)[0]:
            pass
