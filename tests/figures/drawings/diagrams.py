"""Which diagram belongs to which lesson. Its file is named after its function."""

from tests.figures.drawings import boards, machine, measured, patterns, profiled, words

DIAGRAMS = {
    "01": [boards.stencil],
    "02": [boards.row_major],
    "02a": [boards.blocks],
    "02b": [machine.host_and_device],
    "02c": [boards.grid_over_image],
    "03": [boards.grid_over_board, machine.host_and_device],
    "04": [profiled.divergence],
    "05": [machine.staged_and_pinned, machine.events],
    "06": [boards.tile],
    "06b": [words.column_sums],
    "07": [profiled.streams, boards.halo_rows],
    "08": [boards.ghosts],
    "09": [profiled.sectors],
    "09b": [measured.bandwidth],
    "10": [machine.privatisation],
    "11": [profiled.slots],
    "12": [words.bit_planes],
    "13": [boards.shrinking_halo, measured.roofline],
    "14": [machine.pipeline],
    "14b": [machine.launches],
    "14c": [machine.strips_and_halos],
    "15": [patterns.tree],
    "16": [patterns.corner_turn, patterns.banks],
    "17": [patterns.compaction, patterns.warp_scan],
    "18": [patterns.windows],
    "19": [patterns.tiles],
    "20": [patterns.fragments],
}


def diagrams_of(lesson):
    """For each file, the function that draws it."""
    return {
        lesson.folder / "figures" / f"{draw.__name__.replace('_', '-')}.svg": draw
        for draw in DIAGRAMS.get(lesson.number, ())
    }
