"""The list of a class's versions that a handout holds, and which of them are this student's.

It names nobody, and has nothing of the secret that it was made from.
"""

import hashlib
import json
import unicodedata
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import TypeAlias

from grading.lessons.manifest import Lesson
from grading.system import paths
from grading.system.errors import CourseError

FORMAT = 1
LISTING = "lessons/variants.json"
Versions: TypeAlias = dict[str, str]  # A version's code, by the name of a lesson's first form.


def id_file() -> Path:
    """Holds what the student said that they are called."""
    return paths.ROOT / ".course/student-id"


def _key(identifier: str) -> str:
    return hashlib.sha256(
        unicodedata.normalize("NFC", identifier).strip().casefold().encode()
    ).hexdigest()[:20]


def listing_of(students: Iterable[tuple[Iterable[str], Versions]]) -> bytes:
    """Each student comes with all that they may be known by. What two share names neither."""
    entries, lessons, shared = dict[str, Versions](), set[str](), set[str]()
    for identifiers, versions in students:
        lessons |= versions.keys()
        for key in set(map(_key, identifiers)):
            shared |= {key} & entries.keys()
            entries[key] = versions
    known = {key: entries[key] for key in sorted(entries.keys() - shared)}
    listing = {"format": FORMAT, "lessons": sorted(lessons), "students": known}
    return f"{json.dumps(listing, indent=1)}\n".encode()


def _listing() -> tuple[list[str], Mapping[str, Versions]]:
    file = paths.ROOT / LISTING
    if not file.exists():
        return [], {}
    try:
        listing = json.loads(file.read_bytes())
        if listing["format"] != FORMAT:
            raise ValueError(f"it has format {listing['format']}, and this course reads {FORMAT}")
        return list(listing["lessons"]), dict(listing["students"])
    except (ValueError, KeyError, TypeError) as error:
        raise CourseError(
            f"{paths.shown(file)} is damaged ({error}); take the release again"
        ) from error


def has_versions(lesson: Lesson) -> bool:
    """Whether in this copy of the course each student has their own."""
    return lesson.first_form.name in _listing()[0]


def versions_of(identifier: str) -> Versions | None:
    """None for somebody who is not in the class."""
    return _listing()[1].get(_key(identifier))


def own_version(lesson: Lesson) -> str | None:
    """Empty for Conway's Life. None if the student has not said who they are."""
    if not has_versions(lesson):
        return ""
    said = id_file().read_text("utf-8-sig", errors="replace") if id_file().exists() else ""
    return (versions_of(said) or {}).get(lesson.first_form.name)
