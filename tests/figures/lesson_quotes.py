"""Each sentence of a lesson's page, or of its worked answers, that quotes the recording."""

from tests.figures.record_tables import board_ms
from tests.figures.recording import (
    BITS,
    BYTES,
    LARGEST,
    bandwidth_share,
    blocks_of,
    cells,
    copy_ms,
    engine,
    kernel_ms,
    ms,
    outside_ms,
    pcie,
    row,
    run_of_08,
    tcups,
    transfer_ms,
    two,
)
from tests.figures.tables import BLOCK_SIZES

DEPTHS = ("1 generation", "2 generations", "solution", "8 generations", "12 generations")


def lesson_quotes():
    rates = {threads: blocks_of(threads).timing.rate for threads in BLOCK_SIZES}
    return {
        "lessons/01-serial-cpu/README.md": [
            (
                f"takes {two(ms(1) / 1e3)} seconds per generation. By lesson 07 you will need "
                f"{two(ms(7))} ms"
            ),
        ],
        "lessons/02-flattened-arrays/README.md": [
            f"needs {two(ms(1) / 1e3)} seconds",
            f"{two(ms(1) / ms(2))}x faster than lesson 01",
        ],
        "solutions/02-flattened-arrays/answers.md": [
            (
                "On the recorded machine's 16 cores it is "
                f"{two(ms(1) / 1e3 / engine(BYTES).median / 1e3)} thousand times"
            ),
        ],
        "lessons/03-naive-kernel/README.md": [
            f"visits the big board's 400 million cells in {two(ms(2) / 1e3)} seconds",
            f"the same work takes {two(kernel_ms(3))} ms",
            f"a generation takes {two(ms(3))} ms, which is {two(ms(1) / ms(3))}x faster",
            f"the kernel takes just {two(kernel_ms(3))} ms",
        ],
        "lessons/04-branchless-rules/README.md": [
            f"Lesson 03's kernel takes {two(kernel_ms(3))} ms",
            f"the kernel is {kernel_ms(3) / kernel_ms(4):.2f}x faster",
            f"kernel is {two(kernel_ms(4, 'no edge branches') / kernel_ms(4))}x slower",
            f"uses that to make the kernel {two(kernel_ms(4) / kernel_ms('06b'))}x faster",
        ],
        "solutions/04-branchless-rules/answers.md": [
            (
                f"The kernels differ by {kernel_ms(3) - kernel_ms(4):.2f} ms, and the "
                f"generations by {two(abs(ms(3) - ms(4)))} ms"
            ),
        ],
        "lessons/05-pinned-memory/README.md": [
            f"takes {two(kernel_ms(4))} ms, in a generation that takes {two(ms(4))}.",
            f"program {two(ms(4) / ms(5))}x faster",
            (
                f"falls from {two(ms(4))} ms to {two(ms(5))}. Each copy moves 400 MB in "
                f"{copy_ms()} ms, which is all the bandwidth that its PCIe has: {pcie()} GB/s"
            ),
        ],
        "lessons/06-shared-memory-tiling/README.md": [
            (
                f"the kernel goes from {two(kernel_ms(5))} ms to "
                f"{two(kernel_ms(6, 'tile, cells'))}. **It is "
                f"{two(kernel_ms(6, 'tile, cells') / kernel_ms(5))}x slower.**"
            ),
        ],
        "solutions/06-shared-memory-tiling/answers.md": [
            (
                f"This kernel takes {two(kernel_ms(6, 'tile, cells'))} ms, which is "
                f"{kernel_ms(6, 'tile, cells') / 0.267:.0f} times that"
            ),
        ],
        "lessons/06b-four-cells-per-thread/README.md": [
            (
                f"| One cell per thread | 1 | {two(kernel_ms(5) / kernel_ms(6, 'tile, cells'))} "
                "(stage one) |"
            ),
            (
                f"| Four cells per thread | **{two(kernel_ms(5) / kernel_ms('06b'))}** (this "
                f"stage) | {two(kernel_ms(5) / kernel_ms(6))} (06's TODO 4) |"
            ),
            f"the copies still take {two(transfer_ms('06b'))} ms",
        ],
        "lessons/07-streams/README.md": [
            (
                f"takes {two(ms('06b'))} ms: {copy_ms()} to upload, {two(kernel_ms('06b'))} to "
                f"compute, and {copy_ms()} to download"
            ),
            f"carries {pcie()} GB/s one way, and {pcie('both_ways')} GB/s both ways",
            (
                f"falls from {two(ms('06b'))} ms to {two(ms(7))}, which is "
                f"{two(ms(1) / ms(7))}x faster"
            ),
            f"a generation then takes {two(ms(7, '1024 strips'))} ms in place of {two(ms(7))}",
        ],
        "solutions/07-streams/answers.md": [
            f"The H100 gives {ms('06b') / ms(7, '2 strips'):.2f} and {ms('06b') / ms(7):.2f}",
            (
                f"the kernels alone take {two(kernel_ms(7, '1024 strips'))} ms in place of "
                f"{two(kernel_ms(7))}"
            ),
        ],
        "lessons/08-ghost-cells/README.md": [
            f"a generation took {two(ms(7))} ms, and the kernel",
            f"a generation takes {two(ms(8))} ms, where lesson 07 took {two(ms(7))}.",
            (
                f"take {two(run_of_08())} ms in place of {two(20 * ms(7))}, which is "
                f"{two(20 * ms(7) / run_of_08())}x faster"
            ),
            f"is {two(ms(8) / kernel_ms('06b'))}x slower than lesson 06b's",
        ],
        "lessons/09-launch-tuning/README.md": [
            (
                f"takes {two(ms(9, 'starter'))} ms per generation, where lesson 08 took "
                f"{two(ms(8))}."
            ),
            f"| The starter | {two(ms(9, 'starter'))} ms |",
            f"| Coalesced | {ms(9, 'coalesced'):.2f} ms |",
            (
                "| And a plain grid-stride loop, which earns all the points | "
                f"{ms(9, 'plain loop'):.2f} ms |"
            ),
            f"| Lesson 08, to compare | {ms(8):.2f} ms |",
            f"| The solution | {ms(9):.2f} ms |",
            f"| {ms(9, 'no restrict'):.2f} ms | | Each turn",
            f"| {ms(9, 'no unrolling'):.2f} ms | | A GPU",
            f"in 32 bits if the board is small enough | {ms(9, '64-bit division'):.2f} ms |",
            f"relative to 256 | {cells(rate / rates[256] for rate in rates.values())} |",
            f"is only {ms(9, 'starter') / ms(9, 'coalesced'):.0f}x slower",
        ],
        "lessons/09b-wide-loads/README.md": [
            f"{bandwidth_share(9)}% of what the H100's memory delivers",
            (
                f"takes {two(ms('09b'))} ms, which is {two(ms(9) / ms('09b'))}x faster than "
                f"lesson 09, and {bandwidth_share('09b')}% of the bandwidth"
            ),
        ],
        "solutions/09b-wide-loads/answers.md": [
            (
                f"on the H100 it takes {ms('09b', 'no restrict'):.3f} ms without, and "
                f"{ms('09b'):.3f} with"
            ),
        ],
        "lessons/10-heat-map/README.md": [
            f"a generation takes {two(ms(10))} ms",
            f"The copy alone takes {copy_ms()} ms",
            (
                f"| The heat map | {two(outside_ms('heat_map', 10))} ms | "
                f"{two(outside_ms('heat_map_kernel', 10))} ms |"
            ),
            (
                f"| The census | {two(outside_ms('census', 10))} ms | "
                f"{two(outside_ms('census_kernel', 10))} ms |"
            ),
            (
                f"per cell | {two(outside_ms('census', 10, 'global atomics'))} ms | "
                f"{two(outside_ms('census_kernel', 10, 'global atomics'))} ms |"
            ),
            (
                "census "
                f"{two(outside_ms('census', 10, 'global atomics') / outside_ms('census', 10))}x "
                "faster"
            ),
        ],
        "lessons/11-bigger-than-memory/README.md": [
            f"a generation takes {two(ms(11))} ms, where lesson 07 took {two(ms(7))}",
            (
                "relative to three | "
                f"{cells(ms(11, n) / ms(11) for n in ('one slot', 'two slots', 'solution'))} |"
            ),
            f"still {ms(11) / ms(8):.0f}x slower",
        ],
        "lessons/12-bit-packing/README.md": [
            f"can pass {two(row(8).ceiling_rate / 1e12)} trillion",
            f"Lesson 08 runs at {two(tcups(8))}, and lesson 09b at {two(tcups('09b'))}.",
            f"reaches **{two(tcups(12))} Tcups**. That is {two(tcups(12) / tcups(8))}x faster",
            f"makes about {two(engine(BITS).rate / 1e12)} Tcups",
            f"it reaches {two(tcups(12, 'a word a thread'))} Tcups, since",
            f"bandwidth allows {two(row(12).ceiling_rate / 1e12)} Tcups",
        ],
        "lessons/13-temporal-blocking/README.md": [
            (
                f"Lesson 12 runs at {two(tcups(12))} Tcups, and memory bandwidth would stop it "
                f"at {two(row(12).ceiling_rate / 1e12)}."
            ),
            f"reaches **{two(tcups(13))} Tcups**",
            f"relative to four | {cells(tcups(13, depth) / tcups(13) for depth in DEPTHS)} |",
        ],
        "lessons/14-the-record/README.md": [
            f"Lesson 13 runs at {two(tcups(13))} Tcups",
            f"reaches **{tcups(14):.1f}**, and **{tcups(14, on=LARGEST):.1f}** on a",
            f"| The starter | {tcups(14, 'starter'):.1f} |",
            f"in place of 8 | {tcups(14, '4 generations'):.1f} |",
            f"with no prefetch | {tcups(14, 'no prefetch'):.1f} |",
            f"with gates only | {tcups(14, 'gates only'):.1f} |",
            f"with ordinary launches | {tcups(14, 'ordinary launches'):.1f} |",
            f"| The solution | {tcups(14):.1f} |",
        ],
        "lessons/14b-launch-overhead/README.md": [
            (
                f"1024 generations take {two(board_ms('14', 1024))} ms. On 8192 x 8192, with 64 "
                f"times the cells, they also take {two(board_ms('14', 8192))} ms"
            ),
            f"is {two(board_ms('14', 1024) / board_ms('14b', 1024))}x faster than lesson 14's",
        ],
    }
