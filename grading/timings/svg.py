"""The few shapes that the report's drawings need. Their looks are in report.css."""

from grading.documents.markup import Content, Markup, tag


def _at(**lengths: float) -> dict[str, str]:
    return {name: f"{length:.1f}" for name, length in lengths.items()}


def drawing(width: float, height: float, description: str, *shapes: Content) -> Markup:
    """It scales to the width that it is given. `description` is for a screen reader."""
    box = f"0 0 {width:.0f} {height:.0f}"
    return tag("svg", *shapes, viewBox=box, role="img", aria_label=description)


def box(x: float, y: float, width: float, height: float, class_: str, tip: str = "") -> Markup:
    """`tip` shows under the pointer."""
    place = _at(x=x, y=y, width=width, height=height)
    return tag("rect", tag("title", tip) if tip else "", class_=class_, **place)


def line(x1: float, y1: float, x2: float, y2: float, class_: str) -> Markup:
    """From the first point to the second."""
    return tag("line", class_=class_, **_at(x1=x1, y1=y1, x2=x2, y2=y2))


def text(x: float, y: float, words: str, class_: str = "") -> Markup:
    """`y` is the middle of the line. The classes `end` and `middle` align it."""
    return tag("text", words, class_=class_, **_at(x=x, y=y))
