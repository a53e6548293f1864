"""Picks one student's lesson files and written answers out of whatever they handed in."""

import hashlib
import itertools
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import PurePosixPath

from grading.classroom.entries import MEBIBYTE
from grading.classroom.giveaways import Marks, giveaway
from grading.classroom.search import Candidate, LeftOut, Search, TooMuchError, shown
from grading.classroom.students import Student, Upload
from grading.classroom.written import kept_name
from grading.lessons.manifest import BLANK, Lesson

LARGEST_ARCHIVES = 512 * MEBIBYTE  # All of one student's zip files together.
MOST_ENTRIES = 100_000
_MOST_LISTED = 1000

# `03`, `3-naive-kernel copy`, `Lesson 03`.
_NUMBERED = re.compile(r"(?:lesson[ _-]*)?(\d{1,2})(?![0-9a-z])", re.IGNORECASE)
# Also `02a-hello`, `03-blank` and `03-naive-kernel/blank`.
_ANY_NUMBER = re.compile(
    rf"(?:lesson[ _-]*)?(?P<number>\d{{1,2}}[a-z]?)(?![0-9a-z])(?P<blank>.*?[ _/-]{BLANK}\b)?",
    re.IGNORECASE,
)


@dataclass
class Submission:
    """What was taken from one student. The dictionaries but `answers` are by lesson name."""

    student: Student
    late: bool = False
    sources: dict[str, str] = field(default_factory=dict)  # Digests in the store.
    on_time: dict[str, str] = field(default_factory=dict)  # Those that a late upload replaced.
    answers: dict[str, str] = field(default_factory=dict)  # By path in the student's feedback.
    refused: dict[str, str] = field(default_factory=dict)  # Why the lesson earns nothing.
    undecided: dict[str, str] = field(default_factory=dict)  # Why no file could be chosen.
    doubts: dict[str, str] = field(default_factory=dict)  # Why the chosen one needs a person.
    left_out: list[LeftOut] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    variants: dict[str, str] = field(default_factory=dict)  # The student's own versions.

    def files_to_grade(self) -> list[tuple[str, str, str]]:
        """Each as its lesson's name, its digest and its version."""
        files = [*self.sources.items(), *self.on_time.items()]
        return [(lesson, digest, self.variants.get(lesson, "")) for lesson, digest in files]

    def assign(self, lesson: Lesson, variant: str | None, why_none: str) -> None:
        """With no version, a file cannot be graded: any verdict might be a false zero."""
        if variant is not None:
            self.variants[lesson.name] = variant
        elif self.sources.pop(lesson.name, None):
            self.on_time.pop(lesson.name, None)
            self.undecided[lesson.name] = why_none


def numbered_lesson(name: str, lessons: Sequence[Lesson]) -> Lesson | None:
    """The lesson whose number starts a folder's or a file's name."""
    if named := next((each for each in lessons if each.name == name), None):
        return named  # Two lessons can have one number, if one is an instructor's own.
    match = _ANY_NUMBER.match(name)
    if match is None:
        return None
    number = f"{match['number'].lower()}{f'-{BLANK}' if match['blank'] else ''}".lstrip("0")
    return next((each for each in lessons if each.number.lstrip("0") == number), None)


def _same_text(content: bytes | None) -> bytes:
    """Equal for two files that differ only in how an editor saved them."""
    lines = (content or b"").removeprefix(b"\xef\xbb\xbf").rstrip().splitlines()
    return hashlib.sha256(b"\n".join(lines)).digest()


