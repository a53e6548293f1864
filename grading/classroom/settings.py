"""The options of `./course grade` that a results folder remembers."""

import dataclasses
import shlex
from dataclasses import dataclass
from typing import Any

from grading.documents.text import number


@dataclass(frozen=True)
class Remembered:
    """Each field is named as its flag is. None is one that has never been given."""

    lessons: str | None = None
    assignment: str | None = None
    canvas_points: float | None = None
    moodle_column: str | None = None
    plain_names: bool | None = None
    seed: int | None = None
    similarity: bool | None = None
    term: str | None = None
    variants: str | None = None

    @classmethod
    def among(cls, values: dict[str, Any]) -> "Remembered":
        """Raises TypeError for a value of the wrong kind."""
        chosen = {field.name: values.get(field.name) for field in dataclasses.fields(cls)}
        for field in dataclasses.fields(cls):
            kinds: Any = field.type
            if not isinstance(
                chosen[field.name], kinds | int if field.name == "canvas_points" else kinds
            ):
                raise TypeError(f"{field.name} cannot be {chosen[field.name]!r}")
        return cls(**chosen)

    def _given(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if value is not None}

    def over(self, earlier: "Remembered") -> "Remembered":
        """These, and the earlier ones where these say nothing."""
        return dataclasses.replace(earlier, **self._given())

    def flags_not_in(self, given: "Remembered") -> list[str]:
        """As they would be typed."""
        flags = []
        for name, value in self._given().items():
            flag = f"--{name.replace('_', '-')}"
            if name not in given._given() and value is not False:
                text = number(value) if isinstance(value, float) else str(value)
                flags.append(flag if value is True else f"{flag} {shlex.quote(text)}")
        return flags
