"""A class goes through a term by the settings and commands that docs/instructors.md shows.

COURSE_CLASS_SIZE=60 ./course selftest whole_term    makes it a larger one.
"""

import io
import os
import re
import shlex
import zipfile

import generated_term as made
from class_support import FolderTest, skip_without_sandbox
from term_support import fill_in, rows_of, write

from grading.system import paths

SIZE = int(os.environ.get("COURSE_CLASS_SIZE", "10"))
PAGE = (paths.ROOT / "docs/instructors.md").read_text().split("\n## Running a term\n")[1]
SETTINGS, EXTENSION = re.findall(r"(?s)```ini\n(.*?)```", PAGE)
(APPEAL,) = re.findall(r"(?s)```csv\n(.*?)```", PAGE)
EXPORT, GRADE, TERM = re.findall(r"```sh\n\./course (.*)\n```", PAGE.replace("../", ""))
WRITTEN_POINTS = {"1": "1", "2": "1", "3": "0,5"}

# The three weeks are out of 10, 13 and 10, and weigh 20, 40 and 40.
FULL = ["10", "12.5", "10", "98.46"]
EXPECTED = {
    made.PLAIN_COPIER: ["10", "2.5", "10", "67.69"],
    made.SOLUTION_COPIER: ["10", "2.5", "10", "67.69"],
    made.LATE: ["10", "12.5", "8", "90.46"],
    made.MISSING: ["0", "0", "0", "0"],
}


class WholeTerm(FolderTest):
    def setUp(self):
        skip_without_sandbox(self)
        super().setUp()
        self.autumn = self.folder / "autumn"
        self.marks = self.autumn / "term-marks"

    def follow(self, command, week="week-2"):
        return self.course(*shlex.split(command.replace("week-2", week))).stdout

    def gradebook(self):
        rows = rows_of(self.marks / "gradebook.csv")
        return {int(row["id"]) - 4000: [*map(row.get, made.WEEKS), row["total"]] for row in rows}

    def go_through(self, week):
        made.write_download(self.autumn, week, SIZE)
        self.follow(GRADE, week)
        self.assertIn("Answer 1 question", self.follow(TERM))
        ((student, time),) = ((who, at) for (w, who), at in made.HANDED_IN.items() if w == week)
        self.assertEqual(self.gradebook()[student][list(made.WEEKS).index(week)], "")
        fill_in(self.marks / "questions.csv", lambda row: {"answer": row["answer"] or time})

    def returned(self, week, student):
        with zipfile.ZipFile(self.marks / f"assignments/{week}/canvas-feedback.zip") as archive:
            self.assertEqual(len(archive.namelist()), SIZE - 1)
            name = f"student{student:02}_{made.canvas_id(student)}_{88000 + student}_feedback.zip"
            with zipfile.ZipFile(io.BytesIO(archive.read(name))) as own:
                return " ".join(own.read("feedback.txt").decode().split())

    def check_similarity(self):
        def number(name):
            found = re.search(r"student(\d+)", name)
            return int(found[1]) if found else "the solution"

        flagged = {
            frozenset(map(number, (row["first"], row["second"])))
            for row in rows_of(self.autumn / "week-2/similarity.csv")
            if row["flagged"] == "yes"
        }
        self.assertIn({made.SOLUTION_COPIER, "the solution"}, flagged)
        self.assertEqual(
            set().union(*flagged) - {made.SOLUTION_COPIER, "the solution"},
            {made.SOURCE, made.PLAIN_COPIER, made.REFITTING_COPIER},
        )

    def appeal(self):
        (own,) = self.autumn.glob(f"week-2/feedback/student{made.APPEALING:02}*")
        _, verb, _, *options = shlex.split((own / "feedback.txt").read_text().splitlines()[-1])
        self.course(verb, own, *options)
        self.assertEqual(rows_of(self.folder / "appeal/grades.csv")[0]["total"], "9.5")
        self.assertEqual(self.gradebook()[made.APPEALING][1], "12")
        write(self.autumn / "week-2/overrides.csv", APPEAL)
        self.assertIn("0 files graded", self.follow(GRADE))
        self.follow(TERM)

    def test_three_assignments_give_the_right_gradebook(self):
        made.write_roster(self.autumn, SIZE)
        write(self.autumn / "term.ini", SETTINGS + EXTENSION)
        self.follow(EXPORT)
        for week in made.WEEKS:
            self.go_through(week)
        fill_in(
            self.marks / "assignments/week-2/written.csv",
            lambda row: {"points": WRITTEN_POINTS[row["question"]]},
        )
        self.assertIn(f"{SIZE} students, {SIZE} with a final total", self.follow(TERM))
        self.check_similarity()
        self.appeal()

        students = range(1, SIZE + 1)
        self.assertEqual(self.gradebook(), {each: EXPECTED.get(each, FULL) for each in students})
        for week, student, words in (
            ("week-1", made.LATE, "Grace days used here: 1, with 0 of 1 left"),
            ("week-3", made.LATE, "2 days at 1 point a day (10% of 10), so 2 points off"),
            ("week-2", made.EXTENDED, "with an extension to"),
            ("week-2", made.APPEALING, "Explained the leak in person"),
            ("week-2", made.PLAIN_COPIER, "than yours"),
            ("week-2", made.SOLUTION_COPIER, "the public solution"),
        ):
            self.assertIn(words, self.returned(week, student))
