"""What a file in `tests/lessons` says about its exercise. docs/contributing.md has an example."""

import dataclasses
import functools
import random
import re
import runpy
from array import array
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeAlias

from grading.lessons.manifest import Lesson
from grading.system import paths
from grading.system.errors import CourseError
from grading.system.faults import MachineError

Size: TypeAlias = tuple[int, ...]

# For each type that a parameter may have, its letter in Python's `struct`.
_LETTERS = {
    "float": "f",
    "double": "d",
    "half": "e",
    "int": "i",
    "unsigned": "I",
    "long long": "q",
    "unsigned long long": "Q",
    "std::uint8_t": "B",
    "unsigned char": "B",
}
_PARAMETER = re.compile(r"(?P<const>const )?(?P<type>[\w: ]+?) ?(?P<star>\*?) ?\b(?P<name>\w+)")
_MOST_PARAMETERS = 16  # As in common/exercise/driver.cuh.
_PERIOD = 65521  # A prime, so that no wrong stride meets the same numbers again.


@dataclass(frozen=True)
class Parameter:
    """An array that is not const is an output."""

    name: str
    type: str
    is_array: bool
    is_const: bool

    @property
    def letter(self) -> str:
        """Its format in `struct`."""
        return _LETTERS[self.type]


@dataclass(frozen=True)
class Scratch:
    """The argument for an array of `count` elements that the function may use as it likes."""

    count: int


@dataclass(frozen=True)
class Output:
    """The argument for an array that the function must fill.

    `element(i)` is the right value. Of a large array only a sample is asked for. `row_length` makes
    messages speak of rows and columns, and `names` gives each element of a short array its own.
    """

    count: int
    element: Callable[[int], float]
    row_length: int = 0
    names: Sequence[str] = ()

    @classmethod
    def of(cls, values: Sequence[float], names: Sequence[str] = ()) -> "Output":
        """For values that are known already."""
        return cls(len(values), values.__getitem__, names=names)


@dataclass(frozen=True)
class Case:
    """One call. `items` is what budgets are per, and `about` says what is special in this one."""

    arguments: Mapping[str, Any]
    items: int
    about: str


@dataclass(frozen=True)
class Exercise:
    """`case(chance, *size)` makes a call. Budgets are for the size `usual`, and times for `large`.

    A result may be off by `absolute` plus `relative` times the right value. `picture(trial)` draws
    with the student's function, and returns a PNG file. `rival` names the lesson's `library.cu`.
    """

    signature: str
    case: Callable[..., Case]
    usual: Size
    large: Size
    absolute: float = 0
    relative: float = 0
    picture: Callable[..., bytes] | None = None
    rival: str = "the library"
    rival_is_right: bool = True  # A yardstick, such as a plain copy, is not.

    def __post_init__(self) -> None:
        if not 0 < len(self.parameters) <= _MOST_PARAMETERS:
            raise ValueError(f"a function takes 1 to {_MOST_PARAMETERS} parameters")

    @functools.cached_property
    def parameters(self) -> list[Parameter]:
        """From the signature."""
        whole = re.fullmatch(r"void \w+\((.*)\)", " ".join(self.signature.split()))
        if whole is None:
            raise ValueError("a signature reads void name(parameters)")
        parameters = []
        for text in whole[1].split(","):
            found = _PARAMETER.fullmatch(text.strip())
            if found is None or found["type"] not in _LETTERS:
                raise ValueError(f"the type of `{text.strip()}` is none of {', '.join(_LETTERS)}")
            facts = (bool(found["star"]), bool(found["const"]))
            parameters.append(Parameter(found["name"], found["type"], *facts))
        return parameters

    def caller(self, file: str = "life.cu") -> str:
        """A program that calls the function in that file."""
        name, _, parameters = self.signature.removeprefix("void ").partition("(")
        headers = ["<cstdint>", *["<cuda_fp16.h>"] * any(p.type == "half" for p in self.parameters)]
        lines = [f"#include {one}" for one in (f'"{file}"', *headers, '"exercise/driver.cuh"')]
        lines += [f"{self.signature};", "int main(int argc, char** argv) {"]
        lines += [
            f"  return exercise::drive(static_cast<void (*)({parameters}>({name}), argc, argv);"
        ]
        return "\n".join([*lines, "}", ""])

    def case_at(self, size: Size, seed: int = 1) -> Case:
        """The same on every machine."""
        try:
            return self.case(random.Random(f"{seed} {size}"), *size)
        except ValueError as error:
            raise CourseError(f"that size cannot be used: {error}") from error

    def sized(self, sides: tuple[int, int] | None) -> Size:
        """What `--size WxH` means here."""
        if sides is None:
            return self.large
        return (sides[0] * sides[1],) if len(self.large) == 1 else sides


def noise(count: int, draw: Callable[[], float], letter: str = "f") -> "array[Any]":
    """Random numbers, quickly: a long array repeats itself. `letter` is as for `array`."""
    period = array(letter, (draw() for _ in range(min(count, _PERIOD))))
    whole = period * (count // _PERIOD + 1)
    del whole[count:]
    return whole


def checks_file(lesson: Lesson) -> Path:
    """It defines `CHECKS`, and for a function `EXERCISE` too."""
    return paths.ROOT / "tests/lessons" / f"{lesson.first_form.name}.py"


@functools.cache
def _defined_in(file: Path, _changed: int) -> dict[str, Any]:
    try:
        return runpy.run_path(str(file))
    except Exception as error:  # An instructor's file can raise anything.
        raise MachineError(f"{paths.shown(file)} cannot be used: {error!r}") from error


def defined_for(lesson: Lesson, name: str) -> Any:
    """Raises MachineError, since a fault of the checks is never the student's."""
    file = checks_file(lesson)
    own, hidden = _named_in(file, name), paths.HIDDEN_CHECKS / file.name
    if name != "CHECKS" or not hidden.exists():
        return own
    return [*own, *(dataclasses.replace(one, is_hidden=True) for one in _named_in(hidden, name))]


def _named_in(file: Path, name: str) -> Any:
    defined = _defined_in(file, file.stat().st_mtime_ns) if file.exists() else {}
    if name not in defined:
        raise MachineError(f"{paths.shown(file)} must define {name}")
    return defined[name]


def exercise_of(lesson: Lesson) -> Exercise:
    """For a lesson of the kind `function`."""
    exercise: Exercise = defined_for(lesson, "EXERCISE")
    return exercise
