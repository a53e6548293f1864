"""Grades files side by side, each in a process of its own, and records what is found."""

import dataclasses
import json
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from grading.classroom import one_file
from grading.classroom.conditions import Conditions
from grading.classroom.no_sandbox import no_sandbox
from grading.classroom.one_file import Request
from grading.classroom.sandbox import clean_environment
from grading.classroom.store import Store
from grading.classroom.verdict import UNDECIDED, Verdict
from grading.documents.text import printable
from grading.lessons.manifest import Lesson
from grading.system import paths
from grading.system.errors import CourseError
from grading.system.faults import SCRATCH, explained, scratch_folder
from grading.system.interrupts import stop_if_interrupted
from grading.system.progress_bar import ProgressBar
from grading.toolchain.ptx import has_nvcc

# The checker stops a student's program long before this. It is here for a fault in the checker.
GIVE_UP_SECONDS = 600


@dataclass(frozen=True, order=True)
class Job:
    """A file in the store, to be graded as a lesson. Students with the same file share a job."""

    lesson: str
    source: str
    variant: str = ""  # The student's own version of the lesson.

    @property
    def subject(self) -> list[str]:
        """All that tells it from another job."""
        return [self.lesson, self.source, *filter(None, [self.variant])]


class GraderFailedError(Exception):
    """The grader, and not the student's program, came to grief."""


class Grader:
    """`hidden` names what no submission may see, wherever on the machine it lies."""

    def __init__(self, conditions: Conditions, store: Store, hidden: Sequence[Path]) -> None:
        self.conditions = conditions
        self.store = store
        self.hidden = hidden
        self.give_up_seconds: float = GIVE_UP_SECONDS
        self.failures: dict[Job, Verdict] = {}

    def prove_sandbox(self) -> None:
        """Builds a sound file, so that a broken machine stops the run and fails nobody."""
        try:
            trouble = Verdict(**self.ask(Job("", ""), "try"))
        except GraderFailedError as error:
            raise CourseError(f"nothing can be graded: {error}") from error
        reason = " ".join(trouble.feedback.split())
        if trouble.cause == one_file.NO_SANDBOX and self.conditions.confinement == "bubblewrap":
            raise no_sandbox(reason)
        if reason:
            raise CourseError(f"nothing can be graded, since a sound file does not build: {reason}")

    def verdict(self, job: Job) -> Verdict | None:
        """What this run or an earlier one found."""
        return self.failures.get(job) or self.store.recall(self._key(job), Verdict)

    def verdict_of(self, lesson: Lesson, source: str, variant: str = "") -> Verdict:
        """The verdict on a file that has been through `grade`."""
        lost = Verdict(UNDECIDED, feedback="its verdict has gone from the cache; grade again")
        return self.verdict(Job(lesson.name, source, variant)) or lost

    def ungraded(self, jobs: Iterable[Job]) -> list[Job]:
        """Those with no verdict yet, or with one that a new nvcc may improve on. Each once."""
        found = [(job, self.verdict(job)) for job in sorted(set(jobs))]
        return [job for job, known in found if known is None or (known.lacked_nvcc and has_nvcc())]

    def grade(self, jobs: Sequence[Job], at_a_time: int) -> None:
        """Each verdict is stored as soon as it is known, so an interruption loses none."""
        self.run(jobs, self._grade_one, at_a_time=at_a_time, label="Grading")

    def run(
        self, jobs: Sequence[Job], action: Callable[[Job], None], *, at_a_time: int, label: str
    ) -> None:
        """Calls `action` for each job."""
        with ThreadPoolExecutor(at_a_time) as pool, ProgressBar(label, len(jobs)) as bar:
            try:
                for finished in as_completed([pool.submit(action, job) for job in jobs]):
                    finished.result()
                    bar.advance()
            finally:
                pool.shutdown(wait=False, cancel_futures=True)

    def ask(self, job: Job, task: one_file.Task) -> dict[str, Any]:
        """Runs one task on one file in a new process, and returns its answer."""
        try:
            with tempfile.TemporaryDirectory(prefix=SCRATCH, dir=scratch_folder()) as work:
                answer: dict[str, Any] = json.loads(self._output_of(self._request(job, task, work)))
        except OSError as error:
            raise GraderFailedError(str(explained(error, scratch_folder()))) from error
        return answer

    def _request(self, job: Job, task: one_file.Task, work: str) -> Request:
        return Request(
            task=task,
            lesson=job.lesson,
            source=job.source,
            store=str(self.store.folder),
            work=work,
            seed=self.conditions.seed,
            confinement=self.conditions.confinement,
            hidden=[str(path) for path in self.hidden],
            variant=job.variant,
        )

    def _output_of(self, request: Request) -> bytes:
        stop_if_interrupted()
        # In a session of its own, Ctrl+C cannot reach a compiler and pass for a student's crash.
        with subprocess.Popen(
            [sys.executable, "-X", "utf8", "-m", one_file.__name__],
            cwd=paths.ROOT,
            env={**clean_environment(), "TMPDIR": str(scratch_folder())},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            start_new_session=True,
        ) as process:
            try:
                message = json.dumps(dataclasses.asdict(request)).encode()
                output, complaint = process.communicate(message, timeout=self.give_up_seconds)
            except subprocess.TimeoutExpired as error:
                raise GraderFailedError(f"no verdict after {error.timeout:.0f} seconds") from error
            finally:
                process.terminate()
        stop_if_interrupted()
        if process.returncode != 0:
            last_line = complaint.decode(errors="replace").strip().rpartition("\n")[2]
            raise GraderFailedError(printable(last_line, 300) or f"status {process.returncode}")
        return output

    def _key(self, job: Job) -> str:
        return self.conditions.digest("verdict", *job.subject)

    def _grade_one(self, job: Job) -> None:
        self.failures.pop(job, None)
        try:
            verdict = Verdict(**self.ask(job, "grade"))
        except GraderFailedError as error:
            # Not stored: it may have been the machine's fault, so the next run tries again.
            self.failures[job] = Verdict(UNDECIDED, feedback=f"the grader failed: {error}")
        else:
            self.store.record(self._key(job), verdict)
