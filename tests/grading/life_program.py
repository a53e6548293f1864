"""What the tests of the `life` program share."""

import os
import struct
import subprocess
import tempfile
import time
import unittest
from pathlib import Path

from grading import paths
from grading.handover import LIFE
from grading.setup import ensure_built
from grading.setup.requirements import OPTIONAL

COURSE = paths.ROOT / "course"
# No test is judged by its speed. This only ends the wait for something that will never happen.
PATIENCE_SECONDS = 300


def png_size(path):
    return struct.unpack(">II", path.read_bytes()[16:24])


class LifeTestCase(unittest.TestCase):
    """Runs the program in an empty folder."""

    def setUp(self):
        ensure_built(LIFE)
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)
        self.environment = dict(os.environ)

    def need_solutions(self):
        if not paths.SOLUTIONS.is_dir():
            self.skipTest("this copy of the course has no solutions")

    def need(self, package):
        if not OPTIONAL[package].is_usable():
            self.skipTest(f"{package} is not installed")

    def start(self, arguments, *, program=None, **options):
        process = subprocess.Popen(
            [program or paths.build_dir() / LIFE, *arguments.split(" ")],
            cwd=self.folder,
            env=self.environment,
            text=True,
            **{"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **options},
        )
        self.addCleanup(process.__exit__, None, None, None)
        self.addCleanup(process.kill)
        return process

    def output_of(self, arguments, **options):
        process = self.start(arguments, **options)
        output, errors = process.communicate(timeout=PATIENCE_SECONDS)
        self.assertEqual(process.returncode, 0, errors)
        return output

    def assert_refused(self, arguments, cause, **options):
        process = self.start(arguments, **options)
        output, errors = process.communicate(timeout=PATIENCE_SECONDS)
        self.assertIn(process.returncode, (1, 2), errors)
        self.assertEqual((output, len(errors.splitlines())), ("", 1), errors)
        self.assertIn(cause, errors)

    def wait_until(self, condition, what):
        deadline = time.monotonic() + PATIENCE_SECONDS
        while not condition():
            self.assertLess(time.monotonic(), deadline, f"gave up waiting for {what}")
            time.sleep(0.02)

    def files(self):
        found = (path for path in self.folder.rglob("*") if path.is_file())
        return sorted(str(path.relative_to(self.folder)) for path in found)
