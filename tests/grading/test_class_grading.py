"""`./course grade` from end to end: reruns, interruptions, appeals and Slurm."""

import resource
import shlex
import signal
import subprocess
import time

from class_support import (
    GradingTest,
    answer,
    at_start,
    read_tree,
    real_lesson,
    skip_without_sandbox,
    write_tree,
)

from grading import paths
from grading.starter import starter_text

# Runs the array's tasks one after another, except the one that SKIP names.
SBATCH = """
for argument; do case $argument in --array=*) last=${argument##*-};; esac; done
for task in $(seq 0 "$last"); do
  [ "$task" = "${SKIP:-}" ] || SLURM_ARRAY_TASK_ID=$task sh "$argument" >"task-$task.log" 2>&1
done
echo 17
"""


class ClassTest(GradingTest):
    def setUp(self):
        super().setUp()
        skip_without_sandbox(self)

    def published(self, out):
        files = read_tree(self.folder / out)
        return {name: files[name] for name in files if not name.startswith("cache/")}

    def test_a_rerun_grades_only_changes_and_keeps_overrides_and_seed(self):
        first = real_lesson(1)
        self.hand_in("solved", answer(1), {f"lessons/{first.name}/answers.md": "Because."})
        self.hand_in("same", answer(1))
        self.hand_in("starter", {f"01/{first.file}": starter_text(first)})
        self.hand_in("broken", answer(1, "oops"))
        rows = self.grade("--seed", "42", "--lessons", "1")
        self.assertEqual(
            {name: float(row["total"]) for name, row in rows.items()},
            {"solved": first.points, "same": first.points, "starter": 0, "broken": 0},
        )
        self.assertIn("3 files graded", self.printed)
        self.assertRegex(self.feedback("broken"), rf"lessons/{first.name}/life.cpp:\d+: error")
        self.assertIn(f"feedback/solved/lessons/{first.name}/answers.md", self.published("out"))

        write_tree(self.folder, {"out/overrides.csv": "student,lesson,points\nstarter,extra,1.5\n"})
        self.hand_in("broken", answer(1, "// mended"))
        rows = self.grade("--lessons", "1")
        self.assertIn("1 file graded, 2 unchanged", self.printed)
        self.assert_points(rows["broken"], 1, 1)
        self.assertEqual(rows["starter"]["total"], "1.5")
        self.assertIn("Seed: 42", self.feedback("solved"))

    def test_an_appeal_repeats_the_feedback(self):
        ((name, source),) = answer(3).items()
        self.hand_in("leaky", {name: source.replace("cudaFree(", "(void)(")})
        rows = self.grade("--seed", "5", "--lessons", "3")
        self.assertTrue(0 < float(rows["leaky"]["total"]) < real_lesson(3).points)
        _, command, _, *options = shlex.split(self.feedback("leaky").splitlines()[-1])
        self.course(command, "out/feedback/leaky", *options)
        self.assertEqual(self.feedback("leaky", "appeal"), self.feedback("leaky"))

    def test_an_interrupted_run_resumes_and_blames_nobody(self):
        for index in range(4):
            self.hand_in(f"student-{index}", answer(1, f"// {index}"))
        command = [paths.ROOT / "course", "grade", "class", "--out", "out", "--jobs", "1"]
        with subprocess.Popen(command, cwd=self.folder, stderr=subprocess.PIPE, text=True) as run:
            while run.poll() is None and not list(self.folder.glob("out/cache/findings/*.json")):
                time.sleep(0.02)
            run.send_signal(signal.SIGTERM)
            self.assertIn("Interrupted", run.stderr.read())
        for row in self.grade().values():
            self.assert_points(row, 1, 1)
        self.assertRegex(self.printed, "[1-3] unchanged")

    def test_slurm_gives_identical_results_after_losing_a_task(self):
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

    def test_a_full_disk_is_not_a_students_zero(self):
        self.hand_in("a", answer(1, "#error No space left on device"))
        self.assertIn("set TMPDIR", self.grade()["a"]["review"])
        self.assertFalse(list(self.folder.glob("out/cache/findings/*")))

    def test_lower_limits_of_the_machine_are_respected(self):
        def restrict():
            resource.setrlimit(resource.RLIMIT_AS, (1 << 30, 1 << 30))
            resource.setrlimit(resource.RLIMIT_CPU, (50, 50))

        self.hand_in("a", answer(1))
        self.assert_points(self.grade(preexec_fn=restrict)["a"], 1, 1)


class NoSandboxTest(GradingTest):
    def test_a_file_that_breaks_the_grader_is_one_blank_with_or_without_slurm(self):
        self.hand_in("right", answer(1))
        self.hand_in("wrecker", answer(1, at_start("kill(getppid(), SIGKILL)")))
        self.stand_in("squeue", "")
        rows = self.grade("--no-sandbox", "--slurm", env=self.stand_in("sbatch", SBATCH))
        self.assert_points(rows["right"], 1, 1)
        self.assertEqual(rows["wrecker"]["total"], "")
        self.assertIn("the grader failed", rows["wrecker"]["review"])
        self.assertEqual(self.grade("--no-sandbox"), rows)

    def test_it_takes_an_explicit_flag(self):
        self.hand_in("a", answer(1))
        script = '[ "$1" = --version ] && echo 0.8.0 || { echo "bwrap: not allowed" >&2; exit 1; }'
        locked_down = self.stand_in("bwrap", script)
        refused = self.course("grade", "class", "--out", "out", env=locked_down, status=1)
        self.assertRegex(refused.stderr, "not allowed.*--no-sandbox")
        self.assertFalse((self.folder / "out/grades.csv").exists())
        self.assert_points(self.grade("--no-sandbox", env=locked_down)["a"], 1, 1)
