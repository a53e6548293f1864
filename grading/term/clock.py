"""Dates as people and platforms write them, and days as a wall clock counts them."""

import re
from datetime import datetime, timedelta, timezone, tzinfo

_MONTHS = "jan feb mar apr may jun jul aug sep oct nov dec"
_DATES = (
    r"(?P<year>\d{4})[-/](?P<month>\d\d?)[-/](?P<day>\d\d?)",
    r"(?P<day>\d\d?)\.(?P<month>\d\d?)\.(?P<year>\d{4})",
    r"(?:[a-z]+,? )?(?P<day>\d\d?)[ -](?P<month>[a-z]{3})[a-z]*[ -](?P<year>\d{4})",
    r"(?:[a-z]+,? )?(?P<month>[a-z]{3})[a-z]* (?P<day>\d\d?),? (?P<year>\d{4})",
)
_TIME = (
    r"(?:t|,? (?:at )?)(?P<hour>\d\d?):(?P<minute>\d\d)(?::\d\d(?:[.,]\d+)?)? ?(?P<half>[ap]m)?"
    r" ?(?:(?P<utc>z|utc|gmt)|(?P<sign>[-+])(?P<hours>\d\d):?(?P<minutes>\d\d)?)?"
)


def _zone_in(found: re.Match[str]) -> tzinfo | None:
    if found["sign"]:
        offset = timedelta(hours=int(found["hours"]), minutes=int(found["minutes"] or 0))
        return timezone(-offset if found["sign"] == "-" else offset)
    return timezone.utc if found["utc"] else None


def readings(text: str, zone: tzinfo) -> list[datetime]:
    """In UTC, to the minute. An hour that the clocks repeat has two. Raises ValueError."""
    plain = " ".join(text.lower().split())
    found = next(filter(None, (re.fullmatch(date + _TIME, plain) for date in _DATES)), None)
    if found is None:
        hint = " (a spreadsheet leaves 2026-10-09T23:59 as it is)" * ("/" in text)
        raise ValueError(f"write a date and a time as 2026-10-09 23:59, not {text!r}{hint}")
    month, hour = found["month"], int(found["hour"])
    if found["half"] and hour <= 12:
        hour = hour % 12 + 12 * (found["half"] == "pm")
    try:
        number = int(month) if month.isdecimal() else _MONTHS.split().index(month) + 1
        wall = datetime(int(found["year"]), number, int(found["day"]), hour, int(found["minute"]))
        wall = wall.replace(tzinfo=_zone_in(found) or zone)
        first, second = (wall.replace(fold=fold).astimezone(timezone.utc) for fold in (0, 1))
    except (ValueError, OverflowError) as error:
        raise ValueError(f"there is no such time as {text!r}") from error
    if first > second:
        raise ValueError(f"the clocks skip {text!r} in {zone}")
    return sorted({first, second})


def moment(text: str, zone: tzinfo) -> datetime:
    """The one instant that the text can mean. Raises ValueError."""
    first, *others = readings(text, zone)
    if others:
        example = f"{first.astimezone(zone):%Y-%m-%d %H:%M %z}"
        raise ValueError(f"{text!r} comes twice in {zone}; add the offset, as in {example}")
    return first


def days_after(start: datetime, days: int, zone: tzinfo) -> datetime:
    """The same time on the wall clock, so a day has 23 or 25 hours when the clocks change."""
    if not days:
        return start
    wall = start.astimezone(zone) + timedelta(days=days)
    return max(wall.replace(fold=fold).astimezone(timezone.utc) for fold in (0, 1))


def days_late(handed_in: datetime, deadline: datetime, zone: tzinfo) -> int:
    """Each day that has begun counts."""
    days = max(0, (handed_in - deadline).days - 1)
    while handed_in > days_after(deadline, days, zone):
        days += 1
    return days


def shown(instant: datetime, zone: tzinfo) -> str:
    """`2026-10-09 23:59 CEST`."""
    return f"{instant.astimezone(zone):%Y-%m-%d %H:%M %Z}"
