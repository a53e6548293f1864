"""Dependencies run as the tables of docs/architecture.md say."""

import ast
import re
import sys
import unittest

from grading.system import paths

PAGE = (paths.ROOT / "docs/architecture.md").read_text()
ALLOWED = {
    folder: set(re.findall(r"`(\w+)`", uses))
    for folder, uses in re.findall(r"^\| `([\w/]+)` \|.*\|(.*)\|$", PAGE, re.MULTILINE)
}


def subfolders(top):
    """An update may leave behind a folder with only Python's caches in it."""
    files = (file for file in (paths.ROOT / top).glob("*/*") if file.is_file())
    return {file.parent.name for file in files} - {"__pycache__"}


def imported_by(file):
    for node in ast.walk(ast.parse(file.read_text())):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


def packages_used(files):
    names = [name.split(".") for file in files for name in imported_by(file)]
    return {name[1] for name in names if name[0] == "grading"} & subfolders("grading")


class Dependencies(unittest.TestCase):
    def test_cpp(self):
        libraries = subfolders("common")
        for folder in ["solutions", "tests/lessons", *(f"common/{name}" for name in libraries)]:
            files = (paths.ROOT / folder).rglob("*.[ch]*")
            text = "".join(file.read_text() for file in files if file.is_file())
            used = set(re.findall(r'#include ["<](\w+)/', text)) & libraries
            with self.subTest(folder):
                self.assertEqual(used - {folder.removeprefix("common/")}, ALLOWED[folder])

    def test_python(self):
        for package in subfolders("grading"):
            used = packages_used((paths.ROOT / "grading" / package).rglob("*.py"))
            with self.subTest(package):
                self.assertEqual(used - {package}, ALLOWED[f"grading/{package}"])
        loose = {file.stem for file in paths.ROOT.glob("grading/*.py")}
        self.assertEqual(loose, {"__init__", "__main__", "cli", "command"})

    def test_python_has_no_cycle(self):
        above = set()
        for package in (name for name in ALLOWED if name.startswith("grading/")):
            self.assertLessEqual(ALLOWED[package], above, package)
            above.add(package.removeprefix("grading/"))

    def test_only_the_life_part_of_the_checks_knows_of_life(self):
        for file in paths.ROOT.glob("common/checks/*.?pp"):
            text = file.read_text().replace("life::", "")
            self.assertNotRegex(text, r"(?i)\b(life|boards?|cells?|generations?)\b", file.name)

    def test_the_commands_of_life_do_not_include_each_other(self):
        for file in paths.ROOT.glob("common/app/**/*.?pp"):
            used = set(re.findall(r'#include "app/(\w+)/', file.read_text()))
            if file.name != "main.cpp":
                self.assertLessEqual(used, {file.parent.name}, file)

    def test_no_module_is_imported_by_an_earlier_name(self):
        files = paths.ROOT.glob("grading/**/*.py")
        names = [name.split(".") for file in files for name in imported_by(file)]
        used = {name[1] for name in names if name[0] == "grading"}
        self.assertEqual(used - subfolders("grading"), {"cli", "command"})

    def test_python_needs_nothing_installed(self):
        files = paths.ROOT.glob("grading/**/*.py")
        tops = {name.partition(".")[0] for file in files for name in imported_by(file)}
        self.assertEqual(tops - sys.stdlib_module_names, {"grading"})
