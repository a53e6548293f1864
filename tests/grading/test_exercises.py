"""Exercises over arrays: wrong results in words, the commands, and an instructor's own."""

import json
import math
import random
import re
import shutil
import textwrap
import unittest
import unittest.mock

from answers import grade, skip_without_its_tools
from class_support import (
    FolderTest,
    GradingTest,
    answer,
    read_tree,
    real_lesson,
    skip_without_sandbox,
    write_tree,
)

from grading.classroom.selection import numbered_lesson
from grading.exercises import calls
from grading.exercises.model import Case, Exercise, Output, exercise_of
from grading.exercises.runs import Mistake
from grading.exercises.wrong_results import require_right
from grading.lessons.manifest import Lesson, find_lesson, load_lessons, named_lessons, with_extras
from grading.lessons.starter import starter_text
from grading.system import paths
from grading.verdicts.results import Status

COPY = Exercise("void f(const float* in, float* out)", Case, (1,), (1,), relative=1e-6)
RIGHT = random.Random(1).sample(range(100, 100_000), 64 * 48)


class Shapes(unittest.TestCase):
    def complaint(self, actual, row_length=0):
        case = Case({"in": [], "out": Output(len(RIGHT), RIGHT.__getitem__, row_length)}, 1, "")
        with self.assertRaises(Mistake) as raised:
            require_right(COPY, case, {"out": actual})
        return raised.exception.cause, " ".join(str(raised.exception).split())

    def spoilt(self, is_wrong):
        return [-i if is_wrong(i) else value for i, value in enumerate(RIGHT)]

    def test_by_value(self):
        poison = calls.poison_of(COPY.parameters[1])
        for cause, actual in {
            "never-written": [*RIGHT[:-5], *[poison] * 5],
            "not-a-number": [math.nan, *RIGHT[1:]],
            "inexact": [value * 1.0001 for value in RIGHT],
            "shifted": [0, *RIGHT[:-1]],
            "offset": [value + 700 for value in RIGHT],
            "scaled": [2 * value for value in RIGHT],
            "wrong-order": RIGHT[::-1],
        }.items():
            self.assertEqual(self.complaint(actual)[0], cause)

    def test_by_place(self):
        for words, is_wrong in {
            "in rows 40 and up, of 48": lambda i: i // 64 >= 40,
            "in column 0.": lambda i: i % 64 == 0,
            "the column is 15 past a multiple of 16": lambda i: i % 16 == 15,
            "in the first and last 2 rows": lambda i: i // 64 in (0, 1, 46, 47),
            "out[130] (row 2, column 2) is -130": lambda i: i == 130,
        }.items():
            self.assertIn(words, self.complaint(self.spoilt(is_wrong), row_length=64)[1])
        self.assertIn("elements 1024 and up", self.complaint(self.spoilt(lambda i: i > 1023))[1])

    def test_a_result_within_the_tolerance_is_right(self):
        case = Case({"in": [], "out": Output.of([1000])}, 1, "")
        require_right(COPY, case, {"out": [1000.0009]})
        self.assertRaises(Mistake, require_right, COPY, case, {"out": [1000.0011]})

    def test_a_signature_that_cannot_be_called(self):
        for signature in ("int f(int n)", "void f()", "void f(Thing* things)", "void f(int** n)"):
            self.assertRaises(ValueError, Exercise, signature, Case, (1,), (1,))


class AnInstructorsLessonTwenty(unittest.TestCase):
    def test_the_bare_number_is_theirs_and_the_folders_tell_the_two_apart(self):
        course = with_extras([*load_lessons()[:14], Lesson("20-my-idea", "Mine", "life.cu", 5)])
        self.assertEqual(find_lesson(course, "20").name, "20-my-idea")
        self.assertEqual(find_lesson(course, "20-blank").name, "20-my-idea/blank")
        for one in course:
            self.assertEqual(find_lesson(course, one.number), one)
            self.assertEqual(numbered_lesson(one.name, course), one)
        numbers = [one.number for one in named_lessons(course, "13-20,19,20-tensor-cores")]
        self.assertEqual(numbers, ["13", "14", "20", "19", "20-tensor-cores"])


class Answers(unittest.TestCase):
    def test_a_blank_form_has_the_signature_and_compiles(self):
        for number in range(15, 21):
            blank = real_lesson(f"{number}-blank")
            text = " ".join(starter_text(blank).split())
            self.assertIn(exercise_of(blank).signature, text)
            self.assertNotIn("__global__", text)
        result = grade(blank, f"{starter_text(blank)}__global__ void begun() {{}}")
        self.assertEqual((result.cause, result.points), ("no-kernel", 0))

    def test_the_library_is_right_and_earns_nothing(self):
        lesson = real_lesson(17)
        result = grade(lesson, lesson.page.with_name("library.cu").read_text())
        self.assertTrue(all(one.passed for one in result.checks if one.kind == "correctness"))
        self.assertEqual((result.status, result.points), (Status.FAILED, 0))


