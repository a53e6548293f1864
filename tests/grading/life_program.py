"""What the tests of the `life` program share."""

import json
import os
import struct
import subprocess
import tempfile
import time
import unittest
from dataclasses import asdict
from pathlib import Path

from grading.lessons.manifest import load_lessons
from grading.life.handover import LIFE, Candidate, build_lesson
from grading.setup import ensure_built
from grading.setup.requirements import OPTIONAL
from grading.system import paths
from grading.toolchain.cuda_tools import CudaTools
from grading.toolchain.harness import built_harness

COURSE = paths.ROOT / "course"
# No test is judged by its speed. This only ends the wait for something that will never happen.
PATIENCE_SECONDS = 300

# Goes wrong in the way, and at the place, that the environment variable FAULT names.
FAULTY_LESSON = r"""
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <string>
#include <vector>

#include "life/lesson.hpp"

void fault_in(const std::string& place) {
  const std::string fault = std::getenv("FAULT");
  if (fault == "crash in " + place) std::raise(SIGSEGV);
  if (fault == "exit in " + place) std::exit(0);
  if (fault != "hang in " + place) return;
  std::fputs("hanging\n", stderr);
  for (volatile bool for_ever = true; for_ever;) {}
}

struct Faulty : life::HostSimulation {
  explicit Faulty(const life::Config& config)
      : rows(config.height, std::vector<life::Cell>(config.width)) { fault_in("set-up"); }
  ~Faulty() override { fault_in("the destructor"); }
  life::Cell* row(int y) override { return rows[y].data(); }
  void step() override { fault_in("a step"); }
  std::vector<std::vector<life::Cell>> rows;
};

std::unique_ptr<life::Simulation> make_simulation(const life::Config& config) {
  return std::make_unique<Faulty>(config);
}
"""


def children_of(process):
    lists = Path(f"/proc/{process.pid}/task").glob("*/children")
    return [int(child) for listed in lists for child in listed.read_text().split()]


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

    def use_as_first_lesson(self, source):
        self.use_as_lesson(load_lessons()[0], source)

    def use_as_lesson(self, lesson, source):
        """Does what `./course` does with a student's file, which no test may touch."""
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        folder = Path(scratch.name)
        (folder / lesson.file).write_text(source)
        candidate = Candidate(lesson, lesson.name, folder / lesson.file, folder)
        built = build_lesson(built_harness(), CudaTools(), candidate, for_bench=False)
        (folder / "lessons.json").write_text(json.dumps([asdict(built)]))
        self.environment["LIFE_LESSONS"] = str(folder / "lessons.json")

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
