"""The emulator stands by itself: its words, its parts, its driver and its reporter."""

import json
import re
import subprocess
import unittest

from class_support import FolderTest
from emulator_driver import cuda_emulate

from grading.system import paths

EMULATOR = paths.ROOT / "common/emulator"
FILES = sorted(path for path in EMULATOR.rglob("*") if path.is_file())
PAGE = (paths.ROOT / "docs/emulator.md").read_text()
ALLOWED = {
    folder: set(re.findall(r"`(\w+)/`", uses))
    for folder, uses in re.findall(r"^\| `(\w+)/` \|.*\|(.*)\|$", PAGE, re.MULTILINE)
}
FOREIGN_WORDS = re.compile(
    r"(?<![a-z])(?:board|cell|lesson|life|course|grade|grader|grading|student|worker)s?(?![a-z])",
    re.IGNORECASE,
)

RACE = """\
#include <cstdio>
__global__ void reverse(int* values) {
  __shared__ int tile[64];
  tile[threadIdx.x] = threadIdx.x;
  BARRIER;
  values[threadIdx.x] = tile[63 - threadIdx.x];
}
int main(int count, char** words) {
  int* values;
  cudaMalloc(&values, SIZE * sizeof(int));
  reverse<<<1, 64>>>(values);
  cudaDeviceSynchronize();
  std::puts(words[count - 1]);
  cudaFree(values);
  return count - 2;
}
"""
RIGHT = ("-DBARRIER=__syncthreads()", "-DSIZE=64")


class Shape(unittest.TestCase):
    def test_it_has_no_word_of_what_it_is_used_for(self):
        found = {
            (str(path.relative_to(EMULATOR)), word)
            for path in FILES
            for word in FOREIGN_WORDS.findall(f"{path.name} {path.read_text()}")
        }
        self.assertEqual(found, set())

    def test_its_parts_depend_on_each_other_as_its_page_says(self):
        folders = {path.name for path in EMULATOR.iterdir() if path.is_dir()}
        self.assertEqual(folders, set(ALLOWED))
        for folder in [*folders, "."]:
            files = (EMULATOR / folder).glob("*.?pp" if folder == "." else "**/*.[ch]*")
            text = "".join(file.read_text() for file in files)
            used = set(re.findall(r'#include "emulator/(\w+)/', text)) - {folder}
            with self.subTest(folder):
                self.assertEqual(used, ALLOWED.get(folder, set()))

    def test_no_observer_and_no_state_looks_up_the_current_run(self):
        users = {
            str(path.relative_to(EMULATOR))
            for path in FILES
            if path.suffix == ".cpp"
            and re.search(r"current_(runtime|executor|call)\(", path.read_text())
        }
        entry_points = (
            r"runtime/api_|ptx/api/|run/|source/(running_code|launches|host_heap|faults)\."
        )
        self.assertEqual({name for name in users if not re.match(entry_points, name)}, set())


class DriverTest(FolderTest):
    def emulate(self, text, command, *words, status=0):
        (self.folder / "main.cu").write_text(text)
        finished = cuda_emulate(command, "main.cu", *words, cwd=self.folder)
        self.assertEqual(finished.returncode, status, finished.stderr)
        return finished

    def compiler(self, script):
        """A g++ that runs the script first."""
        path = self.folder / "compiler"
        path.write_text(f'#!/bin/sh\n{script}\nexec g++ "$@"\n')
        path.chmod(0o755)
        return f"--compiler={path}"


class Running(DriverTest):
    def test_a_right_program_keeps_its_arguments_output_and_status(self):
        finished = self.emulate(RACE, "run", *RIGHT, "--", "a", "b", "c", "-o", status=3)
        self.assertEqual((finished.stdout, finished.stderr), ("-o\n", ""))
        self.assertEqual([path.name for path in self.folder.iterdir()], ["main.cu"])

    def test_a_race_is_shown_at_its_lines_and_as_json(self):
        flags = ("-DBARRIER=", "-DSIZE=64", "--json=found.json")
        finished = self.emulate(RACE, "run", *flags, "--", "done", status=1)
        self.assertEqual(finished.stdout, "done\n")
        self.assertIn(
            "error: Race in shared memory, kernel reverse, block 0\n"
            "  thread 31 writes tile, at main.cu:4\n"
            "    | tile[threadIdx.x] = threadIdx.x;\n"
            "  thread 32 reads it, at main.cu:6\n"
            "    | values[threadIdx.x] = tile[63 - threadIdx.x];\n",
            finished.stderr,
        )
        self.assertIsNone(FOREIGN_WORDS.search(finished.stderr))
        note, race = json.loads((self.folder / "found.json").read_bytes())["findings"]
        self.assertEqual((note["cause"], note["severity"]), ("unwritten-shared-read", "note"))
        self.assertEqual((race["cause"], race["severity"]), ("shared-memory-race", "error"))
        places = [(each["file"], each["line"]) for each in race["witnesses"]]
        self.assertEqual(places, [("main.cu", 4), ("main.cu", 6)])

    def test_a_built_program_reports_by_itself_and_a_fault_is_no_leak(self):
        self.emulate(RACE, "build", "-o", "program", RIGHT[0], "-DSIZE=63")
        finished = subprocess.run(
            [self.folder / "program", "done"], capture_output=True, text=True, check=False
        )
        self.assertEqual(finished.returncode, 1)
        self.assertRegex(
            finished.stderr, r"thread 63 writes .*/main.cu:6\n.*\n  allocated, .*:10\n"
        )
        self.assertNotIn("not released", finished.stderr)

    def test_a_leak_is_a_note_and_a_static_owner_is_none(self):
        text = (
            "struct Owner { void* p; ~Owner() { cudaFree(p); } } owner;\n"
            "int main() { cudaMalloc(&owner.p, 4);\n void* p; cudaMalloc(&p, 8); }"
        )
        self.assertIn(
            "note: The program ends with 1 CUDA resource not released\n"
            "  an allocation of 8 bytes is made, at main.cu:3\n",
            self.emulate(text, "run").stderr,
        )

    def test_the_line_is_the_authors_even_in_a_header_or_an_inlined_call(self):
        (self.folder / "add.cuh").write_text("\n__global__ void add(int* p) { atomicAdd(p, 1); }")
        text = '#include "add.cuh"\nint main() { add<<<1, 1>>>(nullptr); cudaDeviceSynchronize(); }'
        self.assertIn("through it, at add.cuh:2\n", self.emulate(text, "run", status=1).stderr)

    def test_host_code_that_cannot_go_on_is_reported(self):
        text = "int main() { int* p; cudaMalloc(&p, 4);\n return *p; }"
        said = self.emulate(text, "run", "--error-status=7", status=7).stderr
        self.assertRegex(said, "error: Host code uses device memory\n  the host .* main.cu:2")


