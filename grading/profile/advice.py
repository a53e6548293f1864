"""The one thing that most limits a kernel, what to try, and the lesson that teaches it."""

from collections.abc import Callable
from dataclasses import dataclass

from grading.profile.analysis import Kernel, Profile
from grading.profile.counts import Tally
from grading.profile.estimate import Term, fitted_constants, l1_cycles, pipe_cycles
from grading.profile.figures import amount, duration, size
from grading.profile.gpus import Gpu
from grading.profile.recording import WARP, Place
from grading.profile.schedule import TRANSFERS, Schedule

_WASTEFUL = 1.6  # Times the ideal number of sectors or wavefronts.
_FEW_LANES = 20
_LITTLE_WORK = 100  # Instructions of a thread.


@dataclass(frozen=True)
class Advice:
    """`cause` is a stable name. `picture` is the one that shows it."""

    cause: str
    headline: str
    why: str
    remedy: str
    lesson: str
    place: Place | None = None
    picture: str = ""


def _worst(kernel: Kernel, badness: Callable[[Tally], float]) -> tuple[Place | None, Tally]:
    return max(kernel.counts.lines.items(), key=lambda item: badness(item[1]))


def _wasted_sectors(tally: Tally) -> float:
    return sum(
        tally[f"global_{use}_sectors"] - tally[f"global_{use}_ideal_sectors"]
        for use in ("load", "store")
    )


def _is_uncoalesced(total: Tally) -> bool:
    sectors = total["global_load_sectors"] + total["global_store_sectors"]
    is_scattered = _wasted_sectors(total) > 2 * (
        total["global_load_requests"] + total["global_store_requests"]
    )
    return is_scattered and sectors > _WASTEFUL * (sectors - _wasted_sectors(total))


def _uncoalesced(kernel: Kernel) -> Advice:
    place, line = _worst(kernel, _wasted_sectors)
    use = max(
        ("load", "store"),
        key=lambda use: line[f"global_{use}_sectors"] - line[f"global_{use}_ideal_sectors"],
    )
    sectors, ideal = (
        line.ratio(f"global_{use}_{key}", f"global_{use}_requests")
        for key in ("sectors", "ideal_sectors")
    )
    return Advice(
        "uncoalesced",
        f"Uncoalesced {use}s",
        f"Memory moves in sectors of 32 bytes, and a warp pays for each that any of its lanes touches. "
        f"Here one {use} touches {sectors:.1f} sectors, where its bytes would fit in {ideal:.1f}.",
        "Give neighbouring threads neighbouring addresses: threadIdx.x should move along a row. If "
        "the problem needs the other order, change the order in a tile of shared memory.",
        "09",
        place,
        "request",
    )


def _local_memory(kernel: Kernel) -> Advice:
    place, _ = _worst(kernel, lambda line: line.of_all_uses("local", "sectors"))
    code = kernel.code
    why = (
        f"ptxas ran out of registers at {code.registers} a thread, and spilled {code.spill_stores} bytes."
        if code.spill_stores
        else f"Each thread keeps {code.stack} bytes there. Registers have no addresses, so an array "
        "whose index is not known at compile time cannot live in them."
    )
    remedy = (
        "Keep fewer values alive at once, or allow more registers: see __launch_bounds__."
        if code.spill_stores
        else "Make every index a constant, by loops of fixed length under #pragma unroll."
    )
    return Advice(
        "local-memory",
        "Local memory",
        f"Local memory is private to a thread, and as slow as global memory. {why}",
        remedy,
        "13",
        place,
    )


def _bank_conflicts(kernel: Kernel) -> Advice:
    place, line = _worst(kernel, lambda line: line.of_all_uses("shared", "conflicts"))
    wavefronts = line.of_all_uses("shared", "wavefronts")
    ways = wavefronts / (wavefronts - line.of_all_uses("shared", "conflicts"))
    return Advice(
        "bank-conflicts",
        "Bank conflicts",
        "Shared memory has 32 banks, and word n is in bank n % 32. Lanes that want different words "
        f"of one bank take turns. Here a request takes {ways:.1f} times as many turns as it needs.",
        "Give neighbouring lanes neighbouring words. For a tile that is read by columns, make each "
        "row one element longer, as in tile[32][33].",
        "06",
        place,
        "request",
    )


def _contention(kernel: Kernel, path: str) -> Advice:
    place, _ = _worst(kernel, lambda line: line["atomic_crowds"])
    hottest = kernel.counted.traffic.turns_in_hottest_slice
    why = f"The busiest 512 bytes take {amount(hottest)} turns, however many SMs there are."
    remedy = (
        "Add up in registers, then across the warp with shuffles or in shared memory, and let each "
        "block make one atomic for each total."
    )
    if path == "shared":
        why = f"{kernel.counts.total.ratio('atomic_crowds', 'atomic_requests'):.1f} lanes of a request have the same address."
        remedy = "Add up in registers first, or give each warp its own copy of the totals."
    return Advice(
        "atomic-contention",
        f"Atomics queue in {path} memory",
        f"Atomics on one address run one after another. {why}",
        remedy,
        "10",
        place,
        "request",
    )


