"""Reads a term's settings file: its assignments, deadlines, late policy and extensions."""

import configparser
import difflib
import re
import zoneinfo
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from datetime import datetime, tzinfo
from pathlib import Path
from typing import TypeVar

from grading.documents.tables import parse_number
from grading.documents.text import comparable
from grading.system import paths
from grading.system.errors import CourseError
from grading.term import clock

FORMAT = 1
_TERM_KEYS = (
    *("format", "name", "time zone", "roster", "grace days", "penalty per day", "secret", "out"),
)
_ASSIGNMENT_KEYS = (
    *("lessons", "weight", "due", "results", "submissions", "variants", "times", "worksheet"),
    *("points per question", "title", "platform points"),
)
_Value = TypeVar("_Value")


@dataclass(frozen=True)
class Penalty:
    """What a late day costs: points, or a percentage of what the assignment is out of."""

    amount: float = 0
    is_percentage: bool = False

    def points(self, possible: float) -> float:
        """For one day."""
        return self.amount * possible / 100 if self.is_percentage else self.amount


@dataclass(frozen=True)
class Extension:
    """`student` is as the instructor typed it. With no `until`, the student is excused."""

    student: str
    until: datetime | None


@dataclass(frozen=True)
class Assignment:
    """`lessons` is as `--lessons` takes it. Instants are in UTC."""

    name: str
    lessons: str
    weight: float
    due: datetime
    results: Path
    submissions: Path | None = None
    variants: bool = False
    times: Path | None = None
    worksheet: Path | None = None
    points_per_question: float = 0
    title: str = ""  # In Canvas's or Moodle's gradebook.
    platform_points: float = 0  # What it is out of there, if not its own points.
    extensions: tuple[Extension, ...] = ()


@dataclass(frozen=True)
class Term:
    """`assignments` are in the order of their due dates. `out` is where `./course term` writes."""

    path: Path
    name: str
    zone: tzinfo
    roster: Path
    out: Path
    assignments: tuple[Assignment, ...]
    grace_days: int = 0
    penalty: Penalty = Penalty()
    secret: Path | None = None

    def assignment(self, name: str) -> Assignment:
        """Whatever its case."""
        for assignment in self.assignments:
            if comparable(assignment.name) == comparable(name):
                return assignment
        names = ", ".join(each.name for each in self.assignments)
        raise CourseError(f"{paths.shown(self.path)} has no assignment {name!r}; it has {names}")


def _suggestion(typed: str, known: Iterable[str]) -> str:
    choices = list(known)
    close = difflib.get_close_matches(typed, choices, n=1)
    return f'did you mean "{close[0]}"?' if close else f"choose from {', '.join(choices)}"


class _Section:
    """Gives values, and errors that say where they are."""

    def __init__(self, file: Path, section: configparser.SectionProxy, keys: tuple[str, ...]):
        self._file, self._name = file, section.name
        self._values: dict[str, str] = {}
        spellings = {key.replace(" ", ""): key for key in keys}
        for typed, value in section.items():
            key = spellings.get(re.sub(r"[\s_-]", "", typed.lower())) if keys else typed
            if key is None:
                raise self.error(f'unknown key "{typed}"; {_suggestion(typed.lower(), keys)}')
            if key in self._values:
                raise self.error(f'"{key}" is there twice')
            quoted = re.fullmatch(r"""(["'“])(.*)["'”]""", value)
            self._values[key] = quoted[2] if quoted else value

    def error(self, problem: str) -> CourseError:
        return CourseError(f"{paths.shown(self._file)}, [{self._name}]: {problem}")

    def needed(self, key: str, parse: Callable[[str], _Value]) -> _Value:
        if not self._values.get(key):
            raise self.error(f'"{key}" is missing')
        try:
            return parse(self._values[key])
        except ValueError as error:
            raise self.error(f"{key}: {error}") from error

    def optional(self, key: str, parse: Callable[[str], _Value], default: _Value) -> _Value:
        return self.needed(key, parse) if self._values.get(key) else default

    def path(self, text: str) -> Path:
        try:
            return (self._file.parent / Path(text).expanduser()).resolve()
        except RuntimeError as error:
            raise ValueError(f"{text!r} leads nowhere: {error}") from error


