"""The checks of the lesson on several GPUs."""

from grading.documents.text import count
from grading.exercises.runs import Mistake, Operation, Run
from grading.verdicts.rank_checks import Ranks, RanksCheck

WIDTH, HEIGHT, GENERATIONS = 70, 48, 4
MOST_RANKS = 4
_ABOUT_STRIPS = "The strips must cover every row once: each starts where the one before it ends."
_WORD = (1 << 64) - 1


def _starts_alive(x: int, y: int, seed: int) -> bool:
    """As in the starter."""
    bits = ((y << 32 | x) + seed) * 0x9E3779B97F4A7C15 & _WORD
    return bool(((bits ^ bits >> 29) * 0xBF58476D1CE4E5B9 & _WORD) >> 63)


def _reference(width: int, height: int, generations: int, seed: int) -> list[str]:
    cells = [[_starts_alive(x, y, seed) for x in range(width)] for y in range(height)]

    def lives(x: int, y: int) -> bool:
        around = (cells[(y + j) % height][(x + i) % width] for j in (-1, 0, 1) for i in (-1, 0, 1))
        return sum(around) in (3, 3 + cells[y][x])

    for _ in range(generations):
        cells = [[lives(x, y) for x in range(width)] for y in range(height)]
    return ["".join(".O"[cell] for cell in row) for row in cells]


def _board_of(runs: list[Run]) -> list[str]:
    return [line for line in runs[0].output.splitlines() if line and set(line) <= set(".O")]


def _wrong_rows(job: Ranks, ranks: int, width: int, height: int, generations: int) -> list[int]:
    try:
        board = _board_of(job.clean_run(ranks, width, height, generations, job.seed))
    except Mistake as mistake:
        advice = (
            "Here, an edge row belongs in the stream that uploads its halo, and both streams must "
            "have finished before the boards are swapped."
        )
        is_race = mistake.cause == "stream-race"
        raise Mistake(mistake.cause, str(mistake), advice * is_race) from mistake
    if [len(row) for row in board] != [width] * height:
        advice = "Rank 0 prints it, with a line of . and O for each row, as the starter does."
        raise Mistake("wrong-output", f"The output is no board of {width} x {height}", advice)
    right = _reference(width, height, generations, job.seed)
    return [y for y in range(height) if board[y] != right[y]]


def _require_right(job: Ranks, ranks: int, width: int = WIDTH, height: int = HEIGHT) -> None:
    if not _wrong_rows(job, ranks, width, height, GENERATIONS):
        return
    # The first wrong generation shows where the error comes in.
    generation, rows = next(
        (n, rows)
        for n in range(GENERATIONS + 1)
        if (rows := _wrong_rows(job, ranks, width, height, n))
    )
    shown = ", ".join(map(str, rows[:12])) + ", ..." * (len(rows) > 12)
    headline = (
        f"With {count(ranks, 'rank')} on {width} x {height} cells, generation {generation} is "
        f"wrong in these rows: {shown}"
    )
    if generation == 0:
        raise Mistake("wrong-strips", headline, _ABOUT_STRIPS)
    if generation > 1:
        advice = "The first generation is right. Are the halos traded anew, from the current board?"
        raise Mistake("stale-halo", headline, advice)
    each = height // ranks
    is_inner = height % ranks == 0 and any(y % each not in (0, each - 1) for y in rows)
    if is_inner or len(rows) > 2 * ranks:
        advice = "These are not only the strips' edges. Does some launch compute every row?"
        raise Mistake("wrong-interior", headline, advice)
    advice = (
        "Those are first and last rows of strips. Does a launch compute each of them? Is row(1) "
        "sent upwards, into that rank's bottom halo, and row(rows_) downwards? With one or two "
        "ranks, above and below are the same rank, and only the tags tell the two messages apart."
    )
    raise Mistake("wrong-halo", headline, advice)


def _usual(job: Ranks, ranks: int = MOST_RANKS, generations: int = GENERATIONS) -> list[Run]:
    return job.clean_run(ranks, WIDTH, HEIGHT, generations, job.seed)


def _stores(operations: list[Operation]) -> int:
    return sum(one.counts["global_bytes_stored"] for one in operations)


def one_rank(job: Ranks) -> None:
    _require_right(job, 1)


def several_ranks(job: Ranks) -> None:
    for ranks in range(1, MOST_RANKS + 1):
        _require_right(job, ranks)