def _of_l1(kernel: Kernel) -> Advice:
    total, cycles = kernel.counts.total, l1_cycles(kernel.demand, fitted_constants())
    part = max(cycles, key=cycles.__getitem__)
    conflicts, wavefronts = (
        total.of_all_uses("shared", key) for key in ("conflicts", "wavefronts")
    )
    if part == "local":
        return _local_memory(kernel)
    if (
        part == "shared"
        and 2 * total["shared_atomic_wavefronts"] > wavefronts > 0
        and total.ratio("atomic_crowds", "atomic_requests") > 2
    ):
        return _contention(kernel, "shared")
    if part == "shared" and wavefronts > _WASTEFUL * (wavefronts - conflicts):
        return _bank_conflicts(kernel)
    if part == "global" and _is_uncoalesced(total):
        return _uncoalesced(kernel)
    if part == "constant":
        return Advice(
            "constant-memory",
            "Scattered reads of constant memory",
            "Constant memory serves one address at a time, and here the lanes of a warp ask for several.",
            "Keep a table that is indexed by the data in shared or global memory.",
            "06",
            _worst(kernel, lambda line: line["constant_turns"])[0],
        )
    what = "shuffles" if part == "shuffles" else f"requests to {part} memory"
    return Advice(
        "many-requests",
        f"Many {what}",
        "An SM serves one request of a warp in a cycle, to shared memory, to L1 or for a shuffle, "
        "however few bytes it moves. This kernel keeps that pipeline busy.",
        "Do more with each value: give a thread several neighbouring results, and keep what they "
        "share in registers. Load a word or a float4 in place of its parts.",
        "06",
        _worst(
            kernel,
            lambda line: (
                line.of_all_uses(part, "requests") or line["instructions"] * (part == "shuffles")
            ),
        )[0],
        "tile",
    )


def _of_instructions(kernel: Kernel, gpu: Gpu) -> Advice:
    total, cycles = kernel.counts.total, pipe_cycles(kernel.counts.by_kind, gpu)
    if (lanes := total.ratio("working_lanes", "instructions")) < _FEW_LANES:
        return Advice(
            "divergence",
            "Idle lanes",
            f"An instruction takes as long for one lane as for all 32, and here {lanes:.1f} work on "
            "average. The rest have taken the other side of a branch, left a loop early, or never existed.",
            "Arrange for the threads of a warp to take the same path, or compute the choice with "
            "arithmetic. Make a block's size a multiple of 32.",
            "04",
            _worst(kernel, lambda line: WARP * line["instructions"] - line["working_lanes"])[0],
            "lanes",
        )
    busiest = max(cycles, key=cycles.__getitem__)
    each = total["instructions"] / kernel.counted.blocks / kernel.counted.warps_in_block
    place, line = _worst(kernel, lambda line: line["instructions"])
    remedy, lesson = (
        "Do less for each result: work on a whole word where you loop over its parts, and move "
        "what does not change out of loops. Division and % by a variable cost about 20 instructions.",
        "12",
    )
    if "double" in busiest:
        remedy = "Use float if it is precise enough. A literal such as 0.5 is a double: write 0.5f."
    elif "special" in busiest:
        remedy = (
            "Divide, convert and take roots less often: multiply by a reciprocal, or use rsqrtf."
        )
    elif each < _LITTLE_WORK:
        remedy = "In so short a thread much is index arithmetic. Give each thread several results, which then share it."
        lesson = "06"
    return Advice(
        "instructions",
        "Instructions",
        f"Memory keeps up, and {busiest} are the limit. A warp runs {amount(each)} instructions, "
        f"{line['instructions'] / total['instructions']:.0%} of them on this line.",
        remedy,
        lesson,
        place,
        "roofline",
    )


def _of_bandwidth(kernel: Kernel) -> Advice:
    total, misses = kernel.counts.total, kernel.demand.misses
    if _is_uncoalesced(total):
        return _uncoalesced(kernel)
    if kernel.estimate.bound is Term.L2:
        moved = (misses.loaded_sectors + misses.stored_sectors) * 32
        return Advice(
            "l2-bandwidth",
            "L2 bandwidth",
            f"{size(moved)} pass between L2 and the SMs, for {size(misses.uncached_bytes)} of data.",
            "Use each value more often before you let go of it: larger tiles, or several results a thread.",
            "06",
            picture="tile",
        )
    return Advice(
        "dram-bandwidth",
        "DRAM bandwidth",
        f"The kernel moves {size(misses.dram_bytes)} to and from DRAM, and coalesces them well. That is "
        "the best limit to have, and no tuning of the arithmetic will lift it.",
        "Move fewer bytes: use smaller types, or do several steps' work for each load and store.",
        "13",
        picture="roofline",
    )


