"""Compares the files of one lesson, and says which matches are worth a person's time."""

import codecs
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from grading.lessons.manifest import Lesson
from grading.similarity.matching import Crowd, Overlap, Own, overlap
from grading.similarity.published import Published, published
from grading.similarity.tokens import Code, read_code, words_of

# docs/similarity.md has what these two catch, and their false alarms.
LEAST_SHARE = 0.7
LEAST_EVIDENCE = 40
_LARGEST_FILE = 1 << 20
_MOST_CHARACTERS = 1 << 16
MARKER = re.compile(r"\b(?:BEGIN SOLUTION|END SOLUTION|STARTER:)")


@dataclass(frozen=True)
class Work:
    """A student's file for a lesson. `link` leads from the results folder to their feedback."""

    student: str
    lesson: Lesson
    read: Callable[[], bytes]
    link: str
    starter: Callable[[], str] | None = None  # What they were handed, if it was a variant.


@dataclass(frozen=True)
class File:
    """A student's work, or with no `work` a solution."""

    name: str
    own: Own
    work: Work | None = None


@dataclass(frozen=True)
class Match:
    """`signs` names the solution's markers and comments that the first file holds."""

    first: File
    second: File
    overlap: Overlap
    signs: tuple[str, ...] = ()

    @property
    def is_flagged(self) -> bool:
        """Whether it is worth a look."""
        found = self.overlap
        return bool(self.signs) or (found.share >= LEAST_SHARE and found.evidence >= LEAST_EVIDENCE)


@dataclass
class Findings:
    """Both lists of matches are ranked."""

    lesson: Lesson
    public: Published
    files: int
    is_short: bool = False  # Too little of the solution is not handed out to tell a copy by.
    with_solution: list[Match] = field(default_factory=list)
    pairs: list[Match] = field(default_factory=list)
    left_out: list[tuple[Work, str]] = field(default_factory=list)

    def code(self, file: File) -> Code:
        """Read again, since a class's texts are not kept."""
        if file.work is None:
            return self.public.solutions.get(file.name) or read_code("")
        return read_code(_text(file.work)[:_MOST_CHARACTERS])


def _text(work: Work) -> str:
    content = work.read()[:_LARGEST_FILE]
    is_wide = content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    return re.sub(r"\r\n?", "\n", content.decode("utf-16" if is_wide else "utf-8-sig", "replace"))


def _signs(text: str, comments: Sequence[str]) -> tuple[str, ...]:
    words = words_of(text)
    quoted = [f'the comment "{comment}"' for comment in comments if comment in words]
    return (*sorted(set(MARKER.findall(text))), *quoted)


def _rank(match: Match) -> tuple[bool, float]:
    # A whole line in common is less than most of a page.
    found = match.overlap
    return not match.is_flagged, -(len(match.signs) * LEAST_EVIDENCE + found.share * found.evidence)


def _pairs(files: Sequence[File], public: Published) -> list[Match]:
    in_solutions = {each for code in public.solutions.values() for each in code.hashes}
    crowd = Crowd([file.own for file in files], in_solutions)
    files = [File(file.name, file.own.without(crowd.common), file.work) for file in files]
    return [
        Match(files[one], files[other], overlap(files[one].own, files[other].own, crowd.rarity))
        for one, other in crowd.likely_pairs([file.own for file in files])
    ]


def compare(lesson: Lesson, works: Sequence[Work]) -> Findings:
    """Every file against the solutions, and against its likeliest partners."""
    public = published(lesson)
    found = Findings(lesson, public, len(works))
    whole = {name: Own.of(code) for name, code in public.solutions.items()}
    solutions = [File(name, own.without(public.given)) for name, own in whole.items()]
    found.is_short = any(
        overlap(one.own, one.own).evidence < LEAST_EVIDENCE for one in solutions[:1]
    )
    # Whoever is shown the one line of a one-line lesson may well note down its comment too.
    to_write = (len(own.without(public.starter).tokens) for own in whole.values())
    comments = public.comments if max(to_write, default=0) >= LEAST_EVIDENCE else []
    files = []
    for work in works:
        try:
            text = _text(work)
        except OSError as error:
            found.left_out.append((work, f"could not be read: {error.strerror}"))
            continue
        if "\0" in text:
            found.left_out.append((work, "is not text"))
            continue
        if len(text) > _MOST_CHARACTERS:
            found.left_out.append((work, f"was compared up to character {_MOST_CHARACTERS:,} only"))
        given = (
            public.given.union(read_code(work.starter()).hashes) if work.starter else public.given
        )
        file = File(work.student, Own.of(read_code(text[:_MOST_CHARACTERS])).without(given), work)
        files.append(file)
        signs = _signs(text, comments)
        # A copy of the course with no solutions still knows their markers.
        sources = solutions or [File("the solution", Own.of(read_code("")))] * bool(signs)
        if matches := [Match(file, one, overlap(file.own, one.own), signs) for one in sources]:
            found.with_solution.append(min(matches, key=_rank))
    found.with_solution.sort(key=_rank)
    found.pairs = sorted(_pairs(files, public), key=_rank)
    return found
