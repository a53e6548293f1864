"""The zip files of feedback that Canvas and Moodle hand back to each student."""

import io
import re
import zipfile
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import ExitStack
from pathlib import Path

from grading.classroom.entries import DiskEntry, UnreadableError
from grading.classroom.feedback import FEEDBACK_FILE
from grading.classroom.students import Upload, platform_upload
from grading.classroom.verdict import PICTURE
from grading.system import paths
from grading.term.marks import Mark
from grading.term.roster import Person

Statement = Callable[[Person, Mark], bytes]

_TEXT = (".txt", ".md", ".cu", ".cpp", ".cuh", ".hpp", ".h", ".c", ".cc", ".tex")


def _zipped(files: Iterable[tuple[str, bytes]]) -> bytes | None:
    """The same bytes for the same files. None if there are none."""
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for name, data in files:
            member = zipfile.ZipInfo(name)
            member.external_attr = 0o100644 << 16
            archive.writestr(member, data, zipfile.ZIP_DEFLATED)
        is_empty = not archive.namelist()
    return None if is_empty else content.getvalue()


def _files(person: Person, mark: Mark, statement: Statement) -> Iterator[tuple[str, bytes]]:
    yield FEEDBACK_FILE, statement(person, mark)
    if mark.work and mark.work.folder:
        lessons = mark.work.folder / "lessons"
        for picture in sorted(lessons.rglob(PICTURE)):
            yield "-".join(picture.relative_to(lessons).parts), picture.read_bytes()


def moodle_archive(marks: Mapping[Person, Mark], statement: Statement) -> bytes | None:
    """Moodle splits a name at underscores, and wants the participant in the second part."""

    def members() -> Iterator[tuple[str, bytes]]:
        for person, mark in marks.items():
            participant = mark.participant.id if mark.participant else ""
            if mark.work and mark.work.student.platform == "moodle":
                participant = mark.work.student.id
            if participant and mark.points is not None:
                name = " ".join(re.findall(r"[^\W_]+", person.name))[:50] or "Participant"
                for file, content in _files(person, mark, statement):
                    yield f"{name}_{participant}_assignsubmission_file_{file}", content

    return _zipped(members())


def _attachments(download: Path) -> dict[str, list[Upload]]:
    """By the id in their names. A typed text or a link is no attachment."""
    with ExitStack() as archives:
        entries = archives.enter_context(DiskEntry(download, trusted_levels=2).opened()).children()
        if len(entries) == 1 and not platform_upload(entries[0]):
            entries = archives.enter_context(entries[0].opened()).children()
    uploads: dict[str, list[Upload]] = {}
    for upload in filter(None, map(platform_upload, entries)):
        if upload.sequence:
            uploads.setdefault(upload.student.id, []).append(upload)
    return uploads


def _canvas_name(upload: Upload) -> str:
    """Canvas takes the first two parts that are numbers for the user and the attachment."""
    prefix = upload.student.name
    if upload.student.platform == "canvas":
        prefix = re.sub(r"[\W_]", "", prefix)
        prefix = f"student{prefix}" if prefix.isdecimal() or prefix in ("", "anon") else prefix
    suffix = Path(upload.original_name).suffix.lower()
    return f"{prefix}_{upload.student.id}_{upload.sequence}_feedback{suffix}"


def canvas_archive(
    marks: Mapping[Person, Mark], statement: Statement, warn: Callable[[str], None]
) -> bytes | None:
    """Canvas shows a file under the name of the upload that it answers, so it is of that type."""
    settled = [
        (person, mark, mark.work.student)
        for person, mark in marks.items()
        if mark.work and mark.work.student.platform.startswith("canvas") and mark.points is not None
    ]
    if not settled:
        return None
    assignment = settled[0][1].assignment
    no_archive = f"{assignment.name} has no archive for Canvas, which needs the download's names"
    if assignment.submissions is None or not assignment.submissions.exists():
        warn(f'{no_archive}; give its path as "submissions"')
        return None
    try:
        uploads = _attachments(assignment.submissions)
    except UnreadableError as error:
        warn(f"{no_archive}: {paths.shown(assignment.submissions)} {error}")
        return None

    def members() -> Iterator[tuple[str, bytes]]:
        for person, mark, student in settled:
            own = uploads.get(student.id, [])
            usable = [one for one in own if one.original_name.lower().endswith((".zip", *_TEXT))]
            if not usable:
                warn(
                    f"{assignment.name}: {person} uploaded no zip or text file for Canvas to "
                    "answer; send their feedback yourself"
                )
                continue
            upload = max(usable, key=lambda one: one.sequence)
            if upload.original_name.lower().endswith(".zip"):
                yield _canvas_name(upload), _zipped(_files(person, mark, statement)) or b""
            else:
                yield _canvas_name(upload), statement(person, mark)

    return _zipped(members())
