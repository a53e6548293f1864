"""Points, overrides, spreadsheets and the report, from verdicts that the tests make up."""

from html.parser import HTMLParser

from class_support import COURSE, FIRST, KERNEL, RULES, FolderTest, csv_rows, read_tree, write_tree

from grading.classroom.conditions import Conditions
from grading.classroom.gradebook import grade_of
from grading.classroom.moodle import Worksheet
from grading.classroom.outputs import output_files
from grading.classroom.overrides import EXTRA, Override, read_overrides
from grading.classroom.results import ClassResults, GpuRun
from grading.classroom.results_folder import ResultsFolder
from grading.classroom.selection import Submission
from grading.classroom.store import Store
from grading.classroom.students import Student
from grading.classroom.verdict import Timing, Verdict
from grading.documents.tables import table_bytes
from grading.system.errors import CourseError

CONDITIONS = Conditions(7, "g++ 12", "1.0+abc", "bubblewrap")
PASSED = Verdict("passed", 1.0)
HALF = Verdict("failed", 0.5, "shared-race", "Race in <b>shared</b> memory")
UNSUPPORTED = Verdict("unsupported", cause="unsupported")
CANVAS = Student("astudent", "4021", "canvas")
MOODLE = Student("Tëst Student", "31", "moodle")


class Page(HTMLParser):
    def __init__(self, source):
        super().__init__()
        self.tags, self.text, self.links = set(), [], []
        self.feed(source.decode())

    def handle_starttag(self, tag, attrs):
        self.tags.add(tag)
        self.links += [value for name, value in attrs if name == "href"]

    def handle_data(self, data):
        self.text.append(data)


class OutputsTest(FolderTest):
    def grade(self, student, verdicts, overrides=()):
        digest = Store(self.folder).keep(b"source")
        submission = Submission(student, sources={lesson.name: digest for lesson in verdicts})
        return grade_of(submission, COURSE, lambda lesson, _: verdicts[lesson], overrides)

    def outputs(self, *grades, gpu=None):
        results = ClassResults("Life (55)", COURSE, grades, CONDITIONS, gpu)
        return dict(output_files(results, Store(self.folder), None))


