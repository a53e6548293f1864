"""`./course grade`: grades a class."""

import argparse
import math
import sys
from contextlib import suppress
from pathlib import Path

from grading.command import Commands, add_command, positive_integer, seed_number
from grading.system.cores import usable_cores
from grading.system.errors import CourseError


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
    add = parser.add_argument
    add(
        "submissions",
        type=Path,
        metavar="SUBMISSIONS",
        help="a folder with a folder or zip for each student, or a Canvas or Moodle download",
    )
    add("--out", type=Path, required=True, metavar="DIR", help="where the results go")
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
    add("--forget", action="store_true", help="use no option that DIR remembers")

    add = parser.add_argument_group("Canvas and Moodle").add_argument
    add("--assignment", metavar="TITLE", help="its title in Canvas's gradebook")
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


def _run(options: argparse.Namespace) -> int:
    # Imported here, so that a student's commands do not wait for it.
    from grading.classroom.run import Settings, grade_class
    from grading.classroom.settings import Remembered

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
        grade_class(Settings(**chosen, given=Remembered.among(vars(options))))
    except KeyboardInterrupt:
        with suppress(OSError):  # After SIGHUP there may be no terminal.
            print("Interrupted. The same command goes on from here.", file=sys.stderr)
        raise
    return 0
