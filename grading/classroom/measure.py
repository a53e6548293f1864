"""Runs one file's checks on the GPU, and then has `life bench` time it. Or estimates that."""

import dataclasses
import json
import shlex
import tempfile
from pathlib import Path

from grading.classroom.verdict import Timing
from grading.documents.text import printable
from grading.exercises.model import exercise_of
from grading.exercises.runs import Mistake
from grading.exercises.timing import time_on_gpu
from grading.lessons.manifest import Lesson
from grading.life.handover import LIFE, BuiltLesson
from grading.profile.exercises import estimate_exercise
from grading.profile.gpus import DEFAULT, find_gpu
from grading.profile.lessons import estimate_lesson
from grading.programs.play import Play
from grading.system import paths
from grading.system.errors import CourseError
from grading.system.process import run_limited
from grading.toolchain.harness import Harness
from grading.toolchain.ptx import find_toolkit
from grading.toolchain.recipe import Flavour, build_worker
from grading.verdicts.check import CheckOptions, check_lesson

_SIDE = 8192
_GENERATIONS = 10
# Those would be over in microseconds at one bit per cell, and would mostly time launches.
_PACKED_SIDE = 16384
_PACKED_GENERATIONS = 256
_RUNS = 5
_SECONDS = 120
_LONGEST_PROBLEM = 2000
WORKLOAD = (
    f"{_SIDE} x {_SIDE} cells, the median of {_RUNS} runs of {_GENERATIONS} generations (at one "
    f"bit per cell, {_PACKED_SIDE} x {_PACKED_SIDE} and {_PACKED_GENERATIONS})"
)


ESTIMATED_WORKLOAD = (
    f"{_SIDE} x {_SIDE} cells (at one bit per cell, {_PACKED_SIDE} x {_PACKED_SIDE} and "
    f"{_PACKED_GENERATIONS} generations)"
)


def _workload(lesson: Lesson) -> tuple[int, int]:
    """The board's side, and the generations."""
    return (
        (_PACKED_SIDE, _PACKED_GENERATIONS) if lesson.bits_per_cell == 1 else (_SIDE, _GENERATIONS)
    )


def bench(lesson: Lesson, worker: list[str], seed: int, variant: str = "") -> Timing:
    """`life` stays outside the sandbox, and times only boards that it has found right."""
    with tempfile.TemporaryDirectory() as scratch:
        launcher, listing = Path(scratch, "worker"), Path(scratch, "lessons.json")
        launcher.write_text(f"#!/bin/sh\nexec {shlex.join(worker)} >/dev/null 2>&1\n", "utf-8")
        launcher.chmod(0o700)
        entry = BuiltLesson(lesson.name, lesson.name, "gpu", False, lesson.bits_per_cell)
        entry = dataclasses.replace(entry, worker=str(launcher), variant=variant)
        listing.write_text(json.dumps([dataclasses.asdict(entry)]), "utf-8")
        command = ["env", f"LIFE_LESSONS={listing}", str(paths.build_dir() / LIFE), "bench"]
        side, generations = _workload(lesson)
        command += [f"--size={side}x{side}", f"--generations={generations}", f"--runs={_RUNS}"]
        command += [f"--seed={seed}", "--save=times.json"]
        finished = run_limited(command, cwd=Path(scratch), seconds=_SECONDS)
        if finished.status is None:
            return Timing(problem=f"timing it takes over {_SECONDS} seconds")
        if finished.status != 0:
            return Timing(problem=finished.output.strip().rpartition("\n")[2] or "timing it failed")
        row = json.loads(Path(scratch, "times.json").read_bytes())["rows"][0]
    if row["problem"]:
        return Timing(problem=row["problem"])
    return Timing(milliseconds=1000 * row["seconds_per_generation"])


def _measure(harness: Harness, lesson: Lesson, source: Path, options: CheckOptions) -> Timing:
    result = check_lesson(harness, lesson, source, options)
    for side in ("nvcc", "gpu"):
        verdict = result.beside.get(side)
        if verdict is None or verdict.status != "passed":
            return Timing(problem=verdict.detail if verdict else result.feedback)
    program = options.work_dir / Flavour.GPU.value / "worker"
    if lesson.kind == "function":
        try:
            timed = time_on_gpu(exercise_of(lesson), program, sandbox=options.before_worker)
        except (CourseError, Mistake) as error:
            return Timing(problem=str(error))
        return Timing(milliseconds=timed.milliseconds)
    return bench(lesson, [*options.before_worker, str(program)], options.seed, options.variant)


def measure(harness: Harness, lesson: Lesson, source: Path, options: CheckOptions) -> Timing:
    """The time for a generation, transfers included, or why there is none."""
    timing = _measure(harness, lesson, source, options)
    return dataclasses.replace(timing, problem=printable(timing.problem, _LONGEST_PROBLEM))


def estimate(harness: Harness, lesson: Lesson, source: Path, options: CheckOptions) -> Timing:
    """The same, with no GPU."""
    gpu, (side, generations) = find_gpu(DEFAULT), _workload(lesson)
    play = Play.standing_for(side, side, generations, lesson.bits_per_cell)
    folder, sandbox = options.work_dir / Flavour.PROFILED.value, options.sandbox
    if (toolkit := find_toolkit()) is None:
        return Timing(problem="there is no nvcc", estimated_for=gpu.name)
    try:
        if lesson.kind == "function":
            call = estimate_exercise(harness, toolkit, lesson, source, options)
            return Timing(1000 * call.whole, estimated_for=gpu.name)
        built = build_worker(
            harness, source, Flavour.PROFILED, folder, sandbox=sandbox, toolkit=toolkit
        )
        made = estimate_lesson(
            built.program,
            toolkit.nvcc,
            play,
            gpu,
            sandbox=sandbox,
            worker_sandbox=options.before_worker,
        )
    except CourseError as error:
        return Timing(problem=printable(str(error), _LONGEST_PROBLEM), estimated_for=gpu.name)
    return Timing(1000 * made.whole, estimated_for=gpu.name)
