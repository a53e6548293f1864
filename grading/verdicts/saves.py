"""Notices that a lesson's file was saved.

It polls the content: notifications miss saves on WSL and NFS, and timestamps there can lag.
"""

import time

from grading.lessons.manifest import Lesson
from grading.toolchain.lesson_file import peek

_POLL_SECONDS = 0.2


class Saves:
    """Reports changes since it was made, including those while nobody was waiting."""

    def __init__(self, lessons: list[Lesson]) -> None:
        self._lessons = lessons
        self._reported = self._contents()

    def _contents(self) -> list[bytes | None]:
        return [peek(lesson.student_file) for lesson in self._lessons]

    def wait(self) -> Lesson:
        """The first lesson whose file has changed."""
        earlier, now = self._reported, self._contents()
        # An editor may empty or remove the file as it saves, so two looks must agree.
        while now == self._reported or now != earlier:
            time.sleep(_POLL_SECONDS)
            earlier, now = now, self._contents()
        changes = zip(self._lessons, self._reported, now, strict=True)
        self._reported = now
        return next(lesson for lesson, old, new in changes if old != new)
