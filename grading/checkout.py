"""Grades the lessons of this checkout, on all cores."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from grading import paths
from grading.check import DEFAULT_SEED, CheckOptions, check_lesson
from grading.cores import usable_cores
from grading.cuda_tools import find_cuda_tools
from grading.harness import Harness
from grading.manifest import Lesson
from grading.results import LessonResult


def work_dir(lesson: Lesson, kind: str) -> Path:
    """Where the workers of the `student`'s file, the `solution` or an experiment are built."""
    return paths.build_dir() / "workers" / lesson.name / kind


def check_lessons(
    harness: Harness,
    lessons: list[Lesson],
    *,
    solution: bool = False,
    seed: int = DEFAULT_SEED,
    gpu_sanitize: bool = False,
) -> Iterator[LessonResult]:
    """The results in the lessons' order, each as soon as it is known."""
    sources = [lesson.source(solution=solution) for lesson in lessons]
    cuda = find_cuda_tools(harness)

    def check(lesson: Lesson, source: Path) -> LessonResult:
        folder = work_dir(lesson, "solution" if solution else "student")
        return check_lesson(harness, lesson, source, CheckOptions(folder, seed, cuda, gpu_sanitize))

    pool = ThreadPoolExecutor(max_workers=usable_cores())
    try:
        yield from pool.map(check, lessons, sources)
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
