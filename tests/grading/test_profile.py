"""`./course profile`, on programs whose counts can be worked out on paper."""

import json
import re

from class_support import FolderTest, real_lesson, write_tree
from emulator_driver import cuda_emulate
from exec_support import skip_without_nvcc, without_nvcc

from grading.profile.analysis import Profile
from grading.profile.gpus import find_gpu, load_gpus
from grading.profile.measuring import matched
from grading.profile.programs import profile_program
from grading.profile.running import Budgets, Options
from grading.programs.program import Program
from grading.system import paths
from grading.system.errors import CourseError
from grading.toolchain.ptx import find_toolkit

PICTURED = paths.ROOT / "tests/programs/pictured.cu"
SECTORS = paths.ROOT / "tests/programs/sectors.cu"
# Block b makes b % 64 loads in each of its 4 warps, and then adds 1 to the total.
UNEVEN = """\
#include <cstdio>
__global__ void uneven(const int* in, int* total) {
  int sum = 1;
  for (int i = 0; i < blockIdx.x % 64; ++i) sum += in[i * 128 + threadIdx.x];
  if (threadIdx.x == 0 || sum != 1) atomicAdd(total, sum);
}
int main() {
  int *in, *total;
  cudaMalloc(&in, 1 << 15);
  cudaMemset(in, 0, 1 << 15);
  cudaMallocManaged(&total, 4);
  *total = 0;
  for (int launch = 0; launch < 3; ++launch) uneven<<<6400, 128>>>(in, total);
  cudaDeviceSynchronize();
  return *total != 3 * 6400;
}
"""
# Each block waits for the one before it, as in CUB's scans.
CHAIN = """\
__global__ void chain(volatile int* done) {
  while (threadIdx.x == 0 && *done != blockIdx.x) {}
  if (threadIdx.x == 0) *done = blockIdx.x + 1;
}
int main() {
  int* done;
  cudaMallocManaged(&done, 4);
  *done = 0;
  chain<<<20000, 64>>>(done);
  cudaDeviceSynchronize();
  return *done != 20000;
}
"""
HISTOGRAM = """\
__global__ void bin(const unsigned char* in, int* bins, int n) {
  __shared__ int own[256];
  own[threadIdx.x] = 0;
  __syncthreads();
  for (int i = blockIdx.x * 256 + threadIdx.x; i < n; i += gridDim.x * 256)
    atomicAdd(&own[in[i] + i % 256], 1);
  __syncthreads();
  atomicAdd(&bins[threadIdx.x], own[threadIdx.x]);
}
int main() {
  unsigned char* in;
  int* bins;
  cudaMalloc(&in, 1 << 20);
  cudaMalloc(&bins, 1024);
  cudaMemset(in, 0, 1 << 20);
  cudaMemset(bins, 0, 1024);
  for (int blocks : {4096, 8}) bin<<<blocks, 256>>>(in, bins, 1 << 20);
  cudaDeviceSynchronize();
}
"""
WHOLE_DEVICE = """\
#include <cooperative_groups.h>
#include <cstdio>
__device__ __noinline__ void meet(int* total) {
  if (threadIdx.x == 0) atomicAdd(total, 1);
  cooperative_groups::this_grid().sync();
}
__global__ void together(int* total) { meet(total); }
int main() {
  int multiprocessors, each, *total;
  cudaDeviceGetAttribute(&multiprocessors, cudaDevAttrMultiProcessorCount, 0);
  cudaOccupancyMaxActiveBlocksPerMultiprocessor(&each, together, 1024, 0);
  cudaMallocManaged(&total, 4);
  *total = 0;
  void* arguments[] = {&total};
  cudaLaunchCooperativeKernel((void*)together, multiprocessors * each, 1024, arguments);
  cudaDeviceSynchronize();
  std::printf("%d blocks\\n", *total);
  cudaFree(total);
}
"""


def line_of(text, file=PICTURED):
    (number,) = (n for n, line in enumerate(file.read_text().splitlines(), 1) if text in line)
    return number


class ProfileTest(FolderTest):
    def setUp(self):
        skip_without_nvcc(self)
        super().setUp()

    def profile(self, *words, status=0):
        self.finished = self.course("profile", "--json", "--no-gpu", *words, status=status)
        self.document = json.loads(self.finished.stdout)
        return {kernel["name"]: kernel for kernel in self.document["kernels"]}


