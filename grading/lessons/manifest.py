"""Reads `lessons/course.json` and `extras.json`: the lessons, their order and their points."""

import json
import math
import re
from dataclasses import dataclass, field, fields, replace
from pathlib import Path
from typing import Any

from grading.system import paths
from grading.system.errors import CourseError

FORMAT = 1
MANIFEST = paths.LESSONS / "course.json"
EXTRAS = "extras.json"
BLANK = "blank"
KINDS = ("life", "function", "program")
EDGES = ("dead", "wrap")
FEATURES = (
    *("analysis", "launch-shape", "memory-budget", "needs-mpi", "needs-nvcc"),
    *("small-board-path", "tuned-path"),
)


@dataclass(frozen=True)
class Lesson:
    """One entry of the manifest."""

    name: str
    title: str
    file: str
    points: float
    counts: bool = True
    edges: tuple[str, ...] = ("dead",)
    bits_per_cell: int = 8
    features: tuple[str, ...] = ()
    part: str = ""  # The title of the part that starts with this lesson.
    kind: str = "life"  # A `function` is one over arrays, and a `program` has a main() of its own.
    # These two are no keys of an entry.
    is_in_extras: bool = field(default=False, compare=False)
    is_shadowed: bool = field(
        default=False, compare=False
    )  # Its number is an instructor's lesson's.

    @property
    def is_blank(self) -> bool:
        """Whether this is a lesson's second form, which starts from a nearly empty file."""
        return self.name.endswith(f"/{BLANK}")

    @property
    def first_form(self) -> "Lesson":
        """The form with TODOs. Both have its page, its checks and its solution."""
        return replace(self, name=self.name.removesuffix(f"/{BLANK}"))

    @property
    def number(self) -> str:
        """What commands call it: `03`, `03-blank`, or for an extra that follows lesson 02 `02a`."""
        first = self.name.removesuffix(f"/{BLANK}")
        return (
            first if self.is_shadowed else first.partition("-")[0]
        ) + f"-{BLANK}" * self.is_blank

    @property
    def family(self) -> int:
        """The number that a lesson shares with its extras and its blank form."""
        return int(re.split(r"\D", self.name)[0])

    @property
    def is_aside(self) -> bool:
        """Whether it is a warm-up, a second stage or a blank form."""
        return self.is_blank or not self.name.partition("-")[0].isdecimal()

    @property
    def is_extra(self) -> bool:
        """Whether commands leave it out unless it is named: an aside, or a lesson of part three."""
        return self.is_aside or self.is_in_extras

    @property
    def has_blank_form(self) -> bool:
        """A warm-up starts from nothing already."""
        return self.uses_cuda and self.kind != "program"

    @property
    def page(self) -> Path:
        """What a student reads first."""
        return self.first_form.folder / "README.md"

    @property
    def uses_cuda(self) -> bool:
        """Whether the lesson's file is CUDA C++."""
        return self.file.endswith(".cu")

    @property
    def needs_nvcc(self) -> bool:
        """Whether its points always come from the PTX executor."""
        return self.kind == "function" or "needs-nvcc" in self.features

    @property
    def needs_mpi(self) -> bool:
        """Whether it is a program that runs as several ranks."""
        return "needs-mpi" in self.features

    @property
    def folder(self) -> Path:
        """It holds the student's file, and in the first form the page and the hints."""
        return paths.LESSONS / self.name

    @property
    def student_file(self) -> Path:
        """The file that a student edits."""
        return self.folder / self.file

    @property
    def solution_file(self) -> Path:
        """The reference solution, which a handed-out course does not have."""
        return paths.SOLUTIONS / self.first_form.name / self.file

    def source(self, *, solution: bool) -> Path:
        """The student's file, or the solution."""
        if solution and not self.solution_file.exists():
            raise CourseError(f"this copy of the course has no solution for {self.name}")
        return self.solution_file if solution else self.student_file


