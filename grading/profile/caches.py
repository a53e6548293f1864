"""What gets past L1 to L2, and past L2 to DRAM."""

from dataclasses import dataclass

from grading.profile.counts import Tally
from grading.profile.gpus import Gpu
from grading.profile.recording import LINE_BYTES, SECTOR_BYTES, WARP, Counted, Flow, Region

_PAIR_BYTES = 2 * SECTOR_BYTES
# Data is all still in L2 from the launch before up to the first share of its size, and none of it
# from the second on. Each half of an H100's L2 keeps copies of the other's lines.
_STAYS_IN_L2, _LEAVES_L2 = 0.45, 0.85


@dataclass(frozen=True)
class Residents:
    """What one SM holds while the launch runs."""

    blocks: int
    warps: int
    l1_bytes: float
    stack_bytes: int  # Of a thread.


@dataclass(frozen=True)
class Misses:
    """Of a whole launch."""

    loaded_sectors: float  # These four are between L1 and L2.
    loaded_lines: float
    stored_sectors: float
    stored_lines: float
    dram_bytes: float
    uncached_bytes: float  # What DRAM would move if L2 kept nothing from the launch before.
    dram_share: float  # Of the loads that reach L2.
    link_bytes: float


def _ramp(value: float, low: float, high: float) -> float:
    return min(max((value - low) / (high - low), 0), 1)


def _evicted(region: Region, counted: Counted, warps: int, cache_bytes: float) -> float:
    """Sectors that a block loads again after the warps that share a cache have pushed them out."""
    traffic = counted.traffic
    growth = warps * LINE_BYTES * traffic.lines_by_block / max(traffic.lines_by_warp, 1)
    return sum(
        sectors * _ramp(growth * 2**power * 0.75 / cache_bytes, 0.75, 2)
        for power, sectors in enumerate(region.reloaded)
    )


def _footprint(flow: Flow, unit: int = _PAIR_BYTES) -> float:
    """Blocks may overlap, but all together they use no more than lies between the extremes."""
    return min(flow.pairs * _PAIR_BYTES if unit == _PAIR_BYTES else flow.sectors * unit, flow.span)


def misses_of(counted: Counted, total: Tally, residents: Residents, gpu: Gpu) -> Misses:
    """For a launch that follows another on the same data, as in a benchmark."""
    regions = [region for region in counted.traffic.regions if not region.is_on_host]
    l2_bytes, multiprocessors = gpu.l2_mb << 20, min(gpu.multiprocessors, counted.blocks)
    footprint = sum(max(_footprint(one.loaded), _footprint(one.stored)) for one in regions)
    cold = _ramp(footprint / l2_bytes, _STAYS_IN_L2, _LEAVES_L2)
    running = min(residents.blocks * multiprocessors / counted.blocks, 1)

    sectors = lines = dram_loads = dram_stores = 0.0
    for region in regions:
        loaded, stored = region.loaded, region.stored
        missed = loaded.sectors + _evicted(region, counted, residents.warps, residents.l1_bytes)
        # A small table stays in L1 from one block to the next.
        kept = 1 - _ramp(loaded.span / residents.l1_bytes, 0.5, 1.5)
        missed -= kept * max(missed - loaded.span / SECTOR_BYTES * multiprocessors, 0)
        sectors += missed
        lines += missed * loaded.lines / max(loaded.sectors, 1)
        # Blocks that run at about the same time find each other's data in L2, if it holds all that.
        again = max(loaded.pairs * _PAIR_BYTES - loaded.span, 0)
        is_scattered = loaded.sectors < 1.5 * loaded.lines and again > loaded.span
        in_use = (
            loaded.span if is_scattered else min(loaded.pairs * _PAIR_BYTES * running, loaded.span)
        )
        dram_loads += _footprint(loaded) + again * max(
            1 - _STAYS_IN_L2 * l2_bytes / max(in_use, 1), 0
        )
        if loaded.span > l2_bytes:
            all_warps = residents.warps * multiprocessors
            dram_loads += _PAIR_BYTES * _evicted(region, counted, all_warps, l2_bytes)
        written = _footprint(stored, SECTOR_BYTES)
        # DRAM takes whole sectors, so one that is only partly written is read first.
        is_partial = stored.bytes < 0.9 * written and not loaded.sectors
        dram_stores += written * (2 if is_partial else 1)

    stacks = residents.stack_bytes * residents.warps * WARP
    local_misses = max(1 - residents.l1_bytes / max(stacks, 1), 0)
    local_stores = total["local_store_sectors"]
    local_cold = _ramp(stacks * multiprocessors / l2_bytes, _STAYS_IN_L2 / 2, 2)
    local_bytes = (local_stores + total["local_load_sectors"] * local_misses) * SECTOR_BYTES
    on_host = (region for region in counted.traffic.regions if region.is_on_host)
    return Misses(
        loaded_sectors=sectors + total["local_load_sectors"] * local_misses,
        loaded_lines=lines + total["local_load_lines"] * local_misses,
        stored_sectors=total["global_store_sectors"] + local_stores,
        stored_lines=total["global_store_lines"] + total["local_store_lines"],
        dram_bytes=cold * (dram_loads + dram_stores) + local_cold * local_bytes,
        uncached_bytes=dram_loads + dram_stores + local_cold * local_bytes,
        dram_share=min(cold * dram_loads / max(sectors * SECTOR_BYTES, 1), 1),
        link_bytes=SECTOR_BYTES * sum(one.loaded.sectors + one.stored.sectors for one in on_host),
    )
