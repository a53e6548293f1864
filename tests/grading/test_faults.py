"""A fault of the machine is a blank that is tried again, and never a student's mark."""

import json
import os
import shutil
import unittest
from pathlib import Path
from unittest import mock

from answers import grade
from class_support import (
    FAULTY_ASSEMBLER,
    FILLS,
    KILLS,
    GradingTest,
    answer,
    at_start,
    real_lesson,
    skip_without_sandbox,
)
from student_desk import DeskTest

from grading.classroom import one_file
from grading.system import paths
from grading.system.faults import MachineError, fault_in_output
from grading.toolchain.compile_errors import BuildError, explain_compiler_output
from grading.verdicts.check import CheckOptions
from grading.verdicts.results import LessonResult, Status


class CompilersWords(unittest.TestCase):
    def blame(self, output):
        common = paths.ROOT / "common"
        return fault_in_output(output, Path("/w")) or explain_compiler_output(
            output, "life.cu", common
        )

    def test_the_file_is_not_blamed_without_evidence(self):
        for output in (
            "",
            ". /usr/include/c++/12/vector\n.. /usr/include/c++/12/bits/req",
            "g++: fatal error: Killed signal terminated program cc1plus\ncompilation terminated.",
            "collect2: fatal error: ld terminated with signal 9 [Killed]",
            "life.cu:9:1: internal compiler error: Segmentation fault",
            "life.cu:90:1: fatal error: error writing to /w/cc.s: No space left on device",
            "life.cu:90:1: fatal error: when writing output to in.ii: Disk quota exceeded",
            "life.cu:2:10: fatal error: life/lesson.hpp: Stale file handle",
            "cc1plus: out of memory allocating 65536 bytes after a total of 20971520 bytes",
            "virtual memory exhausted: Cannot allocate memory",
            "g++: fatal error: cannot execute 'as': vfork: Resource temporarily unavailable",
            "bwrap: Creating new namespace failed: nesting depth exceeded",
            "/usr/bin/ld: cannot find libcuda_emulator.so\ncollect2: error: ld returned 1",
            "nvcc error   : 'cicc' died due to signal 9 (Kill signal)",
        ):
            with self.subTest(output):
                self.assertIsInstance(self.blame(output), MachineError)

    def test_with_evidence_it_is(self):
        for output in (
            "life.cu:3:5: error: 'x' was not declared in this scope",
            'life.cu:3:5: error: expected ;\n    3 |   puts("No space left on device")',
            'life.cu(3): error: identifier "x" is undefined',
            "life.cu:7: undefined reference to `helper()'\ncollect2: error: ld returned 1",
            "ptxas error   : Entry function 'k' uses too much shared data",
            "cc1plus: out of memory allocating 2147483664 bytes after a total of 602112 bytes",
            "g++: internal compiler error: CPU time limit exceeded signal terminated program",
        ):
            with self.subTest(output):
                self.assertIsInstance(self.blame(output), BuildError)


class OneFile(unittest.TestCase):
    def assert_no_mark(self, result, words):
        self.assertEqual((result.status, result.points), (Status.UNDECIDED, None))
        self.assertIn(words, result.feedback)

    def test_a_program_that_is_killed_from_outside(self):
        (source,) = answer(1, at_start("std::raise(SIGKILL)")).values()
        self.assert_no_mark(grade(real_lesson(1), source), "killed from outside")

    def test_a_program_that_cannot_be_started(self):
        (source,) = answer(1).values()
        refusing = ["sh", "-c", "echo cannot fork; exit 1"]
        self.assert_no_mark(grade(real_lesson(1), source, worker_sandbox=refusing), "cannot fork")

    def test_a_check_that_the_clock_stopped_is_not_stored(self):
        stalled = LessonResult("01-serial-cpu", Status.FAILED, 5, 10, stalled=True)
        with self.assertRaisesRegex(MachineError, "no answer in time"):
            one_file._verdict(stalled, CheckOptions(Path()), mock.Mock())


class AtTheDesk(DeskTest):
    def test_a_killed_compiler_is_no_verdict_and_is_not_remembered(self):
        self.hand_out(1)
        self.solve(1, "#include <vector>", f"#include <vector>\n{KILLS}")
        faulty = self.stand_in("as", FAULTY_ASSEMBLER)
        printed = self.student("check", "1", "--json", env=faulty, status=1)
        (lesson,) = json.loads(printed)["lessons"]
        self.assertEqual((lesson["status"], lesson["points"]), ("undecided", None))
        self.assertRegex(self.student(env=faulty), "(?s)no score.*compiler was killed")
        self.assertIn("10/10", self.student())

    def test_a_file_that_is_not_utf_8_text_is_flagged_with_the_cause(self):
        self.hand_out(1)
        text = real_lesson(1).solution_file.read_text()
        for content, cause in (
            (text.encode("utf-16"), "saved as UTF-16"),
            (text.encode("utf-16-be"), "UTF-16"),
            (b"{\\rtf1\\ansi " + text.encode(), "rich text"),
        ):
            self.file(1).write_bytes(content)
            self.assertRegex(self.student("check", "1", status=1), f"(?s)no score.*{cause}")


class InAClass(GradingTest):
    def setUp(self):
        super().setUp()
        skip_without_sandbox(self)
        self.hand_in("a", answer(1))

    def test_a_disk_that_is_full_from_the_start_is_not_a_missing_sandbox(self):
        for size in ("4k", "200k"):
            small = self.with_small_disk("scratch", size)
            environment = {**os.environ, "TMPDIR": str(self.folder / "scratch")}
            command = ("grade", "class", "--out", "out")
            said = self.course(*command, behind=small, env=environment, status=1).stderr
            self.assertIn(f"the disk is full: no space is left in {self.folder}/scratch", said)
            self.assertNotIn("sandbox", said)

    def test_a_full_results_folder_is_named(self):
        small = self.with_small_disk("out", "8k")
        said = self.course("grade", "class", "--out", "out", behind=small, status=1).stderr
        self.assertIn(f"the disk is full: no space is left for {self.folder}/out", said)

    def test_a_disk_that_fills_part_way_is_a_blank_until_the_next_run(self):
        self.hand_in("b", answer(1, FILLS))
        faulty = self.stand_in("as", FAULTY_ASSEMBLER) | {"TMPDIR": str(self.folder / "scratch")}
        rows = self.grade("--jobs=1", behind=self.with_small_disk("scratch", "32m"), env=faulty)
        self.assertEqual([row["total"] for row in rows.values()], ["10", ""])
        self.assertIn(f"no space is left in {self.folder}/scratch", rows["b"]["review"])
        shutil.rmtree(self.folder / "tools")
        self.assertEqual(self.grade()["b"]["total"], "10")
        self.assertIn("1 file graded, 1 unchanged", self.printed)
