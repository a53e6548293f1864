"""Whose files are taken from a pile of submissions, and what is said about the rest."""

import io
import os
import random
import stat
import unicodedata
import zipfile
from unittest import mock

from class_support import COURSE, FIRST, KERNEL, RULES, FolderTest, write_tree, zipped

from grading.classroom import selection
from grading.classroom.intake import collect
from grading.classroom.selection import Selector
from grading.classroom.students import Student
from grading.system.errors import CourseError

KERNEL_FILE = "lessons/03-naive-kernel/life.cu"
RULES_FILE = "lessons/04-branchless-rules/life.cu"
STARTER = "// TODO\n"


class IntakeTest(FolderTest):
    def collect(self, location, graded=COURSE, **options):
        """The submissions, with each file's text in place of its digest."""
        starters = {lesson.name: STARTER for lesson in COURSE}
        return collect(location, Selector(COURSE, graded, starters, bytes.decode), **options)

    def from_tree(self, files, **options):
        return self.collect(write_tree(self.folder / "class", files), **options)

    def from_zip(self, files, **options):
        (self.folder / "submissions.zip").write_bytes(zipped(files))
        return self.collect(self.folder / "submissions.zip", **options)

    def only(self, files, **options):
        (submission,) = self.from_tree({"a.zip": zipped(files)}, **options)
        return submission


class LayoutTest(IntakeTest):
    def test_folders_and_zips_side_by_side(self):
        a, b = self.from_tree(
            {f"Student Á/{KERNEL_FILE}": "a", "student-b.ZIP": zipped({KERNEL_FILE: "b"})}
        )
        self.assertEqual((a.student, a.sources), (Student("Student Á"), {KERNEL.name: "a"}))
        self.assertEqual((b.student, b.sources), (Student("student-b"), {KERNEL.name: "b"}))

    def test_canvas_download_with_a_late_resubmission(self):
        first, second = self.from_zip(
            {
                "astudent_4021_99_life.zip": zipped({KERNEL_FILE: "old", RULES_FILE: "kept"}),
                "astudent_LATE_4021_100_life-1.zip": zipped({f"my work/{KERNEL_FILE}": "new"}),
                "bétudiant_late_7_5_hw_2_3_final.zip": zipped({KERNEL_FILE: "b"}),
            }
        )
        self.assertEqual(first.student, Student("astudent", "4021", "canvas"))
        self.assertEqual(first.sources, {KERNEL.name: "new", RULES.name: "kept"})
        self.assertIn("life-1.zip", first.notes[0])
        self.assertEqual(second.student, Student("bétudiant", "7", "canvas"))
        self.assertTrue(first.late and second.late)

    def test_canvas_anonymous_and_typed_entries(self):
        anonymous, typed = self.from_zip(
            {"LATE_anon_aB3xZ_8_life.zip": zipped({KERNEL_FILE: "a"}), "typer_5_text.html": "hi"}
        )
        self.assertEqual(anonymous.student, Student("anon", "aB3xZ", "canvas-anonymous"))
        self.assertTrue(anonymous.late)
        self.assertEqual(typed.student.id, "5")
        self.assertIn("no lesson file", typed.undecided[KERNEL.name])

    def test_canvas_rename_is_not_a_lesson_number(self):
        files = {"astudent_1_2_life-1.cu": "a", "bstudent_3_4_04-life.cu": "b"}
        a, b = self.from_zip(files)
        self.assertIn("cannot tell which lesson life-1.cu", a.undecided[KERNEL.name])
        self.assertEqual(b.sources, {RULES.name: "b"})
        self.assertEqual(self.from_zip(files, graded=[KERNEL])[0].sources, {KERNEL.name: "a"})

    def test_moodle_download_in_each_form(self):
        work = zipped({KERNEL_FILE: "a"})
        for name in (
            "Test Stüdent_31_assignsubmission_file/life.zip",
            "Test Stüdent_31_assignsubmission_file_/life.zip",
            "Test Stüdent_31_assignsubmission_file_my_1_2_life.zip",
        ):
            with self.subTest(name):
                text = "Test Stüdent_31_assignsubmission_onlinetext/onlinetext.html"
                (submission,) = self.from_zip({name: work, text: "hello"})
                self.assertEqual(submission.student, Student("Test Stüdent", "31", "moodle"))
                self.assertEqual(submission.sources, {KERNEL.name: "a"})

    def test_namesakes_stay_apart(self):
        files = {f"Same Name_{n}_assignsubmission_file/{KERNEL_FILE}": n for n in "12"}
        self.assertEqual([each.sources[KERNEL.name] for each in self.from_zip(files)], ["1", "2"])

    def test_names_that_only_look_like_canvas(self):
        work = zipped({KERNEL_FILE: "a"})
        found = self.from_tree({"a_2025_1_life.zip": work, "b_2025_1_life.zip": work})
        self.assertEqual([each.student.id for each in found], ["", ""])
        found = self.from_zip({"t_1_1_x.zip": work, "t_1_2_x.zip": work}, plain_names=True)
        self.assertEqual([each.student.name for each in found], ["t_1_1_x", "t_1_2_x"])

    def test_wrappers_around_the_class(self):
        wrapped = self.from_zip({f"week 1/{name}/{KERNEL_FILE}": name for name in "ab"})
        self.assertEqual([each.student.name for each in wrapped], ["a", "b"])
        download = zipped({"astudent_1_2_life.zip": zipped({KERNEL_FILE: "a"})})
        self.assertEqual(self.from_tree({"submissions.zip": download})[0].student.id, "1")

    def test_one_submission_by_itself(self):
        (submission,) = self.from_zip({KERNEL_FILE: "a", RULES_FILE: "b"})
        self.assertEqual(submission.sources, {KERNEL.name: "a", RULES.name: "b"})

    def test_a_macs_archive(self):
        name = unicodedata.normalize("NFD", "Élève").encode()
        placeholder = "x" * len(name)
        archive = zipped(
            {
                f"{placeholder}/{KERNEL_FILE}": "a",
                f"{placeholder}/lessons/03-naive-kernel/._life.cu": "junk",
                f"__MACOSX/{placeholder}/{KERNEL_FILE}": "junk",
                ".DS_Store": "junk",
            }
        )
        (self.folder / "mac.zip").write_bytes(archive.replace(placeholder.encode(), name))
        (submission,) = self.collect(self.folder / "mac.zip")
        self.assertEqual(submission.student.name, "Élève")
        self.assertEqual((submission.sources, submission.notes), ({KERNEL.name: "a"}, []))

    def test_the_output_folder_is_no_student(self):
        files = {f"a/{KERNEL_FILE}": "a", "out/grades.csv": ""}
        self.assertEqual(len(self.from_tree(files, leave_out=self.folder / "class/out")), 1)

    def test_what_is_not_a_class(self):
        write_tree(self.folder, {"empty/.hidden": "", "notes.txt": "hello"})
        for name, reason in (("absent", "not exist"), ("empty", "no subm"), ("notes.txt", "zip")):
            with self.subTest(name), self.assertRaisesRegex(CourseError, reason):
                self.collect(self.folder / name)


