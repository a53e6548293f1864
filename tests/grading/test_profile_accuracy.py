"""Holds the profile's counts to Nsight Compute's, and its estimates to an H100's times.

Nothing here is timed: both sides are counts and recordings. The figures are in the docs.
"""

import json
import statistics
import unittest

from answers import known
from class_support import real_lesson
from exec_support import skip_without_nvcc
from profile_support import FITTED, HERE, JUDGED, cases_of, count_errors, estimate_of, ranked_pairs

from grading.lessons.edits import read_edits
from grading.profile.advice import advice_on
from grading.profile.gpus import DEFAULT, find_gpu
from grading.profile.lessons import usual_play
from grading.verdicts.debrief import estimate_file

LIMITS = {
    **{
        f"global_{use}_{count}": 0.05
        for use in ("load", "store")
        for count in ("requests", "sectors")
    },
    **{
        f"shared_{use}_{count}": 0.05
        for use in ("load", "store")
        for count in ("requests", "wavefronts")
    },
    **dict.fromkeys(
        ("global_atomic_requests", "global_reduction_requests", "shared_atomic_requests"), 0.05
    ),
    **dict.fromkeys(
        ("local_load_requests", "local_store_requests", "registers", "occupancy"), 0.05
    ),
    "active_lanes": 0.1,
}
# The page lists these as misses. A count that joins them, or leaves them, must be listed too.
KNOWN_MISSES = {"sparse matrix-vector, 8 lanes per row"} | {
    f"shared atomics, {bins} floats" for bins in (1, 8, 256)
}
CAUSES = {
    "transpose, direct": "uncoalesced",
    "transpose, tiles": "bank-conflicts",
    "transpose, padded tiles": "dram-bandwidth",
    "histogram, global": "atomic-contention",
    "shared atomics, 1 ints": "atomic-contention",
    "two paths, by lane": "divergence",
    "two paths, by warp": "instructions",
    "multiply, tiles of 16": "many-requests",
    "copy 1/1, 16 blocks": "few-threads",
    "copy 1/1, blocks of 32": "small-blocks",
    "local array, one index": "local-memory",
    "spills, 32 registers": "local-memory",
    "barriers, blocks of 1024": "latency",
}


class Accuracy(unittest.TestCase):
    def setUp(self):
        skip_without_nvcc(self)

    def test_counts_are_nsight_computes(self):
        cases = [case for name in (*JUDGED, *FITTED) for case in cases_of(name, "small")]
        self.assertGreater(len(cases), 150)
        misses = {
            name
            for key, limit in LIMITS.items()
            for error, name in count_errors(cases, key)
            if error > limit
        }
        self.assertEqual(misses, KNOWN_MISSES)
        self.assertLess(
            statistics.median(error for error, _ in count_errors(cases, "instructions")), 0.01
        )

    def test_kernels_that_played_no_part_in_the_fit_are_estimated_and_ranked(self):
        cases = [case for name in JUDGED for case in cases_of(name, "large") if case.us > 10]
        timed = [(case.problem, case.version, case.us, case.kernel.estimate.us) for case in cases]
        pairs = ranked_pairs(timed)
        self.assertGreaterEqual(min(len(timed), len(pairs)), 20)
        self.assertLessEqual(statistics.median(abs(ours / us - 1) for *_, us, ours in timed), 0.2)
        self.assertGreaterEqual(statistics.mean(pairs), 0.9)

    def test_the_advice_names_what_each_kernel_was_written_to_suffer_from(self):
        cases = {case.name: case.kernel for name in FITTED for case in cases_of(name, "large")}
        self.assertEqual(
            {name: advice_on(cases[name], find_gpu(DEFAULT)).cause for name in CAUSES}, CAUSES
        )

    def test_the_textbook_tile_loses_and_several_cells_a_thread_win(self):
        plain, tiled = real_lesson(5), real_lesson(6)
        plain_us, words_us = (
            json.loads(estimate_file(one).read_bytes())["kernel_us"] for one in (plain, tiled)
        )
        edits = read_edits(tiled.solution_file.with_name("experiments.edits"))
        (textbook,) = (
            edit.apply(tiled.solution_file.read_text())
            for edit in edits
            if edit.name == "tile, cells"
        )
        self.assertGreater(
            estimate_of(tiled, textbook, usual_play(tiled)).kernels * 1e6, 1.3 * plain_us
        )
        self.assertLess(1.3 * words_us, plain_us)

    def test_right_answers_that_are_slow_on_an_h100_are_shown_as_slow(self):
        answers = {answer.name: answer for answer in known("variations")}
        recorded = json.loads((HERE / "slow_answers.json").read_bytes())["cases"]
        for case, cause in zip(recorded, ("instructions", "local-memory"), strict=True):
            answer = answers[case["answer"]]
            estimate = estimate_of(answer.lesson, answer.text(), usual_play(answer.lesson))
            solution_us = json.loads(estimate_file(answer.lesson).read_bytes())["kernel_us"]
            slowness = estimate.kernels * 1e6 / solution_us
            with self.subTest(answer.name, slowness=slowness):
                self.assertGreater(min(slowness, case["us"] / case["solution_us"]), 1.3)
                self.assertEqual(estimate.advice.cause, cause)
