"""The folder that `./course term` writes: what is in it, and what may be replaced."""

import json
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from grading.system import paths
from grading.system.errors import CourseError
from grading.system.files import only_writer_of, write_if_changed

# Stands for the whole folder, with the columns of the sheets that the instructor fills in.
FORMAT = 1

GRADEBOOK = "gradebook.csv"
CANVAS = "canvas.csv"
MOODLE = "moodle.csv"
LEADERBOARD = "leaderboard.html"
FEEDBACK = "feedback"


class TermFolder:
    """Only files that it lists as its own are ever removed."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._record = path / "term.json"

    def _written_before(self) -> list[str]:
        if not self._record.exists():
            for name in (GRADEBOOK, CANVAS, MOODLE, LEADERBOARD, FEEDBACK):
                if (self.path / name).exists():
                    raise CourseError(
                        f"{paths.shown(self.path / name)} was not written by ./course term; "
                        'move it, or choose another "out"'
                    )
            return []
        try:
            record = json.loads(self._record.read_bytes())
            if record["format"] == FORMAT:
                inside = (Path(name) for name in record["written"])
                return [str(one) for one in inside if not one.anchor and ".." not in one.parts]
        except (ValueError, KeyError, TypeError) as error:
            raise CourseError(f"{paths.shown(self._record)} is damaged: {error}") from error
        formats = f"has format {record['format']}, and this course reads {FORMAT}"
        raise CourseError(f"{paths.shown(self._record)} {formats}")

    def _remember(self, written: list[str]) -> None:
        write_if_changed(self._record, json.dumps({"format": FORMAT, "written": written}).encode())

    @contextmanager
    def claimed(self) -> Iterator[None]:
        """Keeps a second run out."""
        self._written_before()
        with only_writer_of(self.path):
            yield

    def publish(self, files: Iterable[tuple[str, bytes]]) -> list[str]:
        """Writes these, and removes those of an earlier run that they do not replace."""
        earlier, written = self._written_before(), []
        self._remember(earlier)
        for name, content in files:
            write_if_changed(self.path / name, content)
            written.append(name)
        for name in set(earlier) - set(written):
            (self.path / name).unlink(missing_ok=True)
        self._remember(written)
        return written
