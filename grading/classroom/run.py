"""One run of `./course grade`, from the submissions to the summary."""

import dataclasses
import functools
import itertools
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TypeAlias
from urllib.parse import quote

from grading import similarity
from grading.classroom import results_folder, slurm, summary
from grading.classroom.conditions import Conditions
from grading.classroom.feedback import FEEDBACK_FILE
from grading.classroom.giveaways import foreign_marks
from grading.classroom.gradebook import grade_of
from grading.classroom.intake import by_name, collect
from grading.classroom.jobs import Grader, Job
from grading.classroom.moodle import GRADE_COLUMN, Worksheet
from grading.classroom.no_sandbox import no_sandbox
from grading.classroom.outputs import output_files
from grading.classroom.overrides import OtherNames, Overrides, no_other_names, read_overrides
from grading.classroom.results import ClassResults
from grading.classroom.results_folder import LastRun, ResultsFolder
from grading.classroom.selection import Selector, Submission
from grading.classroom.settings import Remembered
from grading.classroom.students import Student
from grading.classroom.timing import gpu_name, prepare_estimates, recall_timings, time_class
from grading.documents.text import count
from grading.lessons.manifest import Lesson, graded_lessons, load_course
from grading.lessons.starter import starter_text
from grading.life.handover import LIFE
from grading.setup import ensure_optional
from grading.system.errors import CourseError
from grading.toolchain.harness import built_harness
from grading.verdicts.check import DEFAULT_SEED

# Gives nothing for Conway's Life, and None where it cannot tell who the student is.
VersionOf: TypeAlias = Callable[[Student, Lesson], str | None]
_UNKNOWN = "has a version of their own, but is not surely anybody on the roster; run ./course term"


@dataclass(frozen=True)
class Enrolment:
    """What is known of the students, beside their submissions."""

    version_of: VersionOf = lambda _student, _lesson: ""
    other_names: OtherNames = no_other_names


@dataclass(frozen=True)
class Settings:
    """The command's options. Those in `given` hold for later runs too."""

    submissions: Path
    out: Path
    jobs: int
    timing: bool
    estimate: bool
    no_sandbox: bool
    forget: bool
    moodle_worksheet: Path | None
    slurm: bool
    slurm_tasks: int | None
    slurm_option: list[str]
    given: Remembered
    # It depends on the options in force, some of which only the results folder knows.
    enrolment: Callable[[Remembered], Enrolment] = lambda _: Enrolment()

    @classmethod
    def names(cls) -> list[str]:
        """As argparse knows them."""
        return [
            field.name
            for field in dataclasses.fields(cls)
            if field.name not in ("given", "enrolment")
        ]


def _worksheet(settings: Settings, folder: ResultsFolder, column: str | None) -> Worksheet | None:
    given, filled = settings.moodle_worksheet, folder.path / results_folder.MOODLE
    if given is not None:
        if given.resolve() == filled:
            raise CourseError(f"{given} is where the filled-in worksheet goes")
        return Worksheet(given, column or GRADE_COLUMN)
    if not settings.forget and folder.worksheet.exists():
        return Worksheet(folder.worksheet, column or GRADE_COLUMN)
    if not settings.forget and filled.exists():
        return Worksheet(filled, column or GRADE_COLUMN, was_filled=True)
    if settings.given.moodle_column:
        raise CourseError("--moodle-column needs --moodle-worksheet")
    return None


def _set_up(settings: Settings) -> str | None:
    """Builds the harness, once for the whole class. With times, returns what they are of."""
    if not settings.no_sandbox:
        try:
            ensure_optional("bubblewrap")
        except (CourseError, SystemExit) as error:
            raise no_sandbox("bubblewrap is not installed") from error
    if not settings.timing:
        built_harness()
        return prepare_estimates() if settings.estimate else None
    return gpu_name(built_harness(LIFE))


def _grade_files(settings: Settings, grader: Grader, submissions: Sequence[Submission]) -> str:
    """Returns how much was done, in words."""
    jobs = {Job(*file) for submission in submissions for file in submission.files_to_grade()}
    ungraded = grader.ungraded(jobs)
    if ungraded and settings.slurm:
        tasks = settings.slurm_tasks or slurm.DEFAULT_TASKS
        slurm.grade_on_slurm(grader, ungraded, tasks, settings.slurm_option)
    elif ungraded:
        grader.prove_sandbox()
        grader.grade(ungraded, settings.jobs)
    failed = (
        f", {len(grader.failures)} to be tried again on the next run" if grader.failures else ""
    )
    graded = count(len(ungraded) - len(grader.failures), "file")
    return f"{graded} graded, {len(jobs) - len(ungraded)} unchanged{failed}"


def _submissions(
    location: Path, folder: ResultsFolder, lessons: list[Lesson], *, plain_names: bool
) -> list[Submission]:
    course = load_course()
    starters = {lesson.name: starter_text(lesson) for lesson in lessons}
    foreign = {lesson.name: foreign_marks(lesson, course) for lesson in lessons}
    selector = Selector(course, lessons, starters, folder.store.keep, foreign)
    return collect(location, selector, leave_out=folder.path, plain_names=plain_names)


