"""A board that cells step and look at. The `life` program does all simulating and drawing."""

import base64
import html
import json
import re
import sys
import tempfile
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import TypeAlias

from grading.life.handover import LIFE
from grading.notebook.draft import Draft
from grading.notebook.programs import plain_errors, run_program
from grading.system import paths
from grading.system.errors import CourseError

Option: TypeAlias = str | int | float | bool | Path

_STDIN = "/dev/stdin"


@dataclass(frozen=True)
class Picture:
    """A GIF, still or moving, which a notebook shows when it is a cell's last value."""

    gif: bytes
    caption: str

    def __repr__(self) -> str:
        return self.caption

    def _repr_html_(self) -> str:
        caption = html.escape(self.caption)
        source = f"data:image/gif;base64,{base64.b64encode(self.gif).decode()}"
        return f'<img src="{source}" alt="{caption}"><p>{caption}</p>'


@dataclass(frozen=True)
class _Outcome:
    board: str  # As RLE, which also holds the size, the rule and the edges.
    population: int
    engine: str
    gif: bytes


def _flags(options: dict[str, Option]) -> list[str]:
    """`heat_map=True, scale=4` is `--heat-map --scale=4`."""
    return [
        f"--{name.replace('_', '-')}{'' if value is True else f'={value}'}"
        for name, value in options.items()
        if value is not False
    ]


def _run_life(
    given: str | None, options: dict[str, Option], engine: Draft | None = None
) -> _Outcome:
    """`life run`, from the pattern that is given as text, if there is one."""
    with tempfile.TemporaryDirectory() as scratch:
        board, gif, lessons = (Path(scratch, name) for name in ("a.rle", "a.gif", "a.json"))
        arguments = _flags({**options, "output": board, "gif": gif})
        if given is not None:
            arguments += ["--pattern", _STDIN]
        if engine:
            arguments += ["--lesson", engine.lesson.name]
        lessons.write_text(json.dumps([asdict(engine.build())] if engine else []), encoding="utf-8")
        try:
            output, remarks = run_program(
                [paths.build_dir() / LIFE, "run", *arguments],
                given=given or "",
                variables={"LIFE_LESSONS": str(lessons)},
            )
        except CourseError as error:
            message = str(error).replace(f"{_STDIN}:", "the drawing's line ")
            raise CourseError(re.sub(r"\./course check \d+", "draft.grade()", message)) from error
        # Whatever comes before the program's own five lines, the lesson printed.
        *printed, board_line, ran, _frames, _file, closing = output.splitlines(keepends=True)
        print("".join(printed) + board_line.rpartition("board ")[0], end="")
        print(remarks, end="", file=sys.stderr)
        return _Outcome(
            board.read_text(encoding="utf-8"),
            int(closing.split()[-1]),
            ran.strip(),
            gif.read_bytes(),
        )


class World:
    """A board, made from a drawing or from options of `./course run`, such as `random=0.3`."""

    @plain_errors()
    def __init__(self, drawing: str | None = None, **options: Option) -> None:
        typed = None if drawing is None else drawing.removeprefix("\n")
        self._first = self._now = _run_life(typed, {**options, "generations": 0})
        self.generation = 0

    @property
    def population(self) -> int:
        """How many cells are alive now."""
        return self._now.population

    def _state(self) -> str:
        return f"generation {self.generation}, population {self.population}"

    @plain_errors()
    def show(self, **options: Option) -> Picture:
        """The board as it is. Takes the picture options of `./course run`, such as `scale=4`."""
        outcome = _run_life(self._now.board, {**options, "generations": 0})
        return Picture(outcome.gif, self._state())

    def heat_map(self, **options: Option) -> Picture:
        """Each cell coloured by its number of live neighbours."""
        return self.show(heat_map=True, **options)

    @plain_errors()
    def run(self, generations: int, engine: Draft | None = None, **options: Option) -> Picture:
        """Goes on from where the world is, and animates that. If it fails, the world stays."""
        start = self.generation
        self._now = _run_life(self._now.board, {**options, "generations": generations}, engine)
        self.generation += int(generations)
        caption = f"from generation {start} to {self._state()}; {self._now.engine}"
        return Picture(self._now.gif, caption)

    def step(self, engine: Draft | None = None, **options: Option) -> Picture:
        """Runs one generation, and shows the result."""
        return replace(self.run(1, engine, **options), gif=self.show(**options).gif)

    def reset(self) -> Picture:
        """Goes back to generation 0."""
        self._now, self.generation = self._first, 0
        return self.show()
