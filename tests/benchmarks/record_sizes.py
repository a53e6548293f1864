"""Times both record kernels at many sizes on this machine's GPU, for the docs.

From the top of the course: python3 -m tests.benchmarks.record_sizes, then python3 -m tests.figures
"""

import json
import re
import subprocess
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from grading.lessons.edits import read_edits
from grading.lessons.manifest import find_lesson, load_course
from grading.lessons.starter import read_source
from grading.system import paths
from grading.system.cores import usable_cores
from grading.system.files import write_atomically

RECORDING = paths.ROOT / "docs/h100-sizes.json"
GENERATIONS = 1024
SIDES = (256, 512, 1024, 1300, 1536, 2048, 2500, 3000, 4096, 5000, 6144, 8192, 9000, 10000, 12288)
SIDES += (16384, 30000, 65536)
OBLONGS = ((1920, 1080), (32768, 512), (512, 32768), (7680, 4320), (65536, 2048), (2048, 65536))
BOARDS = [*((side, side) for side in SIDES), *OBLONGS]
FOR_EXPERIMENTS = [(1024, 1024), (4096, 4096)]
SHARED = [f"common/life/{name}.cpp" for name in ("board", "cores", "soup", "thread_pool")]
ROW = re.compile(r"(\d+) x (\d+), (\w+), .* Tcups, ([\d.]+) ms .*, verified")


def versions():
    """For each, its lesson, its name, its source and its boards."""
    course = load_course()
    large, small = (find_lesson(course, number).solution_file for number in ("14", "14b"))
    source = read_source(small)
    yield "14", "solution", read_source(large), BOARDS
    yield "14b", "solution", source, [one for one in BOARDS if one[0] * one[1] <= 16384**2]
    for edit in read_edits(small.with_name("experiments.edits")):
        yield "14b", edit.name, edit.apply(source), FOR_EXPERIMENTS


def built(source, program):
    program.with_suffix(".cu").write_text(source)
    nvcc = ["nvcc", "-std=c++20", "-O3", "-arch=native", "-Icommon", "-o", program]
    files = ["tests/benchmarks/record.cu", program.with_suffix(".cu"), *SHARED]
    subprocess.run([*nvcc, *files], cwd=paths.ROOT, check=True)
    return program


def measured(program, boards):
    """The program fails if a board that it timed is wrong."""
    words = [str(figure) for board in boards for figure in (*board, GENERATIONS)]
    printed = subprocess.check_output([program, *words], text=True)
    rows = [
        {"width": int(width), "height": int(height), "edges": edges, "ms": float(ms)}
        for width, height, edges, ms in ROW.findall(printed)
    ]
    return printed.splitlines()[0], rows


def record(folder):
    wanted = list(versions())
    with ThreadPoolExecutor(usable_cores()) as pool:
        builds = [pool.submit(built, one[2], folder / str(i)) for i, one in enumerate(wanted)]
    rows = []
    for (lesson, version, _, boards), build in zip(wanted, builds, strict=True):
        gpu, timed = measured(build.result(), boards)
        rows += [{"lesson": lesson, "version": version, **row} for row in timed]
    return {"format": 1, "gpu": gpu, "generations": GENERATIONS, "rows": rows}


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        text = json.dumps(record(Path(scratch))).replace(' {"lesson"', '\n{"lesson"')
    write_atomically(RECORDING, f"{text}\n".encode())
