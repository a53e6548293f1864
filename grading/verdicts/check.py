"""Grades one lesson's file: builds it, has the checks run on it, and adds up the points."""

import re
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

from grading.lessons.manifest import Lesson
from grading.lessons.own_version import has_versions
from grading.lessons.starter import first_todo_line, is_untouched, untouched_todos
from grading.setup import nvidia_wheels
from grading.system.cores import usable_cores
from grading.system.faults import MachineError, explained
from grading.toolchain import mpi
from grading.toolchain.compile_errors import BuildError
from grading.toolchain.harness import Harness
from grading.toolchain.lesson_file import UNREADABLE, read_lesson_file
from grading.toolchain.ptx import Toolkit, find_toolkit, grading_toolkit
from grading.toolchain.recipe import Built, Flavour, nvcc_accepts
from grading.verdicts.beside import NEVER_ENDS, Beside
from grading.verdicts.checker import DEFAULT_SEED, Checker, CheckOptions
from grading.verdicts.exercise_checks import check_exercise
from grading.verdicts.large_cases import LargeCases
from grading.verdicts.printed import excerpt
from grading.verdicts.program_checks import check_program
from grading.verdicts.rank_checks import check_ranks
from grading.verdicts.results import NO_MPI, NO_NVCC, Check, LessonResult, Status, score

__all__ = ["DEFAULT_SEED", "CheckOptions", "check_lesson"]

_NVCC_MAY_HELP = "With nvcc, the emulator can grade far more: ./course setup --with nvcc"


