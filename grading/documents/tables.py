"""Reads CSV files as spreadsheets save them, and writes ones that are safe to open in one."""

import csv
import io
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TypeAlias

from grading.documents.text import comparable
from grading.system import paths
from grading.system.errors import CourseError

LARGEST_TABLE = 16 << 20
_SEPARATORS = ",;\t|"
_NUMBER = re.compile(r"[+-]?(\d{1,9}([.,]\d*)?|[.,]\d+)", re.ASCII)

RowTest: TypeAlias = Callable[[list[str]], bool]


class MissingColumnsError(CourseError):
    """No row of the file is the header that was looked for."""


@dataclass(frozen=True)
class Row:
    """`line` is where it starts. In a table, `cells` is at least as long as the header."""

    line: int
    cells: list[str]


@dataclass(frozen=True)
class Table:
    """The rows below a header, without the empty ones."""

    path: Path
    header: list[str]
    rows: list[Row]

    def column(self, name: str) -> int | None:
        """Where a column is, whatever its case and spacing."""
        names = [comparable(cell) for cell in self.header]
        if names.count(comparable(name)) > 1:
            raise CourseError(f'{paths.shown(self.path)} has two columns named "{name}"')
        return names.index(comparable(name)) if comparable(name) in names else None

    def cell(self, row: Row, name: str) -> str:
        """A row's text in a column, or nothing if there is no such column."""
        column = self.column(name)
        return "" if column is None else row.cells[column].strip()

    def error(self, row: Row, problem: str) -> CourseError:
        """An error that names the file and the line."""
        return CourseError(f"{paths.shown(self.path)}, line {row.line}: {problem}")


def parse_number(text: str) -> float | None:
    """`7.5`, or `7,5` as half the world's spreadsheets write it."""
    text = text.strip().replace("\N{MINUS SIGN}", "-")
    return float(text.replace(",", ".")) if _NUMBER.fullmatch(text) else None


def _reader(lines: Iterable[str], separator: str, *, strict: bool = False) -> Iterator[list[str]]:
    return csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)


def _rows(lines: list[str], separator: str) -> Iterator[tuple[Row, list[str]]]:
    """Each row, with the lines that it takes."""
    reader, start = csv.reader(lines, delimiter=separator, skipinitialspace=True), 0
    for cells in reader:
        yield Row(start + 1, cells), lines[start : reader.line_num]
        start = reader.line_num


def _reads_as_row(line: str, is_row: RowTest) -> bool:
    return any(is_row(cells) for each in _SEPARATORS for cells in _reader([line], each))


def _swallows_rows(row: Row, lines: list[str], separator: str, is_row: RowTest) -> bool:
    """A cell may run over several lines, and so does one whose closing quote was forgotten."""
    if not "".join(lines[1:]).strip():
        return False
    try:
        list(_reader(lines, separator, strict=True))
    except csv.Error:
        return True
    return any(_reads_as_row(line, is_row) for cell in row.cells for line in cell.splitlines()[1:])


def _table(
    path: Path, text: str, separator: str, required: set[str], is_row: RowTest
) -> Table | None:
    found = list(_rows(io.StringIO(text, newline="").readlines(), separator))
    # A title, or Excel's "sep=;", may stand above the header.
    names = (set(map(comparable, row.cells)) for row, _ in found)
    top = next((index for index, cells in enumerate(names) if required <= cells), None)
    if top is None:
        return None
    header = found[top][0].cells
    while not header[-1].strip():
        header.pop()
    below = (row for row, _ in found[top + 1 :] if "".join(row.cells).strip())
    padded = [Row(row.line, row.cells + [""] * (len(header) - len(row.cells))) for row in below]
    table = Table(path, header, padded)
    for index, (row, lines) in enumerate(found):
        if _swallows_rows(row, lines, separator, is_row):
            raise table.error(
                row, 'a quote (") is not closed, so the next rows would be lost in it'
            )
        if index < top and _reads_as_row(lines[0], is_row):
            raise table.error(row, "this row is above the header; move it below")
    for row in table.rows:
        if "".join(row.cells[len(header) :]).strip():
            raise table.error(row, f"more cells than columns; quote any that holds a {separator!r}")
    return table


def read_table(
    path: Path,
    required: Sequence[str],
    *,
    errors: str = "strict",
    is_row: RowTest = lambda _: False,
) -> Table:
    """The table whose header has these columns. `errors` is as for `bytes.decode`.

    `is_row` tells this table's rows from other text, so that none is lost in a title or a cell.
    """
    name = paths.shown(path)
    if path.stat().st_size > LARGEST_TABLE:
        raise CourseError(f"{name} is larger than {LARGEST_TABLE >> 20} MiB")
    csv.field_size_limit(LARGEST_TABLE)  # Moodle puts all that a student typed into one cell.
    advice = f'{name} is not a CSV file in UTF-8; save it as "CSV UTF-8"'
    try:
        text = path.read_bytes().decode("utf-8-sig", errors)
        if "\0" in text:
            raise CourseError(advice)
        for separator in _SEPARATORS:
            if table := _table(path, text, separator, set(map(comparable, required)), is_row):
                return table
    except UnicodeDecodeError as error:
        raise CourseError(advice) from error
    except csv.Error as error:
        raise CourseError(f"{name}: {error}") from error
    columns = ", ".join(f'"{column}"' for column in required)
    raise MissingColumnsError(f"{name} has no header row with {columns}")


def _as_text(cell: str) -> str:
    """A spreadsheet runs a cell that starts like a formula, unless an apostrophe comes first."""
    if cell == "-" or parse_number(cell) is not None:
        return cell
    # Some spreadsheets would start a new cell at a semicolon or a tab.
    return re.sub(r"(^|[;\t])(?=[\s\"]*[=+@-])", r"\1'", cell)


def table_bytes(rows: Iterable[Sequence[str]]) -> bytes:
    """CSV in UTF-8. Bytes that `read_table` let through undecoded go out as they came in."""
    text = io.StringIO()
    csv.writer(text).writerows([_as_text(cell) for cell in row] for row in rows)
    return text.getvalue().encode("utf-8", "surrogateescape")