class Counts(ProfileTest):
    def test_each_launch_and_each_line(self):
        kernels = self.profile(PICTURED)
        self.assertEqual(list(kernels), ["transpose", "every_third", "blur", "reverse"])
        self.assertEqual((self.document["format"], self.document["findings"]), (1, []))
        requests = 9 * 8 * 4
        expected = {
            "global_load_requests": requests,
            "global_load_sectors": 4 * requests,
            "shared_store_wavefronts": requests,
            "shared_load_requests": requests,
            "shared_load_wavefronts": 32 * requests,
            "shared_load_conflicts": 31 * requests,
            "active_lanes": 32,
            "shared_bytes": 4096,
            "occupancy": 100,
            "blocks_counted": 9,
            "measured_us": None,
        }
        transpose = kernels["transpose"]
        self.assertEqual({key: transpose[key] for key in expected}, expected)
        conflicts = {one["line"] for one in transpose["lines"] if one["shared_load_conflicts"]}
        self.assertEqual(conflicts, {line_of("tile[threadIdx.x][row]")})
        advice = transpose["advice"]
        self.assertEqual((advice["cause"], {advice["line"]}), ("bank-conflicts", conflicts))
        self.assertEqual(kernels["every_third"]["global_load_sectors"], 24)
        # In the second round, 20 lanes of warp 1 have an element left to load.
        self.assertGreaterEqual(kernels["blur"]["divergent_branches"], 72)
        self.assertLess(kernels["blur"]["active_lanes"], 32)

    def test_the_page_on_it_shows_what_it_prints(self):
        self.folder = paths.ROOT
        printed = self.course(
            "profile", "docs/transpose.cu", "--no-gpu", "--kernel", "direct"
        ).stdout
        page = (paths.ROOT / "docs/profile.md").read_text()
        for line in re.findall(r"```text\n(.*?)```", page, re.DOTALL)[0].splitlines():
            if line.strip() != "...":
                self.assertIn(line, printed.splitlines())
        self.profile("docs/transpose.cu")
        causes = [one["advice"]["cause"] for one in self.document["kernels"]]
        self.assertEqual(causes[:2], ["uncoalesced", "bank-conflicts"])
        times = [one["estimated_us"] for one in self.document["kernels"]]
        self.assertEqual(times, sorted(times, reverse=True))

    def test_a_file_reads_alike_however_it_is_saved(self):
        text = PICTURED.read_text().replace("\n", "\r\n").replace("  ", "\t")
        write_tree(self.folder, {"é, $x/my file.cu": f"\ufeff{text}// \x1b[31m"})
        printed = self.course(
            "profile", "é, $x/my file.cu", "--no-gpu", "--kernel", "every_third"
        ).stdout
        self.assertRegex(printed, rf" >? *{line_of('3 * threadIdx.x')} +out\[threadIdx.x\] = in")
        self.assertIn("é, $x/my file.cu", printed)
        self.assertNotRegex(printed, "[\r\t\x1b]|Kernel blur")

    def test_a_kernel_may_call_into_another_file(self):
        files = {
            "main.cu": "__device__ void put(int*);\n__global__ void top(int* p) { put(p); }\n"
            "int main() { int* p; cudaMalloc(&p, 1024); top<<<2, 32>>>(p); cudaFree(p); }",
            "put.cu": "__device__ void put(int* p) {\n  p[threadIdx.x * 8] = 0;\n}",
        }
        write_tree(self.folder, files)
        lines = self.profile(*files)["top"]["lines"]
        stores = [
            (one["file"], one["line"], one["global_store_sectors"])
            for one in lines
            if one["global_store_requests"]
        ]
        self.assertEqual(stores, [("put.cu", 2, 64)])

    def test_the_program_sees_the_named_gpu_and_keeps_its_output_apart(self):
        write_tree(self.folder, {"main.cu": WHOLE_DEVICE})
        self.assertEqual(self.profile("main.cu")["together"]["grid"], [264, 1, 1])
        self.assertIn("264 blocks\n", self.finished.stderr)
        self.assertEqual(self.profile("main.cu", "--estimate-for", "T4")["together"]["grid"][0], 40)
        self.assertFalse(self.document["estimate_is_validated"])
        self.assertIn(
            "T4 (not validated)",
            self.course("profile", "main.cu", "--no-gpu", "--estimate-for=t4").stdout,
        )

    def test_a_mistake_is_reported_with_its_scene(self):
        self.assertIn("reverse", self.profile(PICTURED, "--", "race", status=1))
        scene = next(one["scene"] for one in self.document["findings"] if "race" in one["cause"])
        reader, writer = sorted(scene["actors"], key=lambda actor: actor["writes"])
        self.assertEqual((63 - reader["thread"], writer["thread"]), (scene["offset"] / 4,) * 2)
        self.assertNotIn("reverse", self.profile(PICTURED, "--", "overrun", status=1))
        self.assertEqual(self.document["findings"][0]["scene"]["offset"], 256)


