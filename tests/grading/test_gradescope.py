"""The exported autograder, unpacked as Gradescope lays it out."""

import json
import os
import shutil
import subprocess
import zipfile

from class_support import FolderTest, answer, at_start, real_lesson, write_tree

from grading import paths
from grading.harness import built_harness


class GradescopeTest(FolderTest):
    def setUp(self):
        super().setUp()
        self.course("export", "gradescope", "autograder.zip", "--lessons", "1,2,3,4", "--seed", "9")
        self.folder.chmod(0o755)
        self.source = self.folder / "source"
        with zipfile.ZipFile(self.folder / "autograder.zip") as archive:
            archive.extractall(self.source)
            self.modes = {each.filename: each.external_attr >> 16 for each in archive.infolist()}
        shutil.copy(self.source / "run_autograder", self.folder)
        self.environment = {**os.environ, "COURSE_BUILD_DIR": ""}

    def results(self, submission):
        write_tree(self.folder / "submission", submission)
        script = ["bash", self.folder / "run_autograder"]
        subprocess.run(script, env=self.environment, capture_output=True, check=True)
        return json.loads((self.folder / "results/results.json").read_bytes())

    def borrow_most_objects(self):
        """Leaves make a file of each folder, for its flags, and all linking, for its file lists."""
        built_harness()
        build, folders = paths.build_dir(), set()
        for entry in json.loads((build / "compile_commands.json").read_bytes()):
            source, compiled = (build / entry["file"]).resolve(), build / entry["output"]
            if source.parent in folders and compiled.exists() and not source.is_relative_to(build):
                name = source.relative_to(paths.ROOT).with_suffix(".o")
                write_tree(self.source / "course/build/objects", {name: compiled.read_bytes()})
            folders.add(source.parent)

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

    def test_it_builds_without_meson_and_grades(self):
        if not shutil.which("make"):
            self.skipTest("make is not installed")
        self.borrow_most_objects()
        # The packages are here already, and without optimisation the build is much shorter.
        write_tree(self.folder, {"bin/apt-get": "#!/bin/sh\n"})
        (self.folder / "bin/apt-get").chmod(0o755)
        setting = {
            "PATH": f"{self.folder / 'bin'}:{os.environ['PATH']}",
            "MAKEFLAGS": "OPTIMISE=-O0",
        }
        setup = ["bash", self.source / "setup.sh"]
        subprocess.run(setup, env=self.environment | setting, check=True)

        unsupported = answer(4, "#include <cooperative_groups.h>")
        results = self.results(answer(1, at_start("std::exit(0)")) | answer(3) | unsupported)
        scores = [test.get("score") for test in results["tests"]]
        self.assertEqual(scores, [0, 0, real_lesson(3).points, None])
        self.assertEqual(results["score"], real_lesson(3).points)
        self.assertIn("seed 9", results["output"])