class SelectionTest(IntakeTest):
    def test_whole_checkout_gives_only_lesson_files(self):
        submission = self.only(
            {
                f"repo/{KERNEL_FILE}": "mine",
                "repo/lessons/03-naive-kernel/answers.md": "because",
                "repo/solutions/04-branchless-rules/life.cu": "theirs",
                "repo/build/04-branchless-rules/life.cu": "built",
                "repo/tests/lessons/01-serial-cpu.cpp": "edited test",
            }
        )
        self.assertEqual(submission.sources, {KERNEL.name: "mine"})
        self.assertEqual(submission.answers, {f"lessons/{KERNEL.name}/answers.md": "because"})
        self.assertEqual(submission.undecided, {})

    def test_a_lone_solutions_folder_is_left_to_the_instructor(self):
        submission = self.only({"solutions/03-naive-kernel/life.cu": "whose?"})
        self.assertEqual(submission.sources, {})
        self.assertIn(KERNEL.name, submission.undecided)

    def test_names_that_people_use(self):
        for path in (
            "03/life.cu",
            "Lesson 3/Life.CU",
            "03-naive-kernel/life (1).cu",
            "lesson03.cu",
            "03-naive-kernel.cu",
            "lessons\\03-naive-kernel\\life.cu",
            "./lessons/03-naive-kernel/life.cu",
        ):
            with self.subTest(path):
                self.assertEqual(self.only({path: "a"}).sources, {KERNEL.name: "a"})

    def test_two_different_copies_are_never_guessed_between(self):
        submission = self.only(
            {f"old/{KERNEL_FILE}": "a", f"new/{KERNEL_FILE}": "b", f"new/{RULES_FILE}": "c"}
        )
        self.assertRegex(submission.undecided[KERNEL.name], "new/.* and .*old/.* differ")
        self.assertEqual(submission.sources, {RULES.name: "c"})

    def test_copies_that_are_no_rivals(self):
        for other, text in (
            (f"backup/{KERNEL_FILE}", "\ufeffmine\r\n"),
            (f"fresh/{KERNEL_FILE}", STARTER),
            ("lessons/03-naive-kernel/life-old.cu", "earlier"),
        ):
            with self.subTest(other):
                sources = self.only({KERNEL_FILE: "mine\n", other: text}).sources
                self.assertIn("mine", sources[KERNEL.name])


