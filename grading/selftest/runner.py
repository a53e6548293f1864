"""Runs tests side by side and counts how they ended."""

import textwrap
import time
from collections import Counter
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed

from grading.selftest.case import Case, Outcome, Status
from grading.system.progress_bar import ProgressBar


def _timed(case: Case) -> tuple[Outcome, float]:
    started = time.monotonic()
    return case.run(), time.monotonic() - started


def run_cases(cases: Sequence[Case], *, jobs: int, verbose: bool = False) -> Counter[Status]:
    """Prints each failure and each skip as it happens, and with `verbose` each pass."""
    counts: Counter[Status] = Counter()
    pool = ThreadPoolExecutor(jobs)
    try:
        with ProgressBar("Testing", len(cases)) as bar:
            running = {pool.submit(_timed, case): case.name for case in cases}
            for future in as_completed(running):
                name, (outcome, seconds) = running[future], future.result()
                counts[outcome.status] += 1
                if outcome.status == "failed":
                    bar.print(f"FAILED   {name}\n{textwrap.indent(outcome.detail, '    ')}")
                elif outcome.status == "skipped":
                    bar.print(f"SKIPPED  {name}: {outcome.detail}")
                elif verbose:
                    bar.print(f"ok       {name} ({seconds:.1f} s)")
                bar.advance()
    finally:
        pool.shutdown(cancel_futures=True)
    return counts


def closing_line(counts: Counter[Status]) -> str:
    """`N passed, N failed`, and the skips if there were any."""
    skipped = f", {counts['skipped']} skipped" if counts["skipped"] else ""
    return f"{counts['passed']} passed, {counts['failed']} failed{skipped}"
