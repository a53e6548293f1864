"""Lays a program's copies and kernels on a timeline, as early as its streams and the GPU allow."""

import bisect
from collections import defaultdict
from dataclasses import dataclass

from grading.profile.analysis import Profile
from grading.profile.estimate import dram_bytes_per_us, fitted_constants, link_bytes_per_us
from grading.profile.gpus import Gpu
from grading.profile.recording import Operation
from grading.timings.results import Span
from grading.timings.timelines import time_running

TRANSFERS = ("upload", "download")
_COPY_US = 3  # To start one.


@dataclass(frozen=True)
class Schedule:
    """Estimated, in seconds. It leaves out whatever the host computes."""

    spans: list[Span]

    @property
    def seconds(self) -> float:
        """From the first start to the last end."""
        return max((span.end for span in self.spans), default=0)

    def sum_of(self, *kinds: str) -> float:
        """With overlap this exceeds the whole."""
        return sum(span.end - span.start for span in self.spans if span.kind in kinds)

    def overlap_of(self, *kinds: str) -> float:
        """For how long two of these run at once."""
        return time_running([span for span in self.spans if span.kind in kinds], at_once=2)


def _copy_us(operation: Operation, gpu: Gpu, *, shares_link: bool) -> float:
    if operation.kind not in TRANSFERS:
        moved = operation.bytes * (2 if operation.kind == "copy" else 1)
        return fitted_constants()["launch_us"] + moved / dram_bytes_per_us(gpu) if moved else 0
    direction = "both ways" if shares_link and not operation.pageable else operation.kind
    rate = link_bytes_per_us(gpu, direction, pageable=operation.pageable)
    return _COPY_US + operation.bytes / rate


def _laid_out(profile: Profile, *, shares_link: bool) -> Schedule:
    kernel_us: dict[int, float] = defaultdict(float)
    narrow = set()  # These leave room for other kernels.
    for launch, kernel in profile.launches:
        kernel_us[launch.operation] += kernel.estimate.us
        if 2 * kernel.counted.blocks <= profile.gpu.multiprocessors:
            narrow.add(launch.operation)
    free_at: dict[str, float] = defaultdict(float)  # Of each engine.
    ends: dict[int, list[tuple[int, float]]] = defaultdict(list)  # By stream, with positions.
    spans = []
    for number, one in enumerate(profile.recording.operations):
        kind = one.kind if one.kind in (*TRANSFERS, "kernel") else "local"
        us = (
            kernel_us[number]
            if kind == "kernel"
            else _copy_us(one, profile.gpu, shares_link=shares_link)
        )
        start = 0.0 if number in narrow else free_at[kind]
        for stream, position in enumerate(one.may_follow):
            if before := bisect.bisect(ends[stream], position, key=lambda end: end[0]):
                start = max(start, ends[stream][before - 1][1])
        end = start + us / 1e6
        ends[one.stream].append((one.position, end))
        if us:
            spans.append(Span(kind, one.stream, start, end))
            free_at[kind] = free_at[kind] if number in narrow else end
    # The emulator's own numbers have gaps.
    streams = {stream: n for n, stream in enumerate(sorted({one.stream for one in spans}), 1)}
    return Schedule([Span(one.kind, streams[one.stream], one.start, one.end) for one in spans])


def schedule(profile: Profile) -> Schedule:
    """A link that carries both directions at once is slower in each."""
    alone = _laid_out(profile, shares_link=False)
    is_shared = alone.overlap_of(*TRANSFERS) > alone.seconds / 4
    return _laid_out(profile, shares_link=True) if is_shared else alone
