"""gdb loads this for `./course debug`. It stops in the author's own code, and says where."""

import contextlib
import importlib
import linecache
import re
from collections.abc import Iterable, Iterator
from typing import Any

gdb: Any = importlib.import_module("gdb")  # Only gdb's own Python has it.
_DECORATORS: Any = importlib.import_module("gdb.FrameDecorator")

_NOT_OWN = re.compile(r"^/usr/(include|lib)/|/include/c\+\+/|/emulator/(include|source)/")
_FATAL = re.compile(r"Findings::(fault|end_process|stop_device)")
_SETTINGS = ("pagination off", "confirm off", "print thread-events off", "debuginfod enabled off")
_STOPS = {
    "libcuda_emulator.so": "cuda_emulator_chosen_thread_starts",
    "libcuda_reporter.so": "cuda_emulator_finding_shown",
}
_HELP = """
  print threadIdx, print tile, info locals    Look at this thread, and at any memory
  next, continue, backtrace, quit             As in any program
  cuda block X,Y,Z thread X,Y,Z               Run on until that thread starts
  break LINE if threadIdx.x == 5              Stop at a line, in some threads only
Threads take turns here, each until it ends or has to wait, so later ones have not run yet."""


def _quietly(command: str) -> None:
    gdb.execute(command, to_string=True)


@contextlib.contextmanager
def _unannounced() -> Iterator[None]:
    """gdb would describe each stop on the way."""
    _quietly("set suppress-cli-notifications on")
    try:
        yield
    finally:
        _quietly("set suppress-cli-notifications off")


def _frames() -> Iterator[Any]:
    frame = gdb.newest_frame()
    while frame is not None:
        yield frame
        frame = frame.older()


def _is_own(frame: Any) -> bool:
    file = frame.find_sal().symtab
    return bool(file) and not gdb.solib_name(frame.pc()) and not _NOT_OWN.search(file.fullname())


def _is_called_from(function: re.Pattern[str]) -> bool:
    return any(function.search(frame.name() or "") for frame in _frames())


def _function_at(address: int) -> int:
    block = gdb.block_for_pc(address)
    while block.function is None:
        block = block.superblock
    return int(block.start)


def _latest_store() -> int:
    return int(gdb.parse_and_eval("*(unsigned long*)&cuda_emulator_latest_store"))


def _frame_to_return_to(*, is_about_a_store: bool) -> Any:
    """g++ may give a function's end the line of whatever it last inlined, which is not own code."""
    for frame in _frames():
        is_in_program = frame.find_sal().symtab and not gdb.solib_name(frame.pc())
        may_have_stored = is_about_a_store and is_in_program
        if _is_own(frame) or (
            may_have_stored and _function_at(frame.pc()) == _function_at(_latest_store())
        ):
            return frame
    return None


def _indices(name: str) -> tuple[int, ...]:
    value = gdb.parse_and_eval(f"*(unsigned(*)[3])&{name}")
    return tuple(int(value[axis]) for axis in range(3))


def _show_place() -> None:
    frame = next(filter(_is_own, _frames()), None)
    if frame is None:
        print("\nStopped outside your own code.")
        return
    frame.select()
    who = "host code"
    if _is_called_from(re.compile("fcontext|fiber_entry")):
        who = f"thread {_indices('threadIdx')} of block {_indices('blockIdx')}"
    place = frame.find_sal()
    path = place.symtab.fullname()
    print(f"\nStopped in {who}, at {path.rpartition('/')[2]}:{place.line}")
    print(f"    | {linecache.getline(path, place.line).strip()}")


