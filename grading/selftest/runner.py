"""Runs tests side by side and counts how they ended."""

import textwrap
from collections import Counter
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed

from grading.progress_bar import ProgressBar
from grading.selftest.case import Case, Status


def run_cases(cases: Sequence[Case], *, jobs: int, verbose: bool = False) -> Counter[Status]:
    """Prints each failure and each skip as it happens, and with `verbose` each pass."""
    counts: Counter[Status] = Counter()
    pool = ThreadPoolExecutor(jobs)
    try:
        with ProgressBar("Testing", len(cases)) as bar:
            running = {pool.submit(case.run): case.name for case in cases}
            for future in as_completed(running):
                name, outcome = running[future], future.result()
                counts[outcome.status] += 1
                if outcome.status == "failed":
                    bar.print(f"FAILED   {name}\n{textwrap.indent(outcome.detail, '    ')}")
                elif outcome.status == "skipped":
                    bar.print(f"SKIPPED  {name}: {outcome.detail}")
                elif verbose:
                    bar.print(f"ok       {name}")
                bar.advance()
    finally:
        pool.shutdown(cancel_futures=True)
    return counts


def closing_line(counts: Counter[Status]) -> str:
    """`N passed, N failed`, and the skips if there were any."""
    skipped = f", {counts['skipped']} skipped" if counts["skipped"] else ""
    return f"{counts['passed']} passed, {counts['failed']} failed{skipped}"
