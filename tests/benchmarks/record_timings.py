"""Times the solutions on this machine's GPU, and saves the recording that the docs are made from.

From the top of the course:

    python3 -m tests.benchmarks.record_timings
    python3 -m tests.figures
"""

import json
import subprocess

from grading.system import paths
from grading.system.files import write_atomically
from grading.timings.recorded import RECORDING

BYTES = "--size 20000x20000 --generations 20"
BITS = "--generations 1024 --experiments"


def bench(options):
    command = [paths.ROOT / "course", "bench", "--solution", "--format=json", *options.split()]
    run = json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout)
    if problems := [f"{row['label']}: {row['problem']}" for row in run["rows"] if row["problem"]]:
        raise SystemExit("\n".join(problems))
    return run


if __name__ == "__main__":
    first = bench(f"{BYTES} --lessons 01-11,06b,09b --experiments")
    *block_sizes, _engine = bench(f"{BYTES} --lessons 09 --block-sizes 32,64,128,256,512")["rows"]
    for row in block_sizes:
        row["speedup"] = first["rows"][0]["seconds_per_generation"] / row["seconds_per_generation"]
    first["rows"][-1:-1] = block_sizes
    runs = [
        first,
        bench(f"{BITS} --lessons 12-14 --size 16384x16384"),
        bench(f"{BITS} --lessons 14 --size 65536x65536"),
        bench("--lessons 13,14,14b --runs 101"),
    ]
    for row in (row for run in runs for row in run["rows"] if "(solution)" not in row["label"]):
        row["timeline"] = None  # They are most of the file.
    text = json.dumps({"format": 2, "sweep": runs}, separators=(",", ":"))
    write_atomically(RECORDING, text.replace('{"name"', '\n{"name"').encode() + b"\n")
