"""The emulator gives the results and error codes that were recorded on a GPU."""

import unittest

from answers import for_each
from conformance import PROGRAMS, on_emulator

from grading.recipe import Flavour


@for_each(PROGRAMS, lambda source: source.stem)
class Conformance(unittest.TestCase):
    maxDiff = None

    def check(self, source):
        recorded = source.with_suffix(".txt").read_text()
        for flavour in (Flavour.CHECKED, Flavour.FAST):
            with self.subTest(flavour.value):
                self.assertEqual(on_emulator(source, flavour), recorded)
