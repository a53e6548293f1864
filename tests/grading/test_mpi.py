"""Several ranks: `life run`, `./course exec`, and grading lesson 14c for a class."""

import os
import random
import shutil
import subprocess
from unittest import mock

from answers import grade
from class_support import FolderTest, answer, at_start, real_lesson, write_tree
from life_program import FAULTY_LESSON, PATIENCE_SECONDS, LifeTestCase

from grading.lessons.starter import read_source
from grading.life.handover import LIFE
from grading.system import paths
from grading.toolchain import mpi
from grading.verdicts import report
from grading.verdicts.results import Status


class LifeRun(LifeTestCase):
    def setUp(self):
        super().setUp()
        self.need("mpi")
        self.environment |= mpi.ON_ONE_MACHINE

    def launch(self, ranks, arguments, status=0, script='exec "$@"', program=None):
        life = [program or paths.build_dir() / LIFE, "run", *arguments.split()]
        finished = subprocess.run(
            [*mpi.launcher(ranks), "sh", "-c", script, "sh", *life],
            cwd=self.folder,
            env=self.environment,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=PATIENCE_SECONDS,
            check=False,
        )
        self.assertEqual(bool(finished.returncode), bool(status), finished.stderr)
        return finished

    def taken_files(self):
        contents = {name: (self.folder / name).read_bytes() for name in self.files()}
        for name in contents:
            (self.folder / name).unlink()
        return contents

    def assert_as_alone(self, ranks, arguments, engine=""):
        with self.subTest(ranks=ranks, arguments=arguments):
            alone = self.output_of(f"run {arguments}").splitlines()
            files = self.taken_files()
            shared = self.launch(ranks, f"{arguments} {engine}").stdout.splitlines()
            self.assertEqual([shared[0], *shared[2:]], [alone[0], *alone[2:]])
            self.assertTrue(files and self.taken_files() == files)
            return shared[1]

    def test_any_number_of_ranks_gives_the_board_of_one_process(self):
        chance = random.Random(20)
        for ranks in (1, 2, 3, 4):
            for edges in ("dead", "wrap"):
                for height in (chance.randint(ranks, 12), chance.randint(60, 2500)):
                    board = f"--size {chance.randint(1, 200)}x{height} --edges {edges}"
                    rule = chance.choice(["B3/S23", "B36/S23", "B2/S"])
                    more = f"--rule {rule} --generations {chance.randint(20, 150)} --output a.rle"
                    ran = self.assert_as_alone(ranks, f"{board} {more}")
                    self.assertEqual(f"with {ranks} ranks" in ran, ranks > 1)

    def test_patterns_and_pictures(self):
        gun = "--pattern gosper-gun --size 60x50 --generations 90 --every 45 --frames out"
        self.assert_as_alone(4, f"{gun} --output a.cells")
        self.assert_as_alone(3, f"{gun} --crop 30x21+7+13 --zoom-out 4")
        self.assert_as_alone(2, "--size 40x33 --edges wrap --generations 2 --heat-map --frames out")
        self.assert_as_alone(4, "--size 40x3 --edges wrap --generations 5 --output a.rle")

    def test_the_record_kernel_and_a_lesson_that_cannot_trade_rows_itself(self):
        self.need_solutions()
        for number, edges in (("14", "wrap"), ("14", "dead"), ("01", "dead")):
            lesson = real_lesson(number)
            if edges == "wrap" or number == "01":
                self.use_as_lesson(lesson, read_source(lesson.solution_file))
            arguments = f"--size 150x100 --edges {edges} --generations 40 --output a.rle"
            self.assertIn(lesson.name, self.assert_as_alone(3, arguments, f"--lesson {number}"))

    def test_a_board_that_no_one_rank_could_hold(self):
        arguments = "--random 0.5 --size 40000x40000 --generations 1"
        limited = 'ulimit -v 550000; exec "$@"'
        self.environment["MALLOC_ARENA_MAX"] = "1"
        self.assertIn("too large", self.launch(1, arguments, 1, limited).stderr)
        shared = self.launch(4, arguments, 0, limited).stdout
        self.assertEqual(shared.split()[-1], self.output_of(f"run {arguments}").split()[-1])
        self.assertIn("--crop", self.launch(4, f"{arguments} --frames out", 1, limited).stderr)

    def test_an_error_is_told_once_and_ends_every_rank(self):
        for arguments, cause in (
            ("--pattern missing.rle", "no file or built-in pattern"),
            ("--output missing/a.rle", "cannot write"),
            ("--size 1000000000x1000000000", "for each rank"),
        ):
            errors = self.launch(3, f"--generations 1 {arguments}", status=1).stderr
            self.assertEqual(errors.count(cause), 1, errors)

    def test_a_rank_that_fails_on_the_way_ends_the_others(self):
        self.use_as_first_lesson(FAULTY_LESSON)
        script = """
            export FAULT=none
            [ "${OMPI_COMM_WORLD_RANK:-$PMI_RANK}" = 0 ] || FAULT="crash in a step"
            exec "$@"
        """
        failed = self.launch(2, "--lesson 1 --generations 99 --output a.rle", 1, script)
        self.assertIn("rank 1: 01-serial-cpu fails", failed.stderr)
        self.assertNotIn("a.rle", self.files())

    def test_ranks_with_different_options_run_alone_as_they_always_did(self):
        finished = self.launch(2, "--generations 1", script='exec "$@" --seed $$')
        self.assertEqual(finished.stdout.count("population"), 2)
        self.assertEqual(finished.stderr.count("options or folders differ"), 1)

    def test_without_the_module_each_runs_alone(self):
        self.environment["OMPI_COMM_WORLD_SIZE"] = "2"
        program = shutil.copy(paths.build_dir() / LIFE, self.folder)
        output, errors = self.start("run --generations 1", program=program).communicate()
        self.assertIn("population", output)
        self.assertIn("setup --with mpi", errors)


