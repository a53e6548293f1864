"""Has ptxas turn a program's PTX into an H100's machine code, which needs no GPU."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from grading.profile import cubin, sass
from grading.system.errors import CourseError
from grading.system.memo import fingerprint, memo_in

# Runs a command in a folder, and returns what it printed.
Step = Callable[[list[str], Path], str]

_PTX = re.compile(rb"[^\0]*\n\.version \d[^\0]*")
_PROPERTIES = re.compile(
    r"Function properties for (\S+)\s+(\d+) bytes stack frame, (\d+) bytes spill stores, "
    r"(\d+) bytes spill loads(?:\n.*Used (\d+) registers(?:.*?(\d+) bytes smem)?)?"
)


@dataclass(frozen=True, eq=False)
class Assembled:
    """A kernel, or a function that is linked to one. Sizes are in bytes."""

    module: int
    stack: int
    spill_stores: int
    spill_loads: int
    registers: int
    shared: int
    _function: cubin.Function

    @cached_property
    def instructions(self) -> list[sass.Instruction]:
        """A library has hundreds of kernels, and few of them run."""
        return list(sass.decode(self._function))


def _ptx_in(compiled: bytes) -> bytes | None:
    """It lies in the object as plain text, which starts after a header that ends in zeros."""
    at = compiled.find(b"\n.version ")
    found = _PTX.match(compiled, compiled.rfind(b"\0", 0, at) + 1) if at >= 0 else None
    return found[0] if found else None


def assemble(objects: Iterable[Path], nvcc: Path, run: Step) -> dict[str, Assembled]:
    """By symbol. Each object's machine code is kept beside it."""
    functions = {}
    for module, compiled in enumerate(objects):
        content = compiled.read_bytes()
        if (ptx := _ptx_in(content)) is None:
            continue
        folder = compiled.parent
        with memo_in(folder / "assembled", fingerprint(ptx, files=[nvcc, Path(__file__)])) as memo:
            if (report := memo.recalled) is None:
                (folder / "code.ptx").write_bytes(ptx)
                is_part = b"__cudaRegisterLinkedBinary" in content
                flags = ["-arch=sm_90", "-lineinfo", "-Xptxas=-v", *["-rdc=true"] * is_part]
                report = run([str(nvcc), *flags, "-cubin", "code.ptx", "-o", "code.cubin"], folder)
                memo.keep(report)
            code = cubin.read_functions((folder / "code.cubin").read_bytes())
        for symbol, *figures in _PROPERTIES.findall(report):
            if symbol in code:
                stack, stores, loads, registers, shared = (int(each or 0) for each in figures)
                facts = (stack, stores, loads, registers, shared)
                functions[symbol] = Assembled(module, *facts, code[symbol])
        if code and not any(function.lines for function in code.values()):
            raise CourseError("ptxas wrote no table of lines. Is a flag such as -G in the way?")
    return functions
