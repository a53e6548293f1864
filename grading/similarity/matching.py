"""Measures what two files share, and finds the pairs in a class that are worth measuring."""

import math
from array import array
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Container, Iterable, Sequence
from dataclasses import dataclass

from grading.similarity.libraries import RUN, covered, winnowed
from grading.similarity.tokens import Code

# So few students with the same code are never "everybody", however small the class.
FEW = 4
_SMALLEST_CLASS = 20
# These two keep the work for one student the same in a class of any size.
_HOLDERS_ASKED = 24
_PARTNERS = 5


@dataclass(frozen=True)
class Own:
    """The tokens of a file that count, and the runs that hold any of them. A class's are kept."""

    tokens: "array[int]"
    starts: "array[int]"
    hashes: "array[int]"

    @classmethod
    def of(cls, code: Code, scraps: Collection[tuple[int, ...]] = ()) -> "Own":
        """All of a file but these sequences of symbols, which are shorter than a run."""
        firsts = {scrap[0] for scrap in scraps}
        left_out = {
            token
            for start, symbol in enumerate(code.symbols)
            if symbol in firsts
            for scrap in scraps
            if tuple(code.symbols[start : start + len(scrap)]) == scrap
            for token in range(start, start + len(scrap))
        }
        runs = len(code.hashes)
        tokens = (each for each in range(len(code.places) if runs else 0) if each not in left_out)
        return cls(array("i", tokens), array("i", range(runs)), array("q", code.hashes))

    def within(self, hashes: Container[int]) -> set[int]:
        """Its tokens that lie in one of these runs."""
        runs = zip(self.starts, self.hashes, strict=True)
        return covered([start for start, each in runs if each in hashes]).intersection(self.tokens)

    def without(self, hashes: Container[int]) -> "Own":
        """What is left when these runs are taken out."""
        tokens = set(self.tokens) - self.within(hashes)
        runs = [
            (start, each)
            for start, each in zip(self.starts, self.hashes, strict=True)
            if not tokens.isdisjoint(range(start, start + RUN))
        ]
        starts, kept = array("i", (run[0] for run in runs)), array("q", (run[1] for run in runs))
        return Own(array("i", sorted(tokens)), starts, kept)


@dataclass(frozen=True)
class Overlap:
    """What two files have in common."""

    shares: tuple[float, float]  # How much of each is in the other.
    tokens: int
    evidence: float  # The tokens again, less repeats, and less for each that others have too.


def overlap(first: Own, second: Own, rarity: Callable[[int], float] = lambda _: 1) -> Overlap:
    """`rarity` weighs a run, from 0 to 1."""
    shared = set(first.hashes).intersection(second.hashes)
    if not shared:
        return Overlap((0, 0), 0, 0)
    shares, sizes, weights = [], [], []
    for own in (first, second):
        tokens = own.within(shared)
        # Code that repeats itself, as a sum of eight neighbours does, counts once.
        starts = dict(zip(own.hashes, own.starts, strict=True))
        once = covered([starts[each] for each in shared]) & tokens
        shares.append(len(tokens) / len(own.tokens))
        sizes.append(len(tokens))
        weights.append(len(once))
    evidence = min(weights) * sum(map(rarity, shared)) / len(shared)
    return Overlap((shares[0], shares[1]), min(sizes), evidence)


class Crowd:
    """How many of a lesson's files hold each run."""

    def __init__(self, files: Sequence[Own], in_solutions: Container[int]) -> None:
        self._holders = Counter(each for file in files for each in set(file.hashes))
        self._size = max(len(files), _SMALLEST_CLASS)
        # Those who copy the solution are listed against it, and not each against all the others.
        self.common = {
            each
            for each, holders in self._holders.items()
            if holders > FEW and (holders > len(files) / 2 or each in in_solutions)
        }

    def rarity(self, run: int) -> float:
        """1 if only two files hold it, and 0 if all do. It is squared, so idioms weigh little."""
        return (math.log(self._size / self._holders[run]) / math.log(self._size / 2)) ** 2

    def likely_pairs(self, files: Sequence[Own]) -> Iterable[tuple[int, int]]:
        """Each file with the few that share most of its fingerprints, found through an index."""
        fingerprints = [array("q", winnowed(file.hashes)) for file in files]
        index: defaultdict[int, list[int]] = defaultdict(list)
        for number, some in enumerate(fingerprints):
            for each in some:
                if self._holders[each] > 1 and len(index[each]) < _HOLDERS_ASKED:
                    index[each].append(number)
        pairs = set()
        for number, some in enumerate(fingerprints):
            votes: defaultdict[int, float] = defaultdict(float)
            for each in some:
                weight = self.rarity(each)
                for other in index.get(each, ()):
                    votes[other] += weight
            votes.pop(number, None)
            for other in sorted(votes, key=votes.__getitem__, reverse=True)[:_PARTNERS]:
                pairs.add((min(number, other), max(number, other)))
        return sorted(pairs)