def _of_latency(kernel: Kernel, gpu: Gpu) -> Advice:
    counted, occupancy = kernel.counted, kernel.occupancy
    hidden = "A GPU hides the wait for a result by running other warps."
    if counted.blocks < occupancy.blocks * gpu.multiprocessors / 2:
        warps = counted.blocks * counted.warps_in_block
        return Advice(
            "few-threads",
            "Too few threads",
            f"{hidden} This launch has {amount(warps)}, and the {gpu.multiprocessors} SMs have room for "
            f"{amount(gpu.multiprocessors * gpu.threads / WARP)}.",
            "Launch more blocks, and give each less to do.",
            "09",
        )
    if occupancy.share <= 0.5:
        remedies = {
            "registers": "Keep fewer values alive at once, or set a limit with __launch_bounds__.",
            "shared memory": "Use a smaller tile, or more threads for each tile.",
        }
        return Advice(
            "low-occupancy",
            "Low occupancy",
            f"{hidden} Here an SM holds only {occupancy.share:.0%} of its warps, because of {occupancy.limited_by}.",
            remedies.get(occupancy.limited_by, "Use blocks of 128 to 512 threads."),
            "09",
        )
    if _is_uncoalesced(kernel.counts.total):
        return _uncoalesced(kernel)
    return Advice(
        "latency",
        "Latency",
        f"{hidden} Here the SMs are full, and still their warps mostly wait: for one load at a time, "
        "for the instruction before, or at a barrier.",
        "Give each thread several results, and start all their loads before you use any.",
        "06",
        picture="lanes",
    )


def advice_on(kernel: Kernel, gpu: Gpu) -> Advice:
    """It follows the estimate's largest term to its cause."""
    bound, total = kernel.estimate.bound, kernel.counts.total
    is_memory = bound in (Term.L2, Term.DRAM, Term.LATENCY)
    if is_memory and total.of_all_uses("local", "sectors") > total.of_all_uses("global", "sectors"):
        return _local_memory(kernel)
    match bound:
        case Term.INSTRUCTIONS:
            return _of_instructions(kernel, gpu)
        case Term.L1:
            return _of_l1(kernel)
        case Term.L2 | Term.DRAM:
            return _of_bandwidth(kernel)
        case Term.LATENCY:
            return _of_latency(kernel, gpu)
        case Term.ATOMICS:
            return _contention(kernel, "global")
        case Term.BLOCKS:
            return Advice(
                "small-blocks",
                "Too many small blocks",
                f"The GPU takes longer to start these {amount(kernel.counted.blocks)} blocks than to run them.",
                "Use larger blocks, or give each thread more to do, as a grid-stride loop does.",
                "09",
            )
        case Term.LINK:
            return Advice(
                "host-memory",
                "The kernel uses the host's memory",
                f"{size(kernel.demand.misses.link_bytes)} cross the PCIe link, which is far slower than the GPU's own memory.",
                "Copy the data to the device once, and keep it there.",
                "08",
            )
    return Advice(
        "launch-overhead",
        "Launch overhead",
        f"Any launch takes about {duration(fitted_constants()['launch_us'])}, and this one has less work than that.",
        "Profile a larger input. If this is the real size, do more in each launch.",
        "13",
    )


def advice_on_copies(profile: Profile, timeline: Schedule) -> Advice | None:
    """Only where they take longer than the kernels."""
    copying, computing = timeline.sum_of(*TRANSFERS), timeline.sum_of("kernel")
    if copying <= computing:
        return None
    why = f"Copies between the host and the device take {duration(copying * 1e6)}, and the kernels {duration(computing * 1e6)}."
    copies = [one for one in profile.recording.operations if one.kind in TRANSFERS]
    cause, lesson = "transfers", "08"
    remedy = "Keep the data on the device from one kernel to the next, and copy only results."
    if 2 * sum(one.bytes for one in copies if one.pageable) > sum(one.bytes for one in copies):
        cause, lesson = "pageable-transfers", "05"
        remedy = "The host's memory is pageable, so the driver copies it twice. Allocate it with cudaMallocHost."
    elif len({one.kind for one in copies}) > 1 and not timeline.overlap_of(*TRANSFERS):
        cause, lesson = "no-overlap", "07"
        remedy = (
            "Cut the data into strips, and use streams to upload one while another is downloaded."
        )
    return Advice(cause, "Transfers", why, remedy, lesson, picture="timeline")
