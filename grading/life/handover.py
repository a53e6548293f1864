"""Builds the `life` program and the lessons that a command names, and hands over to it."""

import argparse
import functools
import json
import os
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import NoReturn

from grading.lessons.edits import read_edits
from grading.lessons.manifest import Lesson, find_lesson, load_course, load_lessons, named_lessons
from grading.lessons.own_version import own_version
from grading.lessons.starter import is_untouched, read_source
from grading.life.ceilings import build_ceilings_program
from grading.setup import ensure_built
from grading.system import paths
from grading.system.cores import usable_cores
from grading.system.errors import CourseError
from grading.system.faults import MachineError
from grading.system.progress_bar import ProgressBar
from grading.toolchain.compile_errors import BuildError
from grading.toolchain.cuda_tools import CudaTools, find_cuda_tools, may_have_gpu
from grading.toolchain.harness import Harness, built_harness
from grading.toolchain.ptx import find_toolkit
from grading.toolchain.recipe import Flavour, build_worker
from grading.verdicts.checkout import work_dir

LIFE = "common/app/life"


@dataclass(frozen=True)
class BuiltLesson:
    """What `life` is told about a lesson; common/app/lesson_engine.hpp explains the fields."""

    name: str
    label: str
    runs_on: str
    wraps: bool
    bits_per_cell: int
    worker: str = ""
    problem: str = ""
    checked: str = ""
    features: tuple[str, ...] = ()
    profiled: str = ""
    variant: str = ""


@dataclass(frozen=True)
class Candidate:
    """A file to build as an answer to a lesson."""

    lesson: Lesson
    label: str
    source: Path
    folder: Path


def build_lesson(
    harness: Harness, cuda: CudaTools, candidate: Candidate, *, for_bench: bool
) -> BuiltLesson:
    """Builds for the GPU if there is one, and else for speed on the CPU."""
    lesson = candidate.lesson
    runs_on = "cpu" if not lesson.uses_cuda else "gpu" if cuda.gpu else "emulator"
    wraps = "wrap" in lesson.edges
    entry = BuiltLesson(
        lesson.name, candidate.label, runs_on, wraps, lesson.bits_per_cell, features=lesson.features
    )
    if candidate.source == lesson.student_file:
        entry = replace(entry, variant=own_version(lesson) or "")

    def build(flavour: Flavour) -> str:
        folder = candidate.folder / flavour.value
        tools = cuda if flavour is Flavour.GPU else None
        try:
            built = build_worker(harness, candidate.source, flavour, folder, cuda=tools)
        except BuildError as error:
            may_help = error.cause == "unsupported" and lesson.uses_cuda and harness.use_nvcc
            if not (may_help and (toolkit := find_toolkit())):
                raise
            folder = candidate.folder / Flavour.PTX.value
            built = build_worker(harness, candidate.source, Flavour.PTX, folder, toolkit=toolkit)
        return str(built.program)

    if not candidate.source.exists():
        return replace(entry, problem=f"there is no {paths.shown(candidate.source)}")
    if is_untouched(lesson, read_source(candidate.source)):
        if for_bench:
            return replace(entry, problem="not started")
        entry = replace(entry, label=f"{entry.label} (not started)")
    try:
        if for_bench and lesson.uses_cuda:
            entry = replace(entry, checked=build(Flavour.CHECKED))
        if for_bench and runs_on == "emulator":
            return entry  # The emulator's time would mean nothing.
        return replace(entry, worker=build(Flavour.GPU if runs_on == "gpu" else Flavour.FAST))
    except BuildError as error:
        state = "is not supported" if error.cause == "unsupported" else "does not compile"
        return replace(entry, problem=f"{state}; see ./course check {lesson.number}")
    except MachineError as fault:
        return replace(entry, problem=f"not built, because {fault}")


def _with_profiled(
    harness: Harness, candidates: list[Candidate], built: list[BuiltLesson]
) -> list[BuiltLesson]:
    """Builds for an estimate whatever there is no GPU to time."""
    wanted = [entry for entry in built if entry.runs_on == "emulator" and entry.checked]
    if not (wanted and harness.use_nvcc and (toolkit := find_toolkit())):
        return built

    def build(candidate: Candidate, entry: BuiltLesson) -> BuiltLesson:
        if entry not in wanted:
            return entry
        folder = candidate.folder / Flavour.PROFILED.value
        try:
            worker = build_worker(
                harness, candidate.source, Flavour.PROFILED, folder, toolkit=toolkit
            )
        except (BuildError, MachineError):
            print(
                f"course: {entry.label} gets no estimate, since nvcc did not build it",
                file=sys.stderr,
            )
            return entry
        return replace(entry, profiled=str(worker.program))

    with ThreadPoolExecutor(max_workers=usable_cores()) as pool:
        return list(pool.map(build, candidates, built))


def _build_all(
    harness: Harness, cuda: CudaTools, candidates: list[Candidate], *, for_bench: bool
) -> list[BuiltLesson]:
    built = []
    with (
        ThreadPoolExecutor(max_workers=usable_cores()) as pool,
        ProgressBar("Building lessons", len(candidates)) as bar,
    ):
        build = functools.partial(build_lesson, harness, cuda, for_bench=for_bench)
        for lesson in pool.map(build, candidates):
            built.append(lesson)
            bar.advance()
    return built


