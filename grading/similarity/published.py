"""What anybody can read about a lesson: the code that it hands out, and its solutions."""

import re
import tarfile
from dataclasses import dataclass

from grading.lessons.manifest import Lesson
from grading.lessons.starter import make_starter, read_source, starter_text
from grading.similarity.tokens import Code, comments_in, read_code, words_of
from grading.system import paths

_RELEASES = paths.ROOT / "tests/releases"
_CODE_IN_PAGE = re.compile(r"(?ms)^ *```\w*\n(.*?)^ *```|`([^`\n]+)`")
_TELLING_WORDS = 6


@dataclass(frozen=True)
class Published:
    """`starter` and `given` hold hashes of runs; `given` adds those of the page and the hints."""

    starter: frozenset[int]
    given: frozenset[int]
    solutions: dict[str, Code]
    comments: list[str]  # The words of each comment that only a solution has.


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


def _hashes(texts: list[str]) -> frozenset[int]:
    return frozenset(each for text in texts for each in read_code(text).hashes)


def published(lesson: Lesson) -> Published:
    """An instructor's own lesson may lack any of it."""
    solutions = _solutions(lesson)
    starters = []
    if lesson.solution_file.exists() or (lesson.first_form.folder / ".starter").exists():
        starters = [starter_text(lesson), starter_text(lesson.first_form)]
    starters += map(make_starter, solutions.values())
    files = (lesson.page, lesson.first_form.folder / "hints.md")
    pages = [read_source(file) for file in files if file.exists()]
    examples = ["".join(found) for page in pages for found in _CODE_IN_PAGE.findall(page)]
    handed_out = words_of(" ".join([*starters, *pages]))
    comments = [
        comment
        for comment in dict.fromkeys(comments_in("\n".join(solutions.values())))
        if len(comment.split()) >= _TELLING_WORDS
        and not comment.startswith("starter ")
        and comment not in handed_out
    ]
    starter = _hashes(starters)
    codes = {name: read_code(text) for name, text in solutions.items()}
    return Published(starter, starter | _hashes(examples), codes, comments)