class NothingIsDroppedTest(IntakeTest):
    def test_written_answers_are_kept_in_any_form(self):
        submission = self.only(
            {
                KERNEL_FILE: "a",
                "lessons/03-naive-kernel/answers.txt": "text",
                "lessons/03-naive-kernel/Answers scan.JPG": "photo",
                "My report (final).pdf": "pdf",
                "old/My report (final).pdf": "draft",
                "README.md": "my own words",
                "typed.html": "<script>",
            }
        )
        self.assertEqual(
            submission.answers,
            {
                "lessons/03-naive-kernel/answers.txt": "text",
                "lessons/03-naive-kernel/Answers_scan.jpg": "photo",
                "written/My_report_final.pdf": "pdf",
                "written/My_report_final-2.pdf": "draft",
                "written/README.md": "my own words",
                "written/typed.html.txt": "<script>",
            },
        )
        self.assertEqual(submission.left_out, [])

    def test_a_document_uploaded_beside_the_zip_is_kept(self):
        files = {"a_1_2_life.zip": zipped({KERNEL_FILE: "a"}), "a_1_3_answers.pdf": "pdf"}
        self.assertEqual(self.from_zip(files)[0].answers, {"written/answers.pdf": "pdf"})

    def test_every_other_file_is_listed(self):
        expected = {
            "meson.build": "is the course's own",
            "common/": "is the course's own",
            "lessons/03-naive-kernel/README.md": "is the course's own",
            RULES_FILE: "is for lesson 04, which is not graded here",
            "lessons/04-branchless-rules/answers.md": "is for lesson 04, which is not graded here",
        }
        surprising = {
            "lessons/03-naive-kernel/mine.cuh": "is neither a lesson's file nor a document"
        }
        files = {f"{name}x" if name[-1] == "/" else name: "x" for name in expected | surprising}
        left_out = self.only({KERNEL_FILE: "a", **files}, graded=[KERNEL]).left_out
        for kind, wanted in ((True, expected), (False, surprising)):
            listed = {one.path: one.reason for one in left_out if one.expected == kind}
            self.assertEqual(listed, {f"submission.zip/{name}": wanted[name] for name in wanted})

    def test_work_under_another_name_is_no_silent_zero(self):
        for name in ("life.cu.txt", "life.cpp", "life.c"):
            with self.subTest(name):
                submission = self.only({f"lessons/03-naive-kernel/{name}": "a", RULES_FILE: "b"})
                self.assertIn(f"{name} may be the answer", submission.undecided[KERNEL.name])
        beside_the_starter = self.only({KERNEL_FILE: STARTER, f"{KERNEL_FILE}.txt": "a"})
        self.assertIn("may be the answer", beside_the_starter.doubts[KERNEL.name])

    def test_work_that_a_late_upload_replaces_is_graded_too(self):
        (submission,) = self.from_zip(
            {
                "a_1_10_life.zip": zipped({KERNEL_FILE: "first", RULES_FILE: "same"}),
                "a_1_11_life.zip": zipped({KERNEL_FILE: "second", RULES_FILE: "same"}),
                "a_LATE_1_12_life.zip": zipped({KERNEL_FILE: "late", RULES_FILE: "same"}),
            }
        )
        self.assertEqual(submission.sources, {KERNEL.name: "late", RULES.name: "same"})
        self.assertEqual(submission.on_time, {KERNEL.name: "second"})

    def test_a_later_upload_that_cannot_be_read_needs_a_person(self):
        files = {"a_1_10_life.zip": zipped({KERNEL_FILE: "first"}), "a_1_11_life.zip": "broken"}
        self.assertIn("a later upload", self.from_zip(files)[0].doubts[KERNEL.name])


