"""Numbers as the tables and drawings show them. `-` is a figure that was not measured."""

import math


def three_digits(value: float | None) -> str:
    """`0.0123`, `12.3` or `12,300`."""
    if value is None:
        return "-"
    rounded = float(f"{value:.3g}")
    decimals = min(max(2 - math.floor(math.log10(rounded)), 0), 6) if rounded else 0
    return f"{rounded:,.{decimals}f}"


def milliseconds(seconds: float | None) -> str:
    """Without the unit, and without a comma: the notebook and scripts read it as a number."""
    return three_digits(None if seconds is None else seconds * 1e3).replace(",", "")


def billions(rate: float | None) -> str:
    """Without the unit."""
    return three_digits(None if rate is None else rate / 1e9)


def percent(share: float | None) -> str:
    """`87%`."""
    return "-" if share is None else f"{share:.0%}"


def factor(ratio: float | None) -> str:
    """`1.25x`."""
    return "-" if ratio is None else f"{three_digits(ratio)}x"
