"""`--timing` and `--estimate`: times for the lessons that passed, beside the solutions'."""

from collections.abc import Sequence

from grading.classroom.gradebook import Grade
from grading.classroom.jobs import Grader, GraderFailedError, Job
from grading.classroom.measure import ESTIMATED_WORKLOAD, WORKLOAD
from grading.classroom.results import GpuRun
from grading.classroom.verdict import Timing
from grading.lessons.manifest import Lesson
from grading.profile.programs import required_toolkit
from grading.system.cores import usable_cores
from grading.system.errors import CourseError
from grading.toolchain.cuda_tools import find_cuda_tools
from grading.toolchain.harness import Harness
from grading.toolchain.ptx import build_for_lessons

# In place of a GPU's name.
ESTIMATED = "Estimated for an H100, not measured"


def prepare_estimates() -> str:
    """Refuses a machine that has no nvcc."""
    build_for_lessons(required_toolkit(), profiled=True)
    return ESTIMATED


def _description(gpu: str) -> str:
    return f"{gpu}: {ESTIMATED_WORKLOAD}" if gpu == ESTIMATED else f"{gpu}, {WORKLOAD}"


def gpu_name(harness: Harness) -> str:
    """Refuses a machine that has no GPU, or no nvcc."""
    cuda = find_cuda_tools(harness)
    if cuda.gpu is None:
        raise CourseError(f"--timing needs a GPU and nvcc, but {cuda.why_no_gpu}")
    return cuda.gpu.name


def _key(grader: Grader, gpu: str, job: Job) -> str:
    return grader.conditions.digest("timing", gpu, *job.subject)


def _can_be_timed(lesson: Lesson) -> bool:
    return lesson.uses_cuda and lesson.kind != "program"


def _solutions(grader: Grader, lessons: Sequence[Lesson]) -> list[Job]:
    return [
        Job(lesson.name, grader.store.keep(lesson.solution_file.read_bytes()))
        for lesson in lessons
        if _can_be_timed(lesson) and lesson.solution_file.exists()
    ]


def _passes(grades: Sequence[Grade]) -> list[tuple[Grade, Job]]:
    return [
        (grade, Job(name, grade.submission.sources[name], grade.submission.variants.get(name, "")))
        for grade in grades
        for score, name in ((score, score.lesson.name) for score in grade.scores)
        if _can_be_timed(score.lesson) and score.verdict.status == "passed"
    ]


def _timings(grader: Grader, gpu: str, jobs: set[Job]) -> dict[Job, Timing]:
    timings = {}
    estimates = gpu == ESTIMATED

    def time_one(job: Job) -> None:
        key = _key(grader, gpu, job)
        try:
            timing = grader.store.recall(key, Timing) or Timing(
                **grader.ask(job, "estimate" if estimates else "time")
            )
        except GraderFailedError as error:
            timing = Timing(problem=f"the grader failed: {error}", estimated_for="H100" * estimates)
        # A failure may be the GPU's, which could be busy or full, so it is tried again next time.
        if not timing.problem:
            grader.store.record(key, timing)
        timings[job] = timing

    # Two measurements would slow each other down.
    at_a_time, label = (usable_cores(), "Estimating") if estimates else (1, "Timing")
    grader.run(sorted(jobs), time_one, at_a_time=at_a_time, label=label)
    return timings


def time_class(
    grader: Grader, gpu: str, lessons: Sequence[Lesson], grades: Sequence[Grade]
) -> GpuRun:
    """Fills in each grade's timings. Only code that the emulator passed gets near the GPU."""
    # The solutions go first: if they fail, the machine is at fault and not the class.
    reference = _timings(grader, gpu, set(_solutions(grader, lessons)))
    for job, timing in reference.items():
        if timing.problem:
            problem = " ".join(timing.problem.split())
            raise CourseError(f"the solution of {job.lesson} cannot be timed here: {problem}")
    entries = _passes(grades)
    timings = _timings(grader, gpu, {job for _, job in entries})
    for grade, job in entries:
        grade.timings[job.lesson] = timings[job]
    return GpuRun(
        _description(gpu), {job.lesson: time for job, time in reference.items()}, gpu == ESTIMATED
    )


def recall_timings(
    grader: Grader, gpu: str, lessons: Sequence[Lesson], grades: Sequence[Grade]
) -> GpuRun:
    """A rerun with no GPU keeps the leaderboard, less the files that have changed."""

    def recalled(job: Job) -> Timing | None:
        return grader.store.recall(_key(grader, gpu, job), Timing)

    for grade, job in _passes(grades):
        if timing := recalled(job):
            grade.timings[job.lesson] = timing
    solutions = {job.lesson: time for job in _solutions(grader, lessons) if (time := recalled(job))}
    flag = "--estimate" if gpu == ESTIMATED else "--timing"
    return GpuRun(
        f"{_description(gpu)}, from the last run with {flag}", solutions, gpu == ESTIMATED
    )
