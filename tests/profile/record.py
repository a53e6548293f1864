"""Records what Nsight Compute counts in the kernels beside this file, and how long they take.

    PYTHONPATH=.:tests/grading python3 tests/profile/record.py [NAME...]

It needs an H100, nvcc and ncu, and rewrites NAME.json for each NAME.cu. The name slow_answers
stands for two right but slow answers to lessons, which `./course profile` itself times.
"""

import csv
import json
import statistics
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from answers import known

from grading.profile.metrics import NSIGHT_NAMES
from grading.system import paths

HERE = Path(__file__).parent
# Not compared. They tell why an estimate is off.
TRAFFIC = {"dram_bytes": "dram__bytes.sum", "l2_sectors": "lts__t_sectors_srcunit_tex.sum"}


def output_of(*command):
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def counted(program, size, names):
    flags = ["--csv", "--page=raw", "--print-units=base", f"--metrics={','.join(names.values())}"]
    flags += ["--clock-control=none", "--cache-control=none"]
    lines = output_of("ncu", *flags, program, size).splitlines()
    _units, *rows = csv.DictReader(line for line in lines if line.startswith('"'))
    return [{key: float(row[name].replace(",", "")) for key, name in names.items()} for row in rows]


def record(program):
    timed = [line.split("|")[1:] for line in output_of(program, "timed").splitlines()]
    small, large = counted(program, "small", NSIGHT_NAMES), counted(program, "large", TRAFFIC)
    cases = [
        json.dumps({"problem": problem, "version": version, "us": float(us), **more, "ncu": counts})
        for (problem, version, us), counts, more in zip(timed, small, large, strict=True)
    ]
    gpu = output_of("nvidia-smi", "--query-gpu=name", "--format=csv,noheader").strip()
    nvcc = output_of("nvcc", "--version").rpartition(", V")[2].split()[0]
    listed = ",\n".join(cases)
    text = f'{{"gpu": "{gpu}", "nvcc": "{nvcc}", "cases": [\n{listed}\n]}}\n'
    (HERE / f"{program.name}.json").write_text(text)


def record_slow_answers(folder):
    cases = []
    for answer in known("variations"):
        if answer.name in ("12_a_loop_over_the_bits", "13_a_column_in_local_memory"):
            (file := Path(folder, answer.lesson.file)).write_text(answer.text())
            case = {"answer": answer.name}
            for key, which in (("us", f"--file={file}"), ("solution_us", "--solution")):
                words = [paths.ROOT / "course", "profile", answer.lesson.number, which, "--json"]
                profile = json.loads(output_of(*words))
                case[key] = statistics.median(one["measured_us"] for one in profile["kernels"])
            cases.append(case)
    recording = {"gpu": profile["measured_on"], "cases": cases}
    (HERE / "slow_answers.json").write_text(json.dumps(recording, indent=1) + "\n")


def build(program):
    flags = ["-std=c++17", "-O2", "-arch=native", f"-I{paths.ROOT / 'common'}"]
    output_of("nvcc", *flags, HERE / f"{program.name}.cu", "-o", program)
    return program


if __name__ == "__main__":
    names = sys.argv[1:] or [*(source.stem for source in HERE.glob("*.cu")), "slow_answers"]
    with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor() as pool:
        programs = [Path(folder, name) for name in names if name != "slow_answers"]
        for built in list(pool.map(build, programs)):
            record(built)
        if "slow_answers" in names:
            record_slow_answers(folder)