class Failing(DriverTest):
    def test_a_compile_error_is_the_compilers_own_words(self):
        said = self.emulate("#error No space left on device\n", "run", status=1).stderr
        self.assertTrue(said.startswith("main.cu:1:2: error: #error No space left"), said)

    def test_a_refusal_names_its_place_and_cause(self):
        text = "int f() { return 1; }\n__global__ void k() { f(); }\nint main() { k<<<1, 1>>>(); }"
        said = self.emulate(text, "run", status=2).stderr
        self.assertRegex(
            said, r"\Amain.cu:2: refused \(host-function-in-kernel\): Device code .*\n\Z"
        )

    def test_a_header_that_only_some_machines_have_is_refused(self):
        (self.folder / "include").mkdir()
        (self.folder / "include/cublas_v2.h").write_text("#error not for this compiler\n")
        toolkit = self.compiler(f'export CPATH="{self.folder}/include"')
        said = self.emulate("#include <cublas_v2.h>\n", "run", toolkit, status=2).stderr
        self.assertEqual(said, "refused (unsupported): cublas_v2.h\n")

    def test_a_killed_step_is_the_machines_fault(self):
        for script, words in (
            ("echo last words; kill -9 $$", "terminated with signal 9"),
            ("""exec g++ -wrapper 'sh,-c,kill -9 $$' "$@" """, "signal terminated program"),
        ):
            with self.subTest(words):
                said = self.emulate(RACE, "run", *RIGHT, self.compiler(script), status=3).stderr
                self.assertIn(words, said)

    def test_so_is_a_file_that_cannot_be_written(self):
        (self.folder / "full.ii").symlink_to("/dev/full")
        for stem, words in (("full", "No space left"), ("absent/t", "cannot write absent/t")):
            with self.subTest(stem):
                said = self.emulate(RACE, "run", *RIGHT, f"--temporaries={stem}", status=3).stderr
                self.assertIn(words, said)

    def test_a_wrong_command_line_is_explained(self):
        for words, reason in (
            (["build"], "needs -o"),
            (["build", "-o", "main.cu"], "would overwrite"),
            (["walk"], "no command walk"),
            (["run", "other.cu"], "one file"),
            (["run", "--error-status=many"], "a number"),
        ):
            with self.subTest(reason):
                self.assertIn(reason, self.emulate("", *words, status=64).stderr)


class Cache(DriverTest):
    PROGRAM = "#include <cstdio>\n__global__ void k(int* p) { *p = 1; }\nint main() { %s }\n"

    def build(self, body, status=0):
        flags = ("-o", "program", "--cache=cache", "--temporaries=t", self.logging)
        (self.folder / "log").write_text("")
        return self.emulate(self.PROGRAM % body, "build", *flags, status=status).stderr

    def setUp(self):
        super().setUp()
        self.logging = self.compiler(
            'case "$*" in *" -c t.ii "*) grep -c pch_preprocess t.ii >>log; esac'
        )
        self.wrong = "k<<<1, 1>>>(nullptr); cudaDeviceSynchronize();"
        self.build(self.wrong)

    def uses(self):
        """For each compilation of the last build, whether it had a precompiled header."""
        return [line == "1" for line in (self.folder / "log").read_text().split()]

    def code_and_findings(self):
        code = self.run_here(["objdump", "--disassemble", "program"]).stdout
        return code, self.run_here([self.folder / "program"], status=1).stderr

    def test_it_changes_neither_the_code_nor_its_lines(self):
        self.assertEqual(self.uses(), [False])
        plain = self.code_and_findings()
        self.assertIn("main.cu:2", plain[1])
        self.build(self.wrong)
        self.assertEqual(self.uses(), [True])
        self.assertEqual(self.code_and_findings(), plain)
        self.assertEqual(len(list((self.folder / "cache").iterdir())), 1)

    def test_the_compiler_speaks_of_the_whole_file(self):
        self.assertIn("'vector' is not a member of 'std'", self.build("std::vector<int> v;", 1))
        self.assertEqual(self.uses(), [True, False])
        self.assertIn("unused variable", self.build("int unused;"))
        self.assertEqual(self.uses(), [True, False])

    def test_a_damaged_entry_does_no_harm_and_is_dropped(self):
        (entry,) = (self.folder / "cache").iterdir()
        entry.write_text("not a precompiled header")
        self.assertEqual(self.build(self.wrong), "")
        self.assertFalse(entry.exists())

    def test_it_stays_small(self):
        for number in range(20):
            (self.folder / f"cache/preamble-{number}.gch").touch()
        self.emulate("int main() {}", "build", "-o", "program", "--cache=cache")
        self.assertEqual(len(list((self.folder / "cache").iterdir())), 12)
