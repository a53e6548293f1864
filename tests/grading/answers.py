"""The known wrong and right answers, and how a test grades one."""

import functools
import re
import tarfile
import tempfile
import unittest
from dataclasses import dataclass
from pathlib import Path

from grading.lessons.edits import Edit, read_edits
from grading.lessons.manifest import Lesson, load_course
from grading.lessons.starter import read_source
from grading.system import paths
from grading.toolchain.harness import built_harness
from grading.toolchain.mpi import find_mpi
from grading.toolchain.ptx import has_nvcc
from grading.verdicts.check import CheckOptions, check_lesson


@functools.cache
def released_solution(release, lesson):
    with tarfile.open(paths.ROOT / "tests/releases" / release / "lesson-files.tar.xz") as archive:
        return archive.extractfile(f"solutions/{lesson.name}/{lesson.file}").read().decode()


@dataclass(frozen=True)
class Answer:
    lesson: Lesson
    edit: Edit

    @property
    def name(self):
        return f"{self.lesson.number}_{re.sub(r'[^a-z0-9]+', '_', self.edit.name.lower())}"

    def text(self):
        if release := self.edit.fields.get("release"):
            text = self.edit.apply(released_solution(release, self.lesson))
        else:
            text = self.edit.apply(read_source(self.lesson.solution_file))
        if self.lesson.number == "14b":
            # Its given kernel comes in six sizes, which take most of the time to compile.
            text = re.sub(r"case \d+: return .*|(?<=\{2), 4, 6, 8, 10, 14", "", text)
            text = text.replace("TiledLife<14>", "TiledLife<2>")
        saved = self.edit.fields.get("saved", "").split()
        if "crlf" in saved:
            text = text.replace("\n", "\r\n")
        return f"\ufeff{text}" if "bom" in saved else text


def _read(kind):
    return [
        Answer(lesson, edit)
        for lesson in load_course()
        for edit in read_edits(paths.ROOT / "tests" / kind / f"{lesson.name}.edits")
    ]


def unseen():
    """The answers that were written without sight of the checks."""
    return _read("unseen")


def known(kind):
    """Every edit in tests/mistakes or tests/variations, and the unseen ones that guard a fix."""
    wanted = {"mistakes": "wrong", "variations": "right"}[kind]
    guards = [one for one in unseen() if "guards" in one.edit.fields]
    return [*_read(kind), *(one for one in guards if one.edit.fields["is"] == wanted)]


def skip_without_its_tools(lesson):
    if lesson.needs_nvcc and not (built_harness().use_nvcc and has_nvcc()):
        raise unittest.SkipTest("there is no nvcc")
    if lesson.needs_mpi and find_mpi() is None:
        raise unittest.SkipTest("there is no MPI")


def grade(lesson, text, **options):
    """Grades the text as that lesson's file, which feedback calls `answer`."""
    harness = built_harness()
    skip_without_its_tools(lesson)
    with tempfile.TemporaryDirectory() as folder:
        source = Path(folder, lesson.file)
        source.write_bytes(text.encode())
        work = CheckOptions(Path(folder, "work"), shown_as="answer", **options)
        return check_lesson(harness, lesson, source, work)


def lines_named(feedback, text):
    """The lines of the answer that the feedback points to."""
    lines = text.splitlines()
    return [lines[int(number) - 1] for number in re.findall(r"answer:(\d+)", feedback)]


def for_each(items, name_of):
    """A class decorator that makes a test of `check(item)` for each item."""

    def add_tests(case):
        for item in items:
            setattr(case, f"test_{name_of(item)}", lambda self, item=item: self.check(item))
        return case

    return add_tests
