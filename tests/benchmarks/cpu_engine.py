"""Measures the CPU engine against Golly's `bgolly`, and on growing boards. It is no test.

From the top of a course in which `./course run` has built `life`:

    python3 -m tests.benchmarks.cpu_engine
"""

import argparse
import math
import re
import shutil
import subprocess
import tempfile
import time
from pathlib import Path

from grading.system import paths
from grading.system.cores import usable_cores

SIDE = 4096
GENERATIONS = 1000
# Nothing moves faster than a cell a generation, so no cell reaches the edge of this board.
SIDE_WITH_MARGIN = SIDE + 2 * GENERATIONS
MULTIPLES = (1, 2, 4, 10)
SECONDS_IN = {"ms": 1e-3, "s": 1}


def life(*options, generations=GENERATIONS):
    program = paths.build_dir() / "common" / "app" / "life"
    return [program, "run", "--generations", str(generations), *options]


def bgolly(pattern, *options, generations=GENERATIONS):
    """In one step and in silence: counting the population on the way would slow it."""
    steps = ["-m", str(generations), "-i", str(max(generations, 1))]
    return ["bgolly", "-a", "QuickLife", *steps, "-q", "-q", *options, pattern]


def output_of(command):
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout


def best_seconds(command, runs):
    times = []
    for _ in range(runs):
        started = time.monotonic()
        output_of(command)
        times.append(time.monotonic() - started)
    return min(times)


def live_cells(pattern):
    """The pattern's data as Golly writes it, which leaves out the dead margins."""
    on_plane = pattern.with_suffix(".plane.rle")
    write_without_grid(pattern, on_plane)
    cropped = pattern.with_suffix(".cropped.rle")
    output_of(bgolly(on_plane, "-o", cropped, generations=0))
    return cropped.read_text()


def write_without_grid(pattern, target):
    target.write_text(re.sub(r":P\d+,\d+", "", pattern.read_text(), count=1))


def require_same_cells(life_command, gollys_result):
    ours = gollys_result.with_name("ours.rle")
    output_of([*life_command, "--output", ours])
    if live_cells(ours) != live_cells(gollys_result):
        raise SystemExit("life and bgolly end with different cells")


def print_comparison(workload, ours, gollys):
    print(f"| {workload} | {ours:.2f} | {gollys:.2f} | {gollys / ours:.1f}x |", flush=True)


def compare_with_bgolly(folder, runs, with_bounded_grid):
    grid, plane, result = folder / "grid.rle", folder / "plane.rle", folder / "golly.rle"
    soup = ["--random", "0.5", "--size", f"{SIDE}x{SIDE}"]
    output_of(life(*soup, "--output", grid, generations=0))
    write_without_grid(grid, plane)
    on_grid = life("--pattern", grid)
    with_margin = life("--pattern", plane, "--size", f"{SIDE_WITH_MARGIN}x{SIDE_WITH_MARGIN}")

    print(f"\nA {SIDE}x{SIDE} soup from RLE, {GENERATIONS} generations, whole process\n")
    print("| Workload | life, s | bgolly, s | Ratio |\n|---|---|---|---|")
    ours_on_grid = best_seconds(on_grid, runs)
    gollys_on_plane = best_seconds(bgolly(plane), runs)
    print_comparison("life on the grid, bgolly on the plane", ours_on_grid, gollys_on_plane)

    output_of(bgolly(plane, "-o", result))
    require_same_cells(with_margin, result)
    print_comparison("The plane's result", best_seconds(with_margin, runs), gollys_on_plane)

    if with_bounded_grid:
        # So slow that it runs once, and its time includes writing the result.
        gollys_on_grid = best_seconds(bgolly(grid, "-o", result), 1)
        require_same_cells(on_grid, result)
        print_comparison("The grid's result", ours_on_grid, gollys_on_grid)


def stepping_seconds(side):
    output = output_of(life("--random", "0.5", "--size", f"{side}x{side}"))
    amount, unit = re.search(r" in ([\d.]+) (\w+), ", output).groups()
    return float(amount) * SECONDS_IN[unit]


def print_scaling(runs):
    print(f"\nA soup, {GENERATIONS} generations, stepping alone\n")
    print("| Board | Cells | Seconds | Time | 10^9 cell updates a second |\n|---|---|---|---|---|")
    first = None
    for multiple in MULTIPLES:
        side = round(SIDE * math.sqrt(multiple))
        seconds = min(stepping_seconds(side) for _ in range(runs))
        first = first or seconds
        rate = side * side * GENERATIONS / seconds / 1e9
        timings = f"{seconds:.3f} | {seconds / first:.1f}x | {rate:.0f}"
        print(f"| {side}x{side} | {multiple}x | {timings} |", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=5)
    parser.add_argument(
        "--bounded", action="store_true", help="also run bgolly on the grid, which is slow"
    )
    options = parser.parse_args()
    print(f"The best of {options.runs} runs, on {usable_cores()} cores")
    print_scaling(options.runs)
    if not shutil.which("bgolly"):
        raise SystemExit("the comparison needs bgolly, from the package golly")
    with tempfile.TemporaryDirectory() as scratch:
        compare_with_bgolly(Path(scratch), options.runs, options.bounded)


if __name__ == "__main__":
    main()
