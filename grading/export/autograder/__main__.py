"""Grades one submission: `python -m grading.export.autograder SUBMISSION RESULTS.json`.

With `--prove` in their place, only shows that the image can compile a lesson.
With `--build-for-nvcc`, builds the PTX executor, for which grading has no time.
"""

import dataclasses
import json
import os
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

from grading.classroom.conditions import Conditions
from grading.classroom.entries import DiskEntry
from grading.classroom.gradebook import grade_of
from grading.classroom.jobs import Grader, GraderFailedError, Job
from grading.classroom.selection import Selector
from grading.classroom.store import Store
from grading.classroom.students import plain_upload
from grading.classroom.verdict import UNDECIDED, Timing, Verdict
from grading.export.autograder.results import Display, results_json
from grading.export.gradescope import SETTINGS, WHOLE_COURSE, WHOLE_EXTRAS, visibilities
from grading.lessons.manifest import Lesson, load_course, load_lessons, with_extras
from grading.lessons.own_version import Versions, has_versions, versions_of
from grading.lessons.starter import starter_text
from grading.system import paths
from grading.system.errors import CourseError
from grading.system.files import write_atomically
from grading.system.interrupts import stopping_on_signals
from grading.toolchain import ptx

# Gradescope gives a zero for everything after 600 seconds.
SECONDS_IN_ALL = 540
# Kept back for each lesson still to come, so that a slow one costs only itself.
SECONDS_RESERVED = 30
_NOT_REACHED = Verdict(UNDECIDED, feedback="The autograder stopped before it reached this lesson.")
_NOT_ON_THE_LIST = (
    "Your version of this lesson is not known, since you are not on the class's list."
)


def _versions_of_submitter(metadata: Path) -> Versions:
    """Gradescope says who it is. A group has the versions of its first member on the list."""
    with suppress(FileNotFoundError):
        for user in json.loads(metadata.read_bytes()).get("users", []):
            for key in ("sid", "email"):
                if versions := versions_of(str(user.get(key) or "")):
                    return versions
    return {}


def _grade(
    grader: Grader, selector: Selector, folder: Path, results: Path, display: Display
) -> None:
    """Writes the results anew after each lesson, in case the container is stopped."""
    started, lessons = time.monotonic(), selector.graded
    upload = plain_upload(DiskEntry(folder, trusted_levels=1))
    submission = selector.select(upload.student, [upload])
    for lesson in filter(has_versions, lessons):
        own = _versions_of_submitter(folder.parent / "submission_metadata.json")
        submission.assign(lesson, own.get(lesson.first_form.name), _NOT_ON_THE_LIST)
    timings: dict[str, Timing] = {}

    def verdict_of(lesson: Lesson, source: str, variant: str = "") -> Verdict:
        return grader.verdict(Job(lesson.name, source, variant)) or _NOT_REACHED

    def write_results() -> None:
        grade = dataclasses.replace(grade_of(submission, lessons, verdict_of), timings=timings)
        seconds = time.monotonic() - started
        write_atomically(results, results_json(grade, grader.conditions, seconds, display))

    def grade_in_turn(jobs: list[Job]) -> None:
        for done, job in enumerate(jobs):
            left, to_do = SECONDS_IN_ALL - (time.monotonic() - started), len(jobs) - done
            grader.give_up_seconds = max(left / to_do, left - SECONDS_RESERVED * (to_do - 1))
            grader.grade([job], at_a_time=1)
            write_results()

    write_results()
    jobs = [Job(*file) for file in submission.files_to_grade()]
    grade_in_turn(jobs)
    # There is no next run here, so what the machine may have spoilt is tried again at once.
    if time.monotonic() - started < SECONDS_IN_ALL - SECONDS_RESERVED * len(grader.failures):
        grade_in_turn(list(grader.failures))
    timeable = {one.name for one in lessons if one.uses_cuda and one.kind != "program"}
    for job in jobs if display.has_times else ():
        verdict = grader.verdict(job) or _NOT_REACHED
        grader.give_up_seconds = SECONDS_IN_ALL - (time.monotonic() - started)
        if job.lesson in timeable and (verdict.status == "passed" or verdict.open_share == 1):
            with suppress(GraderFailedError):  # It changes no points.
                timings[job.lesson] = Timing(**grader.ask(job, "estimate"))
                write_results()


def _build_for_nvcc() -> None:
    toolkit = ptx.find_toolkit()
    if toolkit is None:
        raise CourseError("NVIDIA's compiler does not work in this image; export with --forget")
    ptx.build_runtime(toolkit, ptx.WORKER, ptx.REPORTER)
    if json.loads((paths.ROOT / SETTINGS).read_bytes()).get("leaderboard"):
        ptx.build_for_lessons(toolkit, profiled=True)


def _display(settings: dict[str, Any], lessons: list[Lesson]) -> Display:
    return Display(
        visibilities(settings.get("visibility", "visible"), lessons),
        settings.get("hidden_visibility", Display.hidden_visibility),
        bool(settings.get("leaderboard")),
        bool(settings.get("leaderboard") and settings.get("with_nvcc")),
    )


def main(arguments: list[str]) -> None:
    """Runs as root, who can hand each step to a user with no rights."""
    if arguments == ["--build-for-nvcc"]:
        _build_for_nvcc()
        return
    settings = json.loads((paths.ROOT / SETTINGS).read_bytes())
    lessons = [lesson for lesson in load_course() if lesson.name in settings["lessons"]]
    conditions = Conditions.here(settings["seed"], "other-user" if os.geteuid() == 0 else "none")
    with tempfile.TemporaryDirectory() as store:
        grader = Grader(conditions, Store(Path(store)), hidden=[])
        if arguments == ["--prove"]:
            grader.prove_sandbox()
            return
        print(f"Seed: {conditions.seed}")  # Only instructors see this output.
        starters = {lesson.name: starter_text(lesson) for lesson in lessons}
        foreign = settings.get("other_starters", {})
        course = with_extras(load_lessons(paths.ROOT / WHOLE_COURSE), paths.ROOT / WHOLE_EXTRAS)
        selector = Selector(course, lessons, starters, grader.store.keep, foreign)
        _grade(
            grader, selector, Path(arguments[0]), Path(arguments[1]), _display(settings, lessons)
        )


if __name__ == "__main__":
    try:
        with stopping_on_signals():
            main(sys.argv[1:])
    except CourseError as error:
        sys.exit(f"course: {error}")
