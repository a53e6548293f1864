"""A class of 30 goes through the routine of docs/instructors.md, while the machine fails."""

import itertools
import re
import shutil

from class_support import (
    FAULTY_ASSEMBLER,
    GradingTest,
    csv_rows,
    real_lesson,
    skip_without_sandbox,
    write_tree,
    zipped,
)
from mixed_class import BLANK, KINDS, LESSON, files_of

from grading.classroom.giveaways import foreign_marks, giveaway
from grading.lessons.manifest import load_lessons
from grading.lessons.starter import starter_text

# By id. Students of one kind share a verdict, which keeps this quick.
CLASS = dict(zip(range(101, 131), itertools.cycle(KINDS)))


def id_of(kind):
    return next(number for number in CLASS if CLASS[number] == kind)


class Routine(GradingTest):
    def setUp(self):
        super().setUp()
        skip_without_sandbox(self)
        self.course("export", "student", "handout", "--through", "03")
        write_tree(self.folder / "handout", files_of("right"))
        self.course("submit", root=self.folder / "handout")
        self.uploads = {number: zipped(files_of(kind)) for number, kind in CLASS.items()}
        self.uploads[id_of("right")] = (self.folder / "submission.zip").read_bytes()

    def totals(self, *options, **how):
        command = ("grade", "download.zip", "--out", "out", *options)
        self.printed = self.course(*command, **how).stdout
        self.rows = {int(row["id"]): row for row in csv_rows(self.published("out")["grades.csv"])}
        return {number: row["total"] for number, row in self.rows.items()}

    def go_through(self, download, options, absent, changes=()):
        """Returns the final totals, which have been found right."""
        write_tree(self.folder, {"download.zip": zipped(download)})
        due = {number: KINDS[kind] for number, kind in CLASS.items()} | dict(changes)
        spoilt = {number: BLANK for number, kind in CLASS.items() if kind.startswith("unlucky")}
        faulty = self.stand_in("as", FAULTY_ASSEMBLER) | {"TMPDIR": str(self.folder / "scratch")}
        small = self.with_small_disk("scratch", "48m")
        first = self.totals("--lessons=03", "--jobs=1", *options, behind=small, env=faulty)
        self.assertEqual(first, due | spoilt)
        for kind, reason in (
            ("unlucky with the compiler", "compiler was killed"),
            ("unlucky with the disk", "disk is full"),
            ("UTF-16", "saved as UTF-16"),
            ("next starter", "untouched starter of 04-branchless-rules"),
            ("next starter, disguised", "made from the starter of 04-branchless-rules"),
        ):
            self.assertIn(reason, self.rows[id_of(kind)]["review"])

        shutil.rmtree(self.folder / "tools")
        settled = {number: "3" for number in due if due[number] == BLANK}
        rows = [f"{number},03,3,Looked at" for number in settled]
        rows += [f"{id_of('right')},extra,-2,", f"{absent},03,7,Handed in on paper"]
        with (self.folder / "out/overrides.csv").open("a") as overrides:
            overrides.write("\n".join(rows))
        due |= settled | {id_of("right"): "8", 999: "7"}
        self.assertEqual(self.totals(), due)
        self.assertIn("2 files graded", self.printed)
        (kept,) = self.folder.glob(f"out/feedback/*_{id_of('with a PDF')}/written/answers.pdf")
        self.assertEqual(kept.read_bytes(), b"%PDF-")
        self.assertIn("not taken: life.zip/notes.xyz", self.rows[id_of("with a PDF")]["notes"])
        return due

    def test_canvas(self):
        download = {f"student_{n}_{n}0_life.zip": upload for n, upload in self.uploads.items()}
        late = id_of("right, from Windows")
        download[f"student_LATE_{late}_{late}1_life-1.zip"] = zipped(files_of("leaks"))
        options = ("--assignment=Lesson 03", "--canvas-points=25")
        due = self.go_through(download, options, "absent: student (999)", {late: KINDS["leaks"]})
        both = "03: the late upload earns 9.5, and the one on time 10"
        self.assertIn(both, self.rows[late]["notes"])
        self.assertIn(both, self.printed)
        possible, *rows = csv_rows(self.published("out")["canvas.csv"])
        self.assertEqual(possible["Lesson 03"], "25")
        imported = {int(row["ID"]): float(row["Lesson 03"]) for row in rows}
        self.assertEqual(imported, {number: 2.5 * float(due[number]) for number in due})

    def test_moodle(self):
        download = {
            f"Student {number}_{number}_assignsubmission_file/life.zip": upload
            for number, upload in self.uploads.items()
        }
        status = {105: "Submitted for grading - 3 hours late", 998: "No submission"}
        sheet = ["Identifier,Full name,Status,Grade,Maximum Grade,Feedback comments"]
        sheet += [
            f"Participant {n},Student {n},{status.get(n)},,100.00," for n in (*CLASS, 998, 999)
        ]
        write_tree(self.folder, {"sheet.csv": "\n".join(sheet)})
        due = self.go_through(download, ["--moodle-worksheet=sheet.csv"], "Student 999")
        self.assertEqual([number for number, row in self.rows.items() if row["late"]], [105])
        rows = csv_rows(self.published("out")["moodle.csv"])
        uploaded = {int(row["Identifier"][-3:]): row["Grade"] for row in rows}
        self.assertEqual(uploaded, {n: f"{10 * float(due[n]):.2f}" for n in due} | {998: ""})


class GivingAnswersAway(GradingTest):
    def test_every_other_starter_is_known_and_no_honest_answer_is_taken_for_one(self):
        course = load_lessons()
        for lesson in course:
            marks = foreign_marks(lesson, course)
            honest = [starter_text(lesson), lesson.solution_file.read_text()]
            honest += [one.solution_file.read_text() for one in course[: course.index(lesson)]]
            self.assertEqual({giveaway(text.encode(), marks) for text in honest}, {""}, lesson.name)
            for other in set(course) - {lesson}:
                saved = f"\ufeff{starter_text(other)}".replace("\n", "\r\n").encode()
                self.assertIn(other.name, giveaway(saved, marks))

    def test_a_later_starter_with_its_comments_taken_out(self):
        bare = re.sub("//.*", "", starter_text(real_lesson(4))).encode()
        self.assertIn("04-branchless", giveaway(bare, foreign_marks(LESSON, load_lessons())))
