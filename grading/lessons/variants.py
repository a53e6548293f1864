"""A student's own version of Life: which neighbours count, the rule, and an edge that is alive."""

import hmac
import itertools
import re
import string
from dataclasses import dataclass
from pathlib import Path

from grading.lessons.edits import read_edits
from grading.lessons.manifest import Lesson
from grading.lessons.starter import read_source
from grading.system.errors import CourseError

# Every version has the same weights in another order, and three counts for each half of its rule.
# So all are equally hard. No count is in both halves, so no cell's fate is ever fixed.
WEIGHTS = (0, 0, 1, 1, 1, 2, 2, 3)
RULES = [
    (birth, survival)
    for birth in itertools.combinations(range(2, 8), 3)
    for survival in itertools.combinations(sorted(set(range(10)) - set(birth)), 3)
]
# The right side is left out, since a row's padding would make it harder than these.
BEYOND = {"top": "y < 0", "bottom": "y >= layout.height", "left": "x < 0"}
OFFSETS = [(dx, dy) for dy in (-1, 0, 1) for dx in (-1, 0, 1)]
_CODE = re.compile(r"([0-3]{4}0[0-3]{4})/B(\d{3})/S(\d{3})/(top|bottom|left)", re.ASCII)


def _digits(numbers: tuple[int, ...]) -> str:
    return "".join(map(str, numbers))


def _either(counts: tuple[int, ...]) -> str:
    return f"{counts[0]}, {counts[1]} or {counts[2]}"


@dataclass(frozen=True)
class Variant:
    """`weights` are those of the 3 x 3 block, row after row. common/life/variant.hpp plays it."""

    weights: tuple[int, ...]
    birth: tuple[int, ...]
    survival: tuple[int, ...]
    live_side: str

    @classmethod
    def drawn(cls, secret: bytes, student: str, lesson: Lesson) -> "Variant":
        """Marks rest on this, so it must give the same in every release."""
        message = f"{lesson.first_form.name}\n{student}".encode()
        number = int.from_bytes(hmac.digest(secret, message, "sha256"), "big")
        number, side = divmod(number, len(BEYOND))
        number, rule = divmod(number, len(RULES))
        left, weights = list(WEIGHTS), []
        while left:
            number, place = divmod(number, len(left))
            weights.append(left.pop(place))
        return cls((*weights[:4], 0, *weights[4:]), *RULES[rule], list(BEYOND)[side])

    @classmethod
    def parse(cls, code: str) -> "Variant":
        """The inverse of `code`."""
        if (found := _CODE.fullmatch(code)) is None:
            raise CourseError(f"a version looks like 120301021/B246/S135/top, unlike {code!r}")
        weights, birth, survival = (tuple(map(int, part)) for part in found.groups()[:3])
        return cls(weights, birth, survival, found[4])

    @property
    def code(self) -> str:
        """All of it, in one word."""
        rule = f"B{_digits(self.birth)}/S{_digits(self.survival)}"
        return f"{_digits(self.weights)}/{rule}/{self.live_side}"

    def task(self, lesson: Lesson) -> str:
        """What its student is told."""
        cells = [str(weight) for weight in self.weights]
        cells[4] = "."
        rows = [
            f"        y {y}     {'      '.join(cells[3 * i : 3 * i + 3])}"
            for i, y in enumerate(("- 1", "   ", "+ 1"))
        ]
        beyond = BEYOND[self.live_side].replace("layout.", "")
        torus = "\n   On a torus there is no such side." * ("wrap" in lesson.edges)
        lines = [
            f"{lesson.name}: version {self.code}",
            "",
            "Do the lesson's TODOs, and make the same file play this in place of Conway's Life.",
            "",
            "1. A cell's count is the sum of its live neighbours' weights:",
            "",
            "                x - 1    x    x + 1",
            *rows,
            "",
            f"   So it is from 0 to {sum(self.weights)}, where the lesson's page says 0 to 8.",
            "",
            f"2. A dead cell is born with a count of {_either(self.birth)}. A live cell survives",
            f"   with {_either(self.survival)}. Every other cell is dead in the next generation.",
            "",
            f"3. Beyond the board, every place with {beyond} is alive, the corners included.",
            f"   The other sides are dead.{torus}",
            "",
            "Points start once nine cells in ten follow this version.",
            "",
            "Answer the page's questions for Conway's Life, with all eight neighbours. The counts",
            "that ./course check prints are of your version, so they may differ from your answers.",
        ]
        return "\n".join(lines)

    def solution(self, lesson: Lesson) -> str:
        """The lesson's solution, changed to play this version."""
        (edit,) = read_edits(variant_edits(lesson))
        terms = [
            f"{f'{weight} * ' * (weight > 1)}near({dx}, {dy})"
            for weight, (dx, dy) in zip(self.weights, OFFSETS, strict=True)
            if weight
        ]
        return string.Template(edit.apply(read_source(lesson.solution_file))).substitute(
            count=" + ".join(terms[:3]) + " +\n         " + " + ".join(terms[3:]),
            born=" | ".join(f"is({count})" for count in self.birth),
            survives=" | ".join(f"is({count})" for count in self.survival),
            beyond=BEYOND[self.live_side],
        )


def variant_edits(lesson: Lesson) -> Path:
    """A lesson has versions if its solution has this file beside it."""
    return lesson.solution_file.with_name("variant.edits")