class HostileTest(IntakeTest):
    def test_paths_that_lead_outside_are_ignored_and_noted(self):
        for path in (f"../../{RULES_FILE}", f"/{RULES_FILE}", f"C:\\{RULES_FILE}"):
            with self.subTest(path):
                submission = self.only({KERNEL_FILE: "a", path: "b"})
                self.assertEqual(submission.sources, {KERNEL.name: "a"})
                self.assertIn("leaves the archive", submission.notes[0])

    def test_a_huge_file_costs_that_lesson_only(self):
        submission = self.only({KERNEL_FILE: " " * (2 << 20), RULES_FILE: "b"})
        self.assertIn("larger than 1 MiB", submission.refused[KERNEL.name])
        self.assertEqual(submission.sources, {RULES.name: "b"})

    def test_links_and_pipes_are_not_read(self):
        write_tree(self.folder, {"secret.cu": "x", f"class/a/{RULES_FILE}": "b"})
        (self.folder / "class/a/lessons/03-naive-kernel").mkdir()
        (self.folder / "class/a" / KERNEL_FILE).symlink_to(self.folder / "secret.cu")
        os.mkfifo(self.folder / "class/a/01.cpp")
        link = zipfile.ZipInfo(KERNEL_FILE)
        link.external_attr = (stat.S_IFLNK | 0o777) << 16
        a, b = self.from_tree({"b.zip": zipped({link: "../../secret.cu"})})
        self.assertEqual(
            (set(a.refused), set(a.sources)), ({FIRST.name, KERNEL.name}, {RULES.name})
        )
        self.assertIn("link", b.refused[KERNEL.name])

    def test_limits_on_a_whole_submission(self):
        files = {KERNEL_FILE: "a", **{f"junk/{index}": "" for index in range(20)}}
        for limit in ("MOST_ENTRIES", "LARGEST_ARCHIVES"):
            with self.subTest(limit), mock.patch.object(selection, limit, 10):
                self.assertEqual(len(self.only(files).undecided), len(COURSE))

    def test_zips_within_zips_end(self):
        archive = zipped({KERNEL_FILE: "a"})
        for _ in range(40):
            archive = zipped({"inner.zip": archive})
        self.assertIn("deep", self.only({"inner.zip": archive}).undecided[KERNEL.name])

    def test_methods_that_cannot_be_bounded_are_not_unpacked(self):
        packed = io.BytesIO()
        with zipfile.ZipFile(packed, "w", zipfile.ZIP_BZIP2) as archive:
            archive.writestr(KERNEL_FILE, "a")
        (submission,) = self.from_tree({"a.zip": packed.getvalue()})
        self.assertIn("Deflate", submission.undecided[KERNEL.name])

    def test_everyone_gets_a_row(self):
        found = self.from_tree({"a.zip": "", "b.tar.gz": "x", "c.pdf": "x", "d/notes.txt": "x"})
        self.assertEqual([each.student.name for each in found], ["a", "b", "c", "d"])
        self.assertTrue(all(len(each.undecided) == len(COURSE) for each in found))

    def test_random_damage_never_stops_the_class(self):
        generator = random.Random(1)
        whole = zipped({KERNEL_FILE: "a" * 99, "in.zip": zipped({RULES_FILE: "b" * 99})})
        files = {"whole.zip": whole}
        for index in range(400):
            damaged = bytearray(whole)
            for _ in range(3):
                damaged[generator.randrange(len(damaged))] = generator.randrange(256)
            files[f"{index}.zip"] = bytes(damaged)
        starters = {lesson.name: STARTER for lesson in COURSE}
        location = write_tree(self.folder / "class", files)
        found = collect(location, Selector(COURSE, COURSE, starters, bytes.hex))
        self.assertEqual(len(found), len(files))
        self.assertEqual(len(found[-1].sources), 2)