class GradesTest(OutputsTest):
    def test_points_and_total(self):
        files = self.outputs(self.grade(CANVAS, {FIRST: PASSED, RULES: HALF}))
        (row,) = csv_rows(files["grades.csv"])
        columns = ["student", "id", FIRST.name, KERNEL.name, RULES.name, "total"]
        self.assertEqual(
            [row[name] for name in columns], ["astudent", "4021", "10", "0", "10", "20"]
        )
        self.assertEqual(
            files["canvas.csv"].decode().splitlines(),
            [
                "Student,ID,SIS User ID,SIS Login ID,Section,Life (55)",
                "Points Possible,,,,,40",
                "astudent,4021,,,,20",
            ],
        )
        for fact in (b"Seed: 7", b"g++ 12", b"1.0+abc", b"Race in", b"20 of 40"):
            self.assertIn(fact, files["feedback/astudent_4021/feedback.txt"])

    def test_unsupported_is_a_flagged_blank_until_overridden(self):
        verdicts = {FIRST: PASSED, KERNEL: UNSUPPORTED}
        files = self.outputs(self.grade(CANVAS, verdicts))
        (row,) = csv_rows(files["grades.csv"])
        self.assertEqual((row[KERNEL.name], row["total"]), ("", ""))
        self.assertIn("03: uses CUDA", row["review"])
        self.assertNotIn(b"astudent", files["canvas.csv"])
        overrides = [Override(KERNEL.name, 8, "ran it"), Override(EXTRA, -2.5, "late")]
        (row,) = csv_rows(self.outputs(self.grade(CANVAS, verdicts, overrides))["grades.csv"])
        self.assertEqual((row["total"], row["extra"], row["review"]), ("15.5", "-2.5", ""))

    def test_canvas_totals_can_be_scaled(self):
        grade = self.grade(CANVAS, {FIRST: PASSED, RULES: HALF}, [Override(EXTRA, 1, "")])
        results = ClassResults("Life", COURSE, [grade], CONDITIONS, canvas_points=15)
        files = dict(output_files(results, Store(self.folder), None))
        self.assertEqual([row["Life"] for row in csv_rows(files["canvas.csv"])], ["15", "7.88"])
        self.assertEqual(csv_rows(files["grades.csv"])[0]["total"], "21")

    def test_another_platforms_id_never_reaches_canvas(self):
        self.assertEqual(csv_rows(self.outputs(self.grade(MOODLE, {}))["canvas.csv"])[1]["ID"], "")

    def test_a_folders_name_may_be_a_canvas_login(self):
        row = csv_rows(self.outputs(self.grade(Student("ab12"), {}))["canvas.csv"])[1]
        self.assertEqual((row["Student"], row["ID"], row["SIS Login ID"]), ("ab12", "", "ab12"))

    def test_formulas_stay_text(self):
        for cell in ("=1+1", "+A1", "-A1", "@SUM(A1)", " =1", "\t=1", "a;=1"):
            with self.subTest(cell):
                self.assertRegex(table_bytes([[cell]]).decode(), r"'\s*[=+@-]")
        self.assertEqual(table_bytes([["-2.5", "-", "a-b"]]), b"-2.5,-,a-b\r\n")

    def test_names_stay_text_and_links_lead_to_files(self):
        names = ['<script>alert("x")</script>', "../..", "a b", "A_B", "=1+1", "長" * 200]
        files = self.outputs(*(self.grade(Student(name), {KERNEL: HALF}) for name in names))
        page = Page(files["report.html"])
        self.assertNotIn("script", page.tags)
        self.assertLessEqual({*names, HALF.feedback, "6 students", "shared race"}, set(page.text))
        self.assertEqual(len({link.lower() for link in page.links}), len(names))
        written = write_tree(self.folder / "out", files)
        self.assertEqual(len(list(written.glob("feedback/*/feedback.txt"))), len(names))

    def test_leaderboard_puts_the_solution_among_the_students(self):
        grades = [self.grade(Student(name), {KERNEL: PASSED}) for name in ("slow", "fast", "bad")]
        for grade, timing in zip(grades, (Timing(4), Timing(1), Timing(None, "oops")), strict=True):
            grade.timings[KERNEL.name] = timing
        files = self.outputs(*grades, gpu=GpuRun("A GPU", {KERNEL.name: Timing(2)}))
        self.assertIn(
            "1 fast 1.00 2.00x Reference solution 2.00 1.00x 2 slow 4.00 0.50x bad failed",
            " ".join(Page(files["report.html"]).text),
        )
        bad = csv_rows(files["grades.csv"])[2]
        self.assertEqual((bad["total"], "oops" in bad["notes"]), ("10", True))


