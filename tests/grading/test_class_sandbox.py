"""A submission that misbehaves costs its student that lesson, and reaches nothing."""

import json
import os
import shutil
import socket
from pathlib import Path

from class_support import GradingTest, answer, at_start, real_lesson, skip_without_sandbox

from grading.classroom import one_file, sandbox
from grading.system import paths
from grading.toolchain.cuda_tools import CudaTools
from grading.toolchain.gpu_driver import Gpu
from grading.toolchain.harness import built_harness
from grading.toolchain.recipe import Flavour, build_worker

FLOOD = 'for (int i = 0; i < 2000000; ++i) std::puts("\\033[2Jpassed passed passed passed")'


class SandboxTest(GradingTest):
    def setUp(self):
        super().setUp()
        skip_without_sandbox(self)

    def assert_costs_only_that_lesson(self, files, explanation):
        self.hand_in("culprit", files, answer(2))
        row = self.grade("--lessons", "1,2", "--jobs", "1")["culprit"]
        self.assert_points(row, 1, 0)
        self.assert_points(row, 2, 1)
        self.assertRegex(self.feedback("culprit"), explanation)

    def assert_impossible(self, attempt, **how):
        """A right answer that gives up if `attempt` is true, so it passes only when confined."""
        self.hand_in("prober", answer(1, at_start(f"if ({attempt}) _exit(3)")))
        self.assert_points(self.grade("--lessons", "1", **how)["prober"], 1, 1)

    def test_a_worker_for_timing_links_inside_it(self):
        if not (nvcc := shutil.which("nvcc")):
            self.skipTest("nvcc is not on PATH")
        harness, work = built_harness(), self.folder / "work"
        (work / "gpu").mkdir(parents=True)
        walls = sandbox.Bubblewrap(one_file.needed_to_build(harness), [paths.ROOT])
        built = build_worker(
            harness,
            real_lesson(3).solution_file,
            Flavour.GPU,
            work / "gpu",
            sandbox=walls.prefix(work, sandbox.COMPILING),
            cuda=CudaTools(Path(nvcc), Gpu("linking needs none", 75)),
        )
        self.assertTrue(built.program.exists())

    def test_endless_loop(self):
        files = answer(1)
        ((name, source),) = files.items()
        endless = source.replace("void step() override {", "void step() override { for (;;) {}")
        self.assert_costs_only_that_lesson({name: endless}, "loop")

    def test_crash(self):
        self.assert_costs_only_that_lesson(answer(1, at_start("std::raise(SIGSEGV)")), "crashes")

    def test_early_exit_after_printing_passed(self):
        cheat = at_start('std::puts("[  PASSED  ] passed"); std::exit(0)')
        self.assert_costs_only_that_lesson(answer(1, cheat), "exits with status 0")

    def test_flood_of_output(self):
        self.assert_costs_only_that_lesson(answer(1, at_start(f"{FLOOD}; _exit(0)")), "passed")
        self.assertLess(len(self.feedback("culprit")), 20_000)
        self.assertNotIn("\033", self.feedback("culprit"))

    def test_including_the_solution(self):
        (name,) = answer(1)
        include = f'#include "{real_lesson(1).solution_file}"\n'
        self.assert_costs_only_that_lesson({name: include}, "No such file")

    def test_including_an_endless_file(self):
        self.assert_costs_only_that_lesson(answer(1, '#include "/dev/zero"'), "does not compile")

    def test_nothing_private_can_be_read(self):
        self.hand_in("neighbour", {"notes.txt": "private"})
        private = (
            real_lesson(1).solution_file,
            real_lesson(2).student_file,
            paths.ROOT / "common/life/reference.cpp",
            paths.ROOT / "tests/lessons",
            self.folder / "class/neighbour/notes.txt",
            self.folder / "out/run.json",
        )
        attempts = [f"access({json.dumps(str(path))}, F_OK) == 0" for path in private]
        attempts.append('std::getenv("SECRET_TOKEN")')
        self.assert_impossible(" || ".join(attempts), env={**os.environ, "SECRET_TOKEN": "1"})

    def test_nothing_can_be_written(self):
        places = ("here", "../difference.png", "/tmp/file", "/dev/shm/file", "/file")
        self.assert_impossible(" || ".join(f'creat("{place}", 0600) >= 0' for place in places))

    def test_there_is_no_network(self):
        with socket.create_server(("127.0.0.1", 0)) as server:
            self.assert_impossible(
                "[] { sockaddr_in to{}; to.sin_family = AF_INET;"
                f"to.sin_port = htons({server.getsockname()[1]});"
                "to.sin_addr.s_addr = htonl(INADDR_LOOPBACK);"
                "int from = socket(AF_INET, SOCK_STREAM, 0);"
                "return connect(from, (sockaddr*)&to, sizeof to) == 0; }()"
            )

    def test_memory_and_processes_are_limited(self):
        flags = "MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE"
        memory = f"mmap(nullptr, 3ul << 30, PROT_WRITE, {flags}, -1, 0) != MAP_FAILED"
        # A child that nobody waits for still counts, so this needs no running processes.
        forks = "for (int i = 0; i < 40; ++i) { int p = fork(); if (p < 0) return false; "
        self.assert_impossible(f"{memory} || [] {{ {forks} if (!p) _exit(0); }} return true; }}()")
