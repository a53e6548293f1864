"""The folder that `./course grade --out` names: what is in it, and what may be replaced."""

import dataclasses
import json
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from grading.classroom import overrides
from grading.classroom.conditions import Conditions
from grading.classroom.settings import Remembered
from grading.classroom.store import Store
from grading.classroom.students import Student, is_platform_name
from grading.documents.tables import Table, read_table, table_bytes
from grading.system import paths
from grading.system.errors import CourseError
from grading.system.files import only_writer_of, write_atomically, write_if_changed

# Stands for the whole folder: run.json, the columns of grades.csv and those of overrides.csv.
FORMAT = 1

GRADES = "grades.csv"
CANVAS = "canvas.csv"
MOODLE = "moodle.csv"
NOT_TAKEN = "not-taken.csv"
REPORT = "report.html"
TIMES = "times.csv"
FEEDBACK = "feedback"
_CACHE = "cache"


@dataclass(frozen=True)
class LastRun:
    """`gpu` is the one that `--timing` used, if any."""

    options: Remembered = field(default_factory=Remembered)
    gpu: str | None = None
    students: list[Student] = field(default_factory=list)


class ResultsFolder:
    """Grading replaces and removes only files that it wrote itself."""

    def __init__(self, path: Path) -> None:
        self.path = path.resolve()
        self.store = Store(self.path / _CACHE)
        self.overrides = self.path / "overrides.csv"
        self.worksheet = self.path / "moodle-as-downloaded.csv"
        self._record = self.path / "run.json"
        self._written_list = self.path / _CACHE / "written.json"

    def last_run(self) -> LastRun:
        """Refuses a folder in which grading would destroy something."""
        if not self._record.exists():
            for name in (
                GRADES,
                CANVAS,
                MOODLE,
                NOT_TAKEN,
                REPORT,
                FEEDBACK,
                _CACHE,
                self.worksheet.name,
            ):
                if (self.path / name).exists():
                    raise CourseError(
                        f"{paths.shown(self.path / name)} was not written by ./course grade; "
                        "move it, or choose another --out"
                    )
            return LastRun()
        try:
            record = json.loads(self._record.read_bytes())
            if record["format"] == FORMAT:
                options = record.get("options") or self._options_in_tables()
                remembered = Remembered.among({**options, "seed": int(record["seed"])})
                return LastRun(remembered, record.get("timed_on"), self._students())
        except (ValueError, KeyError, TypeError) as error:
            raise CourseError(f"{paths.shown(self._record)} is damaged: {error}") from error
        formats = f"has format {record['format']}, and this course reads {FORMAT}"
        raise CourseError(f"{paths.shown(self._record)} {formats}")

    def _table(self, name: str, *columns: str) -> Table | None:
        """One of the last run's, unless it has since been removed or made into something else."""
        with suppress(CourseError, FileNotFoundError):
            return read_table(self.path / name, columns, errors="replace")
        return None

    def _students(self) -> list[Student]:
        table = self._table(GRADES, "student", "id")
        return (
            [Student(table.cell(row, "student"), table.cell(row, "id")) for row in table.rows]
            if table
            else []
        )

    def _options_in_tables(self) -> dict[str, Any]:
        """Release 0.2.0 recorded only the seed, but what it wrote shows the rest."""
        options: dict[str, Any] = {}
        if grades := self._table(GRADES, "student", "total"):
            numbers = (name.partition("-")[0] for name in grades.header)
            options["lessons"] = ",".join(filter(str.isdecimal, numbers)) or None
        if (canvas := self._table(CANVAS, "Student", "Section")) and len(canvas.header) > 5:
            options["assignment"] = canvas.header[5].removeprefix("'")
        if any(not each.id and is_platform_name(each.name) for each in self._students()):
            options["plain_names"] = True
        return options

    def keep_worksheet(self, content: bytes | None) -> None:
        """A copy, because by the next run its path may lead to another assignment's."""
        if content is None:
            self.worksheet.unlink(missing_ok=True)
        else:
            write_if_changed(self.worksheet, content)

    @contextmanager
    def claimed(
        self, conditions: Conditions, options: Remembered | None = None, gpu: str | None = None
    ) -> Iterator[None]:
        """Keeps a second run out, and records the conditions of this one."""
        with only_writer_of(self.path):
            record = {"format": FORMAT, **dataclasses.asdict(conditions), "timed_on": gpu}
            record["options"] = dataclasses.asdict(options or Remembered())
            del record["options"]["seed"]
            for newer in ("similarity", "term", "variants"):
                if record["options"][newer] is None:
                    del record["options"][newer]
            write_atomically(self._record, f"{json.dumps(record, indent=2)}\n".encode())
            if not self.overrides.exists():
                write_atomically(self.overrides, table_bytes([overrides.COLUMNS]))
            yield

    def publish(self, files: Iterable[tuple[str, bytes]]) -> None:
        """Writes these files, and removes those of an earlier run that they do not replace."""
        written = []
        for name, content in files:
            write_if_changed(self.path / name, content)
            written.append(name)
        earlier = []
        with suppress(FileNotFoundError, ValueError):
            earlier = json.loads(self._written_list.read_bytes())
        for name in set(earlier) - set(written):
            (self.path / name).unlink(missing_ok=True)
            for folder in Path(name).parents[:-1]:
                with suppress(OSError):  # It is not empty.
                    (self.path / folder).rmdir()
        write_atomically(self._written_list, json.dumps(written).encode())
