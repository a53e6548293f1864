"""What `./course exec` finds, where, and what it advises."""

import re

from answers import for_each
from exec_support import ExecTest, places, without_nvcc

from grading.system import paths

FOLDER = paths.ROOT / "tests/programs"
# For each wrong program: its cause, and words of the advice.
WRONG = {
    "address-of-pointer-in-copy": ("address-of-pointer", "Leave out the &"),
    "barrier-in-first-warp-only": ("barrier-skipped", "outside every branch"),
    "memset-sets-ints-to-one": ("memset-of-numbers", "16843009"),
    "struct-argument-past-array-end": ("out-of-bounds", "threads beyond the edge"),
    "struct-holds-host-pointer": ("host-memory-in-kernel", "Copy the data"),
    "total-zeroed-inside-kernel": ("global-memory-race", "Set the value before the launch"),
    "warp-sum-without-syncwarp": ("shared-memory-race", "__syncwarp()"),
}


@for_each(sorted(FOLDER.glob("*.wrong.cu")), lambda path: path.name[:-9].replace("-", "_"))
class PublicReports(ExecTest):
    def check(self, source):
        name = source.name.removesuffix(".wrong.cu")
        cause, advice = WRONG[name]
        run = self.exec(source, status=0 if cause == "memset-of-numbers" else 1)
        lines = [each.get("source", "") for each in run.findings[cause]["witnesses"]]
        self.assertIn("// FAULT", "".join(lines))
        self.assertIn(advice, run.findings[cause]["explanation"])
        self.assertNotIn("leak", run.findings)
        own_words = re.sub(r"(?m)^ +\|.*|\S*/\S*", "", run.stderr)
        self.assertNotRegex(own_words, r"\b(board|cell|lesson)s?\b")
        self.assertEqual(self.exec(FOLDER / f"{name}.right.cu", status=0).stderr, "")


def marks_in(file):
    """A comment `// case: cause` is on each line that the finding must name."""
    marks = {}
    for number, line in enumerate(file.read_text().splitlines(), 1):
        if mark := re.search(r"// ([a-z_]+): ([a-z-]+)$", line):
            marks.setdefault(mark[1], (mark[2], set()))[1].add((str(file), number))
    return marks


# nvcc is slow, so one program holds every case, and its argument chooses.
CASES, BOTH = FOLDER / "cases.cu", FOLDER / "both_executors.cu"
MARKS = marks_in(CASES)


@for_each(["ptx", "source"], str)
class BothExecutors(ExecTest):
    def check(self, executor):
        env = without_nvcc(self) if executor == "source" else None
        for case, (cause, lines) in marks_in(BOTH).items():
            with self.subTest(case):
                run = self.exec(BOTH, "--", case, env=env)
                if cause == "clean":
                    self.assertEqual((run.returncode, run.stdout, run.findings), (0, "ok\n", {}))
                    continue
                self.assertEqual(run.errors, [cause], run.stderr)
                self.assertLessEqual(lines, places(run.findings[cause]), run.stderr)


class WhereTheSourceExecutorDiffers(ExecTest):
    needs_nvcc = False

    def on_source(self, name):
        return self.exec(paths.ROOT / f"tests/conformance/nvcc/{name}.cu", env=without_nvcc(self))

    def test_it_says_when_it_is_stricter_than_a_gpu(self):
        found = self.on_source("free_waits").findings
        for cause in ("host-race", "event-not-ready"):
            self.assertIn("stricter on purpose", found[cause]["explanation"])

    def test_it_gives_no_result_for_a_cast_that_would_saturate(self):
        self.assertIn("a cast of a float", self.on_source("float_to_int_cast").stderr)


@for_each(sorted(MARKS), str)
class MarkedCases(ExecTest):
    def check(self, case):
        cause, lines = MARKS[case]
        run = self.exec(CASES, "--max-steps=1000000", "--", case)
        if cause == "clean":
            self.assertEqual((run.returncode, run.stdout, run.stderr), (0, "ok\n", ""))
            return
        self.assertEqual(run.errors or list(run.findings), [cause], run.stderr)
        self.assertLessEqual(lines, places(run.findings[cause]), run.stderr)
        self.assertEqual(run.returncode, 1 if run.errors else 0)