class _Grading(Checker):
    def unscored(self, status: Status, cause: str, feedback: str) -> LessonResult:
        points = None if status in (Status.UNSUPPORTED, Status.UNDECIDED) else 0
        feedback = self.in_users_terms(feedback)
        return LessonResult(self.lesson.name, status, points, self.lesson.points, cause, feedback)

    def refused(self, error: BuildError) -> LessonResult:
        blameless = {"unsupported": Status.UNSUPPORTED} | dict.fromkeys(
            UNREADABLE, Status.UNDECIDED
        )
        status = blameless.get(error.cause, Status.DOES_NOT_COMPILE)
        return self.unscored(status, error.cause, str(error))

    def not_graded(self, fault: MachineError) -> LessonResult:
        feedback = f"Not graded, because {fault}\nThis is no verdict on the file."
        return self.unscored(Status.UNDECIDED, fault.cause, feedback)

    def on_emulator(self, large: LargeCases) -> LessonResult:
        try:
            result = self.judged(self.build(Flavour.CHECKED), large)
        except BuildError as error:
            result = self.refused(error)
        finally:
            large.abandon()
        if not (self.lesson.uses_cuda and self.harness.use_nvcc):
            return result
        if result.status is Status.DOES_NOT_COMPILE:
            return self.second_opinion(result)
        if result.status is not Status.UNSUPPORTED:
            return result
        if toolkit := find_toolkit():
            return self.from_ptx(toolkit)
        return replace(result, feedback=f"{result.feedback}\n{_NVCC_MAY_HELP}")

    def second_opinion(self, refused: LessonResult) -> LessonResult:
        """What is CUDA is for nvcc to say, and not for g++ or the rewriter."""
        # nvcc only warns of a missing return, and its program would then do anything.
        is_settled = re.search(
            r"\[-Werror=|undefined reference to `|\AThe (file|compiler)", refused.feedback
        )
        if is_settled or (toolkit := find_toolkit()) is None:
            return refused
        folder = self.options.work_dir / Flavour.OPINION.value
        if nvcc_accepts(self.harness, self.source, toolkit, folder, self.options.sandbox):
            return self.from_ptx(toolkit)
        return refused

    def from_ptx(self, toolkit: Toolkit) -> LessonResult:
        """For an answer that the source executor cannot run."""
        try:
            built = self.build(Flavour.PTX, toolkit)
            result = self.judged(built, LargeCases(self, worker=built))
        except BuildError as error:
            # Limits that suit g++ are no measure of nvcc, which can take a minute over Thrust.
            is_the_files = re.search(r"life\.cu:\d|make_simulation|undefined reference", str(error))
            if is_the_files or error.cause == "unsupported":
                return self.refused(error)
            raise MachineError(f"nvcc could not build it: {error}", "compiler-failed") from error
        if self.lesson.needs_nvcc:
            return replace(result, nvcc=toolkit.version)
        source = f"the PTX of nvcc {toolkit.version}"
        note = f"It uses CUDA beyond the lessons', so it was graded from {source}."
        return replace(result, notes=[*result.notes, note], nvcc=toolkit.version)

    def judged(self, built: Built, large: LargeCases) -> LessonResult:
        report = self.run_checks(built, on_gpu=False)
        checks = [
            Check(**{**entry, "feedback": self.in_users_terms(entry["feedback"])})
            for entry in report["checks"]
        ]
        lost = {
            check.kind
            for check in checks
            if not check.passed and check.weight and not check.is_hidden
        }
        if not (lost and self.options.stops_at_first_loss) and "correctness" not in lost:
            checks, more_notes = large.amend(checks, built)
            report["notes"] += more_notes
        failed = [check for check in checks if not check.passed and check.kind != "optional"]
        if unsupported := next((check for check in failed if check.cause == "unsupported"), None):
            return self.unscored(Status.UNSUPPORTED, unsupported.cause, unsupported.feedback)
        notes = [] if failed else report["notes"]
        if report.get("is_off_task"):
            notes.append("Points start once nine cells in ten follow your own version of Life.")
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
            stalled=report["stalled"] or any(check.cause == "timeout" for check in checks),
            printed=self.in_users_terms(excerpt(**report["printed"])) if report["printed"] else "",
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

    def by_python_checks(self, text: str, toolkit: Toolkit | None) -> LessonResult:
        try:
            if self.lesson.kind == "function" and toolkit:
                return self.with_next_todo(check_exercise(self, toolkit), text)
            if self.lesson.needs_mpi:
                return self.with_next_todo(check_ranks(self), text)
            return check_program(self)
        except BuildError as error:
            return self.refused(error)

    def everywhere(self, text: str) -> LessonResult:
        toolkit = grading_toolkit() if self.lesson.needs_nvcc and self.harness.use_nvcc else None
        if self.lesson.needs_nvcc and toolkit is None:
            how = f"It is graded with nvcc, and needs no GPU: {nvidia_wheels.COMMAND}"
            return self.unscored(Status.UNSUPPORTED, NO_NVCC, how)
        if self.lesson.needs_mpi and mpi.find_mpi() is None:
            how = f"It is graded with MPI, and needs no GPU: {mpi.COMMAND}"
            return self.unscored(Status.UNSUPPORTED, NO_MPI, how)
        if self.lesson.kind != "life":
            return self.by_python_checks(text, toolkit)
        beside = Beside(self.harness, self.lesson, self.source, self.options)
        # The points wait for the large cases and not for nvcc, so with two cores those go first.
        with ThreadPoolExecutor(max_workers=1 if usable_cores() <= 2 else 2) as pool:
            starts_early = self.options.has_spare_core and toolkit is None
            large = LargeCases(self, pool if starts_early else None)
            if not self.lesson.uses_cuda:
                return self.with_next_todo(self.on_emulator(large), text)
            for_gpu = pool.submit(beside.build_for_gpu)
            graded = self.from_ptx(toolkit) if toolkit else self.on_emulator(large)
            result = self.with_next_todo(graded, text)
            if self.options.early and self.options.cuda.nvcc:
                self.options.early(result)
            hangs = next((check.cause for check in result.checks if check.cause in NEVER_ENDS), "")
            return replace(result, beside=beside.verdicts(for_gpu.result(), hangs))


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
        start = f" ./course start {lesson.first_form.number} --blank makes it." * lesson.is_blank
        missing = f"There is no {grading.shown}.{start}"
        return grading.unscored(Status.NOT_STARTED, "no-file", missing)
    if lesson.is_blank and is_untouched(lesson, text):
        return grading.unscored(Status.NOT_STARTED, "not-started", f"Write {grading.shown}")
    if is_untouched(lesson, text):
        page = Path(grading.shown).with_name("README.md")
        where = f"Read {page}, then do TODO 1 at {grading.shown}:{first_todo_line(text)}"
        where += f", in your own version: ./course variant {lesson.number}" * has_versions(lesson)
        return grading.unscored(Status.NOT_STARTED, "not-started", where)
    if has_versions(lesson) and not options.variant and source != lesson.solution_file:
        how = "Each student has a version of their own. Say who you are: ./course variant --id ID"
        return grading.unscored(Status.UNDECIDED, "no-student-id", how)
    try:
        return grading.everywhere(text)
    except MachineError as fault:
        return grading.not_graded(fault)
    except OSError as error:
        return grading.not_graded(explained(error, options.work_dir))
