"""Shows two files beside each other, with what they share marked."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby

from grading.documents.markup import Content, Markup, tag
from grading.documents.text import count, printable
from grading.similarity.findings import MARKER, File, Findings, Match
from grading.similarity.tokens import Code, words_of

_CONTEXT = 2
_MOST_LINES = 400
_WIDEST = 2000
_GIVEN, _OWN, _SHARED = range(3)


def _states(code: Code, file: File, other: File) -> bytearray:
    """One for each character. On a line, what lies between two tokens of a kind joins them."""
    states = bytearray(len(code.text))
    for state, tokens in (
        (_OWN, set(file.own.tokens)),
        (_SHARED, file.own.within(set(other.own.hashes))),
    ):
        for token in tokens:
            start, end = code.places[token]
            following = code.places[token + 1][0] if token + 1 in tokens else end
            if not re.search("[\n/]", code.text[end:following]):
                end = following
            states[start:end] = bytes([state]) * (end - start)
    return states


def _line(text: str, states: bytearray) -> Iterator[Content]:
    start = 0
    for state, run in groupby(states[:_WIDEST]):
        end = start + len(list(run))
        part = printable(text[start:end], _WIDEST)
        yield part if state == _GIVEN else tag("mark" if state == _SHARED else "b", part)
        start = end
    if len(text) > _WIDEST:
        yield " [cut short]"


def _listing(code: Code, file: File, other: File, comments: Sequence[str]) -> Iterator[Markup]:
    states, lines, start = _states(code, file, other), [], 0
    for text in code.text.removesuffix("\n").split("\n"):
        lines.append((text, states[start : start + len(text)]))
        start += len(text) + 1
    quoted = re.compile("|".join(comments))
    signs = {
        number
        for number, (text, _) in enumerate(lines)
        if (file.work and MARKER.search(text)) or (comments and quoted.search(words_of(text)))
    }
    # What is shared comes first, if there is no room for all.
    telling = sorted(
        (number for number, (_, marks) in enumerate(lines) if any(marks) or number in signs),
        key=lambda number: not (number in signs or _SHARED in lines[number][1]),
    )[:_MOST_LINES]
    shown = {number + step for number in telling for step in range(-_CONTEXT, _CONTEXT + 1)}
    for is_shown, group in groupby(range(len(lines)), shown.__contains__):
        numbers = list(group)
        if not is_shown:
            yield tag("div", f"{count(len(numbers), 'line')} not shown", class_="gap")
            continue
        for number in numbers:
            line = tag("code", *_line(*lines[number]))
            yield tag("div", tag("i", str(number + 1)), line, class_="sign" * (number in signs))


def side_by_side(found: Findings, match: Match) -> Markup:
    """Long stretches that were handed out are folded away."""
    columns = []
    for file, other in ((match.first, match.second), (match.second, match.first)):
        lines = _listing(found.code(file), file, other, match.comments)
        heading = tag("h3", printable(file.name, 200))
        columns.append(tag("article", heading, tag("div", *lines, class_="listing")))
    legend = tag(
        "p",
        tag("span", "In both files", class_="partly"),
        tag("span", "A marker, or the same comment", class_="failed"),
        tag("span", "Only in this file"),
        tag("span", "Not compared: handed out, or common", class_="quiet"),
        class_="legend",
    )
    return tag("div", legend, tag("div", *columns, class_="beside"))
