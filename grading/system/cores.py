"""How much may run at once. common/life/cores.cpp follows the same rules."""

import math
import os
from contextlib import suppress
from pathlib import Path

_CGROUPS = Path("/sys/fs/cgroup")


def _quota(folder: Path) -> int | None:
    """Version 2 has both numbers in one file. For no limit it says max, and version 1 says -1."""
    for names in (["cpu.max"], ["cpu.cfs_quota_us", "cpu.cfs_period_us"]):
        with suppress(OSError, ValueError):
            quota, period = map(int, " ".join((folder / n).read_text() for n in names).split())
            if quota > 0 and period > 0:
                return math.ceil(quota / period)
    return None


def cgroup_core_quota(memberships: str, mount: Path = _CGROUPS) -> int | None:
    """The tightest CPU quota of a process's groups and those around them, rounded up."""
    quotas = []
    for line in memberships.splitlines():
        _, controllers, group = line.split(":", 2)
        if not controllers or "cpu" in controllers.split(","):
            top, own = mount / "cpu" if controllers else mount, Path(group.lstrip("/"))
            quotas += [_quota(top / folder) for folder in (own, *own.parents)]
    return min(filter(None, quotas), default=None)


def usable_cores() -> int:
    """The cores that this process may use: under Slurm or in a container, not all of them."""
    if not hasattr(os, "sched_getaffinity"):
        return os.cpu_count() or 1
    allowed, quota = len(os.sched_getaffinity(0)), None
    with suppress(OSError):
        quota = cgroup_core_quota(Path("/proc/self/cgroup").read_text())
    return min(allowed, quota or allowed)
