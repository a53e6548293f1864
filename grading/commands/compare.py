"""`./course compare`: saved results of `bench`, side by side."""

import argparse
import sys
from pathlib import Path

from grading.command import Commands, add_command
from grading.timings.formats import FORMATS
from grading.timings.lineup import compare
from grading.timings.report import check_report_target, write_report
from grading.timings.saved import read_saved


def register(commands: Commands) -> None:
    """Adds the command."""
    parser = add_command(
        commands,
        "compare",
        _run,
        summary="Set saved timings side by side, and flag those that are not comparable.",
        example="./course compare solution.json mine.json --html report.html",
    )
    parser.add_argument(
        "files", metavar="FILE.json", nargs="+", type=Path, help="from ./course bench --save"
    )
    parser.add_argument("--format", choices=FORMATS, default="table", help="default: table")
    parser.add_argument(
        "--html", metavar="FILE.html", type=Path, help="also write a report with drawings"
    )


def _run(options: argparse.Namespace) -> int:
    runs = read_saved(options.files)
    if options.html is not None:
        check_report_target(options.html, options.files)
        write_report(options.html, runs)
    sys.stdout.write(FORMATS[options.format](compare(runs)))
    return 0
