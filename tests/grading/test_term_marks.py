"""From results folders to a term's gradebook."""

import subprocess
import tarfile
from datetime import datetime, timezone

from class_support import real_lesson
from term_support import TermCase, on_canvas, rows_of, write

from grading.classroom.students import Student
from grading.lessons.variants import Variant
from grading.system import paths

POLICY = "grace days = 2\npenalty per day = 10%"
SHEET = "assignments/one/written.csv"
ANSWERS = "lessons/03-naive-kernel/answers.md"


class Totals(TermCase):
    def test_a_blank_and_an_ungraded_assignment_are_no_zeros(self):
        self.graded("one", {1: 1, 2: 0.5, 3: None})
        self.assertIn("two: not graded yet", self.run_term())
        self.assertEqual(self.column("one"), ["10", "5", "", "0"])
        self.assertEqual(self.column("so far"), ["100", "50", "", "0"])
        self.assertEqual(self.column("two") + self.column("total"), [""] * 8)
        self.graded("two", {1: 0.6, 2: 1, 3: 1, 4: 1})
        self.run_term()
        self.assertEqual(self.column("total"), ["70", "87.5", "", "75"])
        self.assertEqual(self.column("Autumn total", "canvas.csv"), ["100", "70", "87.5", "75"])
        self.assertIn("Nothing was handed in", self.feedback(4))

    def test_an_excused_assignment_has_no_weight(self):
        self.settings(
            one="title = Lab 1\nplatform points = 50", more="[extensions one]\ns02=excused"
        )
        self.graded("one", {1: 0.5})
        self.graded("two", {1: 1, 2: 0.8})
        self.run_term()
        self.assertEqual(self.column("total")[:2], ["87.5", "80"])
        self.assertEqual(
            self.column("Lab 1", "assignments/one/canvas.csv"), ["50", "25", "EX", "0", "0"]
        )
        self.assertEqual(self.column("Lab 1", "assignments/one/moodle.csv"), ["25", "0", "0"])

    def test_an_appeal_counts_once_it_is_graded(self):
        self.graded("one", {1: 0.5, 2: 1})
        write(self.folder / "one/overrides.csv", "student,lesson,points,reason\n4001,03,9,Upheld\n")
        self.assertIn("grade one again", self.run_term())
        self.assertEqual(self.column("one")[:2], ["", "10"])
        self.graded("one", {1: 0.5, 2: 1})
        self.assertNotIn("grade one again", self.run_term())
        self.assertEqual(self.column("one")[:2], ["9", "10"])
        self.assertIn("Upheld", self.feedback(1))

    def test_an_appeal_may_name_its_student_as_the_roster_does(self):
        self.graded("one", {1: 0.5, 2: 1})
        write(self.folder / "one/overrides.csv", "student,lesson,points\ns01@example.edu,03,9\n")
        self.assertIn("overrides.csv has changed", self.run_term())
        self.assertEqual(self.column("one")[:2], ["", "10"])

    def test_work_that_was_not_graded_as_its_students_version_is_no_zero(self):
        self.settings(term="secret = secret.txt", one="variants = yes")
        write(self.folder / "secret.txt", "a secret that is long enough")
        first = Variant.drawn(b"a secret that is long enough", "4001", real_lesson(3)).code
        self.graded("one", {1: 1, 2: 0, 3: 0}, variants={on_canvas(1): first, on_canvas(2): first})
        self.assertIn("--assignment one", self.run_term())
        self.assertEqual(self.column("one"), ["10", "", "", "0"])

    def test_an_error_leaves_the_gradebook_as_it_was(self):
        self.graded("one", {1: 1})
        self.run_term()
        self.graded("two", {1: 1}, lessons="05")
        self.refused("is for 05-pinned-memory", "lessons = 04")
        self.assertEqual(self.column("one")[0], "10")

    def test_a_folder_of_somebody_elses_is_left_alone(self):
        write(self.out / "gradebook.csv", "mine")
        self.refused("was not written by ./course term")

    def test_a_doubtful_name_is_asked_about(self):
        self.graded("one", {Student("s01"): 1, Student("Studnet 02"): 0.5, Student("tutor"): 1})
        self.graded("two", {Student("Studnet 02"): 1})
        self.assertIn("Answer 3 questions", self.run_term())
        self.assertEqual(self.column("one"), ["10", "", "", ""])
        self.assertIn("Perhaps Student 02 (4002)", self.column("question", "questions.csv")[0])
        said = {"Studnet 02": "70002", "tutor": "Ignore"}
        self.edit(
            "questions.csv",
            lambda row: {"answer": said[row["student"]] * (row["assignment"] == "one")},
        )
        for _ in range(2):
            self.assertIn("Answer 1 question ", self.run_term())
            self.assertEqual(self.column("one"), ["10", "5", "0", "0"])
        self.edit("questions.csv", lambda row: {"answer": row["answer"] or "nobody"})
        self.refused("questions.csv, line 2", "not on the roster")

    def test_two_submissions_of_one_person_are_asked_about(self):
        self.graded("one", {Student("s01"): 1, Student("Student 01 v2"): 0.5})
        self.run_term()
        self.assertEqual(self.column("one"), ["", "0", "0", "0"])
        self.edit("questions.csv", lambda row: {"answer": "ignore" * (row["student"] == "s01")})
        self.run_term()
        self.assertEqual(self.column("one")[0], "5")

    def test_a_folder_of_release_0_2_0_joins_unchanged(self):
        with tarfile.open(paths.ROOT / "tests/releases/0.2.0/results.tar.xz") as archive:
            for member in (each for each in archive if each.isfile()):
                write(self.folder / member.name, archive.extractfile(member).read())
        results = (self.folder / "results").rename(self.folder / "one")
        before = {file: file.read_bytes() for file in results.rglob("*") if file.is_file()}
        write(self.folder / "roster.csv", "Name\nStudent A\nStudent B\nStudent C\nStudent D\n")
        self.settings(lessons="01,02")
        command = [paths.ROOT / "course", "term", self.file]
        printed = subprocess.run(command, capture_output=True, text=True, check=True).stdout
        self.assertNotIn("Warning", printed)
        self.assertEqual(self.column("one"), ["20", "8", "16", "0"])
        self.settings(POLICY, lessons="01,02")
        self.run_term()
        (question,) = self.column("question", "questions.csv")
        self.assertRegex(question, "1 day 2 hours late.*already takes off 2")
        self.assertEqual(self.column("one"), ["20", "", "16", "0"])
        after = {file: file.read_bytes() for file in results.rglob("*") if file.is_file()}
        self.assertEqual(after, before)


