"""The parts of `./course grade --timing` that need no GPU."""

import shutil
from pathlib import Path
from unittest import mock

from class_support import (
    FIRST,
    KERNEL,
    FolderTest,
    answer,
    at_start,
    real_lesson,
    skip_without_sandbox,
    write_tree,
)

from grading.classroom import measure, one_file
from grading.classroom.conditions import Conditions
from grading.classroom.gradebook import grade_of
from grading.classroom.jobs import Grader
from grading.classroom.selection import Submission
from grading.classroom.store import Store
from grading.classroom.students import Student
from grading.classroom.timing import time_class
from grading.classroom.verdict import Timing, Verdict
from grading.life.handover import LIFE
from grading.system.errors import CourseError
from grading.toolchain.cuda_tools import CudaTools
from grading.toolchain.gpu_driver import Gpu
from grading.toolchain.harness import built_harness
from grading.toolchain.recipe import Flavour, build_worker


class BenchTest(FolderTest):
    """`life bench` drives a CPU lesson's worker as it would a GPU's."""

    def timing(self, files):
        (name,) = files
        source = write_tree(self.folder, files) / name
        built = build_worker(built_harness(LIFE), source, Flavour.FAST, self.folder / "built")
        with mock.patch.object(measure, "_SIDE", 64):
            return measure.bench(real_lesson(2), [str(built.program)], seed=1)

    def test_a_talkative_answer_is_timed(self):
        timing = self.timing(answer(2, at_start('std::puts("{")')))
        self.assertEqual(timing.problem, "")
        self.assertIsInstance(timing.milliseconds, float)

    def test_a_wrong_board_is_not(self):
        ((name, source),) = answer(2).items()
        idle = source.replace("void step() override {", "void step() override { return;")
        self.assertEqual(self.timing({name: idle}), Timing(problem="wrong board, so not timed"))


class GpuWorkerTest(FolderTest):
    def test_nvcc_builds_it_inside_the_sandbox(self):
        skip_without_sandbox(self)
        if not (nvcc := shutil.which("nvcc")):
            self.skipTest("nvcc is not on PATH")
        built_harness()
        store, work = Store(self.folder / "store"), self.folder / "work"
        work.mkdir()
        source = store.keep(KERNEL.solution_file.read_bytes())
        request = one_file.Request(
            "time", KERNEL.name, source, str(store.folder), str(work), 1, "bubblewrap", []
        )
        tools = CudaTools(Path(nvcc), Gpu("A GPU", 80))
        with (
            mock.patch.object(one_file, "find_cuda_tools", return_value=tools),
            mock.patch.object(measure, "bench", return_value=Timing()),
        ):
            timing = one_file.answer(request)
        self.assertTrue((work / "gpu/worker").exists(), timing)


class ClassTimingTest(FolderTest):
    def time(self, answers):
        """Times a class, with `answers` in the GPU's place. Returns the grades and what ran."""
        store = Store(self.folder)
        grader = Grader(Conditions(1, "g++", "1", "none"), store, hidden=[])
        grades = []
        for status in ("passed", "failed"):
            sources = dict.fromkeys((FIRST.name, KERNEL.name), store.keep(status.encode()))
            submission = Submission(Student(status), sources=sources)
            grades.append(grade_of(submission, [FIRST, KERNEL], lambda *_, s=status: Verdict(s)))
        with mock.patch.object(grader, "ask", side_effect=answers) as ask:
            time_class(grader, "A GPU", [FIRST, KERNEL], grades)
        return grades, [store.file(call.args[0].source) for call in ask.call_args_list]

    def test_only_cuda_that_passed_is_timed_and_only_failures_twice(self):
        _, ran = self.time([{"milliseconds": 1}, {"problem": "busy"}])
        self.assertEqual(ran, [KERNEL.solution_file.read_bytes(), b"passed"])
        grades, ran = self.time([{"milliseconds": 2}])
        self.assertEqual(ran, [b"passed"])
        self.assertEqual([grade.timings for grade in grades], [{KERNEL.name: Timing(2)}, {}])

    def test_a_machine_that_fails_the_solution_blames_no_student(self):
        with self.assertRaisesRegex(CourseError, "cannot be timed here: busy"):
            self.time([{"problem": "busy"}])
