"""Each student's own version: it can be solved, a copy fails it, and all agree on it.

COURSE_EVERY_RULE=1 ./course selftest test_variants    also grades a solution for each rule.
"""

import itertools
import json
import os
import re
import unittest
import zipfile
from dataclasses import replace

from answers import for_each, grade
from class_support import FolderTest, real_lesson, write_tree
from term_support import rows_of

from grading.lessons.starter import read_source
from grading.lessons.variants import BEYOND, OFFSETS, RULES, WEIGHTS, Variant
from grading.verdicts.results import Status

SECRET = "0123456789abcdef-the-secret"
TERM = """[term]
format = 1
name = Autumn
time zone = Europe/London
roster = roster.csv
secret = secret.txt

[assignment kernel]
lessons = 02,03
weight = 1
due = 2027-10-08 17:00
results = kernel
submissions = handed-in
variants = yes
"""
ROSTER = "Name,ID,Email\nStudent A,4021,a@example.edu\nStudent B,4022,b@example.edu\n"
KERNEL = real_lesson(3)


def drawn(student, lesson=KERNEL):
    return Variant.drawn(SECRET.encode(), student, lesson)


class Drawing(unittest.TestCase):
    def test_a_secret_and_an_id_give_the_same_version_in_every_release(self):
        self.assertEqual(drawn("4021").code, "321100120/B245/S379/bottom")
        self.assertEqual(Variant.parse(drawn("4021").code), drawn("4021"))

    def test_versions_differ_by_student_lesson_and_secret_and_not_by_form(self):
        others = [drawn("4022"), drawn("4021", real_lesson(4)), Variant.drawn(b"x", "4021", KERNEL)]
        self.assertNotIn(drawn("4021"), others)
        self.assertEqual(drawn("4021", real_lesson("03-blank")), drawn("4021"))

    def test_all_are_equally_large(self):
        for version in map(drawn, map(str, range(600))):
            self.assertEqual(sorted(version.weights), sorted([0, *WEIGHTS]))
            self.assertEqual(len({*version.birth, *version.survival}), 6)


class EveryVersionIsSolvable(unittest.TestCase):
    """The weights, the rule and the side each fill places of their own in the solution.

    So all of each are tried here, and `Solutions` grades each lesson's places for every side.
    """

    def expression(self, version, start):
        return re.search(rf"{start}([^;]*);", version.solution(KERNEL))[1].replace("\n", " ")

    def test_every_order_of_the_weights_is_summed_as_the_task_says(self):
        for order in set(itertools.permutations(WEIGHTS)):
            version = replace(drawn("1"), weights=(*order[:4], 0, *order[4:]))
            terms = re.findall(
                r"(?:(\d) \* )?near\((-?\d), (-?\d)\)", self.expression(version, r"\};\s+return ")
            )
            summed = {(int(dx), int(dy)): int(weight or 1) for weight, dx, dy in terms}
            self.assertEqual(tuple(summed.get(place, 0) for place in OFFSETS), version.weights)

    def test_every_rule_is_applied_as_the_task_says(self):
        for rule in RULES:
            version = replace(drawn("1"), birth=rule[0], survival=rule[1])
            halves = (self.expression(version, f"{name} = ") for name in ("born", "survives"))
            self.assertEqual(
                tuple(tuple(map(int, re.findall(r"\d+", one))) for one in halves), rule
            )


def versions_to_grade():
    """Each lesson and side, with the two rules that are furthest from Life's, and one that needs
    only the sum of the count and the cell."""
    summed = [rule for rule in RULES if rule[0] == tuple(count + 1 for count in rule[1])]
    for number, side in itertools.product(range(3, 9), BEYOND):
        rule = {"top": RULES[0], "bottom": RULES[-1]}.get(side, summed[number % len(summed)])
        yield number, replace(drawn(side, real_lesson(number)), live_side=side), rule
    for at, rule in enumerate(RULES if os.environ.get("COURSE_EVERY_RULE") else []):
        yield 3 + at % 6, drawn(str(at)), rule


@for_each(
    [(n, replace(one, birth=rule[0], survival=rule[1])) for n, one, rule in versions_to_grade()],
    lambda case: f"0{case[0]}_{case[1].code.replace('/', '_')}",
)
class Solutions(unittest.TestCase):
    def check(self, case):
        lesson, version = real_lesson(case[0]), case[1]
        result = grade(lesson, version.solution(lesson), variant=version.code)
        self.assertEqual((result.status, result.notes), (Status.PASSED, []), result.feedback)
        self.assertTrue(all(check.passed for check in result.checks))


class Copies(unittest.TestCase):
    def assert_earns_nothing(self, text, cause, says):
        result = grade(KERNEL, text, variant=drawn("4021").code)
        self.assertEqual((result.points, result.cause), (0, cause), result.feedback)
        self.assertIn(says, " ".join(result.feedback.split()))

    def test_the_public_solution(self):
        public = read_source(KERNEL.solution_file)
        self.assert_earns_nothing(
            public, "not-your-version", "as the starter and the public solution"
        )

    def test_a_classmates_file(self):
        self.assert_earns_nothing(drawn("4022").solution(KERNEL), "another-version", "than yours")

    def test_a_copy_that_is_spoilt_so_that_it_plays_no_version(self):
        spoilt = read_source(KERNEL.solution_file).replace("dy <= 1;", "dy <= x % 2;")
        self.assertEqual(grade(KERNEL, spoilt, variant=drawn("4021").code).points, 0)

    def test_a_slip_in_ones_own_version_is_named(self):
        own = drawn("4021")
        other_side = next(side for side in BEYOND if side != own.live_side)
        result = grade(
            KERNEL, replace(own, live_side=other_side).solution(KERNEL), variant=own.code
        )
        self.assertEqual(result.cause, "wrong-at-edges")
        self.assertGreater(result.points, 0)
        swapped = replace(own, birth=own.survival, survival=own.birth).solution(KERNEL)
        self.assertEqual(grade(KERNEL, swapped, variant=own.code).cause, "another-rule")


