"""`./course debug`, with gdb's commands on standard input."""

from class_support import FolderTest, write_tree

from grading.setup.requirements import OPTIONAL
from grading.system import paths

PICTURED = paths.ROOT / "tests/programs/pictured.cu"
LAST_STORE = """\
__global__ void clash(int* total) {
  const int own = 100 + threadIdx.x;
  *total = own;
  if (own == 0) atomicAdd(total, 1);
}
int main() {
  int* total;
  cudaMalloc(&total, SIZE);
  clash<<<1, 2>>>(total);
  cudaDeviceSynchronize();
}
"""


class Debug(FolderTest):
    def setUp(self):
        if not OPTIONAL["gdb"].is_usable():
            self.skipTest("there is no gdb; ./course setup --with gdb installs it")
        super().setUp()

    def debug(self, *words, typed=""):
        finished = self.course("debug", *words, input=typed.replace("; ", "\n") + "\nquit\n")
        said = finished.stdout + finished.stderr
        self.assertNotIn("Python", said)
        return said

    def test_it_stops_at_the_first_finding_in_the_threads_own_frame(self):
        typed = "print shift; continue; print tile[5]; info locals; backtrace; continue"
        said = self.debug(PICTURED, "--", "overrun", typed=typed)
        self.assertIn("Stopped in thread (0, 0, 0) of block (0, 0, 0), at pictured.cu:", said)
        self.assertIn("    | values[threadIdx.x] = tile[63 - threadIdx.x + shift];\n", said)
        for printed in ("$1 = 1\n", "$2 = 1\n", "waits = true\n", " in reverse (", "cannot go on"):
            self.assertIn(printed, said)
        self.assertNotIn("cuda_emulator", said)

    def test_a_race_in_a_threads_last_store_still_has_its_variables(self):
        write_tree(self.folder, {"my file.cu": LAST_STORE})
        said = self.debug("my file.cu", "-DSIZE=4", typed="print threadIdx.x; print own; continue")
        for printed in (
            "Race in global memory",
            "$1 = 1\n",
            "$2 = 101\n",
            "my file.cu:3\n    | *",
            "exited with code 01",
        ):
            self.assertIn(printed, said)

    def test_a_lesson_stops_in_the_chosen_thread_and_steps_over_a_barrier(self):
        typed = "next; next; next; next; print threadIdx; print top; print tile[0][0]"
        typed += "; cuda thread 5,1; cuda block 99; cuda-start; print threadIdx.y"
        said = self.debug("06", "--solution", "--block", "0,2", "--thread", "3,1", typed=typed)
        for printed in (
            "Stopped in thread (3, 1, 0) of block (0, 2, 0), at life.cu:",
            *("$1 = {x = 3, y = 1, z = 0}\n", "$2 = 16\n", "$3 = 0\n"),
            "Stopped in thread (5, 1, 0) of block (0, 2, 0)",
            "had a thread (0, 0, 0) of block (99, 0, 0). The one you left had gridDim (1, 9, 1)",
            "$4 = 1\n",
        ):
            self.assertIn(printed, said)

    def test_a_right_program_runs_to_its_end(self):
        said = self.debug(PICTURED)
        self.assertIn("The program has ended", said)
        self.assertNotIn("Stopped", said)

    def test_it_says_what_it_cannot_run(self):
        write_tree(self.folder, {"a.cu": "#include <cub/cub.cuh>\nint main() {}", "b.cu": ""})
        self.assertIn("only the CUDA of the lessons", self.course("debug", "a.cu", status=1).stderr)
        self.assertIn("one source file", self.course("debug", "a.cu", "b.cu", status=1).stderr)