class Commands(GradingTest):
    def setUp(self):
        super().setUp()
        skip_without_its_tools(real_lesson(16))

    def test_bench_estimates_and_says_so(self):
        words = ("--solution", "--lessons", "16", "--size", "512x512")
        results = json.loads(self.course("bench", *words, "--format", "json").stdout)
        solution, copy = results["rows"]
        self.assertTrue(1e-6 < solution["seconds"] < 1e-4)
        self.assertEqual(copy["seconds"] is None, results["is_estimated"])
        self.assertIn("alone", self.course("bench", "--lessons", "14,15", status=1).stderr)
        self.assertIn("cuBLAS", self.course("bench", "--recorded", "--lessons", "19").stdout)

    def test_profile_names_the_students_line(self):
        text = real_lesson(16).solution_file.read_text().replace("tile_side + 1", "tile_side")
        write_tree(self.folder, {"mine.cu": text})
        words = ("16", "--file", "mine.cu", "--size", "2048x2048", "--json", "--no-gpu")
        (kernel,) = json.loads(self.course("profile", *words).stdout)["kernels"]
        advice = kernel["advice"]
        self.assertEqual((advice["cause"], advice["file"]), ("bank-conflicts", "mine.cu"))
        self.assertIn("tile[lane][column]", text.splitlines()[advice["line"] - 1])

    def test_the_debugger_finds_no_fault_with_the_solution(self):
        if shutil.which("gdb") is None:
            self.skipTest("gdb is not installed")
        said = self.course("debug", "16", "--solution", "--size", "40x9", input="quit\n")
        self.assertIn("exited normally", said.stdout)
        self.assertNotIn("uninitialised", said.stdout + said.stderr)

    def test_run_draws_the_pages_picture(self):
        self.course("run", "--lesson", "16", "--solution")
        shown = real_lesson(16).folder / "figures/picture.png"
        self.assertEqual((self.folder / "picture.png").read_bytes()[:33], shown.read_bytes()[:33])

    def test_a_class(self):
        skip_without_sandbox(self)
        ((name, right),) = answer(16).items()
        self.hand_in("right", {name: right})
        self.hand_in("unpadded", {name: right.replace("tile_side + 1", "tile_side")})
        rows = self.grade("--lessons", "16")
        self.assertEqual([row["total"] for row in rows.values()], ["10", "8"])
        self.assertIn("from the PTX of nvcc", self.feedback("right"))

    def test_gradescope_needs_nvcc(self):
        export = ("export", "gradescope", "a.zip", "--lessons", "16")
        self.assertIn("--with-nvcc", self.course(*export, status=1).stderr)
        self.course(*export, "--with-nvcc")


class AnInstructorsOwn(FolderTest):
    """In a handed-out copy, whose new exercise is then graded by the tools that are built."""

    def setUp(self):
        super().setUp()
        self.course("export", "student", "mine", "--through", "01")
        self.mine = self.folder / "mine"
        self.course("new", "30-running-totals", root=self.mine)
        self.lesson = load_lessons(self.mine / "lessons/course.json")[-1]
        self.checks = self.mine / "tests/lessons/30-running-totals.py"

    def graded(self, text):
        with (
            unittest.mock.patch("grading.exercises.model.checks_file", return_value=self.checks),
            unittest.mock.patch.object(paths, "SOLUTIONS", self.mine / "solutions"),
        ):
            return grade(self.lesson, text)

    def test_the_skeleton_works_and_nothing_is_overwritten(self):
        solution = (self.mine / "solutions/30-running-totals/life.cu").read_text()
        self.assertEqual(self.graded(solution).points, 10)
        before = read_tree(self.mine / "lessons")
        for name in ("30-again", "../31-up", "31"):
            self.course("new", name, root=self.mine, status=1)
        self.assertEqual(read_tree(self.mine / "lessons"), before)
        self.checks.write_text("CHECKS = 1 / 0")
        self.assertEqual(self.graded(solution).status, Status.UNDECIDED)

    def test_the_manuals_scan_refuses_one_done_on_the_host(self):
        manual = (paths.ROOT / "docs/contributing.md").read_text()
        self.checks.write_text(textwrap.dedent(re.search(r"(?s)```python\n(.*?) *```", manual)[1]))
        result = self.graded("""
            #include <numeric>
            #include <vector>
            __global__ void decoy(const int* in, int* out, int count) {
              const int i = blockIdx.x * 256 + threadIdx.x;
              if (i < count) out[i] = in[i];
            }
            void scan(const int* in, int* out, int count, int* scratch) {
              std::vector<int> values(count);
              cudaMemcpy(values.data(), in, 4 * count, cudaMemcpyDeviceToHost);
              std::partial_sum(values.begin(), values.end(), values.begin());
              cudaMemcpy(scratch, values.data(), 4 * count, cudaMemcpyHostToDevice);
              decoy<<<(count + 255) / 256, 256>>>(scratch, out, count);
            }""")
        self.assertTrue(result.checks[0].passed, result.feedback)
        self.assertEqual((result.cause, result.points), ("computed-on-host", 0))


class AProjectOfOnesOwn(FolderTest):
    def test_it_builds_with_meson_and_runs_on_the_emulator(self):
        if shutil.which("nvcc") is None:
            self.skipTest("there is no nvcc")
        files = read_tree(paths.ROOT / "docs/beyond/project")
        files["life.cu"] = real_lesson(16).solution_file.read_bytes()
        files["cuda/check.cuh"] = (paths.ROOT / "common/cuda/check.cuh").read_bytes()
        write_tree(self.folder, files)
        self.assertEqual(self.course("exec", "main.cu", "life.cu").stdout, "1 4\n2 5\n3 6\n")
        self.run_here(["sh", "-c", "meson setup build && ninja -C build"])
