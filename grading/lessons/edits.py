"""Small named edits to a solution: known mistakes, right variations and timing experiments.

docs/contributing.md describes the file format.
"""

import re
from dataclasses import dataclass, field
from pathlib import Path

from grading.lessons.starter import BEGIN, END, STARTER, make_starter
from grading.system import paths
from grading.system.errors import CourseError


@dataclass
class Replacement:
    """`old` must occur once. White space in it is free, and `...` stands for anything."""

    old: list[str] = field(default_factory=list)
    new: list[str] = field(default_factory=list)

    def pattern(self) -> re.Pattern[str]:
        """What `old` matches."""
        tokens = re.findall(r"\.\.\.|\w+|\S", " ".join(self.old))
        parts = (".*?" if token == "..." else re.escape(token) for token in tokens)
        return re.compile(r"\s*".join(parts), re.DOTALL)


@dataclass
class Edit:
    """One `== name` section of an edits file."""

    name: str
    fields: dict[str, str] = field(default_factory=dict)
    replacements: list[Replacement] = field(default_factory=list)

    def apply(self, solution: str) -> str:
        """The solution without its starter markers, and with the replacements made in order."""
        if self.fields.get("from") == "starter":
            solution = make_starter(solution)
        markers = (BEGIN, END, STARTER)
        lines = solution.splitlines(keepends=True)
        text = "".join(line for line in lines if not line.lstrip().startswith(markers))
        for replacement in self.replacements:
            found = list(replacement.pattern().finditer(text))
            if len(found) != 1:
                old = replacement.old[0].strip()
                raise CourseError(f"edit {self.name}: `{old}` occurs {len(found)} times, not once")
            text = text[: found[0].start()] + "\n".join(replacement.new) + text[found[0].end() :]
        return text


def read_edits(path: Path) -> list[Edit]:
    """The edits in a file; none if there is no such file."""
    edits: list[Edit] = []
    previous = ""
    lines = path.read_text(encoding="utf-8-sig").splitlines() if path.exists() else []
    for number, line in enumerate(lines, start=1):
        if line.startswith("== "):
            edits.append(Edit(line[3:].strip()))
        elif edits and line.startswith("-"):
            if not previous.startswith("-"):
                edits[-1].replacements.append(Replacement())
            edits[-1].replacements[-1].old.append(line[2:])
        elif line.startswith("+") and previous.startswith(("-", "+")):
            edits[-1].replacements[-1].new.append(line[2:])
        elif edits and (setting := re.fullmatch(r"([\w-]+): (.*)", line)):
            edits[-1].fields[setting[1]] = setting[2]
        elif line.strip() and not line.startswith("#"):
            raise CourseError(f"{paths.shown(path)}:{number}: this line is not part of an edit")
        previous = line
    return edits
