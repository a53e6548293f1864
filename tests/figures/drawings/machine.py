"""Figures of where data goes in the machine."""

from tests.figures.drawings.canvas import Canvas


def host_and_device():
    canvas = Canvas(270)
    canvas.text(130, 24, "The host", "middle bold")
    canvas.box(30, 44, 200, 50, "plain", "CPU")
    canvas.box(30, 134, 200, 100, "blue", "host memory\nstd::vector, new")
    canvas.line((130, 94), (130, 134))
    canvas.text(585, 24, "The device", "middle bold")
    for number, name in enumerate(("SM", "SM", "...", "SM")):
        canvas.box(440 + 74 * number, 44, 68, 50, "plain", name)
    canvas.box(440, 134, 290, 100, "green", "global memory\ncudaMalloc")
    canvas.arrow((470, 132), (470, 98))
    canvas.arrow((486, 96), (486, 130))
    canvas.text(500, 114, "2. the kernel loads and stores")
    canvas.arrow((238, 162), (432, 162))
    canvas.text(335, 144, "1. upload", "middle")
    canvas.arrow((432, 206), (238, 206))
    canvas.text(335, 224, "3. download", "middle")
    canvas.text(335, 184, "cudaMemcpy, over PCIe", "middle faint")
    return canvas


def staged_and_pinned():
    canvas = Canvas(260)
    canvas.text(24, 24, "Pageable memory: two copies", "bold")
    canvas.box(24, 44, 140, 60, "blue", "your board\n(pages may move)")
    canvas.box(300, 44, 150, 60, "orange", "the driver's pinned\nstaging buffer")
    canvas.box(596, 44, 140, 60, "green", "device memory")
    canvas.arrow((170, 74), (294, 74))
    canvas.text(232, 56, "the CPU copies", "middle")
    canvas.text(232, 92, "the bottleneck", "middle faint")
    canvas.arrow((456, 74), (590, 74))
    canvas.text(523, 56, "DMA over PCIe", "middle")
    canvas.text(24, 150, "Pinned memory: one copy", "bold")
    canvas.box(24, 170, 140, 60, "orange", "your board\n(pages locked)")
    canvas.box(596, 170, 140, 60, "green", "device memory")
    canvas.arrow((170, 200), (590, 200))
    canvas.text(380, 182, "DMA over PCIe", "middle")
    canvas.text(380, 218, "the CPU is free meanwhile", "middle faint")
    return canvas


def events():
    canvas = Canvas(190)
    canvas.text(80, 48, "host", "end bold")
    canvas.text(80, 128, "device", "end bold")
    calls = (("record\nbefore", 95), ("queue\nthe work", 185), ("record\nafter", 275))
    for name, x in calls:
        canvas.box(x, 24, 84, 48, "blue", name)
    canvas.box(365, 24, 250, 48, "plain", "synchronise on after:\nthe host waits")
    canvas.box(621, 24, 115, 48, "blue", "read the\nelapsed time")
    canvas.box(230, 110, 370, 36, "green", "the work")
    for x, name in ((222, "before"), (608, "after")):
        canvas.line((x, 104), (x, 152))
        canvas.text(x, 168, f"{name}: the device notes the time", "middle small")
    canvas.arrow((140, 76), (214, 106))
    canvas.arrow((610, 100), (616, 78))
    return canvas


def privatisation():
    canvas = Canvas(300)
    for y, title in ((44, "threads"), (136, "shared\nmemory"), (246, "global\nmemory")):
        canvas.text(80, y - 9 * title.count("\n"), title, "end")
    for block in range(3):
        left = 100 + 160 * block
        canvas.text(left + 67, 16, f"block {block}", "middle faint")
        canvas.grid(left + 3, 34, 8, 1, 16, lambda *_: ("blue", ""))
        canvas.grid(left, 122, 9, 1, (15, 28), lambda i, _: ("orange", i))
        for thread, bin_ in enumerate((2, 0, 3, 2, 5, 4, 4, 7)):
            canvas.line(
                (left + 11 + 16 * thread, 52),
                (left + 7 + 15 * ((bin_ + block) % 9), 120),
                style="rule",
            )
        canvas.arrow((left + 67, 156), (297 + 30 * block, 226))
    canvas.grid(237, 232, 9, 1, (20, 28), lambda i, _: ("green", i))
    canvas.text(575, 70, "One atomic per cell,\nbut each block queues\nat its own bins")
    canvas.text(575, 190, "Nine atomics per block")
    return canvas


