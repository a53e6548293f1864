"""Packs the autograder that an instructor uploads to Gradescope."""

import io
import json
import stat
import zipfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from grading.classroom.giveaways import foreign_marks
from grading.export.release import File, Release
from grading.export.student import student_release
from grading.lessons.manifest import EXTRAS, MANIFEST, Lesson, find_lesson, load_course
from grading.system import paths
from grading.system.errors import CourseError

SETTINGS = "gradescope.json"
FORMAT = 1
COMMENT = b"CUDA Life autograder"
VISIBILITIES = ("visible", "after_due_date", "after_published", "hidden")
_SCRIPTS = Path(__file__).with_name("autograder")
WHOLE_COURSE = "lessons/whole-course.json"
WHOLE_EXTRAS = "lessons/whole-extras.json"
_MANIFESTS = ("lessons/course.json", f"lessons/{EXTRAS}")
_NEEDED = ("common/", "course", "grading/", *_MANIFESTS, "meson", "tests/", "LICENSE")


def earlier_options(archive: Path) -> dict[str, Any]:
    """The options of the autograder that is there already, if one is."""
    if not archive.exists():
        return {}
    try:
        with zipfile.ZipFile(archive) as packed:
            settings = json.loads(packed.read(f"course/{SETTINGS}"))
        known = {lesson.name: lesson.number for lesson in load_course()}
        numbers = ",".join(known.get(name, name) for name in settings["lessons"])
        is_named = settings.get("lessons_were_named", True)
        return {
            "lessons": numbers if is_named else None,
            "seed": int(settings["seed"]),
            "with_nvcc": bool(settings.get("with_nvcc")),
            **{
                name: settings.get(name)
                for name in ("term", "visibility", "hidden_visibility", "leaderboard")
            },
        }
    except (zipfile.BadZipFile, KeyError, ValueError, TypeError) as error:
        raise CourseError(f"{archive} is damaged ({error}); remove it") from error


def visibilities(chosen: str, graded: Sequence[Lesson]) -> dict[str, str]:
    """By lesson name, from one word for all or a list such as `03=visible,04=hidden`."""
    found: dict[str, str] = {}
    for part in chosen.split(","):
        number, _, word = (piece.strip() for piece in part.rpartition("="))
        if word not in VISIBILITIES:
            raise CourseError(f"a visibility is one of {', '.join(VISIBILITIES)}, unlike {word!r}")
        lessons = [find_lesson(list(graded), number)] if number else graded
        found |= {lesson.name: word for lesson in lessons}
    return found


def autograder_files(
    graded: Sequence[Lesson],
    seed: int,
    *,
    were_named: bool = True,
    with_nvcc: bool = False,
    more_settings: dict[str, Any] | None = None,
) -> Release:
    """Two scripts, and in `course/` a part of what students get, so no solution can be in it."""
    course = load_course()
    settings = {
        "format": FORMAT,
        "seed": seed,
        "lessons": [lesson.name for lesson in graded],
        "lessons_were_named": were_named,
        "with_nvcc": with_nvcc,
        **({"with_mpi": True} if any(lesson.needs_mpi for lesson in graded) else {}),
        **(more_settings or {}),
        "other_starters": {lesson.name: foreign_marks(lesson, course) for lesson in graded},
    }
    # An extra is known only beside the lesson that it follows.
    needed = {lesson.first_form.name for lesson in graded}
    needed |= {
        one.name
        for one in course
        for each in graded
        if each.is_aside and not one.is_extra and one.family == each.family
    }
    if all(one.is_extra for one in course if one.name in needed):
        needed.add(course[0].name)  # A manifest cannot be empty.
    if not with_nvcc and (in_need := [one for one in graded if one.needs_nvcc]):
        raise CourseError(f"{in_need[0].name} is graded with nvcc, so add --with-nvcc")
    files = {
        f"course/{name}": file
        for name, file in student_release([one for one in course if one.name in needed]).items()
        if name.startswith(_NEEDED) or name.endswith(("/.starter", "/.starter-digests"))
    }
    for name in {lesson.first_form.name for lesson in graded}:
        for hidden in paths.HIDDEN_CHECKS.glob(f"{name}.*"):
            if hidden.suffix in (".cpp", ".py"):
                files[f"course/tests/hidden/{hidden.name}"] = File(hidden.read_bytes())
    # With every lesson named, a file for one that is not graded is not taken for a misplaced one.
    files[f"course/{WHOLE_COURSE}"] = File(MANIFEST.read_bytes())
    if (extras := MANIFEST.with_name(EXTRAS)).exists():
        files[f"course/{WHOLE_EXTRAS}"] = File(extras.read_bytes())
    files[f"course/{SETTINGS}"] = File(f"{json.dumps(settings, indent=2)}\n".encode())
    for script in ("setup.sh", "run_autograder"):
        files[script] = File((_SCRIPTS / script).read_bytes(), executable=True)
    return files


def zipped(files: Release) -> bytes:
    """The same files always give the same bytes."""
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        archive.comment = COMMENT
        for name, file in sorted(files.items()):
            entry = zipfile.ZipInfo(name)
            entry.external_attr = (stat.S_IFREG | (0o755 if file.executable else 0o644)) << 16
            archive.writestr(entry, file.content, zipfile.ZIP_DEFLATED)
    return packed.getvalue()