def _amount(text: str) -> float:
    value = parse_number(text)
    if value is None or value < 0:
        raise ValueError(f"needs a number, 0 or more, not {text!r}")
    return value


def _days(text: str) -> int:
    if found := re.fullmatch(r"\+?(\d{1,3})(?: *days?)?", text, re.IGNORECASE):
        return int(found[1])
    raise ValueError(f"needs a whole number of days, not {text!r}")


def _penalty(text: str) -> Penalty:
    found = re.fullmatch(r"(.*?)\s*(%|points?)?", text, re.IGNORECASE)
    if found is None or (_amount(found[1]) and not found[2]):
        raise ValueError(f'write "{text}%" or "{text} points"')
    return Penalty(_amount(found[1]), found[2] == "%")


def _yes(text: str) -> bool:
    if text.lower() not in configparser.ConfigParser.BOOLEAN_STATES:
        raise ValueError(f"needs yes or no, not {text!r}")
    return configparser.ConfigParser.BOOLEAN_STATES[text.lower()]


def _zone(text: str) -> tzinfo:
    # EST and the like exist, but never change to summer time.
    known = {name.lower(): name for name in zoneinfo.available_timezones()}
    places = {low: name for low, name in known.items() if "/" in name or name == "UTC"}
    if not places:
        raise ValueError("this machine knows no time zones; install the package tzdata")
    typed = text.lower().replace(" ", "_")
    if typed in places:
        return zoneinfo.ZoneInfo(places[typed])
    close = [low for low in sorted(places) if low.endswith(f"/{typed}")]
    close = close or difflib.get_close_matches(typed, places, n=1, cutoff=0.75)
    example = places[close[0]] if close else "America/New_York"
    raise ValueError(f"needs a place such as {example}, not {text!r}")


def _parsed(path: Path) -> configparser.ConfigParser:
    parser = configparser.ConfigParser(
        interpolation=None, inline_comment_prefixes=("#", ";"), default_section=""
    )
    parser.optionxform = str  # type: ignore[assignment,method-assign]
    name = paths.shown(path)
    try:
        # Indented, a setting would be read as more of the value above it.
        lines = [line.strip() for line in path.read_text("utf-8-sig").split("\n")]
        parser.read_file(lines, name)
    except (FileNotFoundError, IsADirectoryError) as error:
        raise CourseError(f"{name} is not a file; docs/term.md shows a term's settings") from error
    except UnicodeDecodeError as error:
        raise CourseError(f"{name} is not text in UTF-8; save it so") from error
    except configparser.Error as error:
        raise CourseError(" ".join(str(error).split())) from error
    return parser


def _extensions(
    file: Path, section: configparser.SectionProxy, due: datetime, zone: tzinfo
) -> tuple[Extension, ...]:
    def until(text: str) -> datetime | None:
        if text.lower() == "excused":
            return None
        is_days = re.fullmatch(r"\+?\d+ *days?", text, re.IGNORECASE)
        end = clock.days_after(due, _days(text), zone) if is_days else clock.moment(text, zone)
        if end < due:
            raise ValueError(f"{text} is before the due date")
        return end

    def explained(text: str) -> datetime | None:
        try:
            return until(text)
        except ValueError as error:
            raise ValueError(f'{error}; "3 days" and "excused" also work') from error

    values = _Section(file, section, ())
    return tuple(Extension(student, values.needed(student, explained)) for student in section)


