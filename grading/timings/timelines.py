"""Draws a lesson's copies and kernels, with a lane for each stream."""

import itertools
import math
from collections.abc import Iterator, Sequence

from grading.documents.markup import Markup, tag
from grading.documents.text import count
from grading.timings import svg
from grading.timings.figures import milliseconds, percent
from grading.timings.results import SPAN_KINDS, Span, Timeline

_WIDTH, _LEFT, _RIGHT = 520, 62, 512
_TALLEST_LANE, _ALL_LANES, _AXIS = 30, 150, 26
_LANE_FOR_A_NAME = 12
_THINNEST_SPAN = 1.0  # So that the shortest kernel can be seen.
_SPAN_FOR_A_NAME = 66
_MOST_TICKS = 6


def time_running(spans: Sequence[Span], at_once: int = 1) -> float:
    """For how long at least so many of the spans run together."""
    changes = sorted([(span.start, 1) for span in spans] + [(span.end, -1) for span in spans])
    total, running = 0.0, 0
    for (moment, change), (following, _) in itertools.pairwise(changes):
        running += change
        total += following - moment if running >= at_once else 0
    return total


def shares(timeline: Timeline, length: float) -> Markup:
    """How much of it is copying, computing and both."""
    spans = timeline.spans
    overlap = time_running(spans, at_once=2)
    copies = [span for span in spans if span.kind in ("upload", "download")]
    kernels = [span for span in spans if span.kind == "kernel"]
    if timeline.is_in_seconds:
        times = {"copying": time_running(copies), "computing": time_running(kernels)}
        if others := [span for span in spans if span.kind == "local"]:
            times["other copies or fills"] = time_running(others)
        times |= {"overlapped": overlap, "idle": max(length - time_running(spans), 0)}
        figures = [(percent(time / length), name) for name, time in times.items()]
    else:
        figures = [
            (str(len(copies)), "copy" if len(copies) == 1 else "copies"),
            (str(len(kernels)), "launch" if len(kernels) == 1 else "launches"),
        ]
        if len(spans) > 1:
            figures.append(("", "free to overlap" if overlap else "one after another"))
    parts = (tag("span", tag("b", figure), f" {name}") for figure, name in figures)
    return tag("p", *parts, class_="shares")


def _time_axis(seconds: float, y: float) -> Iterator[Markup]:
    unit, length = ("ms", seconds * 1e3) if seconds >= 1e-3 else ("µs", seconds * 1e6)
    power = 10.0 ** math.floor(math.log10(length / _MOST_TICKS))
    step = next(power * n for n in (1, 2, 5, 10, 20) if length / (power * n) <= _MOST_TICKS)
    for tick in range(int(length / step) + 1):
        x = _LEFT + tick * step / length * (_RIGHT - _LEFT)
        yield svg.line(x, y, x, y + 4, "axis")
        yield svg.text(x, y + 14, f"{tick * step:g}", "middle faint small")
    yield svg.line(_LEFT, y, _RIGHT, y, "axis")
    yield svg.text(_LEFT - 16, y + 14, unit, "end faint small")


def lanes(timeline: Timeline, length: float) -> Markup:
    """The drawing itself."""
    streams = sorted({span.stream for span in timeline.spans})
    lane = min(_TALLEST_LANE, _ALL_LANES / len(streams))
    tops = {stream: index * lane for index, stream in enumerate(streams)}
    shapes = [svg.box(_LEFT, top, _RIGHT - _LEFT, lane * 0.85, "lane") for top in tops.values()]
    for stream in streams[:: math.ceil(_LANE_FOR_A_NAME / lane)]:
        middle = tops[stream] + max(lane * 0.43, 5)
        shapes.append(svg.text(_LEFT - 6, middle, f"stream {stream}", "end faint small"))
    scale = (_RIGHT - _LEFT) / length
    # Short spans go on top of their neighbours.
    for span in sorted(timeline.spans, key=lambda span: span.start - span.end):
        x, width = _LEFT + span.start * scale, (span.end - span.start) * scale
        name, top = SPAN_KINDS[span.kind], tops[span.stream]
        tip = (
            f"{name}, {milliseconds(span.end - span.start)} ms" if timeline.is_in_seconds else name
        )
        drawn = max(width - _THINNEST_SPAN, _THINNEST_SPAN)  # A gap shows where one ends.
        shapes.append(svg.box(x, top, drawn, lane * 0.85, span.kind, tip))
        if width >= _SPAN_FOR_A_NAME and lane == _TALLEST_LANE:
            shapes.append(svg.text(x + width / 2, top + lane * 0.43, span.kind, "middle small on"))
    bottom = lane * len(streams)
    if timeline.is_in_seconds:
        shapes += _time_axis(length, bottom)
    else:
        shapes.append(svg.text(_LEFT, bottom + 10, "order only, not time →", "faint small"))
    return svg.drawing(_WIDTH, bottom + _AXIS, "Copies and kernels, by stream", *shapes)


def timeline_card(title: str, timeline: Timeline, board: str) -> Markup:
    """`board` is the one that was timed. A model comes from the emulator's own."""
    length = max(span.end for span in timeline.spans) or 1
    shown = count(timeline.generations, "generation")
    if len(timeline.spans) < timeline.operations:
        shown = f"{len(timeline.spans)} of {timeline.operations} operations in {shown}"
    source = f"at {board}" if timeline.measured else "on the emulator"
    badge = "measured" if timeline.measured else "model"
    return tag(
        "article",
        tag("h3", title, tag("span", badge, class_=f"badge {badge}")),
        shares(timeline, length),
        lanes(timeline, length),
        tag("p", f"{shown} {source}.", class_="quiet"),
    )
