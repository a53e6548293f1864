"""Prints a comparison, for people or for programs."""

import json
from collections.abc import Callable

from grading.documents.tables import table_bytes
from grading.timings import tables
from grading.timings.layout import MARKDOWN, PLAIN, Layout
from grading.timings.lineup import Comparison, Entry
from grading.timings.results import COUNTS

_FORMAT = 1


def _document(comparison: Comparison, layout: Layout) -> str:
    shown = layout.titled
    caveats = [layout.bullet + layout.text(caveat) for caveat in tables.caveats(comparison)]
    parts = [
        *shown(tables.conditions_table(comparison)),
        *shown(*(tables.side_by_side_table(comparison, each) for each in comparison.lineups)),
        "\n".join(tables.reading_notes(comparison)),
        "\n".join([f"{tables.caveats_title(comparison)}:\n", *caveats] if caveats else []),
        *shown(*(tables.timing_table(comparison, each) for each in comparison.lineups)),
        *shown(tables.ceilings_table(comparison), tables.counts_table(comparison)),
    ]
    return "\n\n".join(filter(None, parts)) + "\n"


def _record(entry: Entry) -> dict[str, object]:
    run, row, timing = entry.run, entry.row, entry.row.timing
    return {
        "file": run.file,
        "name": row.name,
        "label": row.label,
        "runs_on": row.runs_on,
        "problem": row.problem or None,
        "setup_seconds": timing and timing.setup,
        "seconds_per_generation": timing and timing.median,
        "fastest_seconds": timing and timing.fastest,
        "slowest_seconds": timing and timing.slowest,
        "runs": timing and timing.runs,
        "extrapolated": timing and timing.extrapolated,
        "kernel_seconds": timing and timing.kernels,
        "transfer_seconds": timing and timing.transfers,
        "cell_updates_per_second": timing and timing.rate,
        "speedup": entry.speed_up,
        "speed": entry.speed,
        "within_spread": None if entry.speed is None else entry.within_spread,
        "caveats": " ".join(entry.caveats) or None,
        "ceiling": row.ceiling or None,
        "share_of_ceiling": row.share_of_ceiling,
        **{key: row.counts.get(key) for key in COUNTS},
        "width": run.width,
        "height": run.height,
        "generations": run.generations,
        "seed": run.seed,
        "cpu": run.cpu,
        "gpu": run.gpu or None,
        "cuda": run.cuda or None,
        "course_version": run.course_version,
        "estimated_for": row.estimate and row.estimate.gpu,
        "estimated_seconds_per_generation": row.estimate and row.estimate.whole,
    }


def _records(comparison: Comparison) -> list[dict[str, object]]:
    return [_record(entry) for lineup in comparison.lineups for entry in lineup.entries]


def _csv_cell(value: object) -> str:
    if value is None:
        return ""
    return value if isinstance(value, str) else json.dumps(value)


def _as_csv(comparison: Comparison) -> str:
    records = _records(comparison)
    rows = ([_csv_cell(value) for value in record.values()] for record in records)
    return table_bytes([list(records[0]), *rows]).decode()


def _as_json(comparison: Comparison) -> str:
    return json.dumps({"format": _FORMAT, "entries": _records(comparison)}, indent=2) + "\n"


FORMATS: dict[str, Callable[[Comparison], str]] = {
    "table": lambda comparison: _document(comparison, PLAIN),
    "md": lambda comparison: _document(comparison, MARKDOWN),
    "csv": _as_csv,
    "json": _as_json,
}
