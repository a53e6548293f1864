"""A comparison as tables of plain text, which the terminal, Markdown and HTML all show."""

from collections.abc import Callable, Sequence

from grading.timings.columns import cells, estimate_mark, time_cells
from grading.timings.figures import billions, factor
from grading.timings.layout import Table
from grading.timings.lineup import Comparison, Entry, Lineup
from grading.timings.results import CEILINGS, COUNTS, Run

_FACTS: dict[str, Callable[[Run], object]] = {
    "Generations": lambda run: run.generations,
    "Seed": lambda run: run.seed,
    "CPU": lambda run: run.cpu,
    "Cores": lambda run: run.cores or "-",
    "GPU": lambda run: run.gpu or "none used",
    "CUDA": lambda run: run.cuda or "-",
    "Compiler": lambda run: run.compiler or "-",
    "System": lambda run: run.system or "-",
    "Course": lambda run: run.course_version,
    "Measured": lambda run: run.measured_at or "-",
}


def _without_empty_columns(table: Table) -> Table:
    return table.without_empty_columns(keep=table.words + 1)


def _at(lineup: Lineup) -> str:
    return f" at {lineup.board}" if lineup.board else ""


def _names(comparison: Comparison, entry: Entry | None = None) -> list[str]:
    """The cells that start an entry's row, or their headings."""
    names = [entry.row.title, entry.run.file] if entry else ["Lesson", "File"]
    return names if len(comparison.files) > 1 else names[:1]


def conditions_table(comparison: Comparison) -> Table:
    """The workload, hardware and versions of each file."""
    files = [[run for run in comparison.runs if run.file == file] for file in comparison.files]
    rows = [["Board", *(", ".join(run.board for run in runs) for runs in files)]]
    rows += [[name, *(str(fact(runs[0])) for runs in files)] for name, fact in _FACTS.items()]
    return Table("Conditions", ["File", *comparison.files], rows, words=1 + len(files))


def _side_by_side_cells(comparison: Comparison, entry: Entry | None) -> list[str]:
    if entry is None:
        return ["-", "-"]
    if entry.row.timing is None:
        estimate = entry.row.estimate
        return [f"estimated {billions(estimate.rate)}" if estimate else "not timed", "-"]
    speed = "~" * entry.within_spread + factor(entry.speed)
    return [billions(entry.row.timing.rate) + comparison.marks(entry), speed]


def side_by_side_table(comparison: Comparison, lineup: Lineup) -> Table:
    """A column of rates for each file. It has no rows if there is only one."""
    header = ["Lesson", *(cell for run in lineup.runs for cell in (run.file, "Speed"))]
    rows = []
    for subject, entries in lineup.subjects.items() if len(lineup.runs) > 1 else ():
        by_run = {entry.run: entry for entry in entries}
        pairs = (_side_by_side_cells(comparison, by_run.get(run)) for run in lineup.runs)
        rows.append([subject, *(cell for pair in pairs for cell in pair)])
    return _without_empty_columns(Table(f"Gcells/s side by side{_at(lineup)}", header, rows))


def timing_table(comparison: Comparison, lineup: Lineup) -> Table:
    """Every row of every file. A speed-up is over the first timed row of the same file."""
    figures = ["Generation ms", "Spread", "Kernel ms", "Transfer ms", "Set-up ms", "Gcells/s"]
    figures += ["Speed-up", "Bound by", "Reached"]
    rows = []
    for entry in lineup.entries:
        *names, last = _names(comparison, entry)
        last += comparison.marks(entry) + estimate_mark(entry.row)
        rows.append([*names, last, *time_cells(figures, entry.run, entry.row)])
    header = [*_names(comparison), *figures]
    table = Table(f"Times{_at(lineup)}", header, rows, len(_names(comparison)))
    return _without_empty_columns(table)


def ceilings_table(comparison: Comparison) -> Table:
    """What each machine could do at best. It depends a little on the board."""
    runs = [run for run in comparison.runs if run.ceilings]
    rows = [
        [title, *(billions(run.ceilings.get(key)) for run in runs)]
        for key, title in CEILINGS.items()
        if runs
    ]
    return Table("Ceilings", ["Measured", *(run_name(comparison, run) for run in runs)], rows)


def run_name(comparison: Comparison, run: Run) -> str:
    """Its file, its board or both: whatever tells it from the others."""
    if len(comparison.runs) == len(comparison.files):
        return run.file
    return run.board if len(comparison.files) == 1 else f"{run.file}, {run.board}"


def counts_table(comparison: Comparison) -> Table:
    """The emulator's counts, which are the same at every board size."""
    entries = {
        (subject, entry.run.file): entry
        for lineup in comparison.lineups
        for subject, entries in lineup.subjects.items()
        for entry in entries
        if entry.row.counts
    }
    rows = [
        [*_names(comparison, entry), *cells(COUNTS.values(), entry.run, entry.row)]
        for entry in entries.values()
    ]
    names = _names(comparison)
    table = Table("Counted by the emulator", [*names, *COUNTS.values()], rows, len(names))
    return _without_empty_columns(table)


def caveats(comparison: Comparison) -> list[str]:
    """Numbered as the tables cite them."""
    return [f"[{n}] {text}" for text, n in comparison.caveats.items()] + comparison.gaps


def caveats_title(comparison: Comparison) -> str:
    """The verdict."""
    return "Note" if comparison.comparable else "Not comparable as they stand"


def reading_notes(comparison: Comparison) -> Sequence[str]:
    """What `Speed` means, if any table has that column."""
    if all(entry.speed is None for lineup in comparison.lineups for entry in lineup.entries):
        return ()
    return (
        "Speed is over the first file that timed the row; ~ is within the spread of the runs.",
        *(["No condition that the files record differs."] if comparison.comparable else []),
    )
