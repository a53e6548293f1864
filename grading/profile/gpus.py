"""The GPUs that a time can be estimated for. Their figures in gpus.json are from data sheets."""

import json
import math
from dataclasses import dataclass
from pathlib import Path

from grading.profile.recording import WARP
from grading.system.errors import CourseError

DEFAULT = "h100"
_REGISTERS = 64 << 10
_SCHEDULERS = 4
_RESERVED_SHARED_BYTES = 1 << 10  # Of each block.


@dataclass(frozen=True)
class Occupancy:
    """The blocks that one SM holds at a time, and what allows no more."""

    blocks: int
    share: float  # Of the SM's warps.
    limited_by: str


@dataclass(frozen=True)
class Gpu:
    """`threads` to `l1_kb`, and the lanes, are those of one SM."""

    name: str
    is_validated: bool
    multiprocessors: int
    clock_ghz: float
    threads: int
    blocks: int
    shared_kb: int
    l1_kb: int  # With the shared memory, which is carved out of it.
    l2_mb: int
    dram_gb_s: float
    float_lanes: int
    double_lanes: int
    pcie: int

    @property
    def label(self) -> str:
        """It says so if no estimate was ever compared with this GPU."""
        return self.name if self.is_validated else f"{self.name} (not validated)"

    @property
    def schedulers(self) -> int:
        """Each issues one instruction of one warp in a cycle."""
        return _SCHEDULERS

    def occupancy(self, warps: int, registers: int, shared_bytes: int) -> Occupancy:
        """Of blocks with so many warps."""
        of_a_warp = max(math.ceil(registers / 8), 1) * 8 * WARP
        shared = math.ceil((shared_bytes + _RESERVED_SHARED_BYTES) / 128) * 128
        limits = {
            "threads": self.threads // WARP // warps,
            "the number of blocks": self.blocks,
            "registers": _REGISTERS // _SCHEDULERS // of_a_warp * _SCHEDULERS // warps,
            "shared memory": (self.shared_kb << 10) // shared,
        }
        limit = min(limits, key=limits.__getitem__)
        return Occupancy(limits[limit], limits[limit] * warps * WARP / self.threads, limit)


def load_gpus() -> dict[str, Gpu]:
    """By the names that options take."""
    listed = json.loads(Path(__file__).with_name("gpus.json").read_bytes())
    return {key: Gpu(**figures) for key, figures in listed.items()}


def find_gpu(name: str) -> Gpu:
    """Whatever its case and its spaces."""
    gpus = load_gpus()
    if gpu := gpus.get(name.lower().replace(" ", "")):
        return gpu
    raise CourseError(f"there are figures for {', '.join(gpus)}, and none for {name!r}")
