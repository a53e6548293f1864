"""How checks add up to points."""

import itertools
import unittest

from grading.verdicts.results import Check, share

KINDS = [("correctness", False, 2), ("correctness", False, 3), ("technique", True, 4)]
KINDS += [("technique", True, 2), ("technique", False, 1)]


def checks(passes, *, attempted=False):
    return [
        Check(str(n), "", kind, weight, is_new, passed, is_attempted=attempted and not passed)
        for n, ((kind, is_new, weight), passed) in enumerate(zip(KINDS, passes, strict=True))
    ]


class Points(unittest.TestCase):
    def test_nothing_new_earns_nothing_unless_it_is_attempted(self):
        old = [True, True, False, False, True]
        self.assertEqual((share(checks(old)), share(checks(old, attempted=True))), (0, 0.5))

    def test_a_wrong_board_never_outscores_a_right_one_that_attempts_the_idea(self):
        for new in itertools.product([False, True], repeat=2):
            right = share(checks([True, True, *new, True], attempted=True))
            for passes in itertools.product([False, True], repeat=5):
                if not all(passes[:2]):
                    self.assertLessEqual(share(checks(passes, attempted=True)), right)

    def test_passing_one_more_check_never_costs_points(self):
        for passes in itertools.product([False, True], repeat=5):
            for at in range(5):
                more = [*passes[:at], True, *passes[at + 1 :]]
                self.assertLessEqual(share(checks(passes)), share(checks(more)))
