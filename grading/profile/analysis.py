"""From a recording and the machine code to a profile."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass

from grading.profile.assembly import Assembled
from grading.profile.caches import Residents, misses_of
from grading.profile.counts import Counts, count, with_retries
from grading.profile.estimate import Demand, Estimate, estimate
from grading.profile.executions import Layout, Run
from grading.profile.gpus import Gpu, Occupancy
from grading.profile.latency import critical_path
from grading.profile.recording import Counted, Launch, Recording, Statement
from grading.system.errors import CourseError

_LEAST_L1_BYTES = 16 << 10


@dataclass(frozen=True, eq=False)
class Kernel:
    """All that is known of one launch, or of several that are alike."""

    code: Assembled
    occupancy: Occupancy
    demand: Demand
    estimate: Estimate

    @property
    def counted(self) -> Counted:
        """As the emulator saw it."""
        return self.demand.counted

    @property
    def counts(self) -> Counts:
        """As a GPU would see it."""
        return self.demand.counts

    @property
    def shared_bytes(self) -> int:
        """Of a block."""
        return self.code.shared + self.counted.dynamic_shared_bytes


@dataclass(frozen=True)
class Profile:
    """A launch that a fault ended has no counts, and is left out."""

    gpu: Gpu
    recording: Recording
    launches: list[tuple[Launch, Kernel]]

    @property
    def has_skipped(self) -> bool:
        """Then the program's own results are incomplete."""
        return any(launch.blocks_skipped for launch in self.recording.launches)


class _Analyst:
    def __init__(self, recording: Recording, code: Mapping[str, Assembled], gpu: Gpu) -> None:
        self._recording, self._code, self._gpu = recording, code, gpu
        self._layouts: dict[tuple[str, int, int], Layout] = {}

    def _runs(self, counted: Counted, statements: Mapping[int, Statement]) -> list[Run]:
        """A function that has no code of its own lies inside the kernel's."""
        kernel = self._code[counted.symbol]
        by_module: dict[int, dict[int, Statement]] = defaultdict(dict)
        for number, statement in statements.items():
            by_module[self._code.get(statement.function, kernel).module][number] = statement
        runs: list[Run] = []
        for symbol in dict.fromkeys(statement.function for statement in statements.values()):
            if function := self._code.get(symbol):
                own = by_module[function.module]
                key = (symbol, min(own), len(own))
                if key not in self._layouts:
                    self._layouts[key] = Layout(function.instructions, own)
                runs += self._layouts[key].runs(counted.stretches)
        return with_retries(runs, counted)

    def kernel(self, counted: Counted) -> Kernel:
        if (code := self._code.get(counted.symbol)) is None:
            raise CourseError(f"ptxas made no code of the kernel {counted.name}")
        gpu, statements = self._gpu, self._recording.statements_of(counted)
        runs = self._runs(counted, statements)
        counts = count(runs, statements, counted)
        shared = code.shared + counted.dynamic_shared_bytes
        occupancy = gpu.occupancy(counted.warps_in_block, code.registers, shared)
        blocks = max(min(occupancy.blocks, -(-counted.blocks // gpu.multiprocessors)), 1)
        l1_bytes = max((gpu.l1_kb << 10) - blocks * (shared + 1024), _LEAST_L1_BYTES)
        residents = Residents(blocks, blocks * counted.warps_in_block, l1_bytes, code.stack)
        atomics = (one for one in counted.requests if (one.path, one.use) == ("global", "atomic"))
        demand = Demand(
            counted,
            counts,
            residents,
            misses_of(counted, counts.total, residents, gpu),
            critical_path(runs, counted),
            any(".f" in statements[one.statement].opcode for one in atomics),
        )
        return Kernel(code, occupancy, demand, estimate(demand, gpu))


def analyse(recording: Recording, code: Mapping[str, Assembled], gpu: Gpu) -> Profile:
    """`code` is that of the program which was recorded."""
    analyst = _Analyst(recording, code, gpu)
    whole = [launch for launch in recording.launches if launch.is_whole]
    kernels = {one: analyst.kernel(one) for one in {launch.counted for launch in whole}}
    return Profile(gpu, recording, [(launch, kernels[launch.counted]) for launch in whole])
