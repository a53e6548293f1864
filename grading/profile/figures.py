"""Numbers as a profile shows them."""

from collections.abc import Sequence

from grading.timings.figures import three_digits


def amount(value: float) -> str:
    """`512`, `12.3k` or `4.10M`."""
    for unit, size in (("G", 1e9), ("M", 1e6), ("k", 1e3)):
        if value >= max(size * 0.9995, 10_000):
            return three_digits(value / size) + unit
    return f"{value:.0f}"


def duration(us: float) -> str:
    """With its unit."""
    return f"{three_digits(us / 1e3)} ms" if us >= 999.5 else f"{three_digits(us)} µs"


def size(count: float) -> str:
    """Of bytes, with its unit."""
    for unit, bytes_ in (("GB", 1e9), ("MB", 1e6), ("kB", 1e3)):
        if count >= bytes_:
            return f"{three_digits(count / bytes_)} {unit}"
    return f"{count:.0f} bytes"


def shape(extent: Sequence[int]) -> str:
    """`256`, or `32 x 8`."""
    dimensions = 3 if extent[2] > 1 else 2 if extent[1] > 1 else 1
    return " x ".join(map(str, extent[:dimensions]))


def coordinates(index: int, extent: Sequence[int]) -> str:
    """Of a thread or a block: `5`, or `(1, 0)`."""
    along = (index % extent[0], index // extent[0] % extent[1], index // extent[0] // extent[1])
    dimensions = shape(extent).count("x") + 1
    return str(index) if dimensions == 1 else f"({', '.join(map(str, along[:dimensions]))})"
