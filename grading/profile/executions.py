"""How often each instruction of the machine code runs, given how often each of PTX did.

ptxas unrolls loops, moves instructions, and turns short branches into predicates. But all of a
basic block runs equally often, and each instruction names its line of PTX. So the instructions of a
block vote, and those that cannot be moved have the most say.
"""

import itertools
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from grading.profile.recording import Statement, Stretch
from grading.profile.sass import Instruction, Kind

_FIXED = {
    *(Kind.GLOBAL_LOAD, Kind.GLOBAL_STORE, Kind.GLOBAL_ATOMIC, Kind.REDUCTION, Kind.BARRIER),
    *(Kind.SHARED_LOAD, Kind.SHARED_STORE, Kind.SHARED_ATOMIC, Kind.SHUFFLE),
    *(Kind.GENERIC_LOAD, Kind.GENERIC_STORE),
}
_MERGED = {Kind.SHARED_LOAD, Kind.SHARED_STORE}
_LOCAL = {Kind.LOCAL_LOAD, Kind.LOCAL_STORE}
_LEAVES = {Kind.BRANCH, Kind.EXIT}
_JUMPS = ("bra", "brx", "ret", "exit")
# ptxas makes several instructions of each of these, so they say nothing of unrolling.
_EXPANDED = {
    "div",
    "rem",
    "sqrt",
    "rcp",
    "rsqrt",
    "cvt",
    "atom",
    "red",
    "call",
    "wmma",
    "mov",
    "bra",
}
_LONGEST_SLOW_CALL, _LONGEST_LOOP_END = 10, 10


class Run(NamedTuple):
    """An instruction with its statement's number, and the counts of its basic block."""

    instruction: Instruction
    statement: int | None
    counts: Stretch
    is_retried: bool  # It is in the loop that ptxas makes of an atomic that the hardware lacks.


@dataclass(frozen=True)
class _Vote:
    stretch: int
    copies: float  # 0 for a block that is left to the loop beside it.


@dataclass(frozen=True)
class _Block:
    indices: range
    fixed: list[_Vote]
    leaving: list[_Vote]
    others: list[_Vote]
    is_retried: bool