def only_halos_travel(job: Ranks) -> None:
    several_ranks(job)
    budgets = (
        (("send",), 2, "sends", "too-many-bytes-sent"),
        (("upload", "download"), 4, "copies to and from its GPU", "too-many-bytes-copied"),
    )
    for run, idle in zip(_usual(job), _usual(job, generations=0), strict=True):
        for kinds, rows, verb, cause in budgets:
            with_work, without = (
                sum(op.bytes for op in one.of_kind(*kinds)) for one in (run, idle)
            )
            moved = (with_work - without) / GENERATIONS
            # Room for a padded row, and for one more trade before the first generation.
            if moved > 1.5 * rows * WIDTH:
                headline = (
                    f"In each generation, rank {run.rank} {verb} {moved:.0f} bytes; "
                    f"{rows} rows are {rows * WIDTH}"
                )
                advice = "The strip stays on the GPU. Only its first and its last row travel."
                raise Mistake(cause, headline, advice)


def shares_the_work(job: Ranks) -> None:
    several_ranks(job)
    runs, (alone,) = _usual(job), _usual(job, 1)
    idle = job.run(MOST_RANKS, WIDTH, HEIGHT, GENERATIONS, job.seed, kernels_to_run=0)
    if _board_of(idle) == _board_of(runs):
        advice = "With its kernels switched off, the program prints just the same."
        raise Mistake("computed-on-host", "The board does not come from a kernel", advice)
    for run in runs:
        if (share := _stores(run.operations) / max(_stores(alone.operations), 1)) > 0.45:
            headline = f"Rank {run.rank} of {MOST_RANKS} computes {share:.0%} of the board"
            raise Mistake("work-not-shared", headline, "Each should compute only its own strip.")


def any_height(job: Ranks) -> None:
    several_ranks(job)
    for ranks, width, height in ((3, 37, 20), (4, 33, 6)):
        try:
            _require_right(job, ranks, width, height)
        except Mistake as mistake:
            if "MPI_Gatherv" not in str(mistake) or mistake.cause == "deadlock":
                about = f"That was {ranks} ranks on {height} rows. Does each get at least one?"
                raise Mistake(mistake.cause, str(mistake), about) from mistake
            headline = f"With {ranks} ranks on {height} rows, strips overlap or leave the board"
            raise Mistake("wrong-strips", headline, _ABOUT_STRIPS) from mistake


def overlaps(job: Ranks) -> None:
    several_ranks(job)
    for run in _usual(job):
        stores = sum(one.counts["global_stores"] for one in run.operations) / GENERATIONS
        if (times := stores / (WIDTH * HEIGHT / MOST_RANKS)) > 1.6:
            headline = f"Rank {run.rank} computes its strip {times:.1f} times in each generation"
            advice = "After the trade, launch only the first row and the last, and not the strip."
            raise Mistake("computed-twice", headline, advice)
        per_generation = _stores(run.operations) / GENERATIONS
        large = [one for one in run.of_kind("kernel") if _stores([one]) >= per_generation / 4]
        halos = [one for one in run.of_kind("receive") if " from " in one.name]
        hidden = [one for one in halos if any(map(one.is_free_to_overlap, large))]
        if halos and len(hidden) >= 0.7 * len(halos):
            continue
        if not (large and halos) or len(run.of_kind("kernel")) <= GENERATIONS:
            advice = (
                "All rows but the first and the last need no halo. Give them a launch of their "
                "own, before the trade, and compute the two edge rows after it."
            )
        elif run.operations.index(large[0]) < run.operations.index(halos[0]):
            advice = (
                "The interior is launched first, but the host waits for it before the messages "
                "travel. Put it in another stream than the halos' copies, and wait only for those. "
                "cudaMemcpy, cudaDeviceSynchronize and the default stream wait for everything."
            )
        else:
            advice = (
                "The interior is launched only once the messages have arrived. Launch it first."
            )
        headline = (
            f"In rank {run.rank}, {len(hidden)} of {len(halos)} halos can arrive while the "
            "interior is computed"
        )
        raise Mistake("no-overlap", headline, advice)


def tidy(job: Ranks) -> None:
    for run in _usual(job):
        run.forbid("leak")


CHECKS = [
    RanksCheck(
        "TODO 1: one rank, which is its own neighbour", "correctness", 2, one_rank, is_new=True
    ),
    RanksCheck("TODO 1: 2, 3 and 4 ranks", "correctness", 5, several_ranks, is_new=True),
    RanksCheck("TODO 1: a rank sends two rows, and copies four", "technique", 3, only_halos_travel),
    RanksCheck("each rank's GPU computes its own strip", "technique", 1, shares_the_work),
    RanksCheck("TODO 2: rows that do not divide evenly", "correctness", 2, any_height),
    RanksCheck(
        "TODO 3: halos travel while the interior is computed", "technique", 6, overlaps, is_new=True
    ),
    RanksCheck("nothing leaks", "technique", 1, tidy),
]
