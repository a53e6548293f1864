"""`written.csv`: the sheet in which an assignment's written answers are marked."""

import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from grading.documents.tables import LARGEST_TABLE, parse_number, read_table, table_bytes
from grading.documents.text import comparable, number, printable
from grading.lessons.manifest import Lesson
from grading.lessons.questions import Question, questions_of
from grading.term.answers import Response, responses
from grading.term.graded import Work
from grading.term.people import id_key
from grading.term.roster import Person
from grading.term.sheets import as_typed

FILE = "written.csv"
_COLUMNS = (
    *("lesson", "question", "student", "id", "answer", "key", "numbers", "points", "comment"),
    *("look again", "out of", "files", "version"),
)
_THE_MARKERS = ("points", "comment", "look again")
_CHANGED = "The answer has changed since it was marked. Check the points, and empty this cell."
_NOTHING = "(nothing handed in)"
_UNREAD = "(none found, but grading did not take every file; look at the submission)"
_LONGEST_ANSWER = 4000


@dataclass(frozen=True)
class WrittenMark:
    """`points` is None until it is marked."""

    label: str
    points: float | None
    numbers: str
    comment: str


def questions_in(lessons: Sequence[Lesson]) -> dict[Lesson, list[Question]]:
    """A lesson's two forms have the same questions, which are marked once."""
    found = {lesson.first_form: questions_of(lesson.first_form) for lesson in lessons}
    return {lesson: questions for lesson, questions in found.items() if questions}


def _key_text(question: Question) -> str:
    text = f"{question.text}\n\n{question.answer or '(no worked answer)'}"
    return re.sub(r"\[([^]\n]*)\]\([^)\s]*\)|\*\*", lambda found: found[1] or "", text)


def _cut(text: str, size: int) -> str:
    """To so many bytes, also once its quotes are doubled."""
    shown = printable(text, _LONGEST_ANSWER)
    if len(shown.encode()) + shown.count('"') <= size:
        return shown
    return f"{shown.encode()[: size // 2].decode(errors='ignore')} [cut short]"


class Sheet:
    """Whatever the marker has typed stays, even in a row whose student or lesson is gone."""

    def __init__(self, path: Path, out_of: float) -> None:
        self.path, self._out_of = path, out_of
        self._header = list(_COLUMNS)
        self._typed: dict[tuple[str, ...], dict[str, str]] = {}
        self._rows: list[dict[str, str]] = []
        if path.exists():
            self._read()

    def _read(self) -> None:
        table = read_table(self.path, ["lesson", "question", "id", "points"])
        titles = [comparable(title) or f"column {at + 1}" for at, title in enumerate(table.header)]
        for title in titles:
            table.column(title)  # Refuses two of one name.
        added = [title for title in titles if title not in _COLUMNS]
        self._header += added
        for row in table.rows:
            cells = dict(zip(titles, map(as_typed, row.cells), strict=False))
            points = parse_number(cells["points"])
            if cells["points"] and (points is None or not 0 <= points <= self._out_of):
                allowed = f"from 0 to {number(self._out_of)}"
                raise table.error(row, f"points must be {allowed}, not {cells['points']!r}")
            if any(cells.get(title) for title in (*_THE_MARKERS, *added)):
                key = comparable(cells["lesson"]), id_key(cells["question"]), id_key(cells["id"])
                if self._typed.setdefault(key, cells) != cells:
                    raise table.error(row, "this answer is marked in an earlier row too")

    def _mark(self, cells: dict[str, str], response: Response, label: str) -> WrittenMark:
        key = comparable(cells["lesson"]), cells["question"], id_key(cells["id"])
        earlier = self._typed.pop(key, {})
        row = {**earlier, **cells, "numbers": response.numbers, "version": response.version}
        if earlier.get("points") and (earlier.get("version") or row["version"]) != row["version"]:
            row["look again"] = _CHANGED
        self._rows.append(row)
        points = parse_number(row.get("points", ""))
        comment = printable(row.get("comment", ""), 2000)
        if points is None and not response.files and cells["answer"] == _NOTHING:
            points, comment = 0, comment or "No written answer was handed in."
        return WrittenMark(
            label, None if row.get("look again") else points, row["numbers"], comment
        )

    def marks(
        self, works: Mapping[Person, Work], asked: Mapping[Lesson, list[Question]]
    ) -> dict[Person, list[WrittenMark]]:
        """Lays the sheet out anew, a question at a time, and gives the marks that are in it."""
        marks: dict[Person, list[WrittenMark]] = {person: [] for person in works}
        # The sheet has to stay small enough to be read back.
        room = LARGEST_TABLE // 3 // max(1, len(works) * sum(map(len, asked.values())))
        people = sorted(works, key=lambda person: (comparable(person.name), person.id))
        no_file = {one: _UNREAD if works[one].may_hold_more() else _NOTHING for one in people}
        for lesson, questions in asked.items():
            found = [
                responses(works[one].folder, lesson, questions, is_only_lesson=len(asked) == 1)
                for one in people
            ]
            for at, question in enumerate(questions):
                key, label = (
                    _key_text(question),
                    f"Lesson {lesson.number}, question {question.number}",
                )
                repeated = key if len(key.encode()) <= room else "(as in this question's first row)"
                for person, own in zip(people, found, strict=True):
                    files = (os.path.relpath(file, self.path.parent) for file in own[at].files[:5])
                    absent = "(see the files)" if own[at].files else no_file[person]
                    cells = {
                        "lesson": lesson.name,
                        "question": str(question.number),
                        "student": person.name,
                        "id": person.id,
                        "answer": _cut(own[at].text, room) or absent,
                        "key": key if person is people[0] else repeated,
                        "out of": number(self._out_of),
                        "files": "\n".join(files),
                    }
                    marks[person].append(self._mark(cells, own[at], label))
        return marks

    @property
    def unused(self) -> int:
        """Rows with marks for which there is no work now."""
        return len(self._typed)

    def content(self) -> bytes:
        """The file, after `marks`."""
        rows = (*self._rows, *self._typed.values())
        return table_bytes(
            [self._header, *([row.get(title, "") for title in self._header] for row in rows)]
        )
