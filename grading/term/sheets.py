"""Reads tables whose columns go by several names, and those that we wrote and a person edited."""

import csv
import re
from collections.abc import Sequence
from pathlib import Path

from grading.documents.tables import MissingColumnsError, Row, Table, read_table
from grading.system import paths
from grading.system.errors import CourseError


def _squashed(title: str) -> str:
    return re.sub(r"[\W_]", "", title.casefold())


def table_with_any(path: Path, titles: Sequence[str]) -> Table:
    """The table under the row that has most of these columns: a name may equal one of them."""
    if not path.is_file():
        raise CourseError(f"{paths.shown(path)} is not a file")
    with path.open(encoding="utf-8-sig", errors="replace") as file:
        top = file.read(1 << 16).replace("\0", "?").splitlines()[:50]
    wanted = set(map(_squashed, titles))
    rows = (
        next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
        for line in top
        for separator in ",;\t|"
    )
    found = ([cell for cell in row if _squashed(cell) in wanted] for row in rows)
    try:
        return read_table(path, max([[], *found], key=len) or titles[:1])
    except MissingColumnsError as error:
        columns = ", ".join(f'"{title}"' for title in titles)
        raise CourseError(f"{paths.shown(path)} has no header row with any of {columns}") from error


def as_typed(cell: str) -> str:
    """Without the apostrophe that keeps a spreadsheet from running it."""
    return re.sub(r"(^|[;\t])'(?=[\s\"]*[=+@-])", r"\1", cell.strip())


class Columns:
    """A table's cells by title, whatever its case, spacing and punctuation."""

    def __init__(self, table: Table) -> None:
        self._table = table
        self._places: dict[str, list[int]] = {}
        for place, title in enumerate(table.header):
            self._places.setdefault(_squashed(title), []).append(place)

    def has(self, *titles: str) -> bool:
        """Whether any of them is there."""
        return any(_squashed(title) in self._places for title in titles)

    def every(self, row: Row, *titles: str) -> list[str]:
        """The cells that are not empty, in the order of the titles."""
        cells = []
        for title in titles:
            places = self._places.get(_squashed(title), [])
            if len(places) > 1:
                name = paths.shown(self._table.path)
                raise CourseError(f'{name} has two columns named "{title}"')
            cells += [as_typed(row.cells[place]) for place in places]
        return [cell for cell in cells if cell]

    def first(self, row: Row, *titles: str) -> str:
        """The first of them that is not empty, or nothing."""
        return next(iter(self.every(row, *titles)), "")
