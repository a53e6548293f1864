"""Grades the lessons of this checkout on all cores, and remembers each verdict."""

import json
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, dataclass, replace
from pathlib import Path

from grading.exercises.model import checks_file
from grading.lessons.manifest import Lesson
from grading.lessons.own_version import own_version
from grading.lessons.starter import is_begun
from grading.system import paths
from grading.system.cores import usable_cores
from grading.system.memo import fingerprint, memo_in
from grading.system.progress_bar import ProgressBar
from grading.toolchain.cuda_tools import CudaTools, find_cuda_tools
from grading.toolchain.harness import Harness, built_harness
from grading.toolchain.lesson_file import peek
from grading.toolchain.recipe import build_inputs
from grading.verdicts.check import DEFAULT_SEED, CheckOptions, check_lesson
from grading.verdicts.results import LessonResult, Status


@dataclass(frozen=True)
class Graded:
    """`is_fresh` is false for a verdict that was remembered."""

    lesson: Lesson
    result: LessonResult
    is_fresh: bool = True


def work_dir(lesson: Lesson, kind: str) -> Path:
    """Where the workers of the `student`'s file, the `solution` or an experiment are built."""
    return paths.build_dir() / "workers" / lesson.name / kind


def on_the_way(course: list[Lesson]) -> list[Lesson]:
    """What a student is led through. Nobody is sent back for an extra that they went past."""
    begun = [lesson for lesson in course if is_begun(lesson)]
    furthest = course.index(begun[-1]) if begun else 0
    return [
        lesson
        for place, lesson in enumerate(course)
        if not lesson.is_extra or lesson in begun or (place > furthest and not lesson.is_blank)
    ]


def _would_repeat(result: LessonResult, cuda: CudaTools) -> bool:
    """A full disk, a stalled machine or a busy GPU may be to blame for any other verdict."""
    sides = [verdict.status for verdict in result.beside.values()]
    return (
        result.status in (Status.PASSED, Status.FAILED)
        and not result.stalled
        and all(check.cause != "timeout" for check in result.checks)
        and "failed" not in sides
        and (cuda.gpu is None or "not-run" not in sides)
        and (cuda.nvcc is None or sides[:1] != ["not-run"])
    )


@dataclass(frozen=True)
class CheckoutGrader:
    """With `only_changed`, a file is graded again only if its verdict could differ."""

    harness: Harness
    cuda: CudaTools
    solution: bool = False
    seed: int = DEFAULT_SEED
    gpu_sanitize: bool = False
    only_changed: bool = False

    def _variant(self, lesson: Lesson) -> str:
        return "" if self.solution else own_version(lesson) or ""

    def _inputs(self, lesson: Lesson, source: Path) -> str:
        harness = self.harness
        files = [harness.checker, harness.emulator, *harness.gpu_archives]
        files += [lesson.solution_file, lesson.page.with_name(".starter"), checks_file(lesson)]
        files += sorted(paths.HIDDEN_CHECKS.glob("*.py"))
        files += [*build_inputs(harness, self.cuda), *sorted(paths.ROOT.glob("grading/*/*.py"))]
        settings = replace(self, only_changed=False)
        # Feedback names files by their path from where the user stands.
        return fingerprint(
            settings, lesson, self._variant(lesson), Path.cwd(), peek(source), files=files
        )

    def grade(
        self,
        lesson: Lesson,
        early: Callable[[LessonResult], None] | None = None,
        *,
        has_spare_core: bool = True,
    ) -> Graded:
        """One lesson. The other two are as in CheckOptions."""
        source = lesson.source(solution=self.solution)
        folder = work_dir(lesson, "solution" if self.solution else "student")
        inputs = self._inputs(lesson, source)
        with memo_in(folder, inputs, afresh=not self.only_changed) as memo:
            if memo.recalled is not None:
                recalled = LessonResult.from_json(json.loads(memo.recalled))
                return Graded(lesson, recalled, is_fresh=False)
            options = CheckOptions(
                folder,
                self.seed,
                self.cuda,
                self.gpu_sanitize,
                early=early,
                has_spare_core=has_spare_core,
                variant=self._variant(lesson),
            )
            result = check_lesson(self.harness, lesson, source, options)
            # If the file was saved meanwhile, the verdict may be about either version.
            if _would_repeat(result, self.cuda) and inputs == self._inputs(lesson, source):
                memo.keep(json.dumps(asdict(result)))
        return Graded(lesson, result)

    def first_unfinished(self, lessons: list[Lesson], starting_at: int = 0) -> Graded | None:
        """Grades no further than that. From the last lesson it goes round to the first."""
        due = on_the_way(lessons)
        ordered = [one for one in (*lessons[starting_at:], *lessons[:starting_at]) if one in due]
        return next((one for one in map(self.grade, ordered) if not one.result.all_passed), None)

    def grade_all(self, lessons: list[Lesson]) -> Iterator[Graded]:
        """In the lessons' order, each as soon as it is known."""
        pool = ThreadPoolExecutor(max_workers=usable_cores())
        try:
            for done, job in enumerate(
                [pool.submit(self.grade, lesson, has_spare_core=False) for lesson in lessons]
            ):
                # The bar is gone while the caller prints.
                with ProgressBar("Grading", len(lessons)) as bar:
                    bar.update(done, len(lessons))
                    graded = job.result()
                yield graded
        finally:
            pool.shutdown(wait=False, cancel_futures=True)


def remembering_grader() -> CheckoutGrader:
    """For the student's files. It first builds whatever is missing or out of date."""
    harness = built_harness()
    return CheckoutGrader(harness, find_cuda_tools(harness), only_changed=True)
