"""A table of words and figures, as plain text or as Markdown."""

import re
from collections.abc import Callable
from dataclasses import dataclass

# Emphasis, HTML, cells and maths, and what would make a link of brackets or of an address.
_MARKDOWN_SYNTAX = re.compile(r"[\\|<>*_`&!$@]|(?<=\])[(:]|:(?=//)|(?<=www)\.|~(?!\d)|^[#+-](?=.)")


@dataclass(frozen=True)
class Table:
    """The first `words` columns are text, and the rest figures. A short row ends in a remark."""

    title: str
    header: list[str]
    rows: list[list[str]]
    words: int = 1

    def without_empty_columns(self, *, keep: int) -> "Table":
        """The first `keep` columns stay in any case."""
        whole = [row for row in self.rows if len(row) == len(self.header)]
        kept = [
            column
            for column in range(len(self.header))
            if column < keep or any(row[column] != "-" for row in whole)
        ]
        header, *rows = (
            [row[column] for column in kept] if len(row) == len(self.header) else row
            for row in (self.header, *self.rows)
        )
        return Table(self.title, header, rows, self.words)


def _plain(table: Table) -> str:
    rows = [table.header, *table.rows]
    widths = [0] * len(table.header)
    for row in rows:
        for column, cell in enumerate(row if len(row) == len(widths) else row[:-1]):
            widths[column] = max(widths[column], len(cell))

    def padded(row: list[str], column: int) -> str:
        is_figure = column >= table.words and len(row) == len(widths)
        return row[column].rjust(widths[column]) if is_figure else row[column].ljust(widths[column])

    return "\n".join("  ".join(padded(row, i) for i in range(len(row))).rstrip() for row in rows)


def _escaped(text: str) -> str:
    return _MARKDOWN_SYNTAX.sub(r"\\\g<0>", text)


def _markdown(table: Table) -> str:
    header, *rows = (f"| {' | '.join(map(_escaped, row))} |" for row in (table.header, *table.rows))
    rule = "|" + "---|" * table.words + "--:|" * (len(table.header) - table.words)
    return "\n".join([header, rule, *rows])


@dataclass(frozen=True)
class Layout:
    """`text` makes other people's words safe, and `bullet` starts an item of a list."""

    table: Callable[[Table], str]
    text: Callable[[str], str]
    bullet: str

    def titled(self, *tables: Table) -> list[str]:
        """Each that has rows, under its title."""
        return [f"{each.title}:\n\n{self.table(each)}" for each in tables if each.rows]


PLAIN = Layout(_plain, str, "")
MARKDOWN = Layout(_markdown, _escaped, "- ")
LAYOUTS = {"table": PLAIN, "md": MARKDOWN}
