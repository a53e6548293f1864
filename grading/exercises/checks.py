"""The checks that exercises are made of: right results, budgets, and the usual habits."""

import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from grading.exercises import calls
from grading.exercises.model import Size
from grading.exercises.runs import Mistake
from grading.exercises.trial import Trial

Subject = TypeVar("Subject")
_LEAST_THREADS = 32


@dataclass(frozen=True)
class Rule(Generic[Subject]):
    """It passes unless `body` raises a Mistake. `kind` is `correctness` or `technique`.

    `is_new` marks one that the starter fails. No points are earned until such a one passes.
    """

    title: str
    kind: str
    weight: float
    body: Callable[[Subject], Any]
    is_new: bool = False
    is_hidden: bool = False  # Set for those in tests/hidden.


@dataclass(frozen=True)
class Budget:
    """A rule's body, whose figure is also shown after a pass."""

    what: str
    measure: Callable[["Counter[str]"], float]
    most: float
    advice: str
    after: Rule[Trial] | None = None

    def figure(self, trial: Trial) -> float:
        """A share of nothing is 0."""
        try:
            return self.measure(trial.counts())
        except ZeroDivisionError:
            return 0

    def __call__(self, trial: Trial) -> None:
        """Raises a Mistake if it is exceeded."""
        if self.after:
            self.after.body(trial)
        if (figure := self.figure(trial)) > self.most:
            headline = f"{figure:.4g} {self.what}; the budget is {self.most:g}"
            raise Mistake("over-budget", headline, self.advice)


def right_at(title: str, weight: float, *sizes: Size, is_new: bool = False) -> Rule[Trial]:
    """The result is right at each of these sizes. Put the easiest first."""
    return Rule(
        title, "correctness", weight, lambda trial: list(map(trial.right_run, sizes)), is_new
    )


def budget(
    step: str,
    weight: float,
    *,
    at_most: float,
    of: str,
    measure: Callable[["Counter[str]"], float],
    advice: str,
    after: Rule[Trial] | None = None,
) -> Rule[Trial]:
    """A limit on a figure that `measure` makes from the counts of a right result at the usual size.

    `step` is "TODO 2", or nothing. docs/contributing.md lists the counts. A budget that doing
    less would meet, such as one on bank conflicts, should wait until the rule `after` passes.
    """
    title = f"{step}: " * bool(step) + (
        f"{of} are at most 1" if at_most == 1 else f"at most {at_most:g} {of}"
    )
    body = Budget(of, measure, at_most, advice, after)
    return Rule(title, "technique", weight, body, is_new=bool(step))


def _is_a_librarys(kernel: str, trial: Trial) -> bool:
    """The record has only a kernel's plain name, and the program's symbols have its namespace."""
    symbol = rf"\.entry _ZN(3cub|6thrust)\w*?{len(kernel)}{re.escape(kernel)}[IE]"
    return re.search(symbol.encode(), trial.program.read_bytes()) is not None


def _on_the_device(trial: Trial) -> None:
    run, arguments = trial.right_run(), trial.case().arguments
    inputs = (one for one in trial.exercise.parameters if one.is_array and one.is_const)
    given = sum(calls.bytes_of(one, arguments[one.name]) for one in inputs)
    kernels, counts = run.of_kind("kernel"), trial.counts()
    size = calls.output_bytes(trial.exercise, arguments)
    fetched = sum(copy.bytes for copy in run.of_kind("download"))
    without_kernels = trial.run(arguments, kernels_to_run=0).data[:size]
    if fetched > given / 4 or without_kernels == trial.run(arguments).data[:size]:
        advice = "The arrays are on the device already. Have kernels work on them there."
        raise Mistake("computed-on-host", "The result is not made by kernels", advice)
    if name := next((one.name for one in kernels if _is_a_librarys(one.name, trial)), None):
        advice = "That is the right choice at work. Here, the kernels must be your own."
        raise Mistake("computed-on-host", f"A library's kernel, {name}, does the work", advice)
    accesses = counts["global_loads"] + counts["global_stores"] + counts["global_atomics"]
    if max(one.counts["busiest_thread_accesses"] for one in kernels) > accesses / _LEAST_THREADS:
        advice = "A GPU is fast only if thousands of threads share the work."
        raise Mistake("serial-kernel", "A few threads do most of the work", advice)


def _no_leaks(trial: Trial) -> None:
    trial.right_run().forbid("leak")
    trial.require_right_again()


def _checks_errors(trial: Trial) -> None:
    launches, arguments = len(trial.right_run().of_kind("kernel")), trial.case().arguments
    arrays = sum(one.is_array for one in trial.exercise.parameters)
    experiments = [{"failing_launch": number} for number in sorted({0, max(launches - 1, 0)})]
    for experiment in (*experiments, {"failing_allocation": arrays}):
        run = trial.run(arguments, **experiment)
        faults = any(
            one["severity"] == "error" and one["cause"] != "aborted" for one in run.findings
        )
        if run.failure_injected and (run.status in (0, calls.KERNEL_FAILED) or faults):
            what, remedy = "an allocation", "Wrap each call in CUDA_CHECK(...)."
            if "failing_launch" in experiment:
                what, remedy = "a launch", "Follow each with CUDA_CHECK(cudaGetLastError())."
            headline = f"The grader made {what} fail, and the function carried on"
            raise Mistake("unchecked-error", headline, remedy)


def habits(weight: float = 1) -> list[Rule[Trial]]:
    """Three checks, each of that weight."""
    return [
        Rule("many threads of your own kernels do the work", "technique", weight, _on_the_device),
        Rule("nothing leaks, or lingers into the next call", "technique", weight, _no_leaks),
        Rule("a failed launch or allocation is reported", "technique", weight, _checks_errors),
    ]
