"""gdb loads this for `./course debug`. It stops in the author's own code, and says where that is."""

import contextlib
import importlib
import re
from collections.abc import Iterator
from typing import Any

gdb: Any = importlib.import_module("gdb")  # Only gdb's own Python has it.

_NOT_OWN = re.compile(r"^/usr/|/emulator/|/include/c\+\+/|/lib/gcc/|/sysdeps/")
_AXES = "xyz"
_HELP = """\
print threadIdx, print tile, info locals    Look at this thread, and at shared or global memory
next, continue, backtrace, quit             As in any program
cuda block X,Y,Z thread X,Y,Z               Run on until that thread starts
break LINE if threadIdx.x == 5              Stop at a line, in some threads only
Threads take turns here, each until it ends or waits, so later ones have not run yet."""


def _quietly(command: str) -> None:
    gdb.execute(command, to_string=True)


def _frames() -> Iterator[Any]:
    frame = gdb.newest_frame()
    while frame is not None:
        yield frame
        frame = frame.older()


def _is_own(frame: Any) -> bool:
    place = frame.find_sal()
    is_in_program = gdb.solib_name(frame.pc()) is None
    return (
        is_in_program and place.symtab is not None and not _NOT_OWN.search(place.symtab.fullname())
    )


def _indices(name: str) -> str:
    value = gdb.parse_and_eval(f"*(unsigned(*)[3])&{name}")
    return f"({', '.join(str(int(value[axis])) for axis in range(len(_AXES)))})"


def _show_place() -> None:
    frame = next(filter(_is_own, _frames()), None)
    if frame is None:
        print("\nStopped outside your own code.")
        return
    frame.select()
    is_in_kernel = any(
        "abi::launch<" in (each.name() or "") or "fiber" in (each.name() or "")
        for each in _frames()
    ) and not any(each.name() == "main" for each in _frames())
    who = (
        f"thread {_indices('threadIdx')} of block {_indices('blockIdx')}"
        if is_in_kernel
        else "host code"
    )
    place = frame.find_sal()
    print(f"\nStopped in {who}, at {place.symtab.filename.rpartition('/')[2]}:{place.line}")
    with contextlib.suppress(gdb.error):  # The file may have gone.
        gdb.execute(f"list {place.line},{place.line}")


class _Session:
    def __init__(self) -> None:
        self.has_helped = False
        self.awaited = ""
        self.finding = self.thread = None

    def start(self, chosen: list[int]) -> None:
        for setting in (
            "pagination off",
            "confirm off",
            "print thread-events off",
            "debuginfod enabled off",
        ):
            with contextlib.suppress(gdb.error):  # An older gdb lacks the last.
                _quietly(f"set {setting}")
        _quietly("set breakpoint pending on")
        self.finding = gdb.Breakpoint("cuda_emulator_finding_shown", internal=True)
        self.thread = gdb.Breakpoint("cuda_emulator_chosen_thread_starts", internal=True)
        first = gdb.Breakpoint("main", internal=True)
        first.silent = self.finding.silent = self.thread.silent = True
        gdb.execute("run")
        first.delete()
        if self.is_running and gdb.newest_frame().name() == "main":
            self.run_until(chosen)
        else:
            self.settle()

    @property
    def is_running(self) -> bool:
        return bool(gdb.selected_inferior().pid)

    def choose(self, chosen: list[int]) -> None:
        for at, index in enumerate(chosen):
            _quietly(f"set var ((unsigned*)&cuda_emulator_chosen_thread)[{at}] = {index}")

    def run_until(self, chosen: list[int]) -> None:
        self.choose(chosen)
        self.awaited = f"thread {tuple(chosen[3:])} of block {tuple(chosen[:3])}" if chosen else ""
        gdb.execute("continue")
        self.settle()

    def settle(self) -> None:
        """After the program has stopped, or ended."""
        if not self.is_running:
            missed = (
                f" No launch had a {self.awaited} that was still to run." if self.awaited else ""
            )
            print(f"The program has ended.{missed} Type quit.")
            return
        if gdb.newest_frame().name() == "cuda_emulator_chosen_thread_starts":
            self.awaited = ""
            self.choose([-1])
            while not _is_own(gdb.newest_frame()):
                _quietly("step")
            _quietly("step")  # The first line only takes the kernel's arguments.
        _show_place()
        if not self.has_helped:
            self.has_helped = True
            _quietly("skip -gfile */emulated/*")
            print(f"\n{_HELP}")


_SESSION = _Session()


class _Start(gdb.Command):  # type: ignore[misc]
    """Starts the program: cuda-start [BLOCK_X BLOCK_Y BLOCK_Z THREAD_X THREAD_Y THREAD_Z]"""

    def invoke(self, words: str, _from_terminal: bool) -> None:
        _SESSION.start([int(word) for word in words.split()])


class _Cuda(gdb.Command):  # type: ignore[misc]
    """Runs on until a thread starts: cuda [block X,Y,Z] [thread X,Y,Z]. Alone, says where it is."""

    def invoke(self, words: str, _from_terminal: bool) -> None:
        self.dont_repeat()
        if not _SESSION.is_running:
            raise gdb.GdbError("The program has ended. cuda-start runs it again.")
        if not words.strip():
            _show_place()
            return
        three = r"\(?(\d+)(?:, *(\d+))?(?:, *(\d+))?\)?"
        found = re.fullmatch(rf"\s*(?:block +{three})?\s*(?:thread +{three})?\s*", words)
        if found is None:
            raise gdb.GdbError("For example: cuda block 1,0 thread 31,7")
        chosen = [int(index or 0) for index in found.groups()]
        if found[1] is None:
            chosen[:3] = map(int, _indices("blockIdx").strip("()").split(","))
        _SESSION.run_until(chosen)


_Start("cuda-start", gdb.COMMAND_RUNNING)
_Cuda("cuda", gdb.COMMAND_RUNNING)
