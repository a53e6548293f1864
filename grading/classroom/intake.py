"""Turns a folder of submissions, or a platform's bulk download, into one submission a student."""

from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path

from grading.classroom.entries import DiskEntry, Entry, UnreadableError
from grading.classroom.selection import Selector, Submission
from grading.classroom.students import Student, Upload, plain_upload, platform_upload
from grading.documents.text import comparable
from grading.lessons.manifest import Lesson
from grading.system import paths
from grading.system.errors import CourseError
from grading.system.progress_bar import ProgressBar


def _is_one_submission(entries: Sequence[Entry], course: Sequence[Lesson]) -> bool:
    names = {"lessons", *(lesson.name for lesson in course)}
    # A student who calls their folder "lessons" must not turn the class into one submission.
    others = [entry for entry in entries if entry.name not in names]
    is_checkout = any(entry.name == "meson.build" for entry in others)
    has_students = any(entry.kind == "folder" or entry.is_zip for entry in others)
    return len(others) < len(entries) and (is_checkout or not has_students)


def _unwrapped(
    root: Entry, archives: ExitStack, selector: Selector, *, in_zip: bool
) -> list[Entry]:
    """The class's entries, even if they are inside one more folder or one bulk download."""
    entries = root.children()
    if len(entries) != 1 or platform_upload(entries[0]):
        return entries
    if not (entries[0].kind == "folder" or entries[0].is_zip):
        return entries
    try:
        inner = archives.enter_context(entries[0].opened()).children()
    except UnreadableError:
        return entries  # It becomes a student's row, with the reason.
    # Zipping a folder puts that folder at the top of the archive.
    zipped_class = in_zip and len(inner) > 1 and not _is_one_submission(inner, selector.course)
    return inner if zipped_class or any(map(platform_upload, inner)) else entries


def _uploads(entries: Sequence[Entry], *, plain_names: bool) -> list[Upload]:
    parsed = [None if plain_names else platform_upload(entry) for entry in entries]
    # Two people cannot share an id, so names like team_2025_1_life.zip only look like Canvas's.
    students = {
        upload.student for upload in parsed if upload and upload.student.platform == "canvas"
    }
    if len(students) > 1 and len({student.id for student in students}) == 1:
        return [plain_upload(entry) for entry in entries]
    return [upload or plain_upload(entry) for upload, entry in zip(parsed, entries, strict=True)]


def by_name(student: Student) -> tuple[str, Student]:
    """The order of every list of students."""
    return comparable(student.name), student


def collect(
    location: Path, selector: Selector, *, leave_out: Path | None = None, plain_names: bool = False
) -> list[Submission]:
    """Every student's submission, by name. `leave_out` is the output folder, if it lies inside."""
    if not location.exists():
        raise CourseError(f"{paths.shown(location)} does not exist")
    source = DiskEntry(location.resolve(), trusted_levels=2, leave_out=leave_out)
    with ExitStack() as archives:
        try:
            root = archives.enter_context(source.opened())
            if _is_one_submission(root.children(), selector.course):
                uploads = [platform_upload(source) or plain_upload(source)]
            else:
                entries = _unwrapped(root, archives, selector, in_zip=source.kind == "file")
                uploads = _uploads(entries, plain_names=plain_names)
        except UnreadableError as error:
            raise CourseError(f"{paths.shown(location)} {error}") from error
        if not uploads:
            raise CourseError(f"{paths.shown(location)} holds no submissions")
        by_student: dict[Student, list[Upload]] = {}
        for upload in uploads:
            by_student.setdefault(upload.student, []).append(upload)
        submissions = []
        with ProgressBar("Reading submissions", len(by_student)) as bar:
            for student in sorted(by_student, key=by_name):
                submissions.append(selector.select(student, by_student[student]))
                bar.advance()
        return submissions
