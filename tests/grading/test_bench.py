"""`bench`: its ceilings, sweeps, saved files and report, and what earlier versions promised."""

import csv
import json
import os
from dataclasses import asdict, replace
from pathlib import Path

from life_program import COURSE, LifeTestCase

from grading.lessons.manifest import find_lesson, load_lessons
from grading.life.handover import LIFE, Candidate, build_lesson
from grading.notebook.timings import Timings
from grading.toolchain.cuda_tools import CudaTools
from grading.toolchain.harness import built_harness
from grading.verdicts.checkout import work_dir

FIRST_RELEASE = Path(__file__).with_name("saved_results") / "first-release.json"
FIRST_RELEASE_COLUMNS = (
    "name,label,runs_on,problem,setup_seconds,seconds_per_generation,fastest_seconds,"
    "slowest_seconds,runs,extrapolated,kernel_seconds,transfer_seconds,cell_updates_per_second,"
    "speedup,global_loads_per_cell,shared_loads_per_cell,sectors_per_request,"
    "bytes_copied_per_cell,pinned_share,launches,format,course_version,cpu,gpu,width,height,"
    "generations,seed,"
)
QUICK = "bench --generations 2 --runs 2"
CEILINGS = """
echo pageable_upload_bytes 10e9; echo pageable_download_bytes 15e9
echo pinned_upload_bytes 40e9; echo pinned_download_bytes 60e9; echo pinned_both_ways_bytes 70e9
echo memory_bytes "$1"e9; echo packed_memory_bytes "$2"e9; echo logic_operations 16e12
"""


class Promises(LifeTestCase):
    def test_the_first_releases_keys_and_columns_keep_their_places(self):
        self.assertTrue(
            self.output_of(f"{QUICK} --size 64x32 --format csv").startswith(FIRST_RELEASE_COLUMNS)
        )
        old = json.loads(FIRST_RELEASE.read_bytes())
        new = json.loads(self.output_of(f"{QUICK} --size 64x32 --format json"))
        self.assertEqual((new["format"], new["width"], new["height"]), (1, 64, 32))
        for before, now in ((old, new), (old["rows"][-1], new["rows"][-1])):
            for key, value in before.items():
                self.assertIs(type(now[key]), type(value), key)
        self.assertEqual(new["rows"][-1]["name"], "built-in")


class Engine(LifeTestCase):
    def test_its_row_names_the_threads_that_it_was_given(self):
        cores = sorted(os.sched_getaffinity(0))
        for allowed in (cores[:1], cores[:2]):
            page = self.output_of(
                f"{QUICK} --size 4096x4096 --save kept.json",
                preexec_fn=lambda allowed=allowed: os.sched_setaffinity(0, allowed),
            )
            kept = json.loads((self.folder / "kept.json").read_bytes())
            (engine,) = kept["rows"]
            self.assertEqual(engine["threads"], kept["cores"])
            self.assertLessEqual(engine["threads"], len(allowed))  # A quota may allow fewer.
            self.assertRegex(page, rf"\({kept['cores']} threads?, {engine['instruction_set']}\)")


