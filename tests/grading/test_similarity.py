"""The similarity report: what it flags, what it leaves alone, and what it survives."""

import csv
import io
import os
import random
import re
import subprocess
import sys
import tempfile
import time
import unittest
from dataclasses import replace
from itertools import takewhile
from pathlib import Path
from unittest import mock

import answers
import similar_class as made

from grading import similarity
from grading.lessons.manifest import blank_form, find_lesson, load_course
from grading.lessons.starter import read_source, starter_text
from grading.setup import similarity_wheels
from grading.similarity import findings
from grading.similarity.tokens import read_code
from grading.system import paths
from grading.system.errors import CourseError

SOLUTION = "the solution"


def lesson(number):
    return find_lesson(load_course(), number)


def solution(number):
    return read_source(lesson(number).solution_file)


def disguised(text, seed=1):
    return made.disguised(text, random.Random(seed))


def report_of(which, texts):
    which = lesson(which) if isinstance(which, str) else which
    contents = {k: v if isinstance(v, bytes) else v.encode() for k, v in texts.items()}
    works = [similarity.Work(k, which, lambda v=v: v, "f.txt") for k, v in contents.items()]
    return similarity.similarity_report(works, "Similarity")


def rows_of(report):
    return list(csv.DictReader(io.StringIO(report.files[similarity.TABLE].decode())))


def flagged(report):
    return [(row["first"], row["second"]) for row in rows_of(report) if row["flagged"] == "yes"]


def flagged_pairs(report):
    return [pair for pair in flagged(report) if not pair[1].startswith(SOLUTION)]


