"""Tells apart the instructions of an H100's machine code, as far as their cost goes.

NVIDIA does not document the encoding. These fields are as nvdisasm's listings show them, and the
tests hold the counts that follow from them to Nsight Compute's.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum

from grading.profile.cubin import Function

INSTRUCTION_BYTES = 16


class Kind(Enum):
    """The unit that runs an instruction, or what it does. Each value lists the opcodes."""

    LOGIC = (*range(0x002, 0x01F), 0x045, 0x046, 0x048)  # Also sums, shifts and comparisons.
    FLOAT = (0x020, 0x021, 0x023, *range(0x030, 0x037))
    MULTIPLY = (0x024, 0x025, 0x026, 0x027)  # Of integers.
    DOUBLE = (0x028, 0x029, 0x02A, 0x02B)
    SPECIAL = tuple(range(0x100, 0x114))  # Sines, roots, conversions and bit counts.
    TENSOR = (0x037, 0x03C, 0x03F)
    GLOBAL_LOAD = (0x181, 0x1AE, 0x160, 0x166)
    GLOBAL_STORE = (0x186,)
    GLOBAL_ATOMIC = (0x1A8, 0x1A9, 0x18A, 0x18B)
    REDUCTION = (0x18E, 0x1A6)  # An atomic whose result nobody reads.
    SHARED_LOAD = (0x184, 0x03B)
    SHARED_STORE = (0x188,)
    SHARED_ATOMIC = (0x18C, 0x18D)
    LOCAL_LOAD = (0x183,)
    LOCAL_STORE = (0x187,)
    GENERIC_LOAD = (0x180,)
    GENERIC_STORE = (0x185,)
    CONSTANT_LOAD = (0x182,)
    SHUFFLE = (0x189, 0x1A1)
    ELECT = (0x086,)  # It starts an atomic that one lane makes for the whole warp.
    BARRIER = (0x11D,)
    BRANCH = (0x147, 0x149)
    CALL = (0x143, 0x144)
    EXIT = (0x14D, 0x150)
    OTHER = ()


_KINDS = {opcode: kind for kind in Kind for opcode in kind.value}
_DIRECT_BRANCH, _COUNT_LANES = 0x147, 0xF8C
_ALWAYS, _NO_SCOREBOARD = 7, 7
_WIDTHS = (1, 1, 2, 2, 4, 8, 16, 16)


@dataclass(frozen=True)
class Instruction:
    """One that takes an unknown time sets a scoreboard, and its user `waits` for those."""

    kind: Kind
    opcode: int
    ptx_line: int
    is_guarded: bool
    width: int  # Of a load or a store, in bytes.
    counts_lanes: bool  # A shared atomicAdd of 1, which takes one turn for all lanes of an address.
    target: int | None  # The index of the instruction that it branches to.
    stall: int  # Cycles until the warp may issue again.
    scoreboard: int | None
    waits: int  # A bit for each scoreboard.


def decode(function: Function) -> Iterator[Instruction]:
    """In order."""
    line = 0
    for index, at in enumerate(range(0, len(function.code), INSTRUCTION_BYTES)):
        word = int.from_bytes(function.code[at : at + INSTRUCTION_BYTES], "little")
        line = function.lines.get(at, line)
        opcode, target = word & 0x1FF, None
        if opcode == _DIRECT_BRANCH:
            words = (word >> 34 & (1 << 48) - 1) << 8 | word >> 16 & 0xFF
            target = index + 1 + (words - (words >> 55 << 56)) // 4
        if target == index:
            line = 0  # The padding starts with a branch to itself.
        scoreboard = word >> 110 & 7
        yield Instruction(
            kind=_KINDS.get(opcode, Kind.OTHER),
            opcode=opcode,
            ptx_line=line,
            is_guarded=word >> 12 & 15 != _ALWAYS,
            width=_WIDTHS[word >> 73 & 7],
            counts_lanes=word & 0xFFF == _COUNT_LANES,
            target=target,
            stall=word >> 105 & 15,
            scoreboard=None if scoreboard == _NO_SCOREBOARD else scoreboard,
            waits=word >> 116 & 0x3F,
        )
