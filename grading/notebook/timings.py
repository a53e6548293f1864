"""The table of `./course bench`, as numbers to plot."""

import itertools
from dataclasses import dataclass, field

from grading.notebook.programs import plain_errors, run_program
from grading.system import paths
from grading.system.errors import CourseError

_TIME_COLUMN = "Generation ms"


@dataclass(frozen=True)
class Timings:
    """A notebook shows it as the table itself."""

    page: str  # In Markdown.
    milliseconds: dict[str, float]  # For a generation, of each row that was timed.
    estimated_milliseconds: dict[str, float] = field(default_factory=dict)

    @classmethod
    def read(cls, page: str) -> "Timings":
        """From the page's first table."""
        lines = itertools.dropwhile(lambda line: _TIME_COLUMN not in line, page.splitlines())
        table = itertools.takewhile(lambda line: line.startswith("|"), lines)
        rows = [[cell.strip() for cell in line.strip("| ").split("|")] for line in table]
        if not rows:
            raise CourseError(f'there is no table with the column "{_TIME_COLUMN}"')
        heading, _rule, *lessons = rows
        column = heading.index(_TIME_COLUMN)
        # A row that was not timed has only its name and the reason.
        times = {row[0]: row[column] for row in lessons if len(row) == len(heading)}
        measured = {name: float(time) for name, time in times.items() if time[0] != "~"}
        estimated = {name: float(time[1:]) for name, time in times.items() if time[0] == "~"}
        return cls(page, measured, estimated)

    def __repr__(self) -> str:
        return self.page

    def _repr_markdown_(self) -> str:
        return self.page


def _bench(*arguments: str) -> Timings:
    return Timings.read(run_program([paths.ROOT / "course", "bench", *arguments])[0])


@plain_errors()
def measure_timings(size: str, *, solution: bool = False) -> Timings:
    """Times your files in `lessons/`, or the solutions, on this machine."""
    return _bench("--format=md", f"--size={size}", *(["--solution"] if solution else []))


@plain_errors()
def recorded_timings() -> Timings:
    """The solutions' times on an H100, which come with the course."""
    return _bench("--recorded", "--format=md")