class Layout:
    """What can be told of one function before it runs."""

    def __init__(self, code: Sequence[Instruction], statements: Mapping[int, Statement]) -> None:
        by_line = {statement.ptx_line: number for number, statement in statements.items()}
        self._code = code
        self._numbers = [by_line.get(instruction.ptx_line) for instruction in code]
        self._of = {i: statements[n] for i, n in enumerate(self._numbers) if n is not None}
        self._loops = self._innermost_loops()
        self._members: dict[int, list[int]] = defaultdict(list)  # Of each stretch, in its home.
        self._homes = self._find_homes()
        self._copies = self._count_copies()
        self._at_home = {self._numbers[i] for own in self._members.values() for i in own}
        self._blocks = [self._block(indices) for indices in self._basic_blocks()]

    def _is_jump(self, index: int) -> bool:
        return index in self._of and self._of[index].name in _JUMPS

    def _is_fixed(self, index: int) -> bool:
        """A spill is not: it borrows the line of whatever is near."""
        kind = self._code[index].kind
        return kind in _FIXED or (kind in _LOCAL and ".local" in self._of[index].opcode)

    def _goes_back(self, index: int) -> bool:
        target = self._code[index].target
        return target is not None and target < index

    def _innermost_loops(self) -> list[range | None]:
        ends = {
            one.target or 0: i
            for i, one in enumerate(self._code)
            if self._goes_back(i) and self._is_jump(i)
        }
        loops: list[range | None] = [None] * len(self._code)
        for loop in sorted((range(a, b + 1) for a, b in ends.items()), key=len, reverse=True):
            loops[loop.start : loop.stop] = [loop] * len(loop)
        return loops

    def _find_homes(self) -> dict[int, range | None]:
        """Of an unrolled loop and the loops for its remainder, the first is given every round."""
        found: dict[int, Counter[range | None]] = defaultdict(Counter)
        for index, statement in self._of.items():
            if statement.name != "mov" and not statement.opcode.startswith("ld.param"):
                found[statement.stretch][self._loops[index]] += 1 + 3 * (
                    self._code[index].kind in _FIXED
                )
        homes = {
            stretch: max(counts, key=lambda loop: (counts[loop], loop is not None))
            for stretch, counts in found.items()
        }
        for index, statement in self._of.items():
            if homes.get(statement.stretch, ()) == self._loops[index]:
                self._members[statement.stretch].append(index)
        return homes

    def _repeats(self, indices: list[int]) -> int:
        """How often most of their statements have one opcode among them."""
        most: dict[int | None, int] = {}
        same = Counter((self._numbers[index], self._code[index].opcode) for index in indices)
        for (number, _), count in same.most_common():
            most.setdefault(number, count)
        return sorted(most.values())[len(most) * 2 // 3] if most else 0

    def _count_copies(self) -> dict[int, float]:
        copies: dict[int, float] = {}
        sizes = {}
        for stretch, members in self._members.items():
            plain = [i for i in members if self._of[i].name not in _EXPANDED]
            fixed = [i for i in members if self._is_fixed(i) and self._of[i].name != "wmma"]
            # Shared loads are merged, even across the rounds of a loop, so they may be too few.
            sure = [i for i in fixed if self._code[i].kind not in _MERGED]
            doubtful = max(self._repeats(fixed), self._repeats(plain), 1)
            copies[stretch] = self._repeats(sure) or doubtful
            sizes[stretch] = len(members)
        for index in filter(self._goes_back, self._of):
            # The end of a loop is there once, however often the body is.
            stretch, loop = self._of[index].stretch, self._loops[index]
            is_bare = not any(map(self._is_fixed, self._members.get(stretch, ())))
            is_end = self._is_jump(index) and self._homes.get(stretch) == loop
            if is_end and is_bare and copies[stretch] == 1 and sizes[stretch] <= _LONGEST_LOOP_END:
                copies[stretch] = max(n for s, n in copies.items() if self._homes[s] == loop)
        return copies

    def _basic_blocks(self) -> Iterator[range]:
        starts = {0, len(self._code)}
        for index, one in enumerate(self._code):
            if one.kind in _LEAVES:
                starts |= {index + 1, min(max(one.target or 0, 0), len(self._code))}
        return itertools.starmap(range, itertools.pairwise(sorted(starts)))

    def _block(self, indices: range) -> _Block:
        last = indices[-1]
        block = _Block(indices, [], [], [], self._goes_back(last) and not self._is_jump(last))
        known = [index for index in indices if index in self._of]
        calls = (i for i in known if self._code[i].kind is Kind.CALL)
        if len(indices) <= _LONGEST_SLOW_CALL and any(self._of[i].name != "call" for i in calls):
            return block
        for index in known:
            one, statement = self._code[index], self._of[index]
            is_cheap = statement.name == "mov" or statement.opcode.startswith("ld.param")
            if statement.stretch not in self._homes or (one.is_guarded and one.kind not in _LEAVES):
                continue
            if self._homes[statement.stretch] == self._loops[index]:
                vote = _Vote(statement.stretch, self._copies[statement.stretch])
            elif self._numbers[index] in self._at_home and not is_cheap:
                vote = _Vote(statement.stretch, 0)
            else:
                continue
            if one.kind in _FIXED:
                block.fixed.append(vote)
            elif one.kind in _LEAVES and self._is_jump(index):
                block.leaving.append(vote)
            elif not is_cheap or len(indices) <= 2:
                block.others.append(vote)
        return block

    def runs(self, stretches: Mapping[int, Stretch]) -> Iterator[Run]:
        """Of every instruction, in order."""

        def counts_by(vote: _Vote) -> Stretch:
            whole = stretches.get(vote.stretch)
            if whole is None or not vote.copies:
                return Stretch()
            return Stretch(
                *(each / vote.copies for each in (whole.runs, whole.lanes, whole.longest))
            )

        def median(votes: list[_Vote]) -> list[Stretch]:
            return sorted(map(counts_by, votes))[len(votes) // 2 :][:1]

        for block in self._blocks:
            votes = median(block.fixed) or [*median(block.leaving), *median(block.others)]
            counts = max(votes, default=Stretch())
            for index in block.indices:
                yield Run(self._code[index], self._numbers[index], counts, block.is_retried)
