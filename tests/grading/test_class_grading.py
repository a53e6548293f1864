"""`./course grade` from end to end: reruns, interruptions, appeals and Slurm."""

import resource
import shlex
import signal
import subprocess
import time
from unittest import mock

from class_support import (
    SBATCH,
    GradingTest,
    answer,
    at_start,
    real_lesson,
    skip_without_sandbox,
    write_tree,
)

from grading.classroom import no_sandbox
from grading.lessons.starter import starter_text
from grading.system import paths


class ClassTest(GradingTest):
    def setUp(self):
        super().setUp()
        skip_without_sandbox(self)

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

    def test_a_folder_remembers_its_options_and_a_flag_replaces_one(self):
        sheet = "Identifier,Full name,Note,Maximum Grade\nParticipant 5,a,,100.00\n"
        write_tree(self.folder, {"sheet.csv": sheet})
        self.hand_in("a", answer(1))
        options = ["--lessons=1,2", "--assignment=Week 1", "--canvas-points=5", "--seed=3"]
        self.grade(*options, "--moodle-worksheet=sheet.csv", "--moodle-column=Note")
        first = self.published("out")
        (self.folder / "sheet.csv").write_text(sheet.replace("5", "6"))
        self.grade()
        self.assertEqual(self.published("out"), first)
        self.assertRegex(self.printed, "--lessons 01,02, --assignment 'Week 1'.* Moodle worksheet")

        self.grade("--lessons", "1")
        self.assertIn(b"Participant 5,a,100.00", self.published("out")["moodle.csv"])
        self.assertIn(b"Week 1", self.published("out")["canvas.csv"])
        self.grade("--forget", "--seed=3")
        self.grade("--seed=3", out="fresh")
        self.assertEqual(self.published("out"), self.published("fresh"))

    def test_an_override_for_another_lesson_and_a_student_who_has_gone_are_named(self):
        for name in "ab":
            self.hand_in(name, {"notes.txt": ""})
        self.grade("--lessons", "1")
        (self.folder / "class/b").rename(self.folder / "b")
        write_tree(self.folder, {"out/overrides.csv": "student,lesson,points\na,2,5\n"})
        warned = self.course("grade", "class", "--out", "out").stderr
        self.assertRegex(warned, "a: the override for 02-flattened-arrays is not applied")
        self.assertIn("no longer in the results: b", warned)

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
        self.hand_in("b", answer(1, "// another"))
        self.course("grade", "class", "--out", "out", env=locked_down, status=1)

    def test_under_apparmor_the_fix_that_keeps_the_sandbox_comes_first(self):
        for switch, reason, is_apparmor in (
            ("1", "bwrap: Creating new namespace failed: Permission denied", True),
            (None, "bwrap: loopback: Failed RTM_NEWADDR: Operation not permitted", True),
            ("0", "bwrap: No permissions to create new namespace", False),
        ):
            file = self.folder / f"switch-{switch}"
            if switch:
                file.write_text(switch)
            with mock.patch.object(no_sandbox, "APPARMOR_SWITCH", file):
                advice = str(no_sandbox.no_sandbox(reason))
            self.assertEqual("userns," in advice.partition("--no-sandbox")[0], is_apparmor, advice)
