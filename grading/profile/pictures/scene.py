"""Draws a race or an access out of bounds: the threads, and the place in memory."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from grading.documents.markup import Content, Markup, page, tag
from grading.profile.figures import coordinates
from grading.timings import report, svg

STYLES = (Path(report.__file__).with_name("report.css"), Path(__file__).with_name("pictures.css"))
_WIDTH, _SHOWN, _CELL = 900, 15, 56
_LEFT = (_WIDTH - _SHOWN * _CELL) / 2
_BLOCK_WIDTH, _BLOCK_HEIGHT, _MOST_COLUMNS = 320, 96, 64
_STRIP = 222


def _actor(scene: dict[str, Any], number: int, middle: float) -> Iterator[Markup]:
    """Its block, with a square for each thread."""
    actor, block = scene["actors"][number], scene["block"]
    threads = block[0] * block[1] * block[2]
    columns = block[0] if block[1] > 1 and block[0] <= _MOST_COLUMNS else min(threads, 32)
    rows = -(-threads // columns)
    side = min(_BLOCK_WIDTH / columns, _BLOCK_HEIGHT / rows, 14)
    left, top = middle - side * columns / 2, 48 + (_BLOCK_HEIGHT - side * rows) / 2
    name = (
        f"thread {coordinates(actor['thread'], block)} {'writes' if actor['writes'] else 'reads'}"
    )
    yield svg.text(middle, 12, name, "middle strong")
    warp, lane = divmod(actor["thread"], 32)
    where = f"lane {lane} of warp {warp}, in block {coordinates(actor['block'], scene['grid'])}"
    yield svg.text(middle, 31, where, "middle faint small")
    for thread in range(threads):
        x, y = left + thread % columns * side, top + thread // columns * side
        is_actor = thread == actor["thread"]
        yield svg.box(x, y, side - 1, side - 1, f"series{number}" if is_actor else "headroom")
    own = (
        left + (actor["thread"] % columns + 0.5) * side,
        top + (actor["thread"] // columns + 1) * side,
    )
    yield svg.line(*own, _WIDTH / 2, _STRIP - 2, f"link series{number}")


def _memory(scene: dict[str, Any]) -> Iterator[Markup]:
    """The elements around the place, each as wide as the access."""
    size = (
        scene["size"]
        if scene["size"] in (1, 2, 4, 8, 16) and scene["offset"] % scene["size"] == 0
        else 1
    )
    here, length = scene["offset"] // size, scene["bytes"] // size
    if size != scene["size"] and 0 <= here < length < here + scene["size"]:
        here = length  # Of a long access, the first byte that is outside.
    for column, index in enumerate(range(here - _SHOWN // 2, here + _SHOWN // 2 + 1)):
        x = _LEFT + column * _CELL
        look = "headroom" if 0 <= index < length else "outside"
        yield svg.box(x + 1, _STRIP, _CELL - 2, 30, f"{look} struck" if index == here else look)
        label = str(index) if abs(index) < 1e7 or index == here else f"…{abs(index) % 10_000:04}"
        yield svg.text(
            x + _CELL / 2, _STRIP + 15, label, "middle small" + " strong" * (index == here)
        )
        if index in (0, length):
            yield svg.line(x, _STRIP - 8, x, _STRIP + 44, "ceiling")
            yield svg.text(x, _STRIP + 52, "start" if index == 0 else "end", "middle small")
    unit = "bytes" if size == 1 else f"elements of {size} bytes"
    caption = f"{scene['memory'][:60]}: {length} {unit}, numbered 0 to {length - 1}"
    yield svg.text(_WIDTH / 2, _STRIP + 72, caption, "middle faint")


def _drawing(finding: dict[str, Any]) -> Content:
    if not (scene := finding.get("scene")):
        return ""
    middles = [_WIDTH / 2] if len(scene["actors"]) == 1 else [_WIDTH / 4, _WIDTH * 3 / 4]
    shapes = [
        each
        for number in range(len(scene["actors"][:2]))
        for each in _actor(scene, number, middles[number])
    ]
    parties = finding["witnesses"][: 2 if finding["cause"].endswith("-race") else 1]
    for number, witness in enumerate(() if scene["actors"] else parties):
        middle = _WIDTH * (number + 0.5) / len(parties)
        shapes.append(svg.text(middle, 130, witness["text"][:64], "middle strong"))
        shapes.append(svg.line(middle, 144, _WIDTH / 2, _STRIP - 2, f"link series{number}"))
    picture = svg.drawing(_WIDTH, _STRIP + 86, finding["headline"], *shapes, *_memory(scene))
    return tag("div", picture, class_="scrolls wide", tabindex="0")


def finding_card(finding: dict[str, Any]) -> Markup:
    """`finding` is as in the emulator's JSON."""
    witnesses = [
        tag(
            "li",
            one["text"] + (f", at {one['file']}:{one['line']}" if "line" in one else ""),
            tag("pre", one["source"]) if "source" in one else "",
        )
        for one in finding["witnesses"]
    ]
    severity = finding["severity"]
    badge = tag("span", severity, class_=f"badge {'failed' if severity == 'error' else 'partly'}")
    return tag(
        "article",
        tag("h3", finding["headline"], badge),
        _drawing(finding),
        tag("ul", *witnesses),
        tag("p", finding["explanation"]),
        class_="finding",
    )


def finding_page(title: str, finding: dict[str, Any]) -> str:
    """A page with nothing else."""
    return page(title, finding_card(finding), more_styles=STYLES)