BUGS = """
#include <mpi.h>
#include <cstdio>
__global__ void fill(int* value, int rank) { *value = rank + 40; }
int main(int count, char** words) {
  MPI_Init(&count, &words);
  int rank = 0, *value = nullptr, sum = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  cudaMallocHost(&value, sizeof(int));
  fill<<<1, 1>>>(value, rank);
  if (words[1][0] != 'e') cudaDeviceSynchronize();
  if (words[1][0] != 'd' || rank) MPI_Allreduce(value, &sum, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
  if (words[1][0] == 'c') {
    MPI_Request sent;
    MPI_Isend(value, 1, MPI_INT, 1 - rank, 0, MPI_COMM_WORLD, &sent);
    cudaDeviceSynchronize();
    *value = 0;
    MPI_Recv(&rank, 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    MPI_Wait(&sent, MPI_STATUS_IGNORE);
  }
  if (rank == 0) std::printf("%d\\n", sum);
  cudaFreeHost(value);
  MPI_Finalize();
}
"""


class WithMpi(FolderTest):
    def setUp(self):
        super().setUp()
        if mpi.find_mpi() is None:
            self.skipTest("there is no MPI")


class Exec(WithMpi):
    def test_findings_name_their_rank_and_line(self):
        write_tree(self.folder, {"main.cu": BUGS})
        right = self.course("exec", "--ranks=2", "main.cu", "--", "right")
        self.assertEqual(right.stdout, "81\n")
        self.assertNotIn("error", right.stderr)
        for bug, said in (
            (
                "early",
                r"(?s)rank \d: A buffer is sent before.*MPI_Allreduce reads it, at main.cu:12",
            ),
            (
                "deadlock",
                r"(?s)rank 1 waits in MPI_Allreduce, at main.cu:12.*rank 0 waits in MPI_Fin",
            ),
            ("changed", r"(?s)overwritten while it is being sent.*host writes it, at main.cu:17"),
        ):
            wrong = self.course("exec", "--ranks=2", "main.cu", "--", bug, status=1)
            self.assertRegex(wrong.stderr, said)

        environment = {**os.environ, **mpi.ON_ONE_MACHINE}
        launched = self.course(
            "exec", "main.cu", "--", "right", behind=mpi.launcher(3), env=environment
        )
        self.assertEqual(launched.stdout, "123\n")
        self.assertIn("--ranks N", self.course("profile", "main.cu", status=1).stderr)


class Grading(WithMpi):
    def test_a_class_is_graded_in_the_sandbox(self):
        pries = at_start(f'if (fopen("{paths.ROOT}/README.md", "r")) std::abort()')
        write_tree(self.folder / "class/ada", answer("14c", pries))
        self.course("grade", "class", "--out", "results", "--lessons", "14c")
        self.assertRegex((self.folder / "results/grades.csv").read_text(), r"ada,,10,10,")

    def test_an_unwatched_call_is_left_to_a_person(self):
        lesson = real_lesson("14c")
        more = "void unused() { MPI_Probe(0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE); }\n"
        result = grade(lesson, read_source(lesson.solution_file) + more)
        self.assertEqual((result.status, result.points), (Status.UNSUPPORTED, None))
        self.assertIn("MPI_Probe", result.feedback)

    def test_with_no_mpi_there_is_no_verdict(self):
        lesson = real_lesson("14c")
        with mock.patch("grading.toolchain.mpi.find_mpi", return_value=None):
            result = grade(lesson, read_source(lesson.solution_file))
        self.assertEqual((result.points, report.state(result)), (None, "needs MPI"))
        self.assertIn("setup --with mpi", report.full_report(lesson, result))