class _Session:
    def __init__(self) -> None:
        self.awaited: list[int] = []
        self.first_chosen: list[int] = []
        self.sizes = ""
        self.has_helped = False
        self.true_place = 0
        self.breakpoints: dict[str, Any] = {}
        gdb.events.new_objfile.connect(self.on_library)
        gdb.events.exited.connect(self.on_exit)

    def start(self, chosen: list[int]) -> None:
        for setting in _SETTINGS:
            with contextlib.suppress(gdb.error):  # An older gdb lacks the last.
                _quietly(f"set {setting}")
        self.awaited = self.first_chosen = chosen or self.first_chosen
        gdb.execute("run")

    def on_library(self, event: Any) -> None:
        """The emulator's functions can be named only from here on."""
        library = event.new_objfile.filename.rpartition("/")[2]
        if library == "libcuda_emulator.so":
            self.choose(self.awaited)
        if library in _STOPS and library not in self.breakpoints:
            stop = self.breakpoints[library] = gdb.Breakpoint(_STOPS[library], internal=True)
            stop.silent, stop.commands = True, "cuda-stopped"

    def choose(self, chosen: list[int]) -> None:
        self.awaited = chosen
        for at, index in enumerate(chosen or [-1]):
            _quietly(f"set var ((unsigned*)&cuda_emulator_chosen_thread)[{at}] = {index}")

    def on_exit(self, event: object) -> None:
        if not hasattr(event, "exit_code"):
            return  # It was killed, as by `quit`.
        if self.awaited:
            block, thread = tuple(self.awaited[:3]), tuple(self.awaited[3:])
            print(f"No launch from here on had a thread {thread} of block {block}.{self.sizes}")
        print("The program has ended. Type quit, or cuda-start to run it again.")

    def rewind_to_store(self) -> None:
        """The thread has gone a little further, perhaps out of the scope of the store's variables.
        They are still on its stack, so it is shown at the store until it runs again."""
        store, frame = _latest_store(), gdb.newest_frame()
        if _function_at(store) == _function_at(frame.pc()):
            self.true_place = frame.pc()
            _quietly(f"set var $pc = {store}")

    def undo_rewind(self) -> None:
        if self.true_place and gdb.selected_inferior().pid:
            gdb.newest_frame().select()
            _quietly(f"set var $pc = {self.true_place}")
        self.true_place = 0

    def on_stop(self) -> None:
        """Leaves the emulator's own functions, so that `next` goes on in the author's."""
        is_fatal = _is_called_from(_FATAL)
        is_about_a_store = _is_called_from(re.compile("finish_write"))
        with _unannounced():
            if _is_called_from(re.compile("chosen_thread_starts")):
                self.choose([])
                while not _is_own(gdb.newest_frame()):
                    _quietly("step")
                _quietly("next")  # The first line only takes the kernel's arguments.
            elif not is_fatal and (own := _frame_to_return_to(is_about_a_store=is_about_a_store)):
                own.newer().select()
                _quietly("finish")
                if is_about_a_store:
                    self.rewind_to_store()
        _show_place()
        if is_fatal:
            print("A GPU would not survive this either, so the thread cannot go on.")
        if not self.has_helped:
            self.has_helped = True
            print(_HELP)


_SESSION = _Session()


class _Start(gdb.Command):  # type: ignore[misc]
    """Runs the program from its start: cuda-start [BLOCK_X Y Z THREAD_X Y Z]"""

    def invoke(self, words: str, _from_terminal: bool) -> None:
        _SESSION.start([int(word) for word in words.split()])


class _Stopped(gdb.Command):  # type: ignore[misc]
    """For the emulator's breakpoints."""

    def invoke(self, _words: str, _from_terminal: bool) -> None:
        _SESSION.on_stop()


class _Resuming(gdb.Command):  # type: ignore[misc]
    """For the hooks of the commands that let the program run."""

    def invoke(self, _words: str, _from_terminal: bool) -> None:
        _SESSION.undo_rewind()


class _Cuda(gdb.Command):  # type: ignore[misc]
    """Runs on until a thread starts: cuda [block X,Y,Z] [thread X,Y,Z]. Alone, says where it is."""

    def invoke(self, words: str, _from_terminal: bool) -> None:
        self.dont_repeat()
        if not gdb.selected_inferior().pid:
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
            chosen[:3] = _indices("blockIdx")
        grid, block = _indices("gridDim"), _indices("blockDim")
        _SESSION.sizes = f" The one you left had gridDim {grid} and blockDim {block}."
        _SESSION.choose(chosen)
        gdb.execute("continue")


class _Locals(gdb.Command):  # type: ignore[misc]
    """The local and shared variables of the selected function, without the emulator's own."""

    def invoke(self, _words: str, _from_terminal: bool) -> None:
        frame = gdb.selected_frame()
        if frame.find_sal().symtab is None:
            raise gdb.GdbError("This is not your own code. Type cuda to get back to that.")
        block = frame.block()
        while block is not None:
            for symbol in block:
                if symbol.is_variable and not symbol.name.startswith(("cuda_emulator_", "__")):
                    gdb.write(
                        f"{symbol.name} = {symbol.value(frame).format_string(deref_refs=True)}\n"
                    )
            block = None if block.function else block.superblock


class _Named(_DECORATORS.FrameDecorator):  # type: ignore[misc]
    """The emulator makes a lambda of a kernel's body, which gdb would call `operator()`."""

    def function(self) -> str:
        symbol = gdb.execute(f"info symbol {self.inferior_frame().pc()}", to_string=True)
        return str(
            symbol.replace("(anonymous namespace)::", "").partition("(")[0].partition(" + ")[0]
        )


class _OwnFrames:
    """`backtrace -no-filters` shows the rest."""

    name, priority, enabled = "own code", 100, True

    def filter(self, frames: Iterable[Any]) -> Iterator[Any]:
        return (_Named(frame) for frame in frames if _is_own(frame.inferior_frame()))


gdb.frame_filters[_OwnFrames.name] = _OwnFrames()
_Locals("info locals", gdb.COMMAND_STACK)
_Start("cuda-start", gdb.COMMAND_RUNNING)
_Stopped("cuda-stopped", gdb.COMMAND_OBSCURE)
_Resuming("cuda-resuming", gdb.COMMAND_OBSCURE)
for _command in ("continue", "next", "step", "nexti", "stepi", "finish", "until", "advance", "run"):
    gdb.execute(f"define hook-{_command}\ncuda-resuming\nend")
_Cuda("cuda", gdb.COMMAND_RUNNING)
