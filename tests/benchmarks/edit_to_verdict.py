"""Measures how long `./course check` takes on a file that has changed. It is no test.

From the top of a built course:

    python3 -m tests.benchmarks.edit_to_verdict
"""

import shutil
import statistics
import subprocess
import time

from grading import paths
from grading.manifest import load_lessons

RUNS = 3


def seconds_to_verdict(lesson):
    # With nothing kept from earlier checks, the file is compiled again, as it is after an edit.
    shutil.rmtree(paths.build_dir() / "workers", ignore_errors=True)
    command = [paths.ROOT / "course", "check", lesson.name, "--solution"]
    started = time.monotonic()
    subprocess.run(command, stdout=subprocess.DEVNULL, check=True)
    return time.monotonic() - started


if __name__ == "__main__":
    print(f"The median of {RUNS} runs, {'with' if shutil.which('nvcc') else 'without'} nvcc")
    for lesson in load_lessons():
        seconds = statistics.median(seconds_to_verdict(lesson) for _ in range(RUNS))
        print(f"{lesson.name:<28}{seconds:.1f} s", flush=True)