class Copies(unittest.TestCase):
    def test_names_types_constants_and_layout_make_no_difference(self):
        one = "for (std::size_t i = 0; i < n - 1; ++i) { const unsigned int s = f(a[i], -1); }"
        other = "for(Index k=7;k<m-0x2u;k++) /* ; */\n  auto t=g(b[k],\t1);  // done"
        self.assertEqual(read_code(one).hashes, read_code(other).hashes)
        self.assertNotEqual(read_code(one).hashes, read_code(one.replace("<", ">")).hashes)

    def test_a_class_of_sixty(self):
        report = report_of("08", made.generated_class(lesson("08"), 60))
        self.assertEqual(flagged_pairs(report)[0], ("Student 000", "Student 001"))
        # Students 000 and 001 share an answer that was made from the solution.
        copiers = {first for first, second in flagged(report) if second == SOLUTION}
        self.assertEqual(copiers, {f"Student {n:03}" for n in (0, 1, 2, 32)})
        # A few of the 1770 pairs drew the same honest answers.
        self.assertLessEqual(len(flagged_pairs(report)), 6)
        self.assertEqual(sum(row["second"].startswith(SOLUTION) for row in rows_of(report)), 60)

    def test_padding_does_not_hide_a_copy(self):
        original = made.individual_answers(lesson("07"))[0]
        report = report_of("07", {"A": original, "B": disguised(original) + solution("19")})
        self.assertEqual(flagged_pairs(report), [("A", "B")])

    def test_a_ring_of_eight_comes_first_and_whole(self):
        chance = random.Random(1)
        texts = {f"H{n}": made.honest(lesson("08"), chance) for n in range(40)}
        original = max(made.individual_answers(lesson("08")), key=len)
        ring = {f"R{n}": disguised(original, n) for n in range(8)}
        pairs = flagged_pairs(report_of("08", texts | ring))
        self.assertEqual(
            {name for pair in takewhile(lambda pair: pair[0] in ring, pairs) for name in pair},
            set(ring),
        )

    def test_a_copy_that_was_fitted_to_another_version_comes_first(self):
        chance, plain = random.Random(1), made.without_comments(solution("03"))
        texts = {f"H{n}": plain + made.version((n % 4, n // 4 % 4), chance) for n in range(32)}
        original = made.individual_answers(lesson("03"))[0]
        texts["A"] = original + made.version((0, 1), chance)
        texts["B"] = disguised(original + made.version((0, 1), chance))
        self.assertEqual(flagged(report_of("03", texts)), [("A", "B")])

    def test_everybody_who_copies_the_solution_is_shown_beside_it(self):
        report = report_of("06", {f"S{n}": disguised(solution("06"), n) for n in range(12)})
        self.assertEqual(sorted(flagged(report)), sorted((f"S{n}", SOLUTION) for n in range(12)))
        for row in rows_of(report):
            self.assertIn(b"<mark>", report.files[row["page"]])

    def test_the_solution_of_an_earlier_release(self):
        old = disguised(answers.released_solution("0.2.0", lesson("14")))
        self.assertEqual(flagged(report_of("14", {"A": old})), [("A", f"{SOLUTION} of 0.2.0")])

    def test_markers_are_flagged_even_in_a_one_line_lesson(self):
        (row,) = rows_of(report_of("04", {"A": solution("04")}))
        self.assertEqual(row["signs"], "BEGIN SOLUTION; END SOLUTION; STARTER:")
        self.assertEqual(row["flagged"], "yes")

    def test_comments_tell_where_the_code_is_too_short_to(self):
        unmarked = re.sub(r".*(SOLUTION|STARTER:).*\n", "", solution("03"))
        plain = made.without_comments(unmarked)
        remark = "// I tried sixteen by sixteen first, and this shape was a little faster\n"
        texts = {"A": unmarked, "B": plain + remark, "C": remark + plain, "D": plain}
        self.assertEqual(flagged(report_of("03", texts)), [("A", SOLUTION), ("B", "C")])


class NoAlarm(unittest.TestCase):
    def test_a_one_line_lesson(self):
        text = re.sub(r".*(SOLUTION|STARTER:).*\n", "", solution("04"))
        report = report_of("04", {"A": text, "B": text})
        self.assertEqual(
            report.summary, "No similarity is flagged among 2 files. No mark is changed."
        )

    def test_starters(self):
        for one in (lesson("06"), lesson("14"), blank_form(lesson("07"))):
            texts = dict.fromkeys("AB", starter_text(one.first_form))
            self.assertEqual(flagged(report_of(one, texts)), [], one.name)

    def test_a_line_of_the_starter_between_two_gaps_is_left_out(self):
        report = report_of("08", {"A": solution("08")})
        page = report.files[rows_of(report)[0]["page"]].decode()
        self.assertIn("<mark>fill_ghost(", page)
        self.assertNotRegex(page, "<mark>[^<]*(ghost_kernel|store)")

    def test_following_the_hints(self):
        for number in made.GAPS:
            text = made.honest(lesson(number), None, follows_hints=True)
            self.assertEqual(flagged(report_of(number, {"A": text})), [], number)

    def test_code_that_nearly_everybody_has(self):
        text = made.individual_answers(lesson("07"))[0]
        self.assertEqual(flagged(report_of("07", dict.fromkeys("ABCDEFGH", text))), [])

    def test_a_solution_that_the_hints_give_is_shown_and_not_flagged(self):
        report = report_of("03", {f"S{n}": disguised(solution("03"), n) for n in range(5)})
        self.assertEqual(flagged(report), [])
        self.assertIn("only ranked: 5 files", report.summary)
        self.assertEqual(sum(bool(row["page"]) for row in rows_of(report)), 5)


class Input(unittest.TestCase):
    def test_a_file_reads_the_same_however_it_was_saved(self):
        text = made.without_comments(solution("08"))
        saved = {
            "plain": text,
            "windows": text.replace("\n", "\r\n").encode("utf-8-sig"),
            "wide": text.encode("utf-16"),
            "latin": f"// caf\xe9\0\n{text}".encode("latin-1"),
        }
        rows = [row for row in rows_of(report_of("08", saved)) if row["second"] == SOLUTION]
        self.assertEqual([(row["share"], row["flagged"]) for row in rows], [("1.00", "yes")] * 4)

    def test_junk_is_quick_and_is_listed(self):
        units = ("\n", "a ", "/*", '"', "#", "0", "x+y;", "// STARTER:\n")
        texts = {f"J{n}": unit * (1 << 20) for n, unit in enumerate(units)}
        texts |= {"binary": random.Random(1).randbytes(1 << 21), "empty": ""}
        started = time.process_time()
        report = report_of("08", texts)
        self.assertLess(time.process_time() - started, 20)
        self.assertIn("not compared in full: 9 files", report.summary)
        self.assertIn(b"binary: the file is not text", report.files[similarity.PAGE])
        self.assertLess(max(map(len, report.files.values())), 1 << 20)

    def test_a_students_text_stays_text(self):
        text = solution("08").replace("const int real_x", "/* <script> */ const int real_x")
        report = report_of("08", {"=1+<script>": text})
        self.assertEqual(flagged(report), [("'=1+<script>", SOLUTION)])
        pages = [content for path, content in report.files.items() if path.endswith(".html")]
        self.assertEqual([b"<script" in page for page in pages], [False, False])
        self.assertIn(b"/* &lt;script&gt; */", pages[1])

    def test_a_lesson_with_no_solution_starter_or_page(self):
        own, text = replace(lesson("08"), name="21-mine"), solution("19")
        self.assertEqual(
            flagged(report_of(own, {"A": text, "B": disguised(text)})),
            [("A", SOLUTION), ("A", "B")],
        )

    def test_no_files(self):
        self.assertEqual(rows_of(report_of("08", {})), [])


class Running(unittest.TestCase):
    def test_comparisons_grow_with_the_class_and_not_with_its_pairs(self):
        with mock.patch.object(findings, "overlap", wraps=findings.overlap) as overlap:
            report_of("08", made.generated_class(lesson("08"), 100))
        self.assertLessEqual(overlap.call_count, 7 * 100)

    def test_every_run_writes_the_same(self):
        script = (
            "import test_similarity as t;"
            "print(t.report_of('08', t.made.generated_class(t.lesson('08'), 12)).files)"
        )
        path = os.pathsep.join(map(str, (paths.ROOT, Path(__file__).parent)))
        similarity.prepare()
        printed = {
            subprocess.check_output(
                [sys.executable, "-c", script],
                env={**os.environ, "PYTHONPATH": path, "PYTHONHASHSEED": seed},
            )
            for seed in "12"
        }
        self.assertEqual(len(printed), 1)

    def test_a_failed_download_says_so_and_leaves_nothing(self):
        pip = [sys.executable, "-c", "raise SystemExit('no route')"]
        with (
            tempfile.TemporaryDirectory() as folder,
            mock.patch.dict(os.environ, COURSE_PREFIX=folder),
            mock.patch("grading.setup.wheels.pip_command", return_value=pip),
            mock.patch("sys.stderr", io.StringIO()),
        ):
            with self.assertRaisesRegex(CourseError, "could not install copydetect.*no route"):
                similarity_wheels.install()
            self.assertEqual(list(Path(folder).iterdir()), [])
