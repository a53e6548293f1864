"""The record kernels are engines for any board, so they meet more boards than students do."""

import re
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

from grading.lessons.manifest import find_lesson, load_course
from grading.lessons.starter import read_source
from grading.setup import ensure_built
from grading.system import paths
from grading.toolchain.cuda_tools import find_cuda_tools
from grading.toolchain.harness import built_harness
from grading.toolchain.ptx import find_toolkit
from grading.toolchain.recipe import Flavour, build_worker

PROGRAM = "tests/common/record/hold-to-reference"
SEED = "14"


def solution(number="14"):
    return read_source(find_lesson(load_course(), number).solution_file)


class RecordProperties(unittest.TestCase):
    def verdict_on(self, text, flavour, **tools):
        ensure_built(PROGRAM)
        with tempfile.TemporaryDirectory() as folder:
            source = Path(folder, "life.cu")
            source.write_text(text)
            built = build_worker(built_harness(), source, flavour, Path(folder, "work"), **tools)
            command = [paths.build_dir() / PROGRAM, built.program, SEED]
            finished = subprocess.run(command, capture_output=True, text=True, check=False)
        return finished.stdout + finished.stderr

    def test_agrees_with_the_reference_on_the_emulator(self):
        self.assertIn("every board agrees", self.verdict_on(solution(), Flavour.FAST))

    def test_agrees_with_the_reference_on_a_gpu(self):
        cuda = find_cuda_tools(built_harness())
        if cuda.nvcc is None or cuda.gpu is None:
            self.skipTest("there is no GPU")
        for number in ("14", "14b"):
            verdict = self.verdict_on(solution(number), Flavour.GPU, cuda=cuda)
            self.assertIn("every board agrees", verdict)

    def test_the_small_board_kernel_agrees_on_the_ptx_executor(self):
        if (toolkit := find_toolkit()) is None:
            self.skipTest("there is no nvcc")
        verdict = self.verdict_on(solution("14b"), Flavour.PTX, toolkit=toolkit)
        self.assertIn("every board agrees", verdict)

    def test_a_margin_deeper_than_the_board_is_wide_is_caught(self):
        too_deep = solution().replace("{wanted_margin, width, height}", "{wanted_margin, height}")
        self.assertIn("differs from the reference", self.verdict_on(too_deep, Flavour.FAST))


class RecordBenchmark(unittest.TestCase):
    def test_the_pages_command_builds_it(self):
        if shutil.which("nvcc") is None:
            self.skipTest("nvcc is not on PATH")
        page = (paths.ROOT / "docs/record.md").read_text()
        command = re.search(r"(?ms)^nvcc .*?[^\\]$", page)[0]
        with tempfile.TemporaryDirectory() as folder:
            command = command.replace("build/record", f"'{folder}/record'")
            subprocess.run(["bash", "-c", command], cwd=paths.ROOT, check=True)
            self.assertTrue(Path(folder, "record").exists())
