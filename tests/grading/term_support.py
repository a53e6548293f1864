"""Makes a term's files, with results folders from `grade`'s own writers and no compiling."""

import csv
import tempfile
import unittest
from datetime import datetime, timezone
from pathlib import Path
from types import SimpleNamespace

from grading.classroom.feedback import feedback_text
from grading.classroom.gradebook import Grade, Score
from grading.classroom.overrides import EXTRA, read_overrides
from grading.classroom.results import ClassResults
from grading.classroom.selection import Submission
from grading.classroom.spreadsheets import canvas_rows, grade_rows
from grading.classroom.students import Student
from grading.classroom.verdict import UNDECIDED, Verdict
from grading.documents.tables import table_bytes
from grading.lessons.manifest import load_course, named_lessons
from grading.system.errors import CourseError
from grading.term.run import run_term

COURSE = load_course()
NOW = datetime(2027, 6, 1, tzinfo=timezone.utc)
CONDITIONS = SimpleNamespace(seed=1, compiler="g++", course_version="0", confinement="bubblewrap")


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text if isinstance(text, bytes) else text.encode())


def rows_of(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def fill_in(path, change):
    """As a person would in a spreadsheet. `change` gives the new cells of a row."""
    rows = [{**row, **(change(row) or {})} for row in rows_of(path)]
    with path.open("w", encoding="utf-8-sig", newline="") as text:
        writer = csv.DictWriter(text, list(rows[0]), delimiter=";")
        writer.writeheader()
        writer.writerows(rows)


def on_canvas(number):
    return Student(f"student{number:02}", str(4000 + number), "canvas")


def canvas_roster(size):
    rows = (
        f'"Student {n:02}",{4000 + n},00{70000 + n},s{n:02}@example.edu,A,\n'
        for n in range(1, size + 1)
    )
    return (
        "Student,ID,SIS User ID,SIS Login ID,Section,Quiz (77)\n,,,,,Manual Posting\n"
        f'    Points Possible,,,,,10\n{"".join(rows)}"Student, Test",9999,,a1b2c3,A,\n'
    )


def write_results(folder, lessons, shares, late=(), answers=None, variants=None):
    """`shares` is how much of each lesson a student has right, or None for a blank."""
    lessons = named_lessons(COURSE, lessons)
    file = folder / "overrides.csv"
    overrides = read_overrides(file, list(shares), COURSE) if file.exists() else {}
    grades = []
    for student, share in shares.items():
        verdict = Verdict(UNDECIDED) if share is None else Verdict("passed", share, feedback="ok")
        own = overrides.get(student, [])
        by_lesson = {each.lesson: each for each in own}
        scores = [Score(lesson, verdict, by_lesson.get(lesson.name)) for lesson in lessons]
        extras = [each for each in own if each.lesson == EXTRA]
        submission = Submission(student, late=student in late)
        submission.variants[lessons[0].name] = (variants or {}).get(student, "")
        grades.append(Grade(submission, scores, extras))
    results = ClassResults("CUDA: Life", lessons, grades, CONDITIONS)
    write(folder / "grades.csv", table_bytes(grade_rows(grades, lessons)))
    write(folder / "canvas.csv", table_bytes(canvas_rows(grades, "Life", results.possible)))
    if not file.exists():
        write(file, "student,lesson,points,reason\n")
    for grade in grades:
        own = folder / "feedback" / results.folder_names[grade.student]
        write(own / "feedback.txt", feedback_text(grade, results))
        for name, text in (answers or {}).get(grade.student, {}).items():
            write(own / name, text)


class TermCase(unittest.TestCase):
    """A class of four. Assignment one is lesson 03, and two is lesson 04, each out of 10."""

    def setUp(self):
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.folder = Path(scratch.name)
        self.file, self.out = self.folder / "term.ini", self.folder / "term-marks"
        write(self.folder / "roster.csv", canvas_roster(4))
        self.settings()

    def settings(self, term="", one="", two="", more="", lessons="03"):
        write(
            self.file,
            "[term]\nformat = 1\nname = Autumn\ntime zone = America/New_York\n"
            f"roster = roster.csv\n{term}\n"
            f"[assignment one]\nlessons = {lessons}\nweight = 1\ndue = 2026-10-30 23:59\n"
            f"results = one\n{one}\n"
            "[assignment two]\nlessons = 04\nweight = 3\ndue = 2026-11-13 23:59\n"
            f"results = two\n{two}\n{more}\n",
        )

    def graded(self, name, shares, late=(), **more):
        """Students are given by their number, or as they are."""
        students = {on_canvas(k) if isinstance(k, int) else k: v for k, v in shares.items()}
        lessons = more.pop("lessons", {"one": "03", "two": "04"}[name])
        write_results(self.folder / name, lessons, students, list(map(on_canvas, late)), **more)

    def run_term(self, now=NOW):
        return "\n".join(run_term(self.file, now))

    def column(self, title, file="gradebook.csv"):
        return [row[title] for row in rows_of(self.out / file)]

    def feedback(self, number):
        (file,) = self.out.glob(f"feedback/Student_{number:02}_*.txt")
        return file.read_text()

    def edit(self, file, change):
        fill_in(self.out / file, change)

    def refused(self, *words):
        with self.assertRaises(CourseError) as caught:
            self.run_term()
        for word in words:
            self.assertIn(word, str(caught.exception))
