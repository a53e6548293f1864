"""Grades one lesson's file: builds it, has the checks run on it, and adds up the points."""

import json
import re
import shutil
import tempfile
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from grading.documents.text import count, printable
from grading.lessons.manifest import Lesson
from grading.lessons.starter import first_todo_line, is_untouched, untouched_todos
from grading.system import paths
from grading.system.faults import MachineError, disk_full, explained, fault_in_output, is_full
from grading.system.process import run_limited
from grading.toolchain.compile_errors import BuildError, is_about_a_header
from grading.toolchain.cuda_tools import CudaTools
from grading.toolchain.harness import Harness
from grading.toolchain.lesson_file import NOT_TEXT, read_lesson_file
from grading.toolchain.ptx import Toolkit, find_toolkit
from grading.toolchain.recipe import Built, Flavour, build_worker
from grading.verdicts.results import Check, LessonResult, SideVerdict, Status, score

DEFAULT_SEED = 1
# The checker limits every request itself, so this only guards against a fault of its own.
_CHECKER_SECONDS = 1800
_NEVER_ENDS = ("endless-loop", "timeout", "barrier-divergence")
_NVCC_MAY_HELP = "With nvcc, the emulator can grade far more: ./course setup --with nvcc"
_PRINTED_LINES, _PRINTED_COLUMNS = 12, 120
_SANITIZER_TOOLS = ("memcheck", "racecheck", "initcheck", "synccheck")


@dataclass(frozen=True)
class CheckOptions:
    """How to grade. Of a whole grading, only the seed can change the points."""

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
    private: Path | None = None  # A folder that the sandbox hides; by default `work_dir` will do.

    @property
    def private_dir(self) -> Path:
        """Where the checker's settings and its report are kept."""
        return self.private or self.work_dir

    @property
    def before_worker(self) -> Sequence[str]:
        """The command that a worker is started behind."""
        return self.sandbox if self.worker_sandbox is None else self.worker_sandbox


def _excerpt(start: str, lines: int, run: str) -> str:
    """A kernel prints once for each thread, and the first few lines tell as much as all."""
    kept = start.rstrip("\n").split("\n")
    total = max(lines, len(kept))
    shown = [printable(line, _PRINTED_COLUMNS) for line in kept[:_PRINTED_LINES]]
    rest = f"... and {total - len(shown):,} more"
    listed = "\n".join(f"  {line}" for line in [*shown, *[rest] * (total > len(shown))])
    return f"Your code printed {count(total, 'line')} {run}:\n{listed}"