def _candidates(lesson: Lesson, *, solution: bool, experiments: bool) -> list[Candidate]:
    label = f"{lesson.name} (solution)" if solution else lesson.name
    folder = work_dir(lesson, "solution" if solution else "student")
    found = [Candidate(lesson, label, lesson.source(solution=solution), folder)]
    if not experiments:
        return found
    original = lesson.source(solution=True)
    for edit in read_edits(original.with_name("experiments.edits")):
        folder = work_dir(lesson, edit.name)
        folder.mkdir(parents=True, exist_ok=True)
        (folder / lesson.file).write_text(edit.apply(read_source(original)), encoding="utf-8")
        found.append(
            Candidate(lesson, f"{lesson.name} ({edit.name})", folder / lesson.file, folder)
        )
    return found


class _LessonOptions(argparse.ArgumentParser):
    """Picks out the options that say what to build. `life` reads, and explains, the rest."""

    def __init__(self) -> None:
        super().__init__(add_help=False, allow_abbrev=False)
        self.add_argument("--lesson")
        self.add_argument("--lessons")
        self.add_argument("--solution", action="store_true")
        self.add_argument("--cpu", action="store_true")
        self.add_argument("--experiments", action="store_true")
        self.add_argument("--no-estimates", action="store_true")
        self.add_argument("-h", "--help", action="store_true")

    def error(self, message: str) -> NoReturn:
        raise CourseError(message)


def _chosen(options: argparse.Namespace, *, every_lesson: bool) -> list[Lesson]:
    course = load_course()
    one = [] if options.lesson is None else [find_lesson(course, options.lesson)]
    if options.help:
        return []
    if options.lessons is not None:
        chosen = named_lessons(course, options.lessons)
    else:
        chosen = [lesson for lesson in course if not lesson.is_extra] if every_lesson else one
        chosen = [lesson for lesson in chosen if lesson.kind == "life" or not every_lesson]
    for lesson in chosen:
        if lesson.kind == "function":
            raise CourseError(f"{lesson.name} has no board: ./course run --lesson {lesson.number}")
        if lesson.kind == "program":
            file = paths.shown(lesson.student_file)
            raise CourseError(f"{lesson.name} is a whole program; ./course exec {file} runs it")
    return chosen


def _usable_cuda(harness: Harness) -> CudaTools:
    """Someone whose CUDA is at fault expects a GPU's speed, so they are told why there is none."""
    cuda = find_cuda_tools(harness)
    if cuda.remedy:
        print(f"course: no GPU is used, because {cuda.why_no_gpu}", file=sys.stderr)
    return cuda


def _tuned_path() -> list[BuiltLesson]:
    """The solutions that `run` uses on a GPU; nothing if there is no GPU, or no such solution."""
    tuned = [lesson for lesson in load_lessons() if "tuned-path" in lesson.features][-1:]
    if not tuned or not tuned[0].solution_file.exists() or not may_have_gpu():
        return []
    tuned += [
        lesson
        for lesson in load_course()
        if "small-board-path" in lesson.features and lesson.family == tuned[0].family
        if lesson.solution_file.exists() and not lesson.is_blank
    ]
    harness = built_harness(LIFE)
    cuda = _usable_cuda(harness)
    if cuda.gpu is None:
        return []
    solutions = [_candidates(lesson, solution=True, experiments=False)[0] for lesson in tuned]
    return _build_all(harness, cuda, solutions, for_bench=False)


def prepare_life(command: str, arguments: list[str], *, every_lesson: bool) -> dict[str, str]:
    """Builds all that `life COMMAND ARGUMENTS` needs, and returns the environment that names it."""
    options, _ = _LessonOptions().parse_known_args(arguments)
    candidates = [
        candidate
        for lesson in _chosen(options, every_lesson=every_lesson)
        for candidate in _candidates(
            lesson, solution=options.solution, experiments=options.experiments
        )
    ]
    built: list[BuiltLesson] = []
    environment = {**os.environ, "LIFE_PYTHON": sys.executable}
    if candidates:
        harness = built_harness(LIFE)
        uses_cuda = any(one.lesson.uses_cuda for one in candidates)
        cuda = _usable_cuda(harness) if uses_cuda else CudaTools()
        built = _build_all(harness, cuda, candidates, for_bench=command == "bench")
        if command == "bench" and uses_cuda:
            environment["LIFE_CEILINGS"] = build_ceilings_program(harness, cuda)
            built = built if options.no_estimates else _with_profiled(harness, candidates, built)
    elif command == "run" and not options.help and not options.cpu:
        built = _tuned_path()
    if not built:
        ensure_built(LIFE)

    # A file with no name outlives this program, and is gone when `life` ends.
    with tempfile.TemporaryFile() as file:
        file.write(json.dumps([asdict(entry) for entry in built]).encode())
        listing = os.dup(file.fileno())
    os.set_inheritable(listing, True)
    return {**environment, "LIFE_LESSONS": f"/proc/self/fd/{listing}"}


def hand_over(command: str, arguments: list[str], *, every_lesson: bool = False) -> NoReturn:
    """Becomes `life COMMAND ARGUMENTS`. With `every_lesson`, builds all unless some are named."""
    environment = prepare_life(command, arguments, every_lesson=every_lesson)
    sys.stdout.flush()
    os.execve(paths.build_dir() / LIFE, ["life", command, *arguments], environment)
