"""The test runner must never take a skip, a crash or an empty run for a pass."""

import contextlib
import io
import subprocess
import tempfile
import unittest
from pathlib import Path

from grading.selftest import googletest, python, runner

PYTHON_SAMPLE = """
import os, unittest
class Sample(unittest.TestCase):
    def test_passes(self): pass
    def test_fails(self): self.assertEqual(1, 2)
    def test_fails_in_a_subtest(self):
        with self.subTest(): self.fail()
    def test_skips(self): self.skipTest("no GPU")
    def test_exits_early(self): os._exit(0)
"""

CPP_SAMPLE = """
#include <gtest/gtest.h>
TEST(Sample, Passes) {}
TEST(Sample, Fails) { FAIL(); }
TEST(Sample, Skips) { GTEST_SKIP() << "no GPU"; }
TEST(Sample, DISABLED_IsOff) {}
TEST(Sample, ExitsEarly) { std::exit(0); }
TEST(Sample, Crashes) { std::abort(); }
"""


def statuses(cases):
    return {case.name.rpartition(".")[2]: case.run().status for case in cases}


class SelftestTest(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def test_python_outcomes(self):
        (self.folder / "test_sample.py").write_text(PYTHON_SAMPLE)
        (self.folder / "test_broken.py").write_text("import a_module_that_is_absent")
        self.assertEqual(
            statuses(python.cases(self.folder)),
            {
                "test_broken": "failed",
                "test_passes": "passed",
                "test_fails": "failed",
                "test_fails_in_a_subtest": "failed",
                "test_skips": "skipped",
                "test_exits_early": "failed",
            },
        )

    def test_googletest_outcomes(self):
        program = self.folder / "sample"
        build = ["g++", "-xc++", "-", "-o", program, "-lgtest_main", "-lgtest", "-pthread"]
        subprocess.run(build, input=CPP_SAMPLE, text=True, check=True)
        cases = googletest.cases(program)
        skip = next(case for case in cases if case.name.endswith("Skips"))
        self.assertEqual(skip.run().detail, "no GPU")
        self.assertEqual(
            statuses(cases),
            {
                "Passes": "passed",
                "Fails": "failed",
                "Skips": "skipped",
                "DISABLED_IsOff": "skipped",
                "ExitsEarly": "failed",
                "Crashes": "failed",
            },
        )

    def test_skips_are_named_and_counted_apart(self):
        (self.folder / "test_counted.py").write_text(PYTHON_SAMPLE)
        with contextlib.redirect_stdout(io.StringIO()) as printed:
            counts = runner.run_cases(python.cases(self.folder), jobs=2)
        self.assertEqual(runner.closing_line(counts), "1 passed, 3 failed, 1 skipped")
        self.assertIn("SKIPPED  test_counted.Sample.test_skips: no GPU", printed.getvalue())
