"""A term's feedback archives and its leaderboard."""

import io
import re
import zipfile

from term_support import TermCase, canvas_roster, on_canvas, write

from grading.classroom.students import Student


def members(file):
    with zipfile.ZipFile(file) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


class Archives(TermCase):
    def test_canvas_gets_the_ids_and_the_type_of_each_upload(self):
        self.settings(one="submissions = one.zip")
        with zipfile.ZipFile(self.folder / "one.zip", "w") as download:
            for name in (
                "student01_4001_801_submission.zip",
                "student01_4001_900_answers.pdf",
                "student02_4002_802_life.cu",
                "student02_4002_805_life-1.cu",
                "student03_4003_text.html",
                "student04_4004_804_life.cu",
            ):
                download.writestr(name, "")
        picture = {on_canvas(1): {"lessons/03-naive-kernel/difference.png": b"PNG"}}
        self.graded("one", {1: 0.5, 2: 1, 3: 0, 4: None}, answers=picture)
        self.assertIn("Student 03 (4003) uploaded no zip or text file", self.run_term())
        files = members(self.out / "assignments/one/canvas-feedback.zip")
        first, second = "student01_4001_801_feedback.zip", "student02_4002_805_feedback.cu"
        self.assertEqual(list(files), [first, second])
        inner = members(io.BytesIO(files[first]))
        self.assertEqual(list(inner), ["feedback.txt", "03-naive-kernel-difference.png"])
        self.assertIn(b"one: 5 of 10 points", inner["feedback.txt"])
        self.assertIn(b"student02 (4002)", files[second])
        self.settings()
        self.assertIn('give its path as "submissions"', self.run_term())
        self.assertFalse((self.out / "assignments/one/canvas-feedback.zip").exists())

    def test_moodle_finds_the_participant_in_the_second_part(self):
        write(self.folder / "roster.csv", "name,id\n../Student_7_A,31\n")
        self.graded("one", {Student("Student 7 A", "52", "moodle"): 1})
        self.run_term()
        (name,) = members(self.out / "assignments/one/moodle-feedback.zip")
        wanted = ["Student 7 A", "52", "assignsubmission", "file", "feedback.txt"]
        self.assertEqual(name.split("_", 4), wanted)


class Leaderboard(TermCase):
    def ranked(self, gpu):
        self.graded("one", {1: 1, 2: 1, 3: 0})
        rows = ("student01,4001,{},0.5,", "student02,4002,{},0.125,", "(solution),,{},0.25,")
        lines = (f"{row.format('03-naive-kernel')}{gpu}\n" for row in rows)
        write(
            self.folder / "one/times.csv", f"student,id,lesson,ms,estimated_for\n{''.join(lines)}"
        )
        self.run_term()
        return (self.out / "leaderboard.html").read_text().partition("<body>")[2]

    def test_it_ranks_under_aliases_that_only_their_owners_are_told(self):
        page = self.ranked("H100")
        aliases = [re.search(r"you are (.+?)\.", self.feedback(n))[1] for n in (1, 2)]
        ranks = re.findall(r"<tr[^>]*><td>(\d*)</td><td>(.*?)</td>", page)
        self.assertEqual(ranks, [("1", aliases[1]), ("", "Reference solution"), ("2", aliases[0])])
        self.assertNotRegex(page, r"(?i)student ?0|400\d|example")
        self.assertNotIn(aliases[1], self.feedback(1))
        self.assertIn("Estimates for an H100", page)
        write(self.folder / "roster.csv", canvas_roster(9))
        self.assertEqual(self.ranked("H100"), page)

    def test_measured_times_are_not_called_estimates(self):
        self.assertNotIn("stimate", self.ranked(""))
