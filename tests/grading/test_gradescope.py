"""The exported autograder, unpacked as Gradescope lays it out."""

import contextlib
import io
import json
import os
import shlex
import shutil
import zipfile
from unittest import mock

from class_support import FAULTY_ASSEMBLER, FolderTest, answer, at_start, real_lesson, write_tree
from mixed_class import BLANK, KINDS, files_of
from test_variants import ROSTER, SECRET, TERM, drawn

from grading import cli
from grading.system import paths
from grading.toolchain.harness import built_harness
from grading.toolchain.mpi import find_mpi

HIDDEN_CHECK = """
from grading.exercises.runs import Mistake
from grading.verdicts.program_checks import ProgramCheck

def secret(program):
    raise Mistake("secret", "A secret demand is not met")

CHECKS = [ProgramCheck("a secret", "technique", 5, secret)]
"""


class GradescopeTest(FolderTest):
    def setUp(self):
        super().setUp()
        self.export("1,2,3,4")

    def export(self, lessons, *more):
        archive = str(self.folder / "autograder.zip")
        with (
            mock.patch.object(paths, "HIDDEN_CHECKS", self.folder / "hidden"),
            contextlib.redirect_stdout(io.StringIO()),
        ):
            words = ["export", "gradescope", archive, "--lessons", lessons, "--seed=97531", *more]
            self.assertEqual(cli.main(words), 0)
        self.folder.chmod(0o755)
        self.source = self.folder / "source"
        with zipfile.ZipFile(self.folder / "autograder.zip") as archive:
            archive.extractall(self.source)
            self.modes = {each.filename: each.external_attr >> 16 for each in archive.infolist()}
        shutil.copy(self.source / "run_autograder", self.folder)
        self.environment = {**os.environ, "COURSE_BUILD_DIR": ""}

    def results(self, submission, script="run_autograder", behind=(), **variables):
        shutil.rmtree(self.folder / "submission", ignore_errors=True)
        write_tree(self.folder / "submission", submission)
        script = [*behind, "bash", self.folder / script]
        self.log = self.run_here(script, env=self.environment | variables).stdout
        return json.loads((self.folder / "results/results.json").read_bytes())

    def borrow_the_harness(self):
        """A stand-in for Ninja, which only plans the long build and copies what it would make."""
        harness, build = built_harness(), paths.build_dir()
        parts = (harness.rewriter.parent, harness.worker_library, harness.checker)
        names = shlex.join(str(part.relative_to(build)) for part in parts)
        script = f"""
            [ "$*" = "-C build -j1 harness" ] || exec {shutil.which("ninja")} "$@"
            {shutil.which("ninja")} -C build build.ninja && {shutil.which("ninja")} -n "$@" >plan &&
              cd {shlex.quote(str(build))} && cp -r --parents {names} "$OLDPWD/build"
        """
        return self.stand_in("ninja", script)["PATH"]

    def test_scripts_are_executable_at_the_top_and_no_solution_is_inside(self):
        self.assertEqual({self.modes["setup.sh"], self.modes["run_autograder"]}, {0o100755})
        self.assertFalse([name for name in self.modes if "solutions/" in name])
        self.assertFalse([name for name in self.modes if real_lesson(5).name in name])

    def test_there_are_results_even_if_the_image_is_broken(self):
        results = self.results(answer(1))
        self.assertEqual(results["score"], 0)
        self.assertIn("needs review", results["tests"][0]["name"])
        shutil.rmtree(self.source)
        self.assertIn("not a verdict", self.results(answer(1))["output"])

    def set_up_image(self, script):
        setting = {"PATH": self.borrow_the_harness()}
        self.run_here(["bash", self.folder / script], env=self.environment | setting)

    def test_a_warm_up_and_a_blank_form(self):
        shutil.rmtree(self.source)
        self.export("02b,03-blank")
        shutil.copy(self.source / "setup.sh", self.folder)
        self.set_up_image("setup.sh")
        blank = {name: text.replace("// TODO", "//") for name, text in answer("03-blank").items()}
        results = self.results(answer("02b") | blank)
        self.assertEqual([test["score"] for test in results["tests"]], [5, 10], results)

    def test_variants_hidden_checks_visibility_and_the_leaderboard(self):
        shutil.rmtree(self.source)
        term = {"term.ini": TERM, "roster.csv": ROSTER, "secret.txt": SECRET}
        write_tree(self.folder, term | {"hidden/02a-hello.py": HIDDEN_CHECK})
        flags = ("--leaderboard", "--visibility=03=after_due_date")
        self.export("02a,03", f"--term={self.folder / 'term.ini'}", *flags)
        self.set_up_image("source/setup.sh")
        own = {"lessons/03-naive-kernel/life.cu": drawn("4021").solution(real_lesson(3))}

        def results_of(user, files):
            write_tree(self.folder, {"submission_metadata.json": json.dumps({"users": [user]})})
            return self.results(files)

        results = results_of({"email": "a@example.edu", "sid": None}, own | answer("02a"))
        shown, hidden, kernel = results["tests"]
        self.assertEqual(shown["score"], shown["max_score"])
        self.assertNotIn("secret", json.dumps([shown, results["output"]]))
        self.assertEqual((hidden["score"], hidden["visibility"]), (0, "after_published"))
        self.assertIn("A secret demand", hidden["output"])
        self.assertAlmostEqual(shown["max_score"] + hidden["max_score"], real_lesson("02a").points)
        self.assertEqual((kernel["score"], kernel["visibility"]), (10, "after_due_date"))
        self.assertEqual(results["leaderboard"][0], {"name": "Points", "value": shown["score"]})
        self.assertEqual(results_of({"sid": "4022"}, own)["tests"][-1]["score"], 0)
        self.assertIn("needs review", results_of({"sid": "9"}, own)["tests"][-1]["name"])

    def test_the_lesson_that_needs_mpi(self):
        if find_mpi() is None:
            self.skipTest("there is no MPI")
        shutil.rmtree(self.source)
        self.export("14c")
        self.set_up_image("source/setup.sh")
        results = self.results(answer("14c"))
        self.assertEqual(results["score"], 10, results)

    def test_a_mixed_class_without_lesson_01_on_a_machine_that_fails(self):
        shutil.rmtree(self.source)
        self.export("03")
        shutil.copy(self.source / "setup.sh", self.folder)
        self.set_up_image("setup.sh")
        for kind, due in KINDS.items():
            with self.subTest(kind):
                (test,) = self.results(files_of(kind), "source/run_autograder")["tests"]
                self.assertEqual(test.get("score"), None if due == BLANK else float(due))
                self.assertEqual("needs review" in test["name"], due == BLANK)
        path, scratch = self.stand_in("as", FAULTY_ASSEMBLER)["PATH"], self.folder / "scratch"
        small = self.with_small_disk("scratch", "48m")
        for kind, said in (("compiler", "compiler was killed"), ("disk", "disk is full")):
            files = files_of(f"unlucky with the {kind}")
            (test,) = self.results(files, behind=small, PATH=path, TMPDIR=str(scratch))["tests"]
            self.assertEqual((test.get("score"), test["tags"]), (None, ["needs-review"]))
            self.assertIn(said, test["output"])

    def test_it_builds_and_grades(self):
        self.set_up_image("source/setup.sh")
        unsupported = answer(4, "#include <cooperative_groups.h>")
        results = self.results(answer(1, at_start("std::exit(0)")) | answer(3) | unsupported)
        scores = [test.get("score") for test in results["tests"]]
        self.assertEqual(scores, [0, 0, real_lesson(3).points, None])
        self.assertEqual(results["score"], real_lesson(3).points)
        self.assertIn("97531", self.log)
        self.assertNotIn("97531", json.dumps(results))
        if os.geteuid() == 0:  # Only root can hand the compiler to another user.
            prying = answer(1, f'#include "{self.source}/course/gradescope.json"')
            self.assertIn("Permission denied", self.results(prying)["tests"][0]["output"])