class Handout(FolderTest):
    def setUp(self):
        super().setUp()
        write_tree(self.folder, {"term.ini": TERM, "roster.csv": ROSTER, "secret.txt": SECRET})

    def test_student_instructor_and_gradescope_have_one_version_and_no_secret(self):
        self.course("export", "student", "handout", "--through", "03", "--term", "term.ini")
        self.course("export", "gradescope", "auto.zip", "--lessons", "03", "--term", "term.ini")
        handout = self.folder / "handout"
        self.assertIn("--id", self.course("variant", root=handout, status=1).stderr)
        self.assertIn("not on", self.course("variant", "--id=9", root=handout, status=1).stderr)
        told = self.course("variant", "--id", " A@Example.edu", root=handout).stdout
        self.assertIn(drawn("4021").code, told)
        self.assertEqual(self.course("variant", "03", root=handout).stdout, told)
        instructor = ("variant", "03", "--term", "term.ini", "--id", "4021")
        self.assertEqual(self.course(*instructor).stdout, told)
        self.assertEqual(
            self.course(*instructor, "--solution").stdout, drawn("4021").solution(KERNEL)
        )

        listing = (handout / "lessons/variants.json").read_bytes()
        with zipfile.ZipFile(self.folder / "auto.zip") as archive:
            self.assertEqual(archive.read("course/lessons/variants.json"), listing)
            everything = [archive.read(name) for name in archive.namelist()]
        everything += [file.read_bytes() for file in handout.rglob("*") if file.is_file()]
        for private in (SECRET, "b@example.edu", str(self.folder)):
            sources = (one for one in everything if b"\0" not in one)  # Python's own caches aside.
            self.assertFalse(any(private.encode() in content for content in sources), private)
        self.assertEqual(json.loads(listing)["lessons"], [KERNEL.name])

    def test_a_version_stays_when_a_students_id_changes(self):
        def task(name):
            return self.course("variant", "03", "--term", "term.ini", "--id", name).stdout

        rows = "Name,ID,Email\nStudent A,{},a@example.edu\nStudent B,{},\nStudent C,{},\n"
        write_tree(self.folder, {"roster.csv": rows.format("", "0042", "")})
        self.course("export", "student", "handout", "--through", "03", "--term", "term.ini")
        write_tree(self.folder, {"roster.csv": rows.format(41, 42, 43) + "Student D,44,\n"})
        for now, first in ((41, "a@example.edu"), (42, "0042"), (43, "Student C"), (44, "44")):
            self.assertIn(drawn(first).code, task(str(now)))

    def test_grade_takes_the_terms_worksheet_and_the_rosters_ids(self):
        sheet = (
            "Identifier,Full name,Email address,Status,Grade,Maximum Grade\n"
            "Participant 7,Student A,a@example.edu,Submitted - 2 days late,,10.00\n"
            "Participant 8,Student B,b@example.edu,No submission,,10.00\n"
        )
        term = TERM.replace("02,03", "03") + "worksheet = sheet.csv\n"
        work = "handed-in/Student A_7_assignsubmission_file_/life.cu"
        files = {"term.ini": term, "sheet.csv": sheet, work: drawn("4021").solution(KERNEL)}
        write_tree(self.folder, files)
        grade_them = ("grade", "--term", "term.ini", "--assignment", "kernel", "--no-sandbox")
        self.course(*grade_them)
        write_tree(self.folder, {"kernel/overrides.csv": "student,lesson,points\n4022,03,4\n"})
        self.course(*grade_them)
        first, _ = rows_of(self.folder / "kernel/grades.csv")
        self.assertEqual((first["total"], first["late"]), ("10", "late"))
        self.assertNotIn("Warning", self.course("term", "term.ini").stdout)
        marks = rows_of(self.folder / "term-marks/gradebook.csv")
        self.assertEqual([row["kernel"] for row in marks], ["10", "4"])

    def test_a_lesson_cannot_have_versions_in_one_assignment_and_none_in_another(self):
        again = "[assignment again]\nlessons = 03-blank\nweight = 1\ndue = 2027-11-01 17:00\n"
        write_tree(self.folder, {"term.ini": f"{TERM}{again}results = again\n"})
        refused = self.course("export", "student", "handout", "--term", "term.ini", status=1)
        self.assertIn("again needs variants = yes", refused.stderr)

    def test_a_lost_secret_or_a_forgotten_flag_changes_nobodys_version(self):
        (self.folder / "secret.txt").unlink()
        export = ("export", "student", "handout", "--through", "03")
        self.assertIn("Back it up", self.course(*export, "--term", "term.ini").stderr)
        self.assertIn("--term again", self.course(*export, status=1).stderr)
        (self.folder / "secret.txt").unlink()
        self.assertIn("restore", self.course(*export, "--term", "term.ini", status=1).stderr)
