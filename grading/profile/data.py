"""A profile as JSON. docs/profile.md describes the format."""

import json
from functools import cache

from grading.profile.advice import Advice, advice_on, advice_on_copies
from grading.profile.analysis import Kernel, Profile
from grading.profile.metrics import NSIGHT_NAMES
from grading.profile.schedule import TRANSFERS, schedule
from grading.profile.summary import Measured, figures_of, totals_of

_FORMAT = 1


def _advice(advice: Advice) -> dict[str, object]:
    words = {key: getattr(advice, key) for key in ("cause", "headline", "why", "remedy", "lesson")}
    place = advice.place
    return words | {"file": place and place.file, "line": place and place.line}


def as_json(profile: Profile, measured: Measured | None, status: int) -> str:
    """`status` is the program's own."""

    @cache
    def entry(kernel: Kernel) -> dict[str, object]:
        counted, code, estimate = kernel.counted, kernel.code, kernel.estimate
        lines = sorted((place, line) for place, line in kernel.counts.lines.items() if place)
        return {
            "name": counted.name,
            "symbol": counted.symbol,
            "grid": counted.grid,
            "block": counted.block,
            **totals_of(kernel),
            "occupancy_limited_by": kernel.occupancy.limited_by,
            "shared_bytes": kernel.shared_bytes,
            "local_bytes": code.stack,
            "spill_store_bytes": code.spill_stores,
            "spill_load_bytes": code.spill_loads,
            "estimated_us": round(estimate.us, 3),
            "bound_by": estimate.bound.value,
            "estimated_terms_us": {term.value: round(us, 3) for term, us in estimate.terms.items()},
            "advice": _advice(advice_on(kernel, profile.gpu)),
            "lines": [{"file": at.file, "line": at.line, **figures_of(line)} for at, line in lines],
        }

    kernels = [
        {
            **entry(kernel),
            "blocks_counted": launch.blocks_watched,
            "blocks_skipped": launch.blocks_skipped,
            "measured_us": measured.times[number] if measured else None,
        }
        for number, (launch, kernel) in enumerate(profile.launches)
    ]
    timeline = schedule(profile)
    copies = advice_on_copies(profile, timeline)
    document = {
        "format": _FORMAT,
        "estimated_for": profile.gpu.name,
        "estimate_is_validated": profile.gpu.is_validated,
        "measured_on": measured and measured.gpu,
        "status": status,
        "kernels": kernels,
        "estimated_transfer_us": round(1e6 * timeline.sum_of(*TRANSFERS), 3),
        "estimated_total_us": round(1e6 * timeline.seconds, 3),
        "advice": copies and _advice(copies),
        "findings": profile.recording.findings,
        "checked_races": profile.recording.checked_races,
        "nsight_names": NSIGHT_NAMES,
    }
    return json.dumps(document, indent=1)