class OverridesTest(FolderTest):
    def read(self, content):
        write_tree(self.folder, {"overrides.csv": content})
        students = [CANVAS, MOODLE, Student("Twin", "1", "moodle"), Student("Twin", "2", "moodle")]
        return read_overrides(self.folder / "overrides.csv", students, COURSE)

    def test_as_spreadsheets_save_it(self):
        for content in (
            "student,lesson,points,reason\nTëst Student,03-naive-kernel,7.5,fine\n",
            "\ufeffStudent;Lesson;Points;Reason\r\n31;3;7,5;fine\r\n;;;\r\n",
            "Appeals\n\nreason\t points \tlesson\tstudent\nfine\t7.50\t03\tte\u0308st  student",
            'reason,student,lesson,points\n"fine\n",31,3,7.5\n',
            'sep=,\nstudent, lesson, points, reason,,\n"Tëst Student (31)", 3, "7,5", fine,,\n',
        ):
            with self.subTest(content):
                self.assertEqual(self.read(content), {MOODLE: [Override(KERNEL.name, 7.5, "fine")]})

    def test_a_row_that_cannot_apply_names_its_line(self):
        for row, reason in (
            ("nobody,3,1", "no submission"),
            ("Twin,3,1", "could be"),
            ("31,9,1", "no lesson"),
            ("31,3,nan", "must be a number"),
            ("31,3,11", "worth 0 to 10"),
            ("31,3,7,5", "more cells"),
            ("4021,01,2", "already has"),
            ("31,3-4,1", "no lesson"),
            ("31,3.5,1", "no lesson"),
        ):
            with self.subTest(row), self.assertRaisesRegex(CourseError, f"line 3: .*{reason}"):
                self.read(f"student,lesson,points\nastudent,1,1\n{row}\n")

    def test_an_unclosed_quote_swallows_no_row(self):
        for rest in (
            "31,3,2,fine\n",
            '31,3,2,"quoted"\n',
            '31,3,2,closed here"\n',
            "\n31;3;2\n",
        ):
            with self.subTest(rest), self.assertRaisesRegex(CourseError, "line 2: a quote"):
                self.read(f'student,lesson,points,reason\nastudent,1,1,"open\n{rest}')

    def test_quotes_that_lose_nothing_are_fine(self):
        for typed, reason in (
            ('"Two lines,\nas Excel writes them"', "Two lines, as Excel writes them"),
            ('"Good" work', "Good work"),
            ('"The last row', "The last row"),
        ):
            overrides = self.read(f"student,lesson,points,reason\n31,3,2,{typed}\n\n")
            self.assertEqual(overrides, {MOODLE: [Override(KERNEL.name, 2, reason)]})

    def test_a_row_above_the_header_is_not_taken_for_a_title(self):
        for row in ("31,3,2", "astudent,extra,-1,late", "nobody;03-naive-kernel;2,5"):
            with (
                self.subTest(row),
                self.assertRaisesRegex(CourseError, "line 1: .*above the header"),
            ):
                self.read(f"{row}\nstudent,lesson,points,reason\n")
        self.assertEqual(self.read("Week 3, CS 101, 2026\nstudent,lesson,points\n"), {})

    def test_an_absent_student_is_added_only_on_purpose(self):
        rows = "student,lesson,points\nNew,extra,1\nabsent: New,3,2\nAbsent: Was Absent (31),3,4\n"
        self.assertEqual(
            self.read(rows),
            {
                Student("New"): [Override(EXTRA, 1, ""), Override(KERNEL.name, 2, "")],
                MOODLE: [Override(KERNEL.name, 4, "")],
            },
        )

    def test_other_encodings_are_refused_with_the_remedy(self):
        for encoding in ("utf-16", "cp1252"):
            with self.subTest(encoding), self.assertRaisesRegex(CourseError, "CSV UTF-8"):
                self.read("student,lesson,points\nTëst Student,3,1".encode(encoding))


