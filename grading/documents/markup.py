"""Builds HTML in which every plain string is escaped, so that a student's text stays text."""

import base64
import hashlib
import html
import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TypeAlias


@dataclass(frozen=True)
class Markup:
    """HTML that is known to be safe."""

    source: str


Content: TypeAlias = str | Markup

_STYLE = Path(__file__).with_name("page.css")
_HEAD = (
    '<meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">'
    '<meta http-equiv="Content-Security-Policy" '
    "content=\"default-src 'none'; style-src 'unsafe-inline'{}\">"
)


def tag(name: str, *content: Content, **attributes: str) -> Markup:
    """An element. Among attributes, `class_` is `class` and `aria_label` is `aria-label`."""
    inside = "".join(
        each.source if isinstance(each, Markup) else html.escape(each) for each in content
    )
    listed = "".join(
        f' {key.rstrip("_").replace("_", "-")}="{html.escape(value)}"'
        for key, value in attributes.items()
        if value
    )
    return Markup(f"<{name}{listed}>{inside}</{name}>")


def table(header: Sequence[Content], rows: Iterable[Markup], class_: str) -> Markup:
    """A table that scrolls sideways where the screen is narrow."""
    head = tag("thead", tag("tr", *(tag("th", cell, scope="col") for cell in header)))
    return tag("div", tag("table", head, tag("tbody", *rows), class_=class_), class_="scrolls")


def row(*cells: Content, class_: str = "") -> Markup:
    """A table's row of plain cells."""
    return tag("tr", *(tag("td", cell) for cell in cells), class_=class_)


def data_block(name: str, data: object) -> Markup:
    """JSON for the page's script, under an id. No text in it can end the element."""
    text = json.dumps(data, separators=(",", ":")).replace("<", "\\u003c")
    return tag("script", Markup(text), type="application/json", id=name)


def page(
    title: str, *content: Content, more_styles: Sequence[Path] = (), scripts: Sequence[Path] = ()
) -> str:
    """A whole document, which may fetch nothing, and run no script but these."""
    code = "".join(script.read_text("utf-8") for script in scripts)
    digest = base64.b64encode(hashlib.sha256(code.encode()).digest()).decode()
    policy = Markup(_HEAD.format(f"; script-src 'sha256-{digest}'" if code else ""))
    style = Markup("".join(sheet.read_text("utf-8") for sheet in (_STYLE, *more_styles)))
    head = tag("head", policy, tag("title", title), tag("style", style))
    body = tag("body", tag("h1", title), *content, tag("script", Markup(code)) if code else "")
    return f"<!doctype html>\n{tag('html', head, body, lang='en').source}\n"
