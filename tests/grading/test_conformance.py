"""The emulator gives the results and error codes that were recorded on a GPU."""

import unittest

from answers import for_each
from conformance import PROGRAMS, on_emulator

from grading.toolchain.recipe import Flavour


@for_each(PROGRAMS, lambda source: source.stem)
class Conformance(unittest.TestCase):
    maxDiff = None

    def check(self, source):
        recorded = source.with_suffix(".txt").read_text()
        # The fast build watches no memory access.
        needs_diagnosis = source.stem in ("fault_null", "fault_misaligned")
        for flavour in [Flavour.CHECKED] if needs_diagnosis else [Flavour.CHECKED, Flavour.FAST]:
            with self.subTest(flavour.value):
                self.assertEqual(on_emulator(source, flavour), recorded)
