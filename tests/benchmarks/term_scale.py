"""Measures `./course term` on made-up results folders. It is no test.

From the top of the course:

    PYTHONPATH=tests/grading python3 -m tests.benchmarks.term_scale 60 600
"""

import argparse
import os
import subprocess
import tempfile
import time
import zipfile
from pathlib import Path

from term_support import COURSE, canvas_roster, on_canvas, rows_of, write, write_results

from grading.lessons.manifest import find_lesson
from grading.system import paths


def write_assignment(folder, number, size):
    """With written answers, a ranking and a download. One in ten is late."""
    lesson, students = find_lesson(COURSE, number), [on_canvas(n + 1) for n in range(size)]
    text = "".join(f"## {n}\n{n}a = 42\n{'A sentence of the answer. ' * 15}\n" for n in (1, 2, 3))
    answers = {each: {f"lessons/{lesson.name}/answers.md": text} for each in students}
    write_results(folder / number, number, dict.fromkeys(students, 1), students[::10], answers)
    times = "".join(f"{s.name},{s.id},{lesson.name},0.{s.id},H100\n" for s in students)
    write(folder / number / "times.csv", f"student,id,lesson,ms,estimated_for\n{times}")
    late = "".join(f"{each.id},2026-10-{number} 23:59\n" for each in students[::10])
    write(folder / f"{number}.csv", f"student,submitted\n{late}")
    with zipfile.ZipFile(folder / f"{number}.zip", "w") as download:
        for each in students:
            download.writestr(f"{each.name}_{each.id}_8{each.id}_submission.zip", "")
    return (
        f"[assignment {number}]\nlessons = {number}\nweight = 1\ndue = 2026-10-{number} 12:00\n"
        f"results = {number}\nsubmissions = {number}.zip\ntimes = {number}.csv\n"
        "points per question = 2\n"
    )


def measured(file):
    started = time.monotonic()
    with subprocess.Popen([paths.ROOT / "course", "term", file], stdout=subprocess.DEVNULL) as run:
        _, status, usage = os.wait4(run.pid, 0)
    if status != 0:
        raise SystemExit("./course term failed")
    seconds, own = time.monotonic() - started, usage.ru_utime + usage.ru_stime
    return f"{seconds:.1f} s, {own:.1f} core-seconds, {usage.ru_maxrss / 1024:.0f} MiB"


def measure(folder, size):
    write(folder / "roster.csv", canvas_roster(size))
    write(
        folder / "term.ini",
        "[term]\nformat = 1\ntime zone = Europe/Berlin\nroster = roster.csv\ngrace days = 1\n"
        "penalty per day = 10%\n"
        + "".join(write_assignment(folder, number, size) for number in ("03", "04", "05")),
    )
    print(f"{size} students, before marking:", measured(folder / "term.ini"))
    for sheet in folder.glob("term-marks/assignments/*/written.csv"):
        write(sheet, sheet.read_bytes().replace(b",,,,2,", b",1,,,2,"))
    print(f"{size} students, marked:", measured(folder / "term.ini"))
    if not all(row["total"] for row in rows_of(folder / "term-marks/gradebook.csv")):
        raise SystemExit("a total is blank")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("students", type=int, nargs="+")
    for size in parser.parse_args().students:
        with tempfile.TemporaryDirectory() as scratch:
            measure(Path(scratch), size)


if __name__ == "__main__":
    main()
