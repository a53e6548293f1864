"""`questions.csv`: what only the instructor can decide, and what they have decided."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from grading.documents.tables import read_table, table_bytes
from grading.documents.text import comparable
from grading.system import paths
from grading.system.errors import CourseError
from grading.term.people import id_key
from grading.term.sheets import Columns

FILE = "questions.csv"
WHO, WHEN = "who", "when"
_COLUMNS = ("about", "assignment", "student", "id", "answer", "question")


@dataclass(frozen=True)
class Question:
    """`student` and `id` are a submission's for WHO, and the roster's for WHEN."""

    about: str
    assignment: str
    student: str
    id: str
    text: str = ""

    @property
    def key(self) -> tuple[str, ...]:
        """The same after a spreadsheet has saved the file, or the roster has changed a name."""
        name = id_key(self.student) if self.about == WHO else ""
        return self.about, id_key(self.assignment), name, id_key(self.id)


@dataclass(frozen=True)
class Answer:
    """`where` names the file and the line."""

    question: Question
    text: str
    where: str

    def error(self, problem: str) -> CourseError:
        """For an answer that cannot be used."""
        return CourseError(f"{self.where}: {problem}")


class Decisions:
    """An answered row is kept for good, and so is any column that the instructor adds."""

    def __init__(self, folder: Path) -> None:
        self.path = folder / FILE
        self.answers: dict[tuple[str, ...], Answer] = {}
        self._header = list(_COLUMNS)
        self._rows: list[tuple[Question, bool, list[str]]] = []
        if not self.path.exists():
            return
        table = read_table(self.path, _COLUMNS, is_row=lambda cells: cells[:1] in ([WHO], [WHEN]))
        columns, self._header = Columns(table), table.header
        for row in table.rows:
            about, assignment, student, id_, text, _ = (columns.first(row, one) for one in _COLUMNS)
            question = Question(about.lower(), assignment, student, id_)
            if question.about not in (WHO, WHEN):
                raise table.error(row, f'"about" must be {WHO} or {WHEN}, not {about!r}')
            if text:
                answer = Answer(question, text, f"{paths.shown(self.path)}, line {row.line}")
                if self.answers.setdefault(question.key, answer).text != text:
                    raise table.error(row, "this question has another answer above")
            titles = map(comparable, table.header)
            has_notes = any(
                cell.strip()
                for title, cell in zip(titles, row.cells, strict=False)
                if title not in _COLUMNS
            )
            self._rows.append((question, bool(text) or has_notes, row.cells[: len(table.header)]))

    def with_questions(self, questions: Sequence[Question]) -> bytes:
        """The file, with these to be answered."""
        kept = [(question.key, cells) for question, is_kept, cells in self._rows if is_kept]
        there = {key for key, _ in kept}
        rows = []
        for each in questions:
            if each.key not in there:
                values = (each.about, each.assignment, each.student, each.id, "", each.text)
                cells = dict(zip(_COLUMNS, values, strict=True))
                rows.append([cells.get(comparable(title), "") for title in self._header])
        return table_bytes([self._header, *rows, *(cells for _, cells in kept)])