@dataclass(frozen=True)
class Selector:
    """`course` is every lesson and `graded` those that count here. `keep` stores a file."""

    course: Sequence[Lesson]
    graded: Sequence[Lesson]
    starters: dict[str, str]
    keep: Callable[[bytes], str]
    foreign: Mapping[str, Marks] = field(default_factory=dict)  # By lesson name.

    def select(self, student: Student, uploads: Sequence[Upload]) -> Submission:
        """Never raises for what a student did: each trouble becomes a reason in the result."""
        submission = Submission(student, late=any(upload.late for upload in uploads))
        suffixes = {PurePosixPath(lesson.file).suffix for lesson in self.course}
        search = Search(suffixes, most_entries=MOST_ENTRIES, archive_bytes=LARGEST_ARCHIVES)
        try:
            for upload in uploads:
                search.take_in(upload)
        except TooMuchError as error:
            submission.undecided = {lesson.name: str(error) for lesson in self.graded}
            return submission
        if search.escaping:
            submission.notes.append(f"ignored a path that leaves the archive: {search.escaping[0]}")
        self._take_sources(submission, search)
        self._take_answers(submission, search.documents)
        unread = [reason for _, reason in search.unread[:3]]
        said = [*submission.undecided.values(), *submission.doubts.values()]
        submission.notes += [reason for reason in unread if not any(reason in one for one in said)]
        submission.left_out = _listed([*submission.left_out, *search.left_out])
        return submission

    def _lesson_of(self, path: PurePosixPath) -> Lesson | None:
        # These may be the course's own, so they are never graded unseen.
        if path.parent.parent.name == "solutions":
            return None
        folder = "/".join(path.parent.parts[-2 if path.parent.name == BLANK else -1 :])
        for name in (folder, path.name):
            if lesson := numbered_lesson(name, self.course):
                # Only the course's own folder says for sure that a file is in the first form.
                is_sure = lesson.is_blank or folder == lesson.name
                return lesson if is_sure else self._graded_form(lesson) or lesson
        # With one lesson to grade, a bare life.cu can only be that one.
        is_bare = not (_NUMBERED.match(path.parent.name) or _NUMBERED.match(path.name))
        return self.graded[0] if is_bare and len(self.graded) == 1 else None

    def _graded_form(self, lesson: Lesson) -> Lesson | None:
        return next((one for one in self.graded if one.first_form.name == lesson.name), None)

    def _take_sources(self, submission: Submission, search: Search) -> None:
        placed = [(self._lesson_of(candidate.path), candidate) for candidate in search.sources]
        strays = [each for lesson, each in placed if not lesson]
        taken = []
        for lesson in self.graded:
            own = [candidate for owner, candidate in placed if owner == lesson]
            if sources := list(_like(lesson, own)):
                taken += self._take_source(submission, lesson, sources, search)
            elif misnamed := next(iter(own), None):
                submission.undecided[lesson.name] = _misnamed(shown(misnamed.path), lesson)
            elif stray := next(_like(lesson, strays), None):
                reason = f"cannot tell which lesson {shown(stray.path)} is for"
                submission.undecided[lesson.name] = reason
            elif renamed := self._renamed(lesson, search):
                submission.undecided[lesson.name] = _misnamed(renamed, lesson)
            elif search.unread:
                submission.undecided[lesson.name] = search.unread[0][1]
            elif len(strays) == len(placed):
                submission.undecided[lesson.name] = "no lesson file was found in the submission"
        submission.left_out += [
            self._why_not(owner, each, submission) for owner, each in placed if each not in taken
        ]

    def _renamed(self, lesson: Lesson, search: Search) -> str | None:
        """Notepad saves life.cu as life.cu.txt."""
        paths = [shown(each.path) for each in search.documents]
        paths += [each.path for each in search.left_out]
        name = re.compile(rf"{re.escape(PurePosixPath(lesson.file).stem)}\.(c\w*|txt)\b", re.I)
        alike = (path for path in map(PurePosixPath, paths) if name.match(path.name))
        return next((str(path) for path in alike if self._lesson_of(path) == lesson), None)

    def _why_not(self, owner: Lesson | None, file: Candidate, submission: Submission) -> LeftOut:
        if owner is None:
            return LeftOut(shown(file.path), "belongs to no lesson")
        if owner not in self.graded:
            reason = f"is for lesson {owner.number}, which is not graded here"
        elif owner.name in submission.sources:
            reason = f"is another file for lesson {owner.number}"
        else:
            reason = f"could not be graded as lesson {owner.number}"
        # Where that matters, the lesson has a note or a review of its own.
        return LeftOut(
            shown(file.path), reason, expected=file.path.suffix == PurePosixPath(owner.file).suffix
        )

    def _take_answers(self, submission: Submission, documents: list[Candidate]) -> None:
        """Every version is kept, the latest under the plain name. Only a person can choose."""
        for document in sorted(documents, key=lambda each: -each.upload.sequence):
            lesson = numbered_lesson(document.path.parent.name, self.course)
            if lesson and lesson not in self.graded and not self._graded_form(lesson):
                submission.left_out.append(self._for_another_lesson(document, lesson))
            elif document.content is None:
                reason = (document.refusal or document.damage).removeprefix(shown(document.path))
                submission.left_out.append(LeftOut(shown(document.path), reason.strip()))
            else:
                digest, answers = self.keep(document.content), submission.answers
                folder = f"lessons/{lesson.name}" if lesson else "written"
                names = (f"{folder}/{kept_name(document.path, n)}" for n in itertools.count(1))
                answers[next(name for name in names if answers.get(name, digest) == digest)] = (
                    digest
                )

    @staticmethod
    def _for_another_lesson(document: Candidate, lesson: Lesson) -> LeftOut:
        reason = f"is for lesson {lesson.number}, which is not graded here"
        return LeftOut(shown(document.path), reason, expected=True)

    def _take_source(
        self, submission: Submission, lesson: Lesson, own: list[Candidate], search: Search
    ) -> list[Candidate]:
        """Returns the files that will be graded."""
        starter = _same_text(self.starters[lesson.name].encode())
        # A fresh copy of the course that came along with the work is no rival to it.
        worked_on = [each for each in own if _same_text(each.content) != starter] or own
        chosen, rival = _best(lesson, worked_on)
        others = [
            each for each in worked_on if _same_text(each.content) != _same_text(chosen.content)
        ]
        taken = []
        if rival:
            reason = f"{shown(chosen.path)} and {shown(rival.path)} differ; remove one"
            submission.undecided[lesson.name] = reason
        elif chosen.damage:
            submission.undecided[lesson.name] = chosen.damage
        elif chosen.content is None:
            submission.refused[lesson.name] = chosen.refusal
        else:
            submission.sources[lesson.name] = self.keep(chosen.content)
            taken.append(chosen)
            if doubt := self._doubt(lesson, chosen, search):
                submission.doubts[lesson.name] = doubt
            if others:
                submission.notes.append(f"graded {shown(chosen.path)}, not {shown(others[0].path)}")
        punctual = [each for each in worked_on if not each.upload.late and each.content is not None]
        if chosen.upload.late and punctual and (replaced := _best(lesson, punctual)[0]) in others:
            submission.on_time[lesson.name] = self.keep(replaced.content or b"")
            taken.append(replaced)
        return taken

    def _doubt(self, lesson: Lesson, chosen: Candidate, search: Search) -> str:
        """Why the file's verdict may not be the student's mark."""
        for upload, reason in search.unread:
            if upload.sequence > chosen.upload.sequence:
                return f"a later upload, {reason}"
        is_starter = _same_text(chosen.content) == _same_text(self.starters[lesson.name].encode())
        if is_starter and (renamed := self._renamed(lesson, search)):
            return _misnamed(renamed, lesson)
        return giveaway(chosen.content or b"", self.foreign.get(lesson.name, {}))


