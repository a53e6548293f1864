"""`./course selftest`: the project's own tests, which never look at a student's files."""

import argparse

from grading.command import Commands, add_command, positive_integer
from grading.setup import ensure_built
from grading.system import paths
from grading.system.cores import usable_cores
from grading.system.errors import CourseError
from grading.toolchain.ptx import find_toolkit


def register(commands: Commands) -> None:
    """Adds the command."""
    parser = add_command(
        commands,
        "selftest",
        _run,
        summary="Test the course itself. Your lessons play no part in it.",
        example="./course selftest emulator",
    )
    parser.add_argument(
        "names", nargs="*", metavar="NAME", help="run only tests whose name contains one of these"
    )
    parser.add_argument("--list", action="store_true", help="name the tests and run none")
    parser.add_argument("--verbose", action="store_true", help="name the tests that pass too")
    parser.add_argument(
        "--jobs",
        type=positive_integer,
        default=usable_cores(),
        metavar="N",
        help="tests at a time (default: all cores)",
    )


def _run(options: argparse.Namespace) -> int:
    # Imported here, because unittest is slow to load and every command loads this module.
    from grading.selftest import googletest, python, runner

    ensure_built()
    find_toolkit(may_ask=not options.list)  # Now, and not after minutes of building.
    ensure_built(googletest.ALIAS)
    cases = python.cases(paths.ROOT / "tests/grading")
    for program in googletest.programs(paths.build_dir()):
        cases += googletest.cases(program)
    wanted = [name.lower() for name in options.names] or [""]
    cases = [case for case in cases if any(name in case.name.lower() for name in wanted)]
    if not cases:
        raise CourseError(f"no test's name contains {' or '.join(options.names)}")
    if options.list:
        print("\n".join(case.name for case in cases))
        return 0
    counts = runner.run_cases(cases, jobs=options.jobs, verbose=options.verbose)
    print(runner.closing_line(counts))
    return 1 if counts["failed"] else 0