class Lateness(TermCase):
    def test_grace_days_go_first_and_an_extension_moves_the_deadline(self):
        times = "times = times.csv"
        self.settings(POLICY, times, times, "[extensions one]\ns03@example.edu = 3 days")
        write(
            self.folder / "times.csv",
            "student,assignment,submitted\n4001,one,2026-10-31 08:00\n4001,two,2026-11-16 08:00\n"
            "s02,one,2026-11-20 08:00\nStudent 03,one,2026-11-02 23:59\n",
        )
        self.graded("one", {1: 1, 2: 0.5, 3: 1, 4: 1}, late=[1, 2, 3])
        self.graded("two", {1: 0.9, 2: 1, 3: 1, 4: 1}, late=[1])
        self.run_term()
        self.assertEqual(self.column("one"), ["10", "0", "10", "10"])
        self.assertEqual(self.column("two"), ["7", "10", "10", "10"])
        self.assertEqual(self.column("grace left"), ["0", "0", "2", "2"])
        self.assertIn("2026-11-16 08:00 EST, 3 days late", self.feedback(1))
        self.assertIn("2 days at 1 point a day (10% of 10), so 2 points off", self.feedback(1))
        self.assertIn("5 points off, since a mark stops at 0", self.feedback(2))
        self.assertIn("extension to 2026-11-02 23:59 EST", self.feedback(3))

    def test_late_work_with_no_time_is_asked_about(self):
        self.settings(POLICY, two="times = gradescope.csv")
        write(
            self.folder / "gradescope.csv",
            "Name,SID,Email,Status,Submission Time\nS. One,70001,o@x.edu,Graded,"
            "2026-11-13 21:00:00 -0800\nLeft,1,l@x.edu,Graded,2026-11-01 09:00:00 -0800\n"
            "S. Two,70002,t@x.edu,Missing\n",
        )
        self.graded("one", {1: 1, 2: 1}, late=[1, 2])
        self.graded("two", {1: 1, 2: 1})
        self.run_term()
        self.assertEqual(self.column("one")[:2] + self.column("two")[:2], ["", "", "", "10"])
        said = {"4001": "2026-11-01 12:00", "4002": "On time"}
        self.edit("questions.csv", lambda row: {"answer": said[row["id"]]})
        self.run_term()
        self.assertEqual(self.column("one")[:2] + self.column("two")[:2], ["10", "10", "9", "10"])

    def test_a_late_row_that_names_nobody_is_not_lost(self):
        self.settings(POLICY, "times = times.csv")
        write(self.folder / "times.csv", "student,submitted\nStudnet 01,2026-11-05 10:00\n")
        self.graded("one", {1: 1})
        self.refused("times.csv, line 2", "did you mean Student 01")

    def test_moodles_worksheet(self):
        self.settings("penalty per day = 2 points")
        self.graded("one", {Student("Student 01", "31", "moodle"): 1})
        write(
            self.folder / "one/moodle-as-downloaded.csv",
            "Identifier,Full name,Status,Last modified (submission)\nParticipant 31,Student 01,"
            'Submitted for grading - 2 days late,"Sunday, 1 November 2026, 11:30 PM"\n'
            'Participant 32,Student 02,Submitted for grading,"Monday, 2 November 2026, 1:00 AM"\n'
            "Participant 33,Student 03,No submission,-\n",
        )
        self.assertIn("1 waiting for work that Moodle has", self.run_term())
        self.assertEqual(self.column("one"), ["6", "", "0", "0"])

    def test_an_extension_that_only_moodle_knows_of_is_pointed_out(self):
        self.settings("penalty per day = 2 points")
        self.graded("one", {Student("Student 01", "31", "moodle"): 1})
        write(
            self.folder / "one/moodle-as-downloaded.csv",
            "Identifier,Full name,Status,Last modified (submission)\nParticipant 31,Student 01,"
            "Submitted for grading - Extension granted until: 3 November,2026-11-01 23:30\n",
        )
        self.assertIn("has an extension in Moodle", self.run_term())
        self.settings("penalty per day = 2 points", more="[extensions one]\ns01 = 1 day")
        self.assertNotIn("Warning", self.run_term())

    def test_an_open_extension_is_no_zero(self):
        self.settings(more="[extensions one]\ns02 = 2026-11-10 12:00")
        self.graded("one", {1: 1})
        self.run_term(datetime(2026, 11, 5, tzinfo=timezone.utc))
        self.assertEqual(self.column("one"), ["10", "", "0", "0"])


