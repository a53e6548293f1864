"""The similarity report: an entry page, a page for each match that it lists, and a table."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from grading.documents.markup import Content, Markup, page, row, table, tag
from grading.documents.tables import table_bytes
from grading.documents.text import count, printable
from grading.lessons.manifest import Lesson
from grading.similarity import libraries
from grading.similarity.findings import File, Findings, Match, Work, compare
from grading.similarity.side_by_side import side_by_side

PAGE = "similarity.html"
TABLE = "similarity.csv"
FOLDER = "similarity"
_STYLES = [Path(__file__).with_name("similarity.css")]
_COLUMNS = ("lesson", "first", "second", "share", "tokens", "flagged", "signs", "page")
_MOST_PAIRS = 50
_RUNNERS_UP = 3
_LONGEST_NAME = 200
_CAUTION = (
    "A match is a reason to read both files and to talk to the students. It proves nothing, and "
    "changes no mark. Names, constants, layout and comments are ignored, and so is the code in "
    "the starter, the lesson's page and the hints."
)
_SHORT = (
    "So little of this solution is not handed out that an honest answer looks like a copy. "
    "Code that matches it is not flagged."
)


@dataclass(frozen=True)
class Report:
    """`files` go into the results folder. They replace all that an earlier run put in FOLDER."""

    files: dict[str, bytes]
    summary: str


def prepare() -> None:
    """Installs the libraries if need be, so that a failure comes before any grading."""
    libraries.copydetect()


def _name(file: File, up: str = "") -> Content:
    name = printable(file.name, _LONGEST_NAME)
    return tag("a", name, href=up + file.work.link) if file.work and file.work.link else name


def _flagged(matches: Sequence[Match]) -> list[Match]:
    return [match for match in matches if match.is_flagged]


class _Writer:
    """Gathers the pages and the table's rows, one lesson at a time."""

    def __init__(self) -> None:
        self.files: dict[str, bytes] = {}
        self.rows: list[Sequence[str]] = [_COLUMNS]

    def _page(self, found: Findings, match: Match) -> str:
        path = f"{FOLDER}/{len(self.files) + 1}.html"
        facts = f": {match.overlap.share:.0%}, {count(match.overlap.tokens, 'token')}. "
        signs = f"The first holds {'; '.join(match.signs)}. " if match.signs else ""
        names = (_name(match.first, "../"), " and ", _name(match.second, "../"))
        about = tag("p", *names, facts, signs, tag("a", "All matches", href=f"../{PAGE}"))
        title = f"Side by side: {found.lesson.name}"
        text = page(title, about, side_by_side(found, match), more_styles=_STYLES)
        self.files[path] = text.encode()
        return path

    def _table(self, found: Findings, matches: Sequence[Match]) -> Markup:
        rows = []
        for match in matches:
            path = self._page(found, match)
            self._record(found, match, path)
            markers = [sign for sign in match.signs if sign.isupper()]
            comments = len(match.signs) - len(markers)
            signs = ", ".join(markers + [count(comments, "comment")] * bool(comments))
            figures = (f"{match.overlap.share:.0%}", str(match.overlap.tokens), signs)
            link = tag("a", "Side by side", href=path)
            rows.append(row(_name(match.first), _name(match.second), *figures, link))
        header = ("Student", "Resembles", "Share", "Tokens", "Copied word for word", "")
        return table(header, rows, "matches")

    def _record(self, found: Findings, match: Match, path: str = "") -> None:
        names = (printable(file.name, _LONGEST_NAME) for file in (match.first, match.second))
        figures = (f"{match.overlap.share:.2f}", str(match.overlap.tokens))
        flag = "yes" if match.is_flagged else "no"
        self.rows.append(
            (found.lesson.number, *names, *figures, flag, ", ".join(match.signs), path)
        )

    def _ranking(self, found: Findings, matches: list[Match], most: int) -> Iterator[Markup]:
        flagged = _flagged(matches)
        yield self._table(found, flagged[:most]) if flagged else tag("p", "Nothing is flagged.")
        rest = matches[min(len(flagged), most) :]
        if len(flagged) > most:
            yield tag("p", f"{len(flagged) - most} more are flagged in {TABLE}.")
        elif closest := [match for match in rest[:_RUNNERS_UP] if match.overlap.tokens]:
            label = tag("summary", "The closest that are not flagged")
            yield tag("details", label, self._table(found, closest))
            rest = rest[len(closest) :]
        for match in rest:
            self._record(found, match)

    def section(self, found: Findings) -> Iterator[Markup]:
        """A lesson's part of the entry page."""
        yield tag("h2", f"{found.lesson.name}: {count(found.files, 'file')}")
        yield tag("h3", "Against the public solution")
        if not found.public.solutions:
            yield tag("p", "This copy of the course has no solution for it.", class_="quiet")
        elif found.is_short:
            yield tag("p", _SHORT, class_="quiet")
        yield from self._ranking(found, found.with_solution, found.files)
        yield tag("h3", "Against each other")
        yield from self._ranking(found, found.pairs, _MOST_PAIRS)
        if found.left_out:
            yield tag("h3", "Not compared in full")
        for work, reason in found.left_out:
            yield tag("p", f"{printable(work.student, _LONGEST_NAME)}: the file {reason}.")


def similarity_report(works: Sequence[Work], title: str) -> Report:
    """Give it one work for each student and lesson. The same works make the same report."""
    by_lesson: defaultdict[Lesson, list[Work]] = defaultdict(list)
    for work in sorted(works, key=lambda work: (work.lesson.name, work.student, work.link)):
        by_lesson[work.lesson].append(work)
    writer, sections = _Writer(), []
    pairs = copies = left_out = 0
    for lesson, some in by_lesson.items():
        found = compare(lesson, some)
        sections.append(tag("section", *writer.section(found)))
        pairs += len(_flagged(found.pairs))
        copies += len(_flagged(found.with_solution))
        left_out += len(found.left_out)
    summary = (
        f"Worth a look: {count(pairs, 'pair')} of similar files, and {count(copies, 'file')} like "
        "the public solution. No mark is changed."
        if pairs or copies
        else f"No similarity is flagged among {count(len(works), 'file')}."
    )
    if left_out:
        summary += f" {count(left_out, 'file')} could not be compared in full."
    top = (tag("p", summary), tag("p", _CAUTION, class_="quiet"))
    entry = page(printable(title, _LONGEST_NAME), *top, *sections, more_styles=_STYLES)
    return Report({PAGE: entry.encode(), TABLE: table_bytes(writer.rows), **writer.files}, summary)