class SweepsAndFiles(LifeTestCase):
    def test_a_sweep_has_every_size_in_every_format(self):
        sweep = f"{QUICK} --sizes 32,96x64 --format"
        table = csv.DictReader(self.output_of(f"{sweep} csv").splitlines())
        sizes = [(row["width"], row["height"]) for row in table]
        self.assertEqual(sizes, [("32", "32"), ("96", "64")])
        data = json.loads(self.output_of(f"{sweep} json"))
        self.assertEqual((data["format"], [run["width"] for run in data["sweep"]]), (2, [32, 96]))
        self.assertIn("| Lesson | 32x32 | 96x64 |", self.output_of(f"{sweep} md"))

    def test_what_is_saved_is_the_json_with_the_machine(self):
        printed = self.output_of(f"{QUICK} --size 32x32 --format json --save kept.json")
        self.assertEqual(self.files(), ["kept.json"])
        self.assertEqual((self.folder / "kept.json").read_text(), printed)
        for key in ("cpu", "cores", "system", "compiler", "course_version", "measured_at"):
            self.assertTrue(json.loads(printed)[key], key)

    def test_a_refusal_comes_first_and_leaves_an_older_file_alone(self):
        (self.folder / "kept.json").write_text("older")
        for options, cause in {
            "--sizes 32,,64": "--sizes takes a width and a height",
            "--sizes 32,32x32": "each once",
            "--size 32x32 --sizes 64": "not both",
            "--sizes 32,1000000000": "memory",
            "--html page.html": "needs ./course bench",
        }.items():
            with self.subTest(options):
                self.assert_refused(f"{QUICK} --save kept.json {options}", cause)
        self.assert_refused(f"{QUICK} --save nowhere/kept.json", "cannot write nowhere/kept.json")
        for options, cause in {
            "--html kept.json": "ends in .html",
            "--html nowhere/page.html": "no folder nowhere",
            "--html page.html --save page.html": "both",
            "--recorded --save kept.json": "measures nothing",
        }.items():
            with self.subTest(options):
                self.assert_refused(f"bench {options}", cause, program=COURSE)
        self.assertEqual(self.files(), ["kept.json"])
        self.assertEqual((self.folder / "kept.json").read_text(), "older")

    def test_the_report_has_a_model_if_and_only_if_there_is_no_gpu(self):
        self.need_solutions()
        options = "--solution --lessons 3,7 --size 64x64 --save kept.json --html page.html"
        self.output_of(f"{QUICK} {options}", program=COURSE)
        naive, streams, _ = json.loads((self.folder / "kept.json").read_bytes())["rows"]
        page = (self.folder / "page.html").read_text()
        emulated = naive["runs_on"] == "emulator"
        self.assertEqual("A model is not a measurement" in page, emulated)
        self.assertEqual(naive["timeline"]["unit"], "steps" if emulated else "seconds")
        self.assertEqual({span["stream"] for span in streams["timeline"]["spans"]}, {1, 2, 3})
        if emulated:
            self.assertEqual(page.count("one after another"), 1)
            self.assertEqual(page.count("free to overlap</span>"), 1)


class Ceilings(LifeTestCase):
    """The emulator stands in for the GPU, and a script for the program that measures it."""

    def pretend(self, numbers, script):
        self.need_solutions()
        listing = []
        for number in numbers:
            lesson = find_lesson(load_lessons(), number)
            source, folder = lesson.source(solution=True), work_dir(lesson, "solution")
            candidate = Candidate(lesson, f"row {len(listing)}", source, folder)
            built = build_lesson(built_harness(LIFE), CudaTools(), candidate, for_bench=True)
            built = replace(built, name="any", runs_on="gpu", worker=built.checked)
            listing.append(asdict(built))
        (self.folder / "lessons.json").write_text(json.dumps(listing))
        (self.folder / "a program").write_text(f"#!/bin/sh\n{script}")
        (self.folder / "a program").chmod(0o700)
        self.environment["LIFE_LESSONS"] = str(self.folder / "lessons.json")
        self.environment["LIFE_CEILINGS"] = str(self.folder / "a program")

    def test_each_row_gets_the_ceiling_of_what_it_does_whatever_its_name(self):
        self.pretend(["3", "5", "7", "8", "12"], CEILINGS)
        page = self.output_of(f"{QUICK} --size 64x32 --format md --save kept.json")
        rows = json.loads((self.folder / "kept.json").read_bytes())["rows"]
        expected = [
            ("pageable link", 6e9),
            ("pinned link", 24e9),
            ("pinned link, both ways", 35e9),
            ("device memory", 64 * 32e9 / 2),
            ("device memory", 64 * 32e9 / 8 * 4),
        ]
        for row, (name, rate) in zip(rows[:-1], expected, strict=True):
            self.assertEqual(row["ceiling"], name)
            self.assertAlmostEqual(row["ceiling_cell_updates_per_second"] / rate, 1)
            self.assertAlmostEqual(
                row["share_of_ceiling"] * rate / row["cell_updates_per_second"], 1
            )
        self.assertIsNone(rows[-1]["ceiling"])
        self.assertIn("| row 3 | device memory | 1,020 |", page)
        self.assertEqual(len(Timings.read(page).milliseconds), len(rows))

    def test_times_are_kept_when_the_ceilings_fail(self):
        self.pretend(["3"], "echo pinned_upload_bytes 4e9; echo out of memory >&2; exit 1")
        page = self.output_of(f"{QUICK} --size 64x32 --format md")
        self.assertIn("The ceilings were not measured: out of memory", page)
        self.assertNotIn("Bound by", page)
        self.assertIn("row 0", Timings.read(page).milliseconds)
