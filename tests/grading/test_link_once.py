"""Runs that want the same program at once link it once."""

import time
import unittest
import uuid
from concurrent.futures import ThreadPoolExecutor
from unittest import mock

from grading.programs import steps


class LinkOnce(unittest.TestCase):
    def test_a_run_that_waited_does_not_link_over_the_program(self):
        def slow_linker(_command, folder):
            time.sleep(0.2)
            (folder / "program").touch()

        linker = [uuid.uuid4().hex]
        with (
            mock.patch.object(steps, "run_step", side_effect=slow_linker) as run_step,
            ThreadPoolExecutor(3) as pool,
        ):
            list(pool.map(lambda _: steps.link(linker, [], []), range(3)))
        self.assertEqual(run_step.call_count, 1)
