"""Times lesson 14c and `life run` under MPI on this machine's GPU, for the docs.

From the top of the course: python3 -m tests.benchmarks.record_ranks, then python3 -m tests.figures
"""

import json
import os
import re
import statistics
import subprocess
import tempfile
from pathlib import Path

from grading.lessons.edits import read_edits
from grading.lessons.manifest import find_lesson, load_course
from grading.lessons.starter import read_source
from grading.system import paths
from grading.system.files import write_atomically
from grading.toolchain import mpi

RECORDING = paths.ROOT / "docs/h100-ranks.json"
COURSE = str(paths.ROOT / "course")
SIDE, LARGEST = 20_000, 65_536
REPEATS = 3
# One rank on the strip that each of 8 or 64 GPUs would have, and on one that is all edge.
STRIPS = (SIDE // 8, SIDE // 64, 2)


def measured(command):
    """The median of the times per generation, and the population."""
    environment = {**os.environ, **mpi.PERMISSIONS}
    outputs = [subprocess.check_output(command, text=True, env=environment) for _ in range(REPEATS)]
    times = [float(re.search(r"([\d.]+) ms per generation", output)[1]) for output in outputs]
    (population,) = {int(re.search(r"population (\d+)", output)[1]) for output in outputs}
    return {"ms": statistics.median(times), "population": population}


def of_the_lesson(folder):
    solution = find_lesson(load_course(), "14c").solution_file
    (edit,) = read_edits(solution.with_name("experiments.edits"))
    (folder / "main.cu").write_text(edit.apply(read_source(solution)))
    for version, source in (("solution", solution), (edit.name, folder / "main.cu")):
        shared = [(ranks, SIDE) for ranks in (2, 3, 4) if version == "solution"]
        for ranks, height in (*((1, rows) for rows in (SIDE, *STRIPS)), *shared):
            command = [COURSE, "exec", "--gpu", f"--ranks={ranks}", source, "--", SIDE, height, 200]
            facts = {"version": version, "ranks": ranks, "width": SIDE, "height": height}
            yield facts | measured(list(map(str, command)))


def of_life_run():
    # The last two are the strips of 8 and 64 GPUs, with their halos.
    for ranks, height in (*((n, LARGEST) for n in (1, 2, 3, 4)), (1, 8192 + 512), (1, 1024 + 64)):
        options = f"--random 0.5 --edges wrap --size {LARGEST}x{height} --generations 8192"
        facts = {"version": "life run", "ranks": ranks, "width": LARGEST, "height": height}
        yield facts | measured([*mpi.launcher(ranks), COURSE, "run", *options.split()])


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        rows = [*of_the_lesson(Path(scratch)), *of_life_run()]
    populations = {(row["width"], row["height"], row["population"]) for row in rows}
    if len(populations) != len({(row["width"], row["height"]) for row in rows}):
        raise SystemExit(f"One board ends with two populations: {sorted(populations)}")
    text = json.dumps({"format": 1, "rows": rows}).replace(' {"version"', '\n{"version"')
    write_atomically(RECORDING, f"{text}\n".encode())