def _assignment(
    file: Path,
    name: str,
    section: configparser.SectionProxy,
    extensions: configparser.SectionProxy | None,
    zone: tzinfo,
) -> Assignment:
    values = _Section(file, section, _ASSIGNMENT_KEYS)
    if not re.fullmatch(r"\w[\w .-]{0,49}", name):
        raise values.error("a name has up to 50 letters, digits, spaces, dots and hyphens")
    due = values.needed("due", lambda text: clock.moment(text, zone))
    return Assignment(
        name,
        lessons=values.needed("lessons", lambda text: re.sub(r"\s*,\s*", ",", text)),
        weight=values.needed("weight", lambda text: _amount(text.removesuffix("%"))),
        due=due,
        results=values.needed("results", values.path),
        submissions=values.optional("submissions", values.path, None),
        variants=values.optional("variants", _yes, False),
        times=values.optional("times", values.path, None),
        worksheet=values.optional("worksheet", values.path, None),
        points_per_question=values.optional("points per question", _amount, 0.0),
        title=values.optional("title", str, name),
        platform_points=values.optional("platform points", _amount, 0.0),
        extensions=_extensions(file, extensions, due, zone) if extensions else (),
    )


def _sections(path: Path) -> dict[str, dict[str, tuple[str, configparser.SectionProxy]]]:
    """By kind, and then by name in its comparable form."""
    parser = _parsed(path)
    kinds: dict[str, dict[str, tuple[str, configparser.SectionProxy]]]
    kinds = {"term": {}, "assignment": {}, "extensions": {}}
    for title in parser.sections():
        kind, _, name = " ".join(title.split()).partition(" ")
        kind, where = kind.lower(), f"{paths.shown(path)}, [{title}]"
        if kind not in kinds:
            raise CourseError(f"{where}: unknown section; {_suggestion(kind, kinds)}")
        if bool(name) == (kind == "term"):
            raise CourseError(f"{where}: write [term], [assignment NAME] or [extensions NAME]")
        if comparable(name) in kinds[kind]:
            raise CourseError(f"{where}: this section is there twice")
        kinds[kind][comparable(name)] = name, parser[title]
    for kind, form in (("term", "[term]"), ("assignment", "[assignment NAME]")):
        if not kinds[kind]:
            raise CourseError(f"{paths.shown(path)} has no section {form}")
    for key, (name, _) in kinds["extensions"].items():
        if key not in kinds["assignment"]:
            problem = f"there is no such assignment; {_suggestion(key, kinds['assignment'])}"
            raise CourseError(f"{paths.shown(path)}, [extensions {name}]: {problem}")
    return kinds


def _check_folders(term: Term) -> None:
    seen: dict[Path, str] = {}
    for each in term.assignments:
        where = f"{paths.shown(term.path)}, [assignment {each.name}]"
        if seen.setdefault(each.results, each.name) != each.name:
            raise CourseError(f"{where}: {seen[each.results]} has the same results folder")
        if each.results.is_relative_to(term.out):
            problem = f"results must lie outside {paths.shown(term.out)}, the term's own folder"
            raise CourseError(f'{where}: {problem}; set "out" in [term] to move that')


def read_term(path: Path) -> Term:
    """Checks the file itself. The files that it names need not exist yet."""
    path = path.resolve()
    kinds = _sections(path)
    section = kinds["term"][""][1]
    # A later format may have keys that this one would call unknown.
    stated = next((value for key, value in section.items() if key.lower() == "format"), "")
    if stated and parse_number(stated.strip("\"'")) != FORMAT:
        raise CourseError(f"{paths.shown(path)} has format {stated}; this course reads {FORMAT}")
    values = _Section(path, section, _TERM_KEYS)
    if not stated:
        raise values.error(f'"format = {FORMAT}" is missing')
    zone = values.needed("time zone", _zone)
    extensions = {key: section for key, (_, section) in kinds["extensions"].items()}
    assignments = [
        _assignment(path, name, section, extensions.get(key), zone)
        for key, (name, section) in kinds["assignment"].items()
    ]
    if not any(each.weight for each in assignments):
        raise CourseError(f"{paths.shown(path)}: no assignment has a weight above 0")
    term = Term(
        path,
        name=values.optional("name", str, path.stem),
        zone=zone,
        roster=values.needed("roster", values.path),
        out=values.optional("out", values.path, path.with_name(f"{path.stem}-marks")),
        assignments=tuple(sorted(assignments, key=lambda each: each.due)),
        grace_days=values.optional("grace days", _days, 0),
        penalty=values.optional("penalty per day", _penalty, Penalty()),
        secret=values.optional("secret", values.path, None),
    )
    _check_folders(term)
    return term
