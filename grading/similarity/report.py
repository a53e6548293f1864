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
_LONGEST_SIGNS = 600
_CAUTION = (
    "A match proves nothing. It is a reason to read both files and to talk to the students. Code "
    "is compared without its names, constants and layout, and without what the starter, the "
    "lesson's page and the hints hold."
)
_SHORT = (
    "The starter, the page and the hints hold so much of this solution that an honest answer can "
    "look like a copy. So matching code is ranked, but not flagged."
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
        facts = f": {match.share:.0%}, {count(match.overlap.tokens, 'token')}. "
        listed = printable("; ".join(match.signs), _LONGEST_SIGNS)
        signs = f"Word for word: {listed}. " if listed else ""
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
            comments = [count(len(match.comments), "comment")] if match.comments else []
            signs = ", ".join([*match.markers, *comments])
            figures = (f"{match.share:.0%}", str(match.overlap.tokens), signs)
            link = tag("a", "Side by side", href=path)
            rows.append(row(_name(match.first), _name(match.second), *figures, link))
        header = ("Student", "Resembles", "Share", "Tokens", "Copied word for word", "")
        return table(header, rows, "matches")

    def _record(self, found: Findings, match: Match, path: str = "") -> None:
        names = (printable(file.name, _LONGEST_NAME) for file in (match.first, match.second))
        figures = (f"{match.share:.2f}", str(match.overlap.tokens))
        flag = "yes" if match.is_flagged else "no"
        self.rows.append(
            (
                found.lesson.number,
                *names,
                *figures,
                flag,
                printable("; ".join(match.signs), _LONGEST_SIGNS),
                path,
            )
        )

    def _ranking(
        self, found: Findings, matches: list[Match], most: int, runners_up: int
    ) -> Iterator[Markup]:
        flagged = _flagged(matches)
        yield self._table(found, flagged[:most]) if flagged else tag("p", "Nothing is flagged.")
        rest = matches[min(len(flagged), most) :]
        if len(flagged) > most:
            yield tag("p", f"{len(flagged) - most} more are flagged in {TABLE}.")
        elif closest := [match for match in rest[:runners_up] if match.overlap.tokens]:
            label = tag("summary", f"The closest that are not flagged ({len(closest)})")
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
        runners_up = max(_RUNNERS_UP, found.undecided)
        yield from self._ranking(found, found.with_solution, found.files, runners_up)
        yield tag("h3", "Against each other")
        yield from self._ranking(found, found.pairs, _MOST_PAIRS, _RUNNERS_UP)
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
    pairs = copies = undecided = left_out = 0
    for lesson, some in by_lesson.items():
        found = compare(lesson, some)
        sections.append(tag("section", *writer.section(found)))
        pairs += len(_flagged(found.pairs))
        copies += len(_flagged(found.with_solution))
        undecided += found.undecided
        left_out += len(found.left_out)
    parts = [
        f"Worth a look: {count(pairs, 'pair')} of similar files, and {count(copies, 'file')} like "
        "the public solution"
        if pairs or copies
        else f"No similarity is flagged among {count(len(works), 'file')}"
    ]
    if undecided:
        parts.append(
            f"only ranked: {count(undecided, 'file')} like a solution that the hints nearly give"
        )
    if left_out:
        parts.append(f"not compared in full: {count(left_out, 'file')}")
    summary = f"{'; '.join(parts)}. No mark is changed."
    top = (tag("p", summary), tag("p", _CAUTION, class_="quiet"))
    entry = page(printable(title, _LONGEST_NAME), *top, *sections, more_styles=_STYLES)
    return Report({PAGE: entry.encode(), TABLE: table_bytes(writer.rows), **writer.files}, summary)
