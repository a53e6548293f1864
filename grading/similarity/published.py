"""What anybody can read about a lesson: the code that it hands out, and its solutions."""

import re
import tarfile
from dataclasses import dataclass
from itertools import takewhile

from grading.lessons.manifest import Lesson, load_course
from grading.lessons.starter import BEGIN, END, STARTER, make_starter, read_source, starter_text
from grading.similarity.libraries import RUN
from grading.similarity.tokens import Code, read_code, words_of
from grading.system import paths

_RELEASES = paths.ROOT / "tests/releases"
_GAP = re.compile(rf"(?s){BEGIN}.*?{END}|{STARTER}[^\n]*")
_SHORTEST_SCRAP = 6
_CODE_IN_PAGE = re.compile(r"(?ms)^ *```\w*\n(.*?)^ *```|`([^`\n]+)`")


@dataclass(frozen=True)
class Published:
    """`starter` and `given` hold hashes of runs; `given` adds those of the page and the hints."""

    starter: frozenset[int]
    given: frozenset[int]
    scraps: frozenset[tuple[int, ...]]  # The starter's code between two gaps that lie close.
    solutions: dict[str, Code]
    comments: list[str]  # The words of each comment that only a solution has.
    words: str  # Those of the pages and of the starters so far, which anybody may quote.


def _solutions(lesson: Lesson) -> dict[str, str]:
    found = {}
    if lesson.solution_file.exists():
        found["the solution"] = read_source(lesson.solution_file)
    wanted = f"solutions/{lesson.first_form.name}/{lesson.file}"
    for release in sorted(_RELEASES.glob("*/lesson-files.tar.xz")):
        with tarfile.open(release) as archive:
            if wanted in archive.getnames() and (file := archive.extractfile(wanted)):
                found[f"the solution of {release.parent.name}"] = file.read().decode()
    return found


def _starters(lesson: Lesson) -> list[str]:
    has_one = lesson.solution_file.exists() or (lesson.first_form.folder / ".starter").exists()
    return [starter_text(form) for form in {lesson, lesson.first_form}] if has_one else []


def _hashes(texts: list[str]) -> frozenset[int]:
    return frozenset(each for text in texts for each in read_code(text).hashes)


def published(lesson: Lesson) -> Published:
    """An instructor's own lesson may lack any of it."""
    solutions = _solutions(lesson)
    starters = [*_starters(lesson), *map(make_starter, solutions.values())]
    files = (lesson.page, lesson.first_form.folder / "hints.md")
    pages = [read_source(file) for file in files if file.exists()]
    examples = ["".join(found) for page in pages for found in _CODE_IN_PAGE.findall(page)]
    before = takewhile(lambda other: other.name != lesson.name, load_course())
    earlier = [text for other in before if not other.is_blank for text in _starters(other)]
    words = words_of(" ".join([*starters, *pages, *earlier]))
    codes = {name: read_code(text) for name, text in solutions.items()}
    comments = [
        comment
        for comment in dict.fromkeys(each for code in codes.values() for each in code.comments)
        if not comment.startswith("starter ") and comment not in words
    ]
    starter = _hashes(starters)
    between = (read_code(part).symbols for text in solutions.values() for part in _GAP.split(text))
    scraps = frozenset(tuple(part) for part in between if _SHORTEST_SCRAP <= len(part) < RUN)
    return Published(starter, starter | _hashes(examples), scraps, codes, comments, words)
