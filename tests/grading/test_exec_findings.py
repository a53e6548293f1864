"""What `./course exec` finds, where, and what it advises."""

import re

from answers import for_each
from exec_support import ExecTest, places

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


# nvcc is slow, so one program holds every case, and its argument chooses.
CASES = FOLDER / "cases.cu"
MARKS = {}
for number, line in enumerate(CASES.read_text().splitlines(), 1):
    if mark := re.search(r"// ([a-z_]+): ([a-z-]+)$", line):
        MARKS.setdefault(mark[1], (mark[2], set()))[1].add((str(CASES), number))


@for_each(sorted(MARKS), str)
class MarkedCases(ExecTest):
    """A comment `// case: cause` is on each line that the finding must name."""

    def check(self, case):
        cause, lines = MARKS[case]
        run = self.exec(CASES, "--max-steps=1000000", "--", case)
        if cause == "clean":
            self.assertEqual((run.returncode, run.stdout, run.stderr), (0, "ok\n", ""))
            return
        self.assertEqual(run.errors or list(run.findings), [cause], run.stderr)
        self.assertLessEqual(lines, places(run.findings[cause]), run.stderr)
        self.assertEqual(run.returncode, 1 if run.errors else 0)
