"""Chooses what goes into the copy of the course that students get."""

import json
import os
import posixpath
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from grading.export.release import File, Release, is_release, recorded_options
from grading.lessons.manifest import MANIFEST, Lesson, load_lessons
from grading.lessons.starter import digests_file, starter_text
from grading.system import paths
from grading.verdicts.debrief import counts_file, estimate_file

ALL_HINTS = 3

_CPP = ("*.cpp", "*.hpp", "*.h", "*.cuh", "*.cu", "*.map", "meson.build")
_PAGES = ("*.png", "*.gif", "*.svg")

# Only these leave, so that a new folder, a backup or a class's grades stay behind by default.
_TOP_FILES = (
    "course",
    "LICENSE",
    "README.md",
    "meson.build",
    "meson_options.txt",
    ".clang-format",
    ".clangd",
    ".gitattributes",
    ".gitignore",
    "tests/lessons/meson.build",
    "tests/meson.build",
)
_FOLDERS = {
    ".devcontainer": ("*.json",),
    "common": (*_CPP, "*.rle", "unsupported.txt"),
    "docs": ("*.md", "*.cpp", "*.hpp", "*.cu", "*.json", "*.ipynb", *_PAGES),
    "grading": ("*.py", "*.sh", "*.css", "*.js", "*.json", "*.json.in", "run_autograder"),
    "tests/common": _CPP,
    "tests/lessons/pch": _CPP,
}
# The notebook edits this lesson's kernel, which is the answer to the lesson before it.
_NOTEBOOK, _NOTEBOOK_LESSON = "docs/notebook.ipynb", "04"
_LINK = re.compile(r"!?\[(?P<text>[^\]\n]*)\]\((?P<target>[^):#\s]+)(#[^)\s]*)?\)")


def _matching(folder: Path, patterns: Sequence[str]) -> Iterator[Path]:
    for pattern in patterns:
        yield from (path for path in folder.rglob(pattern) if not path.name.startswith("."))


def _allowed_paths(lessons: Sequence[Lesson]) -> Iterator[Path]:
    yield from (paths.ROOT / name for name in _TOP_FILES)
    for folder, patterns in _FOLDERS.items():
        yield from _matching(paths.ROOT / folder, patterns)
    for lesson in lessons:
        yield paths.ROOT / "tests/lessons" / f"{lesson.name}.cpp"
        yield lesson.folder / "README.md"
        yield from (counts_file(lesson), digests_file(lesson))
        yield from filter(Path.exists, [estimate_file(lesson)])
        yield from _matching(lesson.folder, _PAGES)


def first_hints(page: str, depth: int) -> str:
    """A `hints.md` without the hints that go deeper than this."""
    introduction, *hints = re.split(r"(?m)^(?=## Hint \d)", page)
    if depth >= len(hints):
        return page
    return "".join([introduction, *hints[:depth]]).rstrip() + "\n"


def earlier_options(folder: Path) -> dict[str, Any]:
    """`through` and `hints`, where the last export into the folder held something back."""
    if not is_release(folder):
        return {}
    if (options := recorded_options(folder)) is not None:
        return options
    # Release 0.2.0 recorded neither, but its files show both.
    manifest = folder / "lessons/course.json"
    pages = (page.read_bytes() for page in folder.glob("lessons/*/hints.md"))
    hints = max((len(re.findall(rb"(?m)^## Hint \d", page)) for page in pages), default=ALL_HINTS)
    through = load_lessons(manifest)[-1].number if manifest.exists() else None
    return {"through": through, "hints": hints if hints < ALL_HINTS else None}


def _manifest(lessons: Sequence[Lesson]) -> bytes:
    manifest = json.loads(MANIFEST.read_bytes())
    names = {lesson.name for lesson in lessons}
    manifest["lessons"] = [entry for entry in manifest["lessons"] if entry["name"] in names]
    return f"{json.dumps(manifest, indent=2)}\n".encode()


def _without_dead_links(name: str, release: Release) -> File:
    """Links to what was left out, such as solutions and later lessons, become plain text."""

    def checked(link: re.Match[str]) -> str:
        target = posixpath.normpath(posixpath.join(posixpath.dirname(name), link["target"]))
        is_here = any(path == target or path.startswith(f"{target}/") for path in release)
        return link[0] if is_here or not (paths.ROOT / target).exists() else link["text"]

    return File(_LINK.sub(checked, release[name].content.decode()).encode())


def student_release(lessons: Sequence[Lesson], hint_depth: int = ALL_HINTS) -> Release:
    """The course with just these lessons. Starters are made afresh, whatever `lessons/` holds."""
    release = {
        path.relative_to(paths.ROOT).as_posix(): File(path.read_bytes(), os.access(path, os.X_OK))
        for path in sorted(_allowed_paths(lessons))
        if path.is_file() and not path.is_symlink()
    }
    if all(lesson.number != _NOTEBOOK_LESSON for lesson in lessons):
        release.pop(_NOTEBOOK, None)
    release["lessons/course.json"] = File(_manifest(lessons))
    for lesson in lessons:
        starter = starter_text(lesson).encode()
        hints = lesson.folder / "hints.md"
        release[f"lessons/{lesson.name}/{lesson.file}"] = File(starter, students=True)
        release[f"lessons/{lesson.name}/.starter"] = File(starter)
        if hints.exists():
            kept = first_hints(hints.read_text("utf-8-sig"), hint_depth)
            release[f"lessons/{lesson.name}/hints.md"] = File(kept.encode())
    pages = {name: _without_dead_links(name, release) for name in release if name.endswith(".md")}
    return release | pages
