"""What the tests of `./course exec` share."""

import json
import os
import subprocess
from types import SimpleNamespace

from class_support import FolderTest, write_tree

from grading.system import paths
from grading.toolchain.ptx import find_toolkit


def skip_without_nvcc(test):
    if find_toolkit() is None:
        test.skipTest("there is no nvcc; ./course setup --with nvcc installs one")


def without_nvcc(test):
    """The environment of a machine that has neither the Toolkit nor the wheels."""
    path = test.run_here([paths.ROOT / "tests/path_without.sh", "nvcc", test.folder / "bin"])
    return {**os.environ, "PATH": path.stdout.strip(), "COURSE_PREFIX": str(test.folder / "own")}


class ExecTest(FolderTest):
    """Each run has `findings` by their causes, and `errors`: the causes that are not notes."""

    needs_nvcc = True

    def setUp(self):
        if self.needs_nvcc:
            skip_without_nvcc(self)
        super().setUp()

    def exec(self, *words, status=None, **options):
        found = self.folder / "found.json"
        found.unlink(missing_ok=True)
        finished = subprocess.run(
            [paths.ROOT / "course", "exec", "--json", found, *words],
            cwd=self.folder,
            stdout=subprocess.PIPE,
            encoding="utf-8",
            check=False,
            **{
                "stdin": None if "input" in options else subprocess.DEVNULL,
                "stderr": subprocess.PIPE,
            }
            | options,
        )
        if status is not None:
            self.assertEqual(finished.returncode, status, f"{finished.stdout}{finished.stderr}")
        findings = json.loads(found.read_bytes())["findings"] if found.exists() else []
        return SimpleNamespace(
            **vars(finished),
            findings={each["cause"]: each for each in findings},
            errors=[each["cause"] for each in findings if each["severity"] == "error"],
        )

    def exec_text(self, text, *words, **options):
        write_tree(self.folder, {"main.cu": text})
        return self.exec("main.cu", *words, **options)


def places(finding):
    return {(each["file"], each["line"]) for each in finding["witnesses"] if "line" in each}