class MoodleTest(OutputsTest):
    WORKSHEET = (
        "Identifier,Full name,Grade,Maximum Grade,Last modified (grade),Feedback comments\n"
        'Participant 31,Tëst Student,,100.00,"Monday, 3 March 2025, 9:00 AM",\n'
        "Participant 32,Folder Student,,100.00,-,Well done\n"
        "Participant 33,Absent Student,12.00,100.00,-,\n"
    )

    def filled(self, content, *column):
        write_tree(self.folder, {"sheet.csv": content})
        students = (MOODLE, Student("folder student"), Student("Stranger", "99", "moodle"))
        grades = [self.grade(student, {FIRST: PASSED, KERNEL: HALF}) for student in students]
        return Worksheet(self.folder / "sheet.csv", *column).filled(grades, 40)

    def test_scales_totals_and_keeps_the_rest(self):
        filled = self.filled("\ufeff" + self.WORKSHEET)
        rows = csv_rows(table_bytes(filled.rows))
        self.assertEqual([row["Grade"] for row in rows], ["37.50", "37.50", "12.00"])
        self.assertEqual(
            [row["Feedback comments"] for row in rows],
            ["Points by lesson: 01: 10/10, 03: 5/10, 04: 0/20", "Well done", ""],
        )
        self.assertEqual(rows[0]["Last modified (grade)"], "Monday, 3 March 2025, 9:00 AM")
        self.assertEqual([student.name for student in filled.unmatched], ["Stranger"])

    def test_one_students_essay_does_not_spoil_the_sheet(self):
        essay = "word " * 50_000
        self.assertEqual(self.filled(self.WORKSHEET.replace("Well done", essay)).rows[2][-1], essay)

    def test_german_excel(self):
        sheet = "ID;Name;Bewertung;Bestwertung\r\nTeilnehmer/in31;Tëst;;20,00\r\n".encode("cp1252")
        with self.assertRaisesRegex(CourseError, "--moodle-column"):
            self.filled(sheet)
        written = table_bytes(self.filled(sheet, "Bewertung").rows).decode("cp1252")
        self.assertEqual(written.splitlines()[1], 'Teilnehmer/in31,Tëst,"7,50","20,00"')

    def test_lateness_is_read_in_any_language(self):
        for status, late in (
            ("Submitted for grading - 2 days 3 hours late - Graded", "2 days 3 hours late"),
            ("Zur Bewertung abgegeben - 5 Minuten später", "5 Minuten später"),
            ("Submitted for grading – 1 min late", "1 min late"),
            ("Submitted for grading - Graded", ""),
            ("Submitted for grading - Extension granted until: 3 March 2025", ""),
            ("No submission - Assignment is overdue by: 2 days", ""),
        ):
            sheet = f"Identifier,Status,Grade,Maximum Grade\nParticipant 31,{status},,10.00\n"
            submission = Submission(MOODLE)
            Worksheet(write_tree(self.folder, {"s.csv": sheet}) / "s.csv").mark_lateness(
                [submission]
            )
            notes = [f"Moodle says: {late}"] if late else []
            self.assertEqual((submission.late, submission.notes), (bool(late), notes), status)

    def test_no_participant_is_lost_above_the_header_or_in_a_quote(self):
        header, first, *rest = self.WORKSHEET.splitlines(keepends=True)
        with self.assertRaisesRegex(CourseError, "line 1: .*above the header"):
            self.filled("".join([first, header, *rest]))
        with self.assertRaisesRegex(CourseError, "line 3: a quote"):
            self.filled(self.WORKSHEET.replace("Well done", '"Well done'))

    def test_a_scale_is_not_a_maximum(self):
        with self.assertRaisesRegex(CourseError, "line 2: the maximum grade"):
            self.filled(self.WORKSHEET.replace("100.00", "Pass"))


class ResultsFolderTest(FolderTest):
    def test_somebody_elses_grades_are_not_overwritten(self):
        write_tree(self.folder, {"grades.csv": "by hand"})
        with self.assertRaisesRegex(CourseError, "was not written by"):
            ResultsFolder(self.folder).last_run()

    def test_a_rerun_removes_only_its_own_stale_files(self):
        folder = ResultsFolder(self.folder)
        with folder.claimed(CONDITIONS):
            folder.publish([("feedback/a/feedback.txt", b"a"), ("feedback/b/feedback.txt", b"b")])
        write_tree(self.folder, {"feedback/b/mine.txt": "notes", "overrides.csv": "edited"})
        self.assertEqual(folder.last_run().options.seed, 7)
        with folder.claimed(CONDITIONS):
            folder.publish([])
        self.assertEqual(read_tree(self.folder / "feedback"), {"b/mine.txt": b"notes"})
        self.assertEqual(folder.overrides.read_text(), "edited")

    def test_two_runs_at_once(self):
        first, second = ResultsFolder(self.folder), ResultsFolder(self.folder)
        with first.claimed(CONDITIONS), self.assertRaisesRegex(CourseError, "another run"):
            second.claimed(CONDITIONS).__enter__()