def _misnamed(path: str, lesson: Lesson) -> str:
    return f"{path} may be the answer, but is not called {lesson.file}; rename it"


def _listed(left_out: list[LeftOut]) -> list[LeftOut]:
    ordered = sorted(left_out, key=lambda each: (each.expected, each.path))
    rest = [LeftOut(f"{len(ordered) - _MOST_LISTED} more", "too many to list", expected=True)]
    return ordered if len(ordered) <= _MOST_LISTED else ordered[:_MOST_LISTED] + rest


def _like(lesson: Lesson, candidates: list[Candidate]) -> Iterator[Candidate]:
    """Those in the lesson's language."""
    suffix = PurePosixPath(lesson.file).suffix
    return (each for each in candidates if each.path.suffix.lower() == suffix)


def _best(lesson: Lesson, candidates: list[Candidate]) -> tuple[Candidate, Candidate | None]:
    """The one to grade, and one that differs from it and has as good a claim, if any."""
    best = max(_preference(lesson, each) for each in candidates)
    chosen, *equals = (each for each in candidates if _preference(lesson, each) == best)
    text = _same_text(chosen.content)
    return chosen, next((each for each in equals if _same_text(each.content) != text), None)


def _preference(lesson: Lesson, candidate: Candidate) -> tuple[int, bool, bool]:
    """The latest upload; within it, the file that the student's own `./course check` read."""
    path = candidate.path
    return candidate.upload.sequence, path.parent.match(lesson.name), path.name == lesson.file