def pipeline():
    canvas, side = Canvas(330), 26
    titles = ("loaded", "stage 1", "stage 2", "stage 3", "stage 4")
    for stage, title in enumerate(titles):
        left, newest = 70 + 138 * stage, 7 - stage
        canvas.text(left + 45, 22, title, "middle bold")
        canvas.text(left + 45, 42, f"generation {stage}", "middle faint small")
        for row in range(9):
            is_held = newest - 2 <= row < newest and stage < 4
            style = "green" if row == newest else "blue" if is_held else "plain"
            canvas.box(left, 58 + side * row, 90, side, style if row <= newest else "card")
        if stage < 4:
            x, top = left + 96, 58 + side * (newest - 2)
            canvas.line(
                (x, top + 3), (x + 6, top + 3), (x + 6, top + 3 * side - 3), (x, top + 3 * side - 3)
            )
            canvas.arrow((x + 6, top + 1.5 * side), (left + 134, top + 1.5 * side))
    for row in range(9):
        canvas.text(60, 71 + side * row, f"row {row}", "end faint small")
    canvas.key(70, 311, {"green": "made in this step"})
    canvas.key(270, 311, {"blue": "kept in registers"})
    canvas.key(470, 311, {"plain": "no longer needed, or stored"})
    return canvas


def launches():
    canvas, left, launch, work = Canvas(290), 30, 70, 90
    ways = (
        ("A launch per round", "orange", launch),
        ("A graph: one call, and the kernels follow closely", "orange", 32),
        ("A persistent kernel: one launch, and a barrier between rounds", "purple", 36),
    )
    for number, (title, style, gap) in enumerate(ways):
        x, y = left + launch, 40 + 72 * number
        canvas.text(left, y - 16, title, "bold")
        canvas.box(left, y, launch, 32, "orange")
        for turn in range(4):
            canvas.box(x, y, work, 32, "green", f"round {turn + 1}")
            if turn < 3:
                canvas.box(x + work, y, gap, 32, style)
            x += work + gap
    canvas.key(left, 242, {"orange": "launch overhead", "purple": "grid.sync()"})
    canvas.arrow((560, 242), (730, 242))
    canvas.text(550, 242, "time", "end")
    canvas.text(730, 268, "A sketch: the lengths are not measured.", "end faint small")
    return canvas


def strips_and_halos():
    canvas, width, row = Canvas(400), 250, 26
    for number, x in enumerate((40, 470)):
        canvas.text(x + width / 2, 24, f"Rank {number}: its GPU's memory", "middle bold")
        for y, height, style, label in (
            (44, row, "orange", "row 0: the top halo"),
            (70, row, "blue", "row 1: the first row"),
            (96, 78, "green", "the interior"),
            (174, row, "blue", "row rows_: the last row"),
            (200, row, "orange", "row rows_ + 1: the bottom halo"),
        ):
            canvas.box(x, y, width, height, style, label)
    canvas.arrow((290, 187), (350, 187), (350, 57), (470, 57))
    canvas.text(358, 44, "downwards", "small")
    canvas.arrow((470, 83), (410, 83), (410, 213), (290, 213))
    canvas.text(402, 228, "upwards", "small end")
    canvas.text(
        380,
        256,
        "Rank 1's strip lies below rank 0's. On a torus, the last rank and rank 0 trade too.",
        "middle faint small",
    )
    canvas.text(40, 286, "One generation of one rank", "bold")
    canvas.text(160, 322, "interior_stream_", "end code")
    canvas.box(170, 306, 520, 32, "green", "the interior")
    canvas.text(160, 362, "edge_stream_", "end code")
    x = 170
    for length, style, label in (
        (100, "blue", "download"),
        (130, "purple", "the host: MPI"),
        (90, "orange", "upload"),
        (110, "blue", "edge rows"),
    ):
        canvas.box(x, 346, length, 32, style, label)
        x += length
    return canvas
