"""`./course grade --slurm`, on stand-ins that answer as Slurm 22.05 does."""

import os
from unittest import mock

from class_support import SBATCH, GradingTest, answer, skip_without_sandbox

from grading.classroom import slurm
from grading.classroom.conditions import Conditions
from grading.classroom.jobs import Grader, Job
from grading.classroom.store import Store
from grading.system.errors import CourseError


class ArrayTest(GradingTest):
    def test_slurm_gives_identical_results_after_losing_a_task(self):
        skip_without_sandbox(self)
        self.hand_in("right", answer(1))
        self.hand_in("wrong", answer(1, "oops"))
        self.stand_in("squeue", "")
        cluster = self.stand_in("sbatch", SBATCH)
        command = ("grade", "class", "--out", "spread", "--slurm")
        lost = self.course(*command, env={**cluster, "SKIP": "1"}, status=1)
        self.assertIn("left 1 of 2 files ungraded", lost.stderr)
        self.assertIn("1 file graded, 1 unchanged", self.course(*command, env=cluster).stdout)
        self.grade()
        self.assertEqual(self.published("spread"), self.published("out"))


class OptionsTest(GradingTest):
    """No task ever runs, and the clock is the test's."""

    def submit(self, *options, squeue="", submitted="17", interrupt=False, **variables):
        log = self.folder / "log"
        log.write_text("")
        record = f'echo "${{0##*/}} $*" >>"{log}"'
        self.stand_in("squeue", f"{record}\n{squeue}")
        self.stand_in("scancel", record)
        script = f'{record}\ngrep SBATCH task.sh >>"{log}"\necho "{submitted}"'
        grader = Grader(Conditions(1, "g++", "1", "none"), Store(self.folder), hidden=[])
        self.now = 0

        def sleep(seconds):
            if interrupt:
                raise KeyboardInterrupt
            self.now += seconds

        with (
            mock.patch.dict(os.environ, self.stand_in("sbatch", script) | variables),
            mock.patch.object(slurm, "time", mock.Mock(sleep=sleep, monotonic=lambda: self.now)),
            self.assertRaises(KeyboardInterrupt if interrupt else CourseError) as self.ending,
        ):
            slurm.grade_on_slurm(grader, [Job("a", "b")], 1, list(options))
        return log.read_text()

    def test_a_default_gives_way_to_an_option_that_excludes_it(self):
        self.assertIn("--mem=3G --cpus-per-task=1", self.submit("--mem-bind=local", "--comment=a"))
        for options in (["--mem-per-cpu=4G"], ["--mem-per-cpu", "4G"], ["--mem-per-gpu 4G"]):
            self.assertNotIn("--mem=", self.submit(*options))
        self.assertNotIn("--mem=", self.submit(SBATCH_MEM_PER_CPU="4G"))
        self.assertNotIn("--cpus-per-task", self.submit("--cpus-per-gpu=2"))

    def test_a_job_on_another_cluster_is_watched_and_cancelled_there(self):
        elsewhere = {"submitted": "17;north", "squeue": "echo CLUSTER: north"}
        self.assertRegex(self.submit("-Mnorth", **elsewhere), "squeue --clusters=north .*--jobs=17")
        self.assertIn("scancel --clusters=north 17", self.submit(**elsewhere, interrupt=True))

    def test_the_queue_is_asked_seldom(self):
        queued_ten_times = f'[ "$(grep -c squeue "{self.folder}/log")" -gt 10 ] || echo 17_0'
        self.submit(squeue=queued_ten_times)
        self.assertGreater(self.now, 30 * 60)

    def test_a_controller_that_never_answers_ends_the_wait(self):
        self.assertIn("scancel 17", self.submit(squeue="echo Socket timed out >&2; exit 1"))
        self.assertIn("squeue does not answer: Socket timed out", str(self.ending.exception))
