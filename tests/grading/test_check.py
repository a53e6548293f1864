"""The grader's commands, and files that give it no worker."""

import csv
import json
import os
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path
from unittest import mock

from answers import grade

from grading.lessons.edits import read_edits
from grading.lessons.manifest import find_lesson, load_lessons
from grading.lessons.starter import make_starter, read_source
from grading.system import paths
from grading.system.errors import CourseError
from grading.verdicts.results import Status

NAIVE = find_lesson(load_lessons(), "3")


def course(arguments, **environment):
    return subprocess.run(
        [paths.ROOT / "course", *arguments.split()],
        env={**os.environ, **environment},
        capture_output=True,
        text=True,
        check=False,
    )


def naive_with(old, new):
    solution = read_source(NAIVE.solution_file)
    assert solution.count(old) == 1
    return grade(NAIVE, solution.replace(old, new))


class Check(unittest.TestCase):
    def test_json_is_all_that_it_prints(self):
        finished = course("check 1 03-naive-kernel --solution --json")
        document = json.loads(finished.stdout)
        keys = ("name", "status", "points", "max_points")
        self.assertEqual((finished.returncode, document["format"]), (0, 1))
        self.assertEqual(
            [[lesson[key] for key in keys] for lesson in document["lessons"]],
            [["01-serial-cpu", "passed", 10, 10], ["03-naive-kernel", "passed", 10, 10]],
        )

    def test_passes_without_nvcc_and_says_that_it_was_not_used(self):
        with tempfile.TemporaryDirectory() as folder:
            for directory in os.get_exec_path():
                for program in Path(directory).glob("*"):
                    link = Path(folder, program.name)
                    if program.name != "nvcc" and not link.is_symlink():
                        link.symlink_to(program)
            self.assertIsNone(shutil.which("nvcc", path=folder))
            finished = course("check 4 --solution", PATH=folder)
        self.assertEqual(finished.returncode, 0, finished.stdout + finished.stderr)
        self.assertIn("Graded on the emulator. nvcc: not run", finished.stdout)

    def test_an_unknown_lesson_is_one_line(self):
        finished = course("check 99")
        self.assertNotEqual(finished.returncode, 0)
        self.assertRegex(finished.stderr, r"\Acourse: there is no lesson '99'.*\n\Z")

    def test_the_same_file_gets_the_same_words(self):
        first, second = (naive_with("y >= layout.height) return;", "0) return;") for _ in "12")
        self.assertEqual(first.cause, "out-of-bounds")
        self.assertEqual(first, second)


class NoWorker(unittest.TestCase):
    @mock.patch("grading.verdicts.check.find_toolkit", lambda: None)
    def test_without_nvcc_cuda_that_the_emulator_lacks_is_unsupported_and_not_wrong(self):
        for old, new, name in [
            ("#include <vector>", "#include <cooperative_groups.h>", "cooperative_groups.h"),
            ("#include <vector>", "#include <vector>\n#include <omp.h>", "omp.h"),
            ("cudaMalloc(&cells,", "cudaMallocAsync(&cells, 0,", "cudaMallocAsync"),
            ("return neighbours;", 'asm("exit;"); return neighbours;', "PTX"),
        ]:
            with self.subTest(name):
                result = naive_with(old, new)
                self.assertEqual((result.status, result.points), (Status.UNSUPPORTED, None))
                self.assertIn(name, result.feedback)

    def test_files_that_are_not_source_are_refused_by_cause(self):
        for text, cause in [("/\0/\0", "not-text"), (" " * (2**20 + 1), "file-too-large")]:
            self.assertEqual(grade(NAIVE, text).cause, cause)
        self.assertIn("make_simulation", grade(NAIVE, "").feedback)


class Bench(unittest.TestCase):
    ARGUMENTS = "bench --solution --lessons 2,3,5 --size 96x64 --generations 2 --runs 2 --format"

    def test_counts_on_any_machine_and_never_times_the_emulator(self):
        rows = json.loads(course(f"{self.ARGUMENTS} json").stdout)["rows"]
        flat, naive, pinned, _ = rows
        self.assertGreater(flat["seconds_per_generation"], 0)
        self.assertAlmostEqual(naive["global_loads_per_cell"], (3 * 250 - 2) ** 2 / 250**2)
        self.assertEqual((naive["bytes_copied_per_cell"], naive["launches"]), (2, 1))
        self.assertEqual((naive["pinned_share"], pinned["pinned_share"]), (0, 1))
        self.assertEqual(naive["seconds_per_generation"] is None, naive["runs_on"] == "emulator")

        table = list(csv.DictReader(course(f"{self.ARGUMENTS} csv").stdout.splitlines()))
        self.assertEqual([row["label"] for row in table], [row["label"] for row in rows])

    def test_the_recorded_table_says_that_it_is_not_this_machines(self):
        recorded = course("bench --recorded").stdout
        self.assertRegex(recorded, r"\ARecorded on an H100, not measured on this machine")
        for lesson in load_lessons():
            self.assertIn(lesson.name, recorded)

    def test_every_experiment_still_plays_life(self):
        for lesson in load_lessons():
            solution = read_source(lesson.solution_file)
            for edit in read_edits(lesson.solution_file.with_name("experiments.edits")):
                with self.subTest(edit.name):
                    checks = grade(lesson, edit.apply(solution)).checks
                    verdicts = {check.passed for check in checks if check.kind == "correctness"}
                    self.assertEqual(verdicts, {True})


class Markers(unittest.TestCase):
    def test_a_starter_keeps_only_its_own_lines(self):
        marked = "a\n  // STARTER: b\n  // BEGIN SOLUTION\nc\n  // END SOLUTION\nd\n"
        self.assertEqual(make_starter(marked), "a\n  b\nd\n")

    def test_a_marker_out_of_turn_never_leaks_a_solution(self):
        for marked in ("// BEGIN SOLUTION\nc\n", "c\n// END SOLUTION\n"):
            with self.assertRaisesRegex(ValueError, r"line \d"):
                make_starter(marked)

    def test_an_edit_must_match_exactly_once(self):
        with tempfile.TemporaryDirectory() as folder:
            file = Path(folder, "some.edits")
            file.write_text("== twice\n- f( ... );\n+ g();\n")
            (edit,) = read_edits(file)
        self.assertEqual(edit.apply("a; f (1,\n2); b;"), "a; g(); b;")
        with self.assertRaisesRegex(CourseError, "occurs 2 times"):
            edit.apply("f(1); f(2);")
