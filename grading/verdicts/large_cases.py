"""Cases that are too large to run with every access watched.

An optimised build, which nothing watches, only screens them. One that fails there is run again by
the watched worker, and that alone can cost points.
"""

from concurrent.futures import Executor
from dataclasses import replace
from threading import Event
from typing import Any

from grading.system.faults import MachineError
from grading.toolchain.compile_errors import BuildError
from grading.toolchain.recipe import Built, Flavour
from grading.verdicts.checker import Checker, LargeRun
from grading.verdicts.results import Check

_NOT_SCREENED = {"large_failure": {"number": 0, "cause": ""}}


class LargeCases:
    """With a `pool`, the screening starts at once. A `worker` takes the optimised build's place."""

    def __init__(
        self, checker: Checker, pool: Executor | None = None, worker: Built | None = None
    ) -> None:
        self._checker, self._worker, self._unwanted = checker, worker, Event()
        self._screening = pool.submit(self._screen) if pool else None

    def abandon(self) -> None:
        """Stops a screening whose result nobody will ask for."""
        self._unwanted.set()

    def _screen(self) -> Any:
        run = LargeRun(only_screens=True, unwanted=self._unwanted)
        try:
            built = self._worker or self._checker.build(Flavour.FAST)
            return self._checker.run_checks(built, on_gpu=False, large=run)
        except (BuildError, MachineError):
            return _NOT_SCREENED

    def amend(self, checks: list[Check], watched: Built) -> tuple[list[Check], list[str]]:
        """The checks, of which a failed case has failed its own, and any notes."""
        report = self._screening.result() if self._screening else self._screen()
        if suspect := report["large_failure"]:
            report = self._checker.run_checks(
                watched, on_gpu=False, large=LargeRun(suspect["number"])
            )
        failure = report["large_failure"]
        if failure is None:
            return checks, report["notes"]
        if failure["cause"] == "timeout" and suspect["cause"] != "timeout":
            raise MachineError("a large board takes too long on this machine")
        feedback = self._checker.in_users_terms(failure["feedback"])
        return [
            replace(one, passed=False, cause=failure["cause"], feedback=feedback)
            if one.name == failure["check"]
            else one
            for one in checks
        ], []
