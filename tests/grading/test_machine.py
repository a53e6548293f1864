"""Sharing a machine: how many cores are used, and what is shown while the user waits."""

import contextlib
import io
import time
from unittest import mock

from class_support import FolderTest, write_tree

from grading.system import progress_bar
from grading.system.cores import cgroup_core_quota


class Cores(FolderTest):
    def test_the_tightest_quota_around_the_process_counts(self):
        quotas = {"a/cpu.max": "250000 100000", "a/b/cpu.max": "max 100000"}
        write_tree(self.folder, {**quotas, "a/b/c/cpu.max": "800000 100000"})
        self.assertEqual(cgroup_core_quota("0::/a/b/c\n", self.folder), 3)
        self.assertIsNone(cgroup_core_quota("0::/\n", self.folder))
        write_tree(self.folder, {"cpu.max": "50000 100000"})
        self.assertEqual(cgroup_core_quota("0::/\n", self.folder), 1)

    def test_cgroup_version_1(self):
        for group, quota in (("cpu", "-1"), ("cpu/job", "200000")):
            limits = {"cpu.cfs_quota_us": quota, "cpu.cfs_period_us": "100000"}
            write_tree(self.folder / group, limits)
        self.assertEqual(cgroup_core_quota("3:cpuset:/\n2:cpu,cpuacct:/job\n", self.folder), 2)
        self.assertIsNone(cgroup_core_quota("3:cpuset:/job\n2:cpu,cpuacct:/\n", self.folder))


class Progress(FolderTest):
    def test_one_long_step_shows_in_a_log(self):
        with (
            contextlib.redirect_stderr(io.StringIO()) as log,
            mock.patch.object(progress_bar, "LOG_SECONDS", 0.01),
            progress_bar.ProgressBar("Working", 1),
        ):
            while "\n" not in log.getvalue():
                time.sleep(0.01)
        self.assertRegex(log.getvalue(), r"\AWorking: 0 of 1, \d+ s so far\n")
