"""Makes a lesson's starter from its marked solution, and tells whether a student has begun."""

from pathlib import Path

from grading import paths
from grading.errors import CourseError
from grading.manifest import Lesson

BEGIN = "// BEGIN SOLUTION"
END = "// END SOLUTION"
STARTER = "// STARTER:"


def make_starter(solution: str) -> str:
    """Drops the lines between the markers, and uncomments those that only the starter has."""
    lines = []
    opened_at = None
    for number, line in enumerate(solution.splitlines(), start=1):
        text = line.strip()
        if text in (BEGIN, END):
            if (text == BEGIN) != (opened_at is None):
                raise ValueError(f"line {number}: `{text}` is out of turn")
            opened_at = number if text == BEGIN else None
        elif opened_at is None:
            lines.append(line.replace(f"{STARTER} ", "", 1) if text.startswith(STARTER) else line)
    if opened_at is not None:
        raise ValueError(f"line {opened_at}: `{BEGIN}` is never ended")
    return "\n".join(lines) + "\n"


def starter_text(lesson: Lesson) -> str:
    """The lesson's file as it is handed out. A copy with no solutions keeps it in `.starter`."""
    if not lesson.solution_file.exists():
        return (lesson.folder / ".starter").read_text(encoding="utf-8")
    try:
        return make_starter(lesson.solution_file.read_text(encoding="utf-8"))
    except ValueError as error:
        raise CourseError(f"{paths.shown(lesson.solution_file)}: {error}") from error


def read_source(path: Path) -> str:
    """A lesson file as text, whichever editor saved it."""
    return path.read_text(encoding="utf-8-sig", errors="replace")


def is_untouched(lesson: Lesson, source: str) -> bool:
    """Whether this is the starter, white space aside."""
    return source.split() == starter_text(lesson).split()


def first_todo_line(source: str) -> int:
    """The line of the TODO to do first, which need not be the highest in the file."""
    todos = [
        (line.partition("// TODO ")[2], number)
        for number, line in enumerate(source.splitlines(), start=1)
        if "// TODO " in line
    ]
    return min(todos, default=("", 1))[1]
