"""The launcher and set-up. The package managers are stand-ins, so nothing is installed."""

import os
import re
import shutil
import subprocess
from unittest import mock

from class_support import FolderTest, write_tree

from grading.setup import ensure_built, packages, requirements, user_folder
from grading.system import paths
from grading.system.errors import CourseError

PROJECT = """
project('sample')
custom_target('greeting', output: 'greeting', capture: true, command: ['echo', get_option('word')])
custom_target('broken', output: 'broken', command: ['sh', '-c', 'echo the reason; exit 1'])
"""


class StandInTest(FolderTest):
    def stand_in(self, name, script):
        write_tree(self.folder, {f"bin/{name}": f"#!/bin/sh\n{script}\n"})
        (self.folder / "bin" / name).chmod(0o755)

    def environment(self, **more):
        path = f"{self.folder / 'bin'}:/usr/bin:/bin"
        return {"PATH": path, "COURSE_PREFIX": str(self.folder / "prefix"), **more}


class LauncherTest(FolderTest):
    def test_modules_in_the_users_directory_are_not_imported(self):
        write_tree(self.folder, {"argparse.py": "raise SystemExit(9)", "grading/__init__.py": ""})
        self.assertIn("selftest", self.course("--help").stdout)

    def test_through_a_link(self):
        (self.folder / "course").symlink_to(paths.ROOT / "course")
        self.assertIn("selftest", self.course("--help", root=self.folder).stdout)


class ConsentTest(StandInTest):
    def install(self, *, uid, groups="learner", answer="", **environment):
        """Returns what was printed, and the first privileged call that was made."""
        log = self.folder / "calls"
        log.write_text("")
        self.stand_in("id", f'case $1 in -u) echo {uid};; *) echo "{groups}";; esac')
        self.stand_in("sudo", f'echo sudo >> "{log}"')
        self.stand_in("apt-get", f'case $* in *Dir::*) exit 1;; esac; echo apt-get >> "{log}"')
        finished = subprocess.run(
            ["sh", user_folder.SCRIPTS / "install.sh", "some-package"],
            env=self.environment(**environment),
            input=answer,
            capture_output=True,
            text=True,
            check=False,
        )
        self.assertEqual(finished.stdout, "")
        self.assertIn("some-package", finished.stderr)
        return finished.stderr, log.read_text().partition("\n")[0]

    def test_root_and_ci_are_not_asked(self):
        for options, call in (({"uid": 0}, "apt-get"), ({"uid": 1000, "CI": "true"}, "sudo")):
            printed, made = self.install(**options)
            self.assertNotIn("?", printed)
            self.assertEqual(made, call)

    def test_no_and_silence_install_nothing(self):
        for answer in ("n\n", "", "what?\n"):
            printed, made = self.install(uid=1000, groups="sudo", answer=answer)
            self.assertIn("nothing was installed", printed)
            self.assertEqual((made, (self.folder / "prefix").exists()), ("", False))

    def test_sudo_is_for_those_who_have_it(self):
        self.assertEqual(self.install(uid=1000, groups="adm sudo", answer="y\n")[1], "sudo")
        printed, made = self.install(uid=1000, answer="y\n")
        self.assertIn(f"Downloading them into {self.folder / 'prefix'}", printed)
        self.assertEqual(made, "")


class RequirementsTest(StandInTest):
    def test_meson_is_judged_by_its_version(self):
        for version, usable in (("0.61.2", False), ("1.0.0", False), ("1.12.0.rc1", True)):
            self.stand_in("meson", f"echo {version}")
            with self.subTest(version), mock.patch.dict(os.environ, self.environment()):
                self.assertEqual(requirements.MESON.is_usable(), usable)

    def test_stb_is_judged_by_the_headers_that_the_course_includes(self):
        header = re.compile(r"<(\S*stb\S*\.h)>")
        sources = (paths.ROOT / "common").rglob("*.cpp")
        included = {name for source in sources for name in header.findall(source.read_text())}
        self.stand_in("g++", f'cat > "{self.folder}/probe"')
        (stb,) = (one for one in requirements.REQUIRED if one.name == "stb")
        with mock.patch.dict(os.environ, self.environment()):
            stb.is_usable()
        self.assertEqual(set(header.findall((self.folder / "probe").read_text())), included)

    def test_other_systems_are_told_their_package_names(self):
        self.stand_in("dnf", "exit 1")
        with (
            mock.patch.dict(os.environ, self.environment(PATH=str(self.folder / "bin"))),
            self.assertRaisesRegex(CourseError, "sudo dnf install gcc-c.. .*gtest-devel"),
        ):
            packages.install_missing(requirements.REQUIRED)


class BuildTest(FolderTest):
    def setUp(self):
        super().setUp()
        options = "option('word', type: 'string', value: 'hello')"
        write_tree(self.folder / "a", {"meson.build": PROJECT, "meson_options.txt": options})

    def build(self, checkout, target):
        root = self.folder / checkout
        with (
            mock.patch.object(paths, "ROOT", root),
            mock.patch.dict(os.environ, COURSE_BUILD_DIR=str(root / "build")),
        ):
            ensure_built(target)
        return (root / "build" / target).read_text()

    def test_a_moved_checkout_builds_and_keeps_its_options(self):
        self.assertEqual(self.build("a", "greeting"), "hello\n")
        configure = ["meson", "configure", self.folder / "a/build", "-Dword=good day"]
        subprocess.run(configure, check=True, capture_output=True)
        shutil.move(self.folder / "a", self.folder / "b")
        self.assertEqual(self.build("b", "greeting"), "good day\n")

    def test_a_failure_shows_its_reason(self):
        with self.assertRaisesRegex(CourseError, "\nthe reason"):
            self.build("a", "broken")
