"""Measures `./course grade` on a class of distinct submissions. It is no test.

From the top of a built course:

    perf stat -e task-clock python3 -m tests.benchmarks.grade_class 30 --lessons 02

perf gives the core-seconds. `time` would miss those of a worker that ends with its sandbox.
"""

import argparse
import os
import re
import subprocess
import tempfile
import time
from pathlib import Path

from grading.lessons.manifest import graded_lessons, load_lessons
from grading.system import paths


def write_class(folder, size, lessons):
    """A comment makes each file differ, so that no two students share a verdict."""
    for student in range(size):
        for lesson in lessons:
            file = folder / f"student-{student}" / "lessons" / lesson.name / lesson.file
            file.parent.mkdir(parents=True)
            file.write_bytes(lesson.solution_file.read_bytes() + b"// %d\n" % student)


def peak_mebibytes(process):
    """The most that the command's own process has held, which is the part that could grow."""
    peak = re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{process.pid}/status").read_text())
    return int(peak[1]) / 1024 if peak else 0


def measured(command):
    """The time and memory that the command takes, in words."""
    started, own = time.monotonic(), 0
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
        while not (ended := os.wait4(process.pid, os.WNOHANG))[0]:
            own = max(own, peak_mebibytes(process))
            time.sleep(0.02)
    _, status, usage = ended
    if status != 0:
        raise SystemExit("./course grade failed")
    seconds, largest = time.monotonic() - started, usage.ru_maxrss / 1024
    return f"{seconds:.1f} s, {own:.0f} MiB in the command, {largest:.0f} MiB in its largest part"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("students", type=int)
    parser.add_argument("--lessons", metavar="NN,NN")
    options = parser.parse_args()
    lessons = graded_lessons(load_lessons(), options.lessons)
    with tempfile.TemporaryDirectory() as scratch:
        submissions, out = Path(scratch, "class"), Path(scratch, "out")
        write_class(submissions, options.students, lessons)
        command = [paths.ROOT / "course", "grade", submissions, "--out", out]
        command += ["--lessons", ",".join(lesson.number for lesson in lessons)]
        print("First run:", measured(command))
        feedback = "".join(file.read_text() for file in out.glob("feedback/*/feedback.txt"))
        if feedback.count(": passed, ") != options.students * len(lessons):
            raise SystemExit("a solution did not pass")
        print("Rerun:", measured(command))


if __name__ == "__main__":
    main()