def _choices(entry: dict[str, Any], key: str, allowed: tuple[str, ...]) -> tuple[str, ...]:
    chosen = entry.get(key, list(getattr(Lesson, key)))
    if not isinstance(chosen, list) or any(word not in allowed for word in chosen):
        expected = f"a list from {', '.join(allowed)}, unlike {json.dumps(chosen)}"
        raise ValueError(f'"{key}" of {entry["name"]} must be {expected}')
    return tuple(chosen)


def _lesson(entry: dict[str, Any], *, is_extra: bool) -> Lesson:
    if not isinstance(entry, dict):
        raise TypeError(f"a lesson is written in braces, unlike {json.dumps(entry)}")
    keys = {one.name for one in fields(Lesson) if one.compare}
    if unknown := sorted(set(entry) - keys):
        raise ValueError(f'a lesson has the unknown key "{unknown[0]}"')
    for key in ("name", "title", "file"):
        if not isinstance(entry[key], str):
            raise TypeError(f'a lesson\'s "{key}" must be text in quotes, unlike {entry[key]!r}')
    if type(entry["points"]) not in (int, float) or not 0 <= entry["points"] < math.inf:
        raise ValueError(f'"points" of {entry["name"]} must be a number, 0 or more')
    edges, features = _choices(entry, "edges", EDGES), _choices(entry, "features", FEATURES)
    lesson = Lesson(**{**entry, "edges": edges, "features": features})
    if not lesson.edges:
        raise ValueError(f'"edges" of {lesson.name} must hold dead, wrap or both')
    if type(lesson.bits_per_cell) not in (int, float) or lesson.bits_per_cell not in range(1, 1025):
        raise ValueError(f'"bits_per_cell" of {lesson.name} must be a whole number, 1 to 1024')
    if not re.fullmatch(r"[^/]+\.\w+", lesson.file):
        raise ValueError(f'"file" of {lesson.name} must be a name such as life.cu')
    if not isinstance(lesson.part, str):
        raise TypeError(f'"part" of {lesson.name} must be text in quotes')
    if lesson.kind not in KINDS[: 2 + is_extra]:
        raise ValueError(f'"kind" of {lesson.name} must be {" or ".join(KINDS[: 2 + is_extra])}')
    if lesson.needs_mpi and lesson.kind != "program":
        raise ValueError(f'"needs-mpi" is for a whole program, which {lesson.name} is not')
    if lesson.kind != "life" and not lesson.uses_cuda:
        raise ValueError(f'"file" of {lesson.name} must end in .cu')
    if is_extra and not re.fullmatch(r"\d+[a-z]?", lesson.number):
        raise ValueError(f"an extra's name starts as 02a- or 15- does, unlike {lesson.name!r}")
    if not is_extra and not lesson.number.isdecimal():
        raise ValueError(f"a lesson's name starts with its number, unlike {lesson.name!r}")
    if not isinstance(lesson.counts, bool):
        raise TypeError(f'"counts" of {lesson.name} must be true or false')
    return lesson


