"""Advice on a kernel that its instructions limit, or its waits."""

from grading.profile.advice.memory import uncoalesced, uncoalesced_use
from grading.profile.advice.words import Advice, worst_line
from grading.profile.analysis import Kernel
from grading.profile.estimate import Term, pipe_cycles
from grading.profile.figures import amount
from grading.profile.gpus import Gpu
from grading.profile.recording import WARP

_FEW_LANES = 20
_LITTLE_WORK = 100  # Instructions of a thread.


def of_instructions(kernel: Kernel, gpu: Gpu) -> Advice:
    """For a kernel that its schedulers or one kind of unit bound."""
    total, cycles = kernel.counts.total, pipe_cycles(kernel.counts.by_kind, gpu)
    if (lanes := total.ratio("working_lanes", "instructions")) < _FEW_LANES:
        return Advice(
            "divergence",
            "Idle lanes",
            f"An instruction takes as long for one lane as for all 32, and here {lanes:.1f} work "
            "on average. The rest have taken the other side of a branch, left a loop early, or "
            "never existed.",
            "Arrange for the threads of a warp to take the same path, or compute the choice with "
            "arithmetic. Make a block's size a multiple of 32.",
            "04",
            worst_line(kernel, lambda line: WARP * line["instructions"] - line["working_lanes"])[0],
            "lanes",
        )
    busiest = max(cycles, key=cycles.__getitem__)
    each = total["instructions"] / kernel.counted.blocks / kernel.counted.warps_in_block
    place, line = worst_line(kernel, lambda line: line["instructions"])
    remedy, lesson = (
        (
            "Do less for each result: work on a whole word where you loop over its parts, and "
            "move what does not change out of loops. Division and % by a variable cost about 20 "
            "instructions."
        ),
        "12",
    )
    if "double" in busiest:
        remedy = "Use float if it is precise enough. A literal such as 0.5 is a double: write 0.5f."
    elif "special" in busiest:
        remedy = (
            "Divide, convert and take roots less often: multiply by a reciprocal, or use rsqrtf."
        )
    elif each < _LITTLE_WORK:
        remedy = "Much of so short a thread is indexing. Give each several results, which share it."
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


def of_latency(kernel: Kernel, gpu: Gpu) -> Advice:
    """For one whose warps mostly wait."""
    counted, occupancy = kernel.counted, kernel.occupancy
    hidden = "A GPU hides the wait for a result by running other warps."
    if counted.blocks < occupancy.blocks * gpu.multiprocessors / 2:
        warps = counted.blocks * counted.warps_in_block
        return Advice(
            "few-threads",
            "Too few threads",
            f"{hidden} This launch has {amount(warps)}, and the {gpu.multiprocessors} SMs have "
            f"room for {amount(gpu.multiprocessors * gpu.threads / WARP)}.",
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
            f"{hidden} Here an SM holds only {occupancy.share:.0%} of its warps, because of "
            f"{occupancy.limited_by}.",
            remedies.get(occupancy.limited_by, "Use blocks of 128 to 512 threads."),
            "09",
        )
    terms = kernel.estimate.terms
    if uncoalesced_use(kernel) and 2 * max(terms[Term.L1], terms[Term.L2]) > terms[Term.LATENCY]:
        return uncoalesced(kernel)
    return Advice(
        "latency",
        "Latency",
        f"{hidden} Here the SMs are full, and still their warps mostly wait: for one load at a "
        "time, for the instruction before, or at a barrier.",
        "Give each thread several results, and start all their loads before you use any.",
        "06",
        picture="lanes",
    )
