"""`./course grade`: grades a class."""

import argparse
import functools
import math
import sys
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from grading.command import Commands, add_command, positive_integer, seed_number
from grading.lessons.manifest import find_lesson, load_course
from grading.lessons.variants import Variant
from grading.system.cores import usable_cores
from grading.system.errors import CourseError

if TYPE_CHECKING:
    from grading.classroom.run import Enrolment, VersionOf
    from grading.classroom.settings import Remembered


def _points(text: str) -> float:
    try:
        if 0 < float(text) < math.inf:
            return float(text)
    except ValueError:
        pass
    raise argparse.ArgumentTypeError(f"needs a number above 0, not {text!r}")


def register(commands: Commands) -> None:
    """Adds the command."""
    parser = add_command(
        commands,
        "grade",
        _run,
        summary="For instructors: grade a class. A second run into the same folder remembers "
        "the options, and grades only what has changed.",
        example="./course grade submissions.zip --out lesson-03 --lessons 03",
    )
    parser.set_defaults(parser=parser)
    add = parser.add_argument
    add(
        "submissions",
        type=Path,
        nargs="?",
        metavar="SUBMISSIONS",
        help="a folder with a folder or zip for each student, or a Canvas or Moodle download",
    )
    add("--out", type=Path, metavar="DIR", help="where the results go")
    add(
        "--lessons", metavar="NN,NN-NN", help="grade these, and not those that count in course.json"
    )
    add(
        "--seed",
        type=seed_number,
        metavar="N",
        help="for the random boards",
    )
    add(
        "--jobs", type=positive_integer, default=usable_cores(), metavar="N", help="files at a time"
    )
    add("--timing", action="store_true", help="also run and time passing lessons on the GPU")
    add("--estimate", action="store_true", help="the same with no GPU, by estimates for an H100")
    add("--no-sandbox", action="store_true", help="run submissions with all your own access")
    add(
        "--plain-names",
        action=argparse.BooleanOptionalAction,
        help="read no names as Canvas's or Moodle's",
    )
    add(
        "--similarity",
        action=argparse.BooleanOptionalAction,
        help="also rank the files that are alike, for you to look at",
    )
    add(
        "--term",
        metavar="FILE",
        help="take the --assignment's lessons, places and variants from it",
    )
    add(
        "--variants",
        metavar="NN=CODE,...",
        help="grade every file as this version, as in an appeal",
    )
    add("--forget", action="store_true", help="use no option that DIR remembers")

    add = parser.add_argument_group("Canvas and Moodle").add_argument
    add("--assignment", metavar="TITLE", help="its title in Canvas's gradebook, or in --term")
    add("--canvas-points", type=_points, metavar="N", help="scale totals to its points there")
    add("--moodle-worksheet", type=Path, metavar="FILE.csv", help="fill this in, as DIR/moodle.csv")
    add("--moodle-column", metavar="NAME", help='what the worksheet calls "Grade"')

    add = parser.add_argument_group("Slurm").add_argument
    add("--slurm", action="store_true", help="grade in a job array, and wait for it")
    add("--slurm-tasks", type=positive_integer, metavar="N", help="its size (default: 32)")
    add(
        "--slurm-option",
        action="append",
        default=[],
        metavar="OPTION",
        help="passed to sbatch, as in --slurm-option=--partition=short",
    )


def _take_from_the_term(options: argparse.Namespace) -> None:
    from grading.term.settings import read_term

    if options.assignment is None or options.lessons or options.variants:
        raise CourseError(
            "--term needs --assignment NAME, and sets the lessons and variants itself"
        )
    term = read_term(Path(options.term))
    assignment = term.assignment(options.assignment)
    options.term, options.assignment = str(term.path.resolve()), assignment.name
    options.lessons = assignment.lessons
    options.submissions = options.submissions or assignment.submissions
    options.out = options.out or assignment.results
    options.moodle_worksheet = options.moodle_worksheet or assignment.worksheet


def _given_versions(variants: str | None) -> "VersionOf":
    codes = {}
    for pair in filter(None, (variants or "").split(",")):
        number, _, code = pair.strip().partition("=")
        codes[find_lesson(load_course(), number).name] = Variant.parse(code).code
    return lambda _student, lesson: codes.get(lesson.name, "")


def _enrolment(options: "Remembered") -> "Enrolment":
    from grading.classroom.run import Enrolment
    from grading.term.settings import read_term
    from grading.term.versions import ClassVersions

    if not options.term:
        return Enrolment(_given_versions(options.variants))
    versions, assignment = ClassVersions(read_term(Path(options.term))), options.assignment or ""
    drawn = functools.partial(versions.of_student, assignment)
    return Enrolment(
        drawn if versions.lessons else _given_versions(options.variants),
        functools.partial(versions.roster.names_of, assignment),
    )


def _run(options: argparse.Namespace) -> int:
    # Imported here, so that a student's commands do not wait for it.
    from grading.classroom.run import Settings, grade_class
    from grading.classroom.settings import Remembered

    if options.term:
        _take_from_the_term(options)
    if options.submissions is None or options.out is None:
        options.parser.error("SUBMISSIONS and --out are required, unless --term names them")
    if (options.slurm_tasks or options.slurm_option) and not options.slurm:
        raise CourseError("--slurm-tasks and --slurm-option need --slurm")
    if options.timing and options.estimate:
        raise CourseError("give --timing or --estimate: one ranking cannot hold both")
    if options.slurm and options.timing:
        raise CourseError(
            "times compare only on one GPU: grade with --slurm first, then run the same command "
            "under srun --gres=gpu:1 with --timing in its place"
        )
    chosen = {name: getattr(options, name) for name in Settings.names()}
    try:
        grade_class(Settings(**chosen, given=Remembered.among(vars(options)), enrolment=_enrolment))
    except KeyboardInterrupt:
        with suppress(OSError):  # After SIGHUP there may be no terminal.
            print("Interrupted. The same command goes on from here.", file=sys.stderr)
        raise
    return 0