def _each_key_once(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """JSON would let the later of two "points" win in silence."""
    entry = dict(pairs)
    for key, value in pairs:
        if entry[key] is not value and entry[key] != value:
            raise ValueError(f'{entry.get("name", "it")} has "{key}" twice')
    return entry


def _entries(path: Path, *, are_extras: bool) -> list[Lesson]:
    try:
        manifest = json.loads(path.read_bytes(), object_pairs_hook=_each_key_once)
        if manifest["format"] != FORMAT:
            raise ValueError(f"its format is {manifest['format']!r}; this course reads {FORMAT}")
        lessons = [_lesson(entry, is_extra=are_extras) for entry in manifest["lessons"]]
    except KeyError as error:
        raise CourseError(f"{paths.shown(path)}: the key {error} is missing") from error
    except (ValueError, TypeError) as error:
        raise CourseError(f"{paths.shown(path)}: {error}") from error
    if len({lesson.number.lstrip("0") for lesson in lessons}) != len(lessons):
        raise CourseError(f"{paths.shown(path)}: two lessons have the same number")
    return lessons


def load_lessons(path: Path = MANIFEST) -> list[Lesson]:
    """Every numbered lesson, in course order."""
    if not (lessons := _entries(path, are_extras=False)):
        raise CourseError(f"{paths.shown(path)} lists no lessons")
    return lessons


def blank_form(lesson: Lesson) -> Lesson:
    """The same task and checks, from a file that holds only the interface."""
    if not lesson.has_blank_form:
        reason = "starts from an empty file already" if lesson.uses_cuda else "has no CUDA"
        raise CourseError(f"{lesson.name} has no blank form, since it {reason}")
    if lesson.is_blank:
        return lesson
    title = f"{lesson.title}, from an empty file"
    return replace(lesson, name=f"{lesson.name}/{BLANK}", title=title, counts=False, part="")


def with_extras(lessons: list[Lesson], path: Path | None = None) -> list[Lesson]:
    """A lettered extra follows its lesson, and a numbered one follows them all.

    After each comes its blank form, if it has one.
    """
    path = path or paths.LESSONS / EXTRAS
    extras = _entries(path, are_extras=True) if path.exists() else []
    taken = {lesson.family for lesson in lessons}
    names = {lesson.name for lesson in lessons}
    later = [
        replace(extra, is_in_extras=True, is_shadowed=extra.family in taken)
        for extra in extras
        if not (extra.is_aside or extra.name in names)
    ]
    course = []
    for lesson in (*lessons, *later):
        asides = (extra for extra in extras if extra.is_aside and extra.family == lesson.family)
        for one in (lesson, *(() if lesson.is_shadowed else asides)):
            course += [one, blank_form(one)] if one.has_blank_form else [one]
    return course


def load_course() -> list[Lesson]:
    """Everything that can be graded, in course order."""
    return with_extras(load_lessons())


def find_lesson(lessons: list[Lesson], wanted: str) -> Lesson:
    """The lesson with this number (`3`, `02a`, `03-blank`), or a path to its folder or file."""
    name = Path(wanted).name
    for lesson in lessons:
        is_its_number = name and name.lower().lstrip("0") == lesson.number.lstrip("0")
        if lesson.name in (name, wanted) or is_its_number:
            return lesson
    for lesson in lessons:
        if wanted and Path(wanted).resolve() in (lesson.folder, lesson.student_file):
            return lesson
    numbers = ", ".join(lesson.number for lesson in lessons if not lesson.is_blank)
    raise CourseError(f"there is no lesson {wanted!r}; this copy of the course has {numbers}")


def named_lessons(lessons: list[Lesson], wanted: str) -> list[Lesson]:
    """Those in a list such as `3,06b,08-13`, in course order. A range holds no asides."""
    chosen: set[Lesson] = set()
    for name in (word.strip() for word in wanted.split(",")):
        ends = re.fullmatch(r"(\d+)-(\d+)", name)
        first, last = (
            lessons.index(find_lesson(lessons, end))
            for end in (ends.groups() if ends else [name] * 2)
        )
        if first > last:
            raise CourseError(f"the range {name} runs backwards")
        chosen.update(one for one in lessons[first : last + 1] if not (ends and one.is_aside))
    return [lesson for lesson in lessons if lesson in chosen]


def parts_of(lessons: list[Lesson]) -> list[list[Lesson]]:
    """The lessons in groups. Each that names a part starts a new one."""
    parts: list[list[Lesson]] = []
    for lesson in lessons:
        if lesson.part or not parts:
            parts.append([])
        parts[-1].append(lesson)
    return parts


def graded_lessons(lessons: list[Lesson], wanted: str | None) -> list[Lesson]:
    """Those in a list such as `3,04,08-13`, or with no list those that count, in course order."""
    if wanted is not None:
        return named_lessons(lessons, wanted)
    if not any(lesson.counts for lesson in lessons):
        raise CourseError('no lesson in lessons/course.json has "counts": true')
    return [lesson for lesson in lessons if lesson.counts]
