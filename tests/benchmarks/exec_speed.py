"""Measures the speed and the memory of `./course exec`. It is no test, and needs nvcc.

From the top of a built course:

    python3 -m tests.benchmarks.exec_speed
"""

import os
import statistics
import subprocess
import tempfile
import time
from pathlib import Path
from types import SimpleNamespace

from grading.lessons.manifest import find_lesson, load_lessons
from grading.system import paths
from grading.toolchain.harness import built_harness

RUNS = 5
EXEC = [paths.ROOT / "course", "exec"]
HELLO = """#include <cstdio>
__global__ void greet() { printf("hello %d\\n", threadIdx.x + NUMBER); }
int main() { greet<<<1, 2>>>(); cudaDeviceSynchronize(); }
"""
# Only `advance` is timed, so the rest of a lesson's surroundings need do nothing.
AROUND_A_LESSON = """
#include <chrono>
#include <cstdio>
#include "life/board.hpp"
void life::Board::clear_padding() {}
void life::HostSimulation::load(const Board&) {}
void life::HostSimulation::store(Board&) {}
void life::HostSimulation::advance(int count) { while (count-- > 0) step(); }
int main() {
  const auto simulation = make_simulation({2048, 2048});
  const auto start = std::chrono::steady_clock::now();
  simulation->advance(GENERATIONS);
  const std::chrono::duration<double> time = std::chrono::steady_clock::now() - start;
  std::printf("%f", 2048.0 * 2048 * GENERATIONS / time.count() / 1e6);
}
"""


def run(*command):
    started = time.monotonic()
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        output = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
    if status != 0:
        raise SystemExit(f"{command} fails")
    return SimpleNamespace(
        output=output,
        seconds=time.monotonic() - started,
        cpu=usage.ru_utime + usage.ru_stime,
        memory=usage.ru_maxrss * 1024,
    )


def median(measure):
    """The first run may have to build, and is not counted."""
    return statistics.median([measure(number) for number in range(RUNS + 1)][1:])


def accesses(kind):
    command = [*EXEC, Path(__file__).with_name("accesses.cu"), "--", kind]
    run(*command)
    last = run(*command)
    count, own_bytes = map(int, last.output.split())
    rate = count / median(lambda _: run(*command).cpu) / 1e6
    memory = last.memory / own_bytes
    print(f"{kind}: {rate:.0f} million checked accesses a CPU second, {memory:.1f}x the memory")


def hello(folder):
    source = folder / "hello.cu"

    def edited(number, *command):
        source.write_text(HELLO.replace("NUMBER", str(number)))
        return run(*command, source).seconds

    nvcc = median(lambda number: edited(number, "nvcc", "-o", folder / "hello"))
    changed = median(lambda number: edited(number, *EXEC))
    unchanged = median(lambda _: run(*EXEC, source).seconds)
    print(f"hello: nvcc alone {nvcc:.2f} s, exec {changed:.2f} s, unchanged {unchanged:.2f} s")


def unchecked(folder, number, generations):
    source = folder / f"lesson-{number}.cu"
    source.write_text(
        find_lesson(load_lessons(), number).solution_file.read_text() + AROUND_A_LESSON
    )
    words = [source, "--unchecked", f"-I{paths.ROOT / 'common'}", f"-DGENERATIONS={generations}"]
    run(built_harness("emulator").rewriter, "build", *words, "-o", folder / "fast")
    fast = median(lambda _: float(run(folder / "fast").output))
    ptx = median(lambda _: float(run(*EXEC, *words).output))
    print(f"lesson {number}, million cells a second: source executor {fast:.0f}, PTX {ptx:.0f}")


if __name__ == "__main__":
    for kind in ("floats", "tiles", "bytes"):
        accesses(kind)
    with tempfile.TemporaryDirectory() as scratch:
        hello(Path(scratch))
        for lesson, count in (("03", 8), ("06", 4), ("12", 100)):
            unchecked(Path(scratch), lesson, count)