class Sampling(ProfileTest):
    def sampled(self, text, *budgets):
        program = Program((write_tree(self.folder, {"main.cu": text}) / "main.cu",))
        options = Options(find_gpu("h100"), Budgets(*budgets))
        return profile_program(program, find_toolkit(), [], options)

    def test_a_sample_stands_for_the_rest_which_run_if_they_can(self):
        whole, _ = self.sampled(UNEVEN, 1e12, 1e12, 0)
        self.assertEqual(whole.launches[0][1].counts.total["global_load_requests"], 6400 * 4 * 31.5)
        self.assertTrue(whole.recording.checked_races)
        for unwatched, status in ((1e12, 0), (0, 1)):
            profile, ended = self.sampled(UNEVEN, 4e5, 5e5, unwatched)
            self.assertEqual((ended, profile.has_skipped), (status, bool(status)))
            self.assertFalse(profile.recording.checked_races)
            self.assertEqual(
                [one["cause"] for one in profile.recording.findings if one["cause"] != "leak"], []
            )
            (first, kernel), _, (last, _) = profile.launches
            self.assertLess(first.blocks_watched, 640)
            self.assertEqual(last.blocks_watched, 0)
            self.assertAlmostEqual(
                kernel.counts.total["global_load_requests"] / (6400 * 4 * 31.5), 1, delta=0.1
            )
            self.assertEqual(kernel.counts.total["global_reduction_requests"], 6400)

    def test_blocks_that_wait_for_each_other_are_never_skipped(self):
        profile, status = self.sampled(CHAIN, 1e4, 1e12, 0)
        self.assertEqual((status, profile.has_skipped), (0, False))
        self.assertLess(profile.launches[0][0].blocks_watched, 2000)


class Lessons(ProfileTest):
    def test_only_the_generations_and_the_queries_are_profiled(self):
        kernels = self.profile("10", "--solution", "--size", "640x480", "--generations", "2")
        names = [kernel["name"] for kernel in self.document["kernels"]]
        self.assertEqual((names.count("step_kernel"), self.document["findings"]), (2, []))
        self.assertEqual(kernels["step_kernel"]["global_load_requests"], 9 * 640 * 480 / 32)
        self.assertTrue(any(kernel["shared_atomic_requests"] for kernel in kernels.values()))
        self.profile(real_lesson(3).solution_file, "--size", "2000")
        self.assertEqual(self.document["advice"]["cause"], "pageable-transfers")


class Histograms(ProfileTest):
    def test_each_grid_has_its_own_advice_on_the_line_to_blame(self):
        write_tree(self.folder, {"bins.cu": HISTOGRAM})
        said = self.course("profile", "--no-gpu", "bins.cu").stdout
        for expected in (
            *("Kernel bin: 4096 blocks of 256 threads\n", "Kernel bin: 8 blocks of 256 threads\n"),
            *("Atomics queue in global memory, at bins.cu:8\n", "use fewer blocks"),
            "Too few threads",
        ):
            self.assertIn(expected, said)


class Refusals(ProfileTest):
    def test_each_names_its_cause(self):
        write_tree(
            self.folder,
            {"a.cu": "int main() {}", "dies.cu": "#include <unistd.h>\nint main() { _exit(3); }"},
        )
        for words, cause in {
            "01": "has no kernel",
            "99": "there is no lesson",
            "absent.cu": "there is no file",
            "a.cu --solution": "is for a lesson",
            "03 -DX": "a lesson takes no",
            "03 --wrap": "only dead edges",
            "a.cu --html a.cu": "ends in .html",
            "a.cu --estimate-for h900": "h100, a100",
            "dies.cu": "status 3 before",
            f"{PICTURED} --kernel nothing": "only ",
        }.items():
            with self.subTest(words):
                self.assertIn(cause, self.course("profile", *words.split(), status=1).stderr)
        for words in ("--size 0x4", "--size 99999x99999", "--block 1,2,3,4", "--generations x"):
            self.assertIn("needs", self.course("profile", "03", *words.split(), status=2).stderr)
        self.assertIn("no kernel ran", self.course("profile", "a.cu").stderr)
        said = self.course("profile", "a.cu", status=1, env=without_nvcc(self), input="").stderr
        self.assertIn("./course setup --with nvcc", said)

    def test_a_gpus_times_count_only_for_the_same_launches(self):
        options = Options(find_gpu("h100"))
        profile, _ = profile_program(Program((PICTURED,)), find_toolkit(), [], options)
        first = Profile(profile.gpu, profile.recording, profile.launches[:2])
        listing = "2500 _Z9transposePKfPf\n1000 _Z11every_thirdPKfPf\n"
        self.assertEqual(matched(first, listing, "A GPU").times, [2.5, 1])
        for other in (listing * 2, listing.replace("transpose", "blur")):
            self.assertRaisesRegex(CourseError, "other launches", matched, first, other, "A GPU")


class WithoutNvcc(FolderTest):
    def test_the_source_executor_counts_the_sectors_of_lanes_that_loop_unalike(self):
        self.stand_in("g++20", 'exec g++ "$@" -std=c++20')  # As the emulator's own headers need.
        flags = [f"-I{paths.ROOT / 'common'}", "--compiler=tools/bin/g++20"]
        printed = cuda_emulate("run", SECTORS, *flags, cwd=self.folder).stdout
        expected = "triangle 32 80\nnested 16 40\nthrough_calls 3 9\nwith_continue 8 24\n"
        self.assertEqual(printed, expected)

    def test_only_the_h100_is_called_validated(self):
        validated = [key for key, gpu in load_gpus().items() if "not validated" not in gpu.label]
        self.assertEqual(validated, ["h100"])