class WrittenAnswers(TermCase):
    def hand_in(self, second="## 2\n2a = 9\n1. nine loads\n## 3\n=cmd|x"):
        texts = {
            on_canvas(1): {ANSWERS: f"## 1\n1a = 65,536\n1b = 7\n{second}"},
            on_canvas(2): {"written/report.pdf": b"%PDF\0"},
        }
        self.graded("one", {1: 1, 2: 1, 3: 1}, answers=texts)

    def setUp(self):
        super().setUp()
        self.settings(one="points per question = 2")
        self.hand_in()
        self.run_term()

    def mark(self):
        cells = {"points": "1,5", "comment": "-why?", "marker": "TA"}
        self.edit(SHEET, lambda row: cells if row["id"] != "4003" else None)

    def test_the_sheet_shows_each_answer_beside_its_key(self):
        first, document, nothing, second, *_ = rows_of(self.out / SHEET)
        self.assertEqual(first["numbers"], "1a right; 1b wrong")
        self.assertIn("1b = 3036", first["key"])
        self.assertEqual(second["answer"], "## 2\n2a = 9\n1. nine loads")
        self.assertTrue((self.out / SHEET).parent.joinpath(document["files"]).is_file())
        self.assertEqual(nothing["answer"], "(nothing handed in)")
        self.assertEqual(self.column("one"), ["", "", "10", "0"])

    def test_marks_join_the_total_and_survive_reruns(self):
        self.mark()
        for _ in range(2):
            self.run_term()
            self.assertEqual(self.column("one"), ["14.5", "14.5", "10", "0"])
        self.assertEqual(self.column("so far")[2], "62.5")
        self.assertIn("question 1: 1.5 of 2 (1a right; 1b wrong). -why?", self.feedback(1))
        self.graded("one", {3: 1})
        self.assertIn("6 marked rows", self.run_term())
        self.hand_in()
        self.run_term()
        self.assertEqual(self.column("one")[:2], ["14.5", "14.5"])
        self.assertEqual(self.column("marker", SHEET)[:3], ["TA", "TA", ""])

    def test_full_marks_do_not_call_a_number_wrong(self):
        self.edit(SHEET, lambda _: {"points": "2"})
        self.run_term()
        self.assertIn("question 1: 2 of 2.", self.feedback(1))
        self.assertNotIn("This folder", self.feedback(1))

    def test_a_changed_answer_is_looked_at_again(self):
        self.mark()
        self.hand_in("## 2\n2a = 8.95\n## 3\n=cmd|x")
        for _ in range(2):
            self.run_term()
            self.assertEqual(self.column("one")[:2], ["", "14.5"])
        self.assertEqual(sum(map(bool, self.column("look again", SHEET))), 1)
        self.edit(SHEET, lambda _: {"look again": ""})
        self.run_term()
        self.assertEqual(self.column("one")[0], "14.5")

    def test_an_answer_that_grading_may_have_left_out_is_no_zero(self):
        (file,) = self.folder.glob("one/feedback/student03*/feedback.txt")
        write(file, f"{file.read_text()}\nNot taken:\n    answers.pdf is too large\n")
        self.run_term()
        self.assertEqual(self.column("one")[2], "")

    def test_points_that_cannot_be_are_refused_and_kept(self):
        self.edit(SHEET, lambda _: {"points": "20"})
        typed = (self.out / SHEET).read_bytes()
        self.refused("written.csv, line 2", "from 0 to 2")
        self.assertEqual((self.out / SHEET).read_bytes(), typed)
