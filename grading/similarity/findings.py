"""Compares the files of one lesson, and says which matches are worth a person's time."""

import codecs
import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import combinations

from grading.lessons.manifest import Lesson
from grading.similarity.matching import FEW, Crowd, Overlap, Own, overlap
from grading.similarity.published import Published, published
from grading.similarity.tokens import Code, read_code, words_of

# docs/similarity.md has what these catch, and their false alarms.
_NEARLY_ALL, _MOST = 0.85, 0.6
_FEW_LINES, _MANY_LINES = 40, 150
# The hints steer honest answers towards the solution, so a match with that must be longer.
_FEW_LINES_OF_SOLUTION = 60
_LEAST_COMMENT_WORDS = 10
_MOST_COMMENTS = 100
_STRAY_ZEROS = 16  # A compiler takes a file with a few.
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


@dataclass(frozen=True)
class File:
    """A student's work, or with no `work` a solution."""

    name: str
    own: Own
    work: Work | None = None
    comments: tuple[str, ...] = ()


@dataclass(frozen=True)
class Match:
    """`markers` are the solution's, in the first file. Both files have the `comments`."""

    first: File
    second: File
    overlap: Overlap
    markers: tuple[str, ...] = ()
    comments: tuple[str, ...] = ()

    @property
    def signs(self) -> list[str]:
        """What was copied word for word."""
        return [*self.markers, *(f'the comment "{comment}"' for comment in self.comments)]

    @property
    def share(self) -> float:
        """Of the solution; or of the file that has more in the other, so padding hides nothing."""
        return max(self.overlap.shares) if self.second.work else self.overlap.shares[1]

    @property
    def is_flagged(self) -> bool:
        """Whether it is worth a look."""
        least = _FEW_LINES if self.second.work else _FEW_LINES_OF_SOLUTION
        return (
            bool(self.markers or self.comments)
            or (self.share >= _NEARLY_ALL and self.overlap.evidence >= least)
            or (self.share >= _MOST and self.overlap.evidence >= _MANY_LINES)
        )


@dataclass
class Findings:
    """Both lists of matches are ranked."""

    lesson: Lesson
    public: Published
    files: int
    is_short: bool = False  # Too little of the solution is not handed out to tell a copy by.
    is_one_line: bool = False
    with_solution: list[Match] = field(default_factory=list)
    pairs: list[Match] = field(default_factory=list)
    left_out: list[tuple[Work, str]] = field(default_factory=list)

    @property
    def undecided(self) -> int:
        """How many files hold nearly all of the solution, where that is too little to flag."""
        whole = (one.share >= _NEARLY_ALL and not one.is_flagged for one in self.with_solution)
        return 0 if self.is_one_line else sum(whole)

    def code(self, file: File) -> Code:
        """Read again, since a class's texts are not kept."""
        if file.work is None:
            return self.public.solutions.get(file.name) or read_code("")
        return read_code(_text(file.work)[:_MOST_CHARACTERS])


def _text(work: Work) -> str:
    content = work.read()[:_LARGEST_FILE]
    is_wide = content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    return re.sub(r"\r\n?", "\n", content.decode("utf-16" if is_wide else "utf-8-sig", "replace"))


def _rank(match: Match) -> tuple[bool, float]:
    # All of one line in common is less than most of a page.
    weight = match.share * match.overlap.evidence + len(match.signs) * _FEW_LINES
    return not match.is_flagged, -weight


def _shared_comments(files: Sequence[File], public: Published) -> dict[tuple[int, int], list[str]]:
    """By pair, the comments that few others have, and that the course did not write."""
    holders = defaultdict(list)
    for number, file in enumerate(files):
        for comment in file.comments:
            holders[comment].append(number)
    shared = defaultdict(list)
    for comment, some in holders.items():
        if (
            1 < len(some) <= FEW
            and comment not in public.words
            and not _is_solutions(comment, public)
        ):
            for pair in combinations(some, 2):
                shared[pair].append(comment)
    return {
        pair: all_
        for pair, all_ in shared.items()
        if len(" ".join(all_).split()) >= _LEAST_COMMENT_WORDS
    }


def _is_solutions(comment: str, public: Published) -> bool:
    return any(comment in code.comments for code in public.solutions.values())


def _pairs(files: Sequence[File], public: Published) -> list[Match]:
    in_solutions = {each for code in public.solutions.values() for each in code.hashes}
    crowd = Crowd([file.own for file in files], in_solutions)
    files = [replace(file, own=file.own.without(crowd.common)) for file in files]
    comments = _shared_comments(files, public)
    matches = []
    for pair in sorted({*crowd.likely_pairs([file.own for file in files]), *comments}):
        first, second = (files[number] for number in pair)
        found = overlap(first.own, second.own, crowd.rarity)
        # Above code that differs, the same comment is more likely a quote from the assignment.
        differs = (
            max(found.shares) < _MOST
            and min(len(first.own.tokens), len(second.own.tokens)) >= _FEW_LINES
        )
        matches.append(
            Match(first, second, found, (), tuple(() if differs else comments.get(pair, ())))
        )
    return sorted(matches, key=_rank)


def _texts(works: Sequence[Work], left_out: list[tuple[Work, str]]) -> Iterator[tuple[Work, str]]:
    for work in works:
        try:
            text = _text(work)
        except OSError as error:
            left_out.append((work, f"could not be read: {error.strerror}"))
            continue
        if text.count("\0") > _STRAY_ZEROS:
            left_out.append((work, "is not text"))
            continue
        if len(text) > _MOST_CHARACTERS:
            left_out.append((work, f"was compared up to character {_MOST_CHARACTERS:,} only"))
        yield work, text


def compare(lesson: Lesson, works: Sequence[Work]) -> Findings:
    """Every file against the solutions, and against its likeliest partners."""
    public = published(lesson)
    found = Findings(lesson, public, len(works))
    whole = {name: Own.of(code, public.scraps) for name, code in public.solutions.items()}
    solutions = [File(name, own.without(public.given)) for name, own in whole.items()]
    found.is_short = any(len(one.own.tokens) < _FEW_LINES_OF_SOLUTION for one in solutions[:1])
    to_write = [len(own.without(public.starter).tokens) for own in whole.values()]
    found.is_one_line = max(to_write, default=_FEW_LINES) < _FEW_LINES
    # Whoever is shown the one line may well note down its comment too.
    heeds_comments = not found.is_one_line
    # A copy of the course with no solutions still knows their markers.
    absent = File("the solution", Own.of(read_code("")))
    files = []
    for work, text in _texts(works, found.left_out):
        code = read_code(text[:_MOST_CHARACTERS])
        comments = tuple(code.comments[:_MOST_COMMENTS] if heeds_comments else ())
        file = File(work.student, Own.of(code, public.scraps).without(public.given), work, comments)
        files.append(file)
        markers, words = tuple(sorted(set(MARKER.findall(text)))), words_of(code.text)
        quoted = tuple(each for each in public.comments if heeds_comments and each in words)
        if sources := solutions or [absent] * bool(markers):
            matches = (
                Match(file, one, overlap(file.own, one.own), markers, quoted) for one in sources
            )
            found.with_solution.append(min(matches, key=_rank))
    found.with_solution.sort(key=_rank)
    found.pairs = _pairs(files, public)
    return found
