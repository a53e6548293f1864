"""Builds one lesson's file in any flavour, and has the checks run on it."""

import json
import re
import tempfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from threading import Event
from typing import Any

from grading.exercises.model import exercise_of
from grading.lessons.manifest import Lesson
from grading.system import paths
from grading.system.faults import MachineError, disk_full, fault_in_output, is_full
from grading.system.process import run_limited
from grading.toolchain.cuda_tools import CudaTools
from grading.toolchain.harness import Harness
from grading.toolchain.mpi import find_mpi
from grading.toolchain.ptx import Toolkit
from grading.toolchain.recipe import Built, Flavour, build_worker
from grading.verdicts.results import LessonResult

DEFAULT_SEED = 1
# The checker limits every request itself, so this only guards against a fault of its own.
_CHECKER_SECONDS = 1800


def with_file_named(message: str, shown: str, suffix: str) -> str:
    """The compiler and the worker know a file only by the name of its copy."""
    message = re.sub(rf"(?<![\w/.])life{re.escape(suffix)}(?=:\d)", lambda _: shown, message)
    # A lesson's output must not be able to steer the terminal.
    return re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]", "", message)


@dataclass(frozen=True)
class CheckOptions:
    """How to grade. Of a whole grading, only the seed and the variant can change the points."""

    work_dir: Path  # This file's own. What is built there is used again.
    seed: int = DEFAULT_SEED
    cuda: CudaTools = field(default_factory=lambda: CudaTools(missing="it was not asked for"))
    gpu_sanitize: bool = False
    sandbox: Sequence[str] = ()  # Put before every compile step and before the worker.
    worker_sandbox: Sequence[str] | None = None  # For the worker, if it gets a stricter one.
    shown_as: str | None = None  # The file's name in feedback; by default its path.
    stops_at_first_loss: bool = False  # Enough to know the cause, but not the points.
    # Is given the verdict at once, if that of nvcc or of a GPU will take longer.
    early: Callable[[LessonResult], None] | None = None
    has_spare_core: bool = False  # Then the large cases start before it is known that they matter.
    private: Path | None = None  # A folder that the sandbox hides; by default `work_dir` will do.
    variant: str = ""  # The code of the student's own version of Life, if they have one.

    @property
    def private_dir(self) -> Path:
        """Where the checker's settings and its report are kept."""
        return self.private or self.work_dir

    @property
    def before_worker(self) -> Sequence[str]:
        """The command that a worker is started behind."""
        return self.sandbox if self.worker_sandbox is None else self.worker_sandbox


@dataclass(frozen=True)
class LargeRun:
    """The lesson's large cases from `first` on, in place of its checks."""

    first: int = 0
    only_screens: bool = False
    unwanted: Event | None = None


@dataclass(frozen=True)
class Checker:
    """One file, as an answer to one lesson."""

    harness: Harness
    lesson: Lesson
    source: Path
    options: CheckOptions

    @property
    def shown(self) -> str:
        """The file's name in feedback."""
        return self.options.shown_as or paths.shown(self.source)

    def in_users_terms(self, message: str) -> str:
        """`with_file_named`, for this file."""
        return with_file_named(message, self.shown, self.source.suffix)

    def build(self, flavour: Flavour, toolkit: Toolkit | None = None) -> Built:
        """Raises BuildError or MachineError."""
        options = self.options
        folder = options.work_dir / flavour.value
        cuda = options.cuda if flavour is Flavour.GPU else None
        return build_worker(
            self.harness,
            self.source,
            flavour,
            folder,
            sandbox=options.sandbox,
            cuda=cuda,
            toolkit=toolkit,
            caller=exercise_of(self.lesson).caller() if self.lesson.kind == "function" else "",
            mpi=find_mpi() if self.lesson.needs_mpi else None,
        )

    def run_checks(
        self,
        built: Built,
        *,
        on_gpu: bool,
        wrapper: Sequence[str] = (),
        large: LargeRun | None = None,
    ) -> Any:
        """The checker's report. Its settings and report lie where the worker cannot write."""
        picture = self.options.work_dir / f"{'gpu-' if on_gpu else ''}difference.png"
        if large is None:
            picture.unlink(missing_ok=True)
        settings = {
            "lesson": self.lesson.first_form.number,
            "command": [*self.options.before_worker, *wrapper, str(built.program)],
            "program": str(built.program),
            "source": str(built.program.with_name(f"life{self.source.suffix}")),
            "on_gpu": on_gpu,
            "seed": self.options.seed,
            "variant": self.options.variant,
            "stops_at_first_loss": self.options.stops_at_first_loss,
            "first_large_case": large.first if large else None,
            "only_screens": bool(large and large.only_screens),
            "picture": str(picture),
            "picture_shown": paths.shown(picture),
        }
        with tempfile.TemporaryDirectory(dir=self.options.private_dir) as scratch:
            asked, written = Path(scratch, "settings.json"), Path(scratch, "report.json")
            asked.write_text(json.dumps(settings), encoding="utf-8")
            command = [self.harness.checker, asked, written]
            finished = run_limited(
                command,
                cwd=built.program.parent,
                seconds=_CHECKER_SECONDS,
                unwanted=large.unwanted if large else None,
            )
            if finished.status not in (0, 1):
                raise self._broken_checks(finished.output, Path(scratch))
            report = json.loads(written.read_bytes())
        if report["fault"]:
            raise MachineError(self.in_users_terms(report["fault"]))
        return report

    def _broken_checks(self, output: str, folder: Path) -> MachineError:
        last_words = self.in_users_terms(output).strip().rpartition("\n")[2]
        if is_full(folder):
            return disk_full(folder)
        reason = last_words if last_words.startswith("lesson-checks:") else "they were stopped"
        fault = fault_in_output(last_words, folder)
        return fault or MachineError(f"the checks of {self.lesson.name} broke: {reason}")
