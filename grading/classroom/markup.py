"""Builds HTML in which every plain string is escaped, so that a student's text stays text."""

import html
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import TypeAlias


@dataclass(frozen=True)
class Markup:
    """HTML that is known to be safe."""

    source: str


Content: TypeAlias = str | Markup


def tag(name: str, *content: Content, **attributes: str) -> Markup:
    """An element. In an attribute's name, `class_` stands for `class`."""
    inside = "".join(
        each.source if isinstance(each, Markup) else html.escape(each) for each in content
    )
    listed = "".join(
        f' {key.rstrip("_")}="{html.escape(value)}"' for key, value in attributes.items() if value
    )
    return Markup(f"<{name}{listed}>{inside}</{name}>")


def table(header: Sequence[Content], rows: Iterable[Markup], class_: str) -> Markup:
    """A table that scrolls sideways where the screen is narrow."""
    head = tag("thead", tag("tr", *(tag("th", cell, scope="col") for cell in header)))
    return tag("div", tag("table", head, tag("tbody", *rows), class_=class_), class_="scrolls")


def row(*cells: Content, class_: str = "") -> Markup:
    """A table's row of plain cells."""
    return tag("tr", *(tag("td", cell) for cell in cells), class_=class_)
