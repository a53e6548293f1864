"""Reads the ELF file that ptxas writes: each function's bytes, and the lines of PTX behind them."""

import struct
from collections.abc import Iterator
from dataclasses import dataclass, field

_LINES = ".nv_debug_line_sass"


@dataclass
class Function:
    """`lines` has the line of PTX at each address where that changes."""

    code: bytes
    lines: dict[int, int] = field(default_factory=dict)


def _leb128(data: bytes, at: int, *, signed: bool = False) -> tuple[int, int]:
    value = shift = 0
    while True:
        value, shift, at = value | (data[at] & 0x7F) << shift, shift + 7, at + 1
        if data[at - 1] < 0x80:
            return value - (bool(signed and data[at - 1] & 0x40) << shift), at


def _rows(table: bytes) -> Iterator[tuple[int, int, int]]:
    """Runs DWARF's line program. A row is where its sequence's address is stored, an offset from
    that address, and a line."""
    at = 0
    while at < len(table):
        length, _, header, step, _, base, span, specials = struct.unpack_from(
            "<IHIBBbBB", table, at
        )
        operands, end = table[at + 15 : at + 14 + specials], at + 4 + length
        at += 10 + header
        sequence, offset, line = 0, 0, 1
        while at < end:
            opcode, at = table[at], at + 1
            if opcode >= specials:
                offset += (opcode - specials) // span * step
                line += base + (opcode - specials) % span
            elif opcode == 0:
                size, at = _leb128(table, at)
                if table[at] == 1:  # The end of a sequence.
                    line = 1
                elif table[at] == 2:  # A new address.
                    sequence, offset = at + 1, 0
                at += size
            elif opcode == 8:
                offset += (255 - specials) // span * step
            elif opcode == 9:
                offset, at = offset + struct.unpack_from("<H", table, at)[0], at + 2
            else:
                for _ in range(operands[opcode - 1]):
                    value, at = _leb128(table, at, signed=opcode == 3)
                    offset += value * step * (opcode == 2)
                    line += value * (opcode == 3)
            if opcode >= specials or opcode == 1:
                yield sequence, offset, line


def read_functions(elf: bytes) -> dict[str, Function]:
    """By symbol. The slow paths of division and the like are cut off: few threads take them."""
    (table,) = struct.unpack_from("<Q", elf, 40)
    size, count, names_in = struct.unpack_from("<HHH", elf, 58)
    headers = [struct.unpack_from("<IIQQQQ", elf, table + i * size) for i in range(count)]
    contents = [elf[start : start + length] for *_, start, length in headers]

    def text(strings: bytes, at: int) -> str:
        return strings[at : strings.index(0, at)].decode()

    names = [text(contents[names_in], header[0]) for header in headers]
    sections = dict(zip(names, contents, strict=True))
    functions = {i: Function(contents[i]) for i, name in enumerate(names) if name[:6] == ".text."}
    symbols = list(struct.iter_unpack("<IBBHQQ", sections[".symtab"]))
    for name, _, _, section, start, _ in symbols:
        if section in functions and "$__cuda_" in text(sections[".strtab"], name):
            functions[section].code = functions[section].code[:start]

    relocations = list(struct.iter_unpack("<QIIq", sections.get(f".rela{_LINES}", b"")))
    relocations += [
        (*one, 0) for one in struct.iter_unpack("<QII", sections.get(f".rel{_LINES}", b""))
    ]
    starts = {at: (symbols[of][3], symbols[of][4] + more) for at, _, of, more in relocations}
    for sequence, offset, line in _rows(sections.get(_LINES, b"")):
        section, start = starts.get(sequence, (-1, 0))
        if section in functions:
            functions[section].lines[start + offset] = line
    return {names[section][6:]: function for section, function in functions.items()}
