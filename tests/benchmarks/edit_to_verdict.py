"""Measures how long `./course check` takes on a file that has changed. It is no test.

From the top of a built course:

    python3 -m tests.benchmarks.edit_to_verdict [LESSONS]     such as 03,07,14
"""

import shutil
import statistics
import subprocess
import sys
import time

from grading.lessons.manifest import load_lessons, named_lessons
from grading.system import paths

RUNS = 5


def seconds_to_verdict(lesson):
    """Until the points are shown, and until the command ends."""
    # With nothing kept from earlier checks, the file is compiled again, as it is after an edit.
    shutil.rmtree(paths.build_dir() / "workers", ignore_errors=True)
    command = [paths.ROOT / "course", "check", lesson.name, "--solution"]
    started = time.monotonic()
    with subprocess.Popen(command, stdout=subprocess.PIPE) as check:
        check.stdout.readline()
        shown = time.monotonic() - started
        check.stdout.read()
    if check.returncode != 0:
        raise SystemExit(f"the solution of {lesson.name} does not pass")
    return shown, time.monotonic() - started


if __name__ == "__main__":
    print(f"The median of {RUNS} runs, {'with' if shutil.which('nvcc') else 'without'} nvcc")
    print(f"{'':<28}{'verdict':>9}{'the end':>9}")
    for lesson in named_lessons(load_lessons(), sys.argv[1]) if sys.argv[1:] else load_lessons():
        runs = zip(*(seconds_to_verdict(lesson) for _ in range(RUNS)), strict=True)
        times = "".join(f"{statistics.median(seconds):>7.1f} s" for seconds in runs)
        print(f"{lesson.name:<28}{times}", flush=True)