def _with_overrides(
    submissions: list[Submission],
    folder: ResultsFolder,
    worksheet: Worksheet | None,
    other_names: OtherNames,
) -> tuple[list[Submission], Overrides]:
    """A student who handed in nothing gets a row once the instructor gives them points."""
    present = [submission.student for submission in submissions]
    enrolled = worksheet.others_than(present) if worksheet else []
    overrides = read_overrides(folder.overrides, [*present, *enrolled], load_course(), other_names)
    absent = [
        Submission(each, notes=["nothing was handed in"]) for each in overrides.keys() - present
    ]
    return sorted([*submissions, *absent], key=lambda each: by_name(each.student)), overrides


def _say_what_is_remembered(settings: Settings, last: LastRun, *, has_worksheet: bool) -> None:
    flags = last.options.flags_not_in(settings.given)
    flags = [flag for flag in flags if flag != f"--seed {DEFAULT_SEED}"]
    flags += ["the Moodle worksheet"] * (has_worksheet and settings.moodle_worksheet is None)
    if flags:
        print(f"Remembered from the last run into {settings.out}: {', '.join(flags)}.")
        print("A flag replaces its setting, and --forget drops them all.", flush=True)


def _check_places(settings: Settings, folder: ResultsFolder) -> None:
    if not settings.submissions.exists():
        raise CourseError(f"{settings.submissions} does not exist")
    if settings.submissions.resolve().is_relative_to(folder.path):
        raise CourseError(
            "the submissions are inside --out; give the results a folder of their own"
        )


def _works(results: ClassResults, folder: ResultsFolder) -> list[similarity.Work]:
    return [
        similarity.Work(
            str(grade.student),
            lesson,
            functools.partial(folder.store.file, grade.submission.sources[lesson.name]),
            quote(
                f"{results_folder.FEEDBACK}/{results.folder_names[grade.student]}/{FEEDBACK_FILE}"
            ),
        )
        for grade in results.grades
        for lesson in results.lessons
        if lesson.name in grade.submission.sources
    ]


def grade_class(settings: Settings) -> None:
    """Whatever can be refused is refused before the first file is graded."""
    folder = ResultsFolder(settings.out)
    _check_places(settings, folder)
    last = folder.last_run()
    if settings.forget:
        last = LastRun(students=last.students)
    options = settings.given.over(last.options)
    worksheet = _worksheet(settings, folder, options.moodle_column)
    _say_what_is_remembered(settings, last, has_worksheet=worksheet is not None)
    course = load_course()
    lessons = graded_lessons(course, options.lessons)
    if options.lessons is not None:  # A path to a lesson would mean nothing from another folder.
        options = dataclasses.replace(options, lessons=",".join(one.number for one in lessons))
    enrolment = settings.enrolment(options)
    if options.similarity:
        similarity.prepare()
    if any(lesson.needs_mpi for lesson in lessons):
        ensure_optional("mpi")
    gpu = _set_up(settings)

    seed = DEFAULT_SEED if options.seed is None else options.seed
    conditions = Conditions.here(seed, "none" if settings.no_sandbox else "bubblewrap")
    grader = Grader(conditions, folder.store, hidden=[settings.submissions.resolve(), folder.path])
    with folder.claimed(conditions, options, gpu or last.gpu):
        folder.keep_worksheet(worksheet.blank() if worksheet else None)
        submissions = _submissions(
            settings.submissions, folder, lessons, plain_names=bool(options.plain_names)
        )
        submissions, overrides = _with_overrides(
            submissions, folder, worksheet, enrolment.other_names
        )
        for submission, lesson in itertools.product(submissions, lessons):
            submission.assign(lesson, enrolment.version_of(submission.student, lesson), _UNKNOWN)
        if worksheet:
            worksheet.mark_lateness(submissions)
        work_done = _grade_files(settings, grader, submissions)
        grades = [
            grade_of(each, lessons, grader.verdict_of, overrides.get(each.student, ()))
            for each in submissions
        ]
        gpu_run = None
        if gpu:
            gpu_run = time_class(grader, gpu, lessons, grades)
        elif last.gpu:
            gpu_run = recall_timings(grader, last.gpu, lessons, grades)
        title = "CUDA Life" if options.assignment is None else options.assignment
        results = ClassResults(title, lessons, grades, conditions, gpu_run, options.canvas_points)
        filled = worksheet.filled(grades, results.possible) if worksheet else None
        compared: dict[str, bytes] = {}
        if options.similarity:
            found = similarity.similarity_report(_works(results, folder), title)
            results, compared = dataclasses.replace(results, similarity=found.summary), found.files
        files = output_files(results, folder.store, filled)
        folder.publish(itertools.chain(compared.items(), files))
    print(f"{count(len(grades), 'student')}: {work_done}.")
    left_out = [one.number for one in course if not (one.counts or one.is_aside)]
    if options.lessons is None and left_out:
        print(f"Not graded, since they do not count in lessons/course.json: {', '.join(left_out)}.")
    for warning in summary.warnings(grades, last.students, filled):
        print(f"course: {warning}", file=sys.stderr)
    if results.similarity:
        print(results.similarity)
    print(*summary.lines(folder.path, grades), sep="\n")