@dataclass(frozen=True)
class _Grading:
    harness: Harness
    lesson: Lesson
    source: Path
    options: CheckOptions

    @property
    def shown(self) -> str:
        return self.options.shown_as or paths.shown(self.source)

    def in_users_terms(self, message: str) -> str:
        """The compiler and the worker know the file only by the name of its copy."""
        copy = re.escape(f"life{self.source.suffix}")
        message = re.sub(rf"(?<![\w/.]){copy}(?=:\d)", lambda _: self.shown, message)
        # A lesson's output must not be able to steer the terminal.
        return re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]", "", message)

    def build(self, flavour: Flavour, toolkit: Toolkit | None = None) -> Built:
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
        )

    def run_checks(self, built: Built, *, on_gpu: bool, wrapper: Sequence[str] = ()) -> Any:
        """The checker's report. Its settings and report lie where the worker cannot write."""
        picture = self.options.work_dir / f"{'gpu-' if on_gpu else ''}difference.png"
        picture.unlink(missing_ok=True)
        settings = {
            "lesson": self.lesson.number,
            "command": [*self.options.before_worker, *wrapper, str(built.program)],
            "program": str(built.program),
            "source": str(built.program.with_name(f"life{self.source.suffix}")),
            "on_gpu": on_gpu,
            "seed": self.options.seed,
            "stops_at_first_loss": self.options.stops_at_first_loss,
            "picture": str(picture),
            "picture_shown": paths.shown(picture),
        }
        with tempfile.TemporaryDirectory(dir=self.options.private_dir) as scratch:
            asked, written = Path(scratch, "settings.json"), Path(scratch, "report.json")
            asked.write_text(json.dumps(settings), encoding="utf-8")
            command = [self.harness.checker, asked, written]
            finished = run_limited(command, cwd=built.program.parent, seconds=_CHECKER_SECONDS)
            if finished.status not in (0, 1):
                raise self.broken_checks(finished.output, Path(scratch))
            report = json.loads(written.read_bytes())
        if report["fault"]:
            raise MachineError(self.in_users_terms(report["fault"]))
        return report

    def broken_checks(self, output: str, folder: Path) -> MachineError:
        last_words = self.in_users_terms(output).strip().rpartition("\n")[2]
        if is_full(folder):
            return disk_full(folder)
        reason = last_words if last_words.startswith("lesson-checks:") else "they were stopped"
        fault = fault_in_output(last_words, folder)
        return fault or MachineError(f"the checks of {self.lesson.name} broke: {reason}")

    def unscored(self, status: Status, cause: str, feedback: str) -> LessonResult:
        points = None if status in (Status.UNSUPPORTED, Status.UNDECIDED) else 0
        feedback = self.in_users_terms(feedback)
        return LessonResult(self.lesson.name, status, points, self.lesson.points, cause, feedback)

    def refused(self, error: BuildError) -> LessonResult:
        blameless = {"unsupported": Status.UNSUPPORTED, NOT_TEXT: Status.UNDECIDED}
        status = blameless.get(error.cause, Status.DOES_NOT_COMPILE)
        return self.unscored(status, error.cause, str(error))

    def not_graded(self, fault: MachineError) -> LessonResult:
        feedback = f"Not graded, because {fault}\nThis is no verdict on the file."
        return self.unscored(Status.UNDECIDED, fault.cause, feedback)

    def on_emulator(self) -> LessonResult:
        try:
            result = self.judged(self.build(Flavour.CHECKED))
        except BuildError as error:
            result = self.refused(error)
        if result.status is not Status.UNSUPPORTED:
            return result
        if not (self.lesson.uses_cuda and self.harness.use_nvcc):
            return result
        if toolkit := find_toolkit():
            return self.from_ptx(toolkit)
        return replace(result, feedback=f"{result.feedback}\n{_NVCC_MAY_HELP}")

    def from_ptx(self, toolkit: Toolkit) -> LessonResult:
        """For an answer that the source executor cannot run."""
        try:
            result = self.judged(self.build(Flavour.PTX, toolkit))
        except BuildError as error:
            # Limits that suit g++ are no measure of nvcc, which can take a minute over Thrust.
            is_the_files = re.search(r"life\.cu:\d|make_simulation|undefined reference", str(error))
            if is_the_files or error.cause == "unsupported":
                return self.refused(error)
            raise MachineError(f"nvcc could not build it: {error}", "compiler-failed") from error
        source = f"the PTX of nvcc {toolkit.version}"
        note = f"It uses CUDA beyond the lessons', so it was graded from {source}."
        return replace(result, notes=[*result.notes, note], nvcc=toolkit.version)

    def judged(self, built: Built) -> LessonResult:
        report = self.run_checks(built, on_gpu=False)
        checks = [
            Check(**{**entry, "feedback": self.in_users_terms(entry["feedback"])})
            for entry in report["checks"]
        ]
        failed = [check for check in checks if not check.passed and check.kind != "optional"]
        if unsupported := next((check for check in failed if check.cause == "unsupported"), None):
            return self.unscored(Status.UNSUPPORTED, unsupported.cause, unsupported.feedback)
        notes = [] if failed else report["notes"]
        if built.warning:
            notes.append(f"The compiler warns:\n{built.warning}")
        return LessonResult(
            name=self.lesson.name,
            status=Status.FAILED if failed else Status.PASSED,
            points=score(checks, self.lesson.points),
            max_points=self.lesson.points,
            cause=failed[0].cause if failed else "",
            feedback=failed[0].feedback if failed else "",
            notes=[self.in_users_terms(note) for note in notes],
            checks=checks,
            counts={} if failed else dict(report["counts"]),
            counted_on="" if failed else report["counted_on"],
            stalled=report["stalled"],
            printed=self.in_users_terms(_excerpt(**report["printed"])) if report["printed"] else "",
            finding=report["finding"],
        )

    def with_next_todo(self, result: LessonResult, text: str) -> LessonResult:
        """Work that is right so far also fails, and that is no mistake to go looking for."""
        if result.status is not Status.FAILED:
            return result
        for number, line in list(untouched_todos(self.lesson, text).items())[:1]:
            earlier = [check for check in result.checks if check.todo and check.todo < number]
            own = [check for check in result.checks if check.todo == number]
            if all(one.passed for one in earlier) and all(one.kind != "optional" for one in own):
                return replace(result, next_todo=f"TODO {number} at {self.shown}:{line}")
        return result

    def on_gpu(self, built: Built) -> SideVerdict:
        try:
            report = self.run_checks(built, on_gpu=True)
        except MachineError as fault:
            return SideVerdict("not-run", str(fault))
        if report["unusable"]:
            return SideVerdict("not-run", report["unusable"])
        failure = next((entry for entry in report["checks"] if not entry["passed"]), None)
        if failure:
            return SideVerdict("failed", self.in_users_terms(failure["feedback"]))
        return SideVerdict("passed", report["device"])

    def under_sanitizer(self, built: Built, nvcc: Path) -> SideVerdict:
        program = shutil.which("compute-sanitizer") or shutil.which(
            "compute-sanitizer", path=nvcc.resolve().parent
        )
        if program is None:
            return SideVerdict("not-run", "compute-sanitizer is not installed")
        for tool in _SANITIZER_TOOLS:
            with tempfile.TemporaryDirectory(dir=built.program.parent) as logs:
                wrapper = [program, f"--tool={tool}", f"--log-file={logs}/%p", "--print-limit=1"]
                wrapper += ["--leak-check=full"] if tool == "memcheck" else []
                with suppress(MachineError):  # Then there is no summary either.
                    self.run_checks(built, on_gpu=True, wrapper=[*wrapper, "--show-backtrace=no"])
                log = "".join(file.read_text(errors="replace") for file in Path(logs).iterdir())
            counts = re.findall(r"SUMMARY: (\d+) (?:error|hazard)", log)
            if any(int(count) for count in counts):
                lines = [line.removeprefix("=========").strip() for line in log.splitlines()[1:7]]
                found = "\n".join([f"{tool}:", *filter(None, lines)])
                return SideVerdict("failed", self.in_users_terms(found))
            if not counts:
                return SideVerdict("not-run", f"{tool} gave no summary")
        return SideVerdict("passed", ", ".join(_SANITIZER_TOOLS))

    def beside(self, for_gpu: Built | SideVerdict, cause: str) -> dict[str, SideVerdict]:
        """The verdicts of nvcc, the GPU and, if asked for, compute-sanitizer."""
        cuda = self.options.cuda
        nvcc = SideVerdict("passed")
        gpu = SideVerdict("not-run", cuda.why_no_gpu)
        if isinstance(for_gpu, SideVerdict):
            nvcc = for_gpu
            gpu = SideVerdict("not-run", "nvcc did not compile it") if cuda.nvcc else gpu
        elif cuda.gpu and cause in _NEVER_ENDS:
            gpu = SideVerdict("not-run", "code that may never end is kept off the GPU")
        elif cuda.gpu:
            gpu = self.on_gpu(for_gpu)
        verdicts = {"nvcc": nvcc, "gpu": gpu}
        if self.options.gpu_sanitize:
            verdicts["compute-sanitizer"] = gpu
            if gpu.status != "not-run" and isinstance(for_gpu, Built) and cuda.nvcc:
                verdicts["compute-sanitizer"] = self.under_sanitizer(for_gpu, cuda.nvcc)
        return verdicts

    def build_for_gpu(self) -> Built | SideVerdict:
        """The worker, or nvcc's verdict if there is none."""
        if self.options.cuda.nvcc is None:
            return SideVerdict("not-run", self.options.cuda.why_no_gpu)
        try:
            return self.build(Flavour.GPU)
        except MachineError as fault:
            return SideVerdict("not-run", str(fault))
        except BuildError as error:
            if is_about_a_header(error, f"life{self.source.suffix}"):
                complaint = str(error).partition("\n")[0]
                return SideVerdict("not-run", f"nvcc cannot read this system's {complaint}")
            return SideVerdict("failed", self.in_users_terms(str(error)))

    def everywhere(self, text: str) -> LessonResult:
        if not self.lesson.uses_cuda:
            return self.with_next_todo(self.on_emulator(), text)
        with ThreadPoolExecutor(max_workers=1) as pool:
            for_gpu = pool.submit(self.build_for_gpu)
            result = self.with_next_todo(self.on_emulator(), text)
            if self.options.early and self.options.cuda.nvcc:
                self.options.early(result)
            hangs = next((check.cause for check in result.checks if check.cause in _NEVER_ENDS), "")
            return replace(result, beside=self.beside(for_gpu.result(), hangs))


def check_lesson(
    harness: Harness, lesson: Lesson, source: Path, options: CheckOptions
) -> LessonResult:
    """Grades `source` as an answer to `lesson`. Whatever the file does, this returns a result."""
    grading = _Grading(harness, lesson, source, options)
    try:
        text = read_lesson_file(source).decode("utf-8-sig", errors="replace")
    except BuildError as error:
        return grading.refused(error)
    except FileNotFoundError:
        return grading.unscored(Status.NOT_STARTED, "no-file", f"There is no {grading.shown}.")
    if is_untouched(lesson, text):
        page = Path(grading.shown).with_name("README.md")
        where = f"Read {page}, then do TODO 1 at {grading.shown}:{first_todo_line(text)}"
        return grading.unscored(Status.NOT_STARTED, "not-started", where)
    try:
        return grading.everywhere(text)
    except MachineError as fault:
        return grading.not_graded(fault)
    except OSError as error:
        return grading.not_graded(explained(error, options.work_dir))
