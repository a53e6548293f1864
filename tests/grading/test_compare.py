"""`compare`: reading saved results, flagging what differs, and the report."""

import codecs
import copy
import csv
import json
import re
from html.parser import HTMLParser
from pathlib import Path

from class_support import FolderTest

from grading.system.errors import CourseError
from grading.timings import saved
from grading.timings.formats import FORMATS
from grading.timings.lineup import compare
from grading.timings.report import report_html

SAVED = Path(__file__).with_name("saved_results")
FIRST_RELEASE = SAVED / "first-release.json"
# Lessons 02, 03, 07 and 12 and the CPU engine, at 8192 x 8192.
H100 = json.loads((SAVED / "h100.json").read_bytes())
NAIVE = 1
HOSTILE = '=1+1|<script>alert(1)</script>\x1b[2J\n[x](http://a.test) *"\u202e\ud800'


def changed(naive=None, **fields):
    data = copy.deepcopy(H100) | fields
    if naive:
        data["rows"][NAIVE] |= naive
    return data


class Elements(HTMLParser):
    def __init__(self, page):
        super().__init__()
        self.found = []
        self.feed(page)

    def handle_starttag(self, tag, attrs):
        self.found.append((tag, dict(attrs)))

    def lengths(self, tag, class_, attribute):
        matching = (each for name, each in self.found if (name, each.get("class")) == (tag, class_))
        return [float(each[attribute]) for each in matching]


class SavedTest(FolderTest):
    def compared(self, **files):
        for name, data in files.items():
            content = data if isinstance(data, bytes) else json.dumps(data).encode()
            (self.folder / f"{name}.json").write_bytes(content)
        return compare(saved.read_saved([self.folder / f"{name}.json" for name in files]))

    def entries(self, **files):
        return json.loads(FORMATS["json"](self.compared(**files)))["entries"]


class Reading(SavedTest):
    def test_a_file_of_the_first_release_opens_whole(self):
        old = json.loads(FIRST_RELEASE.read_bytes())
        entries = json.loads(self.course("compare", FIRST_RELEASE, "--format=json").stdout)
        for entry, row in zip(entries["entries"], old["rows"], strict=True):
            for key, value in (old | row).items():
                if key not in ("format", "rows"):
                    self.assertAlmostEqual(entry[key], value, msg=key)
        printed = self.course("compare", FIRST_RELEASE, SAVED / "h100.json", "--html=a.html").stdout
        for shown in (printed, (self.folder / "a.html").read_text()):
            for words in ("needs a GPU", "8.95", "The number of threads differs: 16 in h100, 1 in"):
                self.assertIn(words, shown)

    def test_a_file_reads_alike_however_it_was_saved(self):
        data = changed(cpu="Ryzen™")
        text = json.dumps(data, indent=2, ensure_ascii=False).replace("\n", "\r\n")
        for encoding in ("utf-8", "utf-8-sig", "utf-16", "utf-16-be"):
            with self.subTest(encoding):
                self.assertEqual(self.entries(a=text.encode(encoding)), self.entries(a=data))

    def test_a_bad_file_is_refused_with_its_cause(self):
        sweep = {"format": 2, "sweep": [H100, H100]}
        backwards = H100["rows"][NAIVE]["timeline"] | {
            "spans": [{"kind": "kernel", "stream": 1, "start": 2, "end": 1}]
        }
        for data, cause in [
            (b" \n", "is empty"),
            (b"name,label\n", "is not JSON"),
            (json.dumps(H100).encode()[:500], "is not JSON"),
            (b"[" * 100_000, "is not JSON"),
            (codecs.BOM_UTF8 + b'"\xff"', "is not text"),
            (b" " * (saved.LARGEST_FILE + 1), "larger than 32 MiB"),
            ([], "not a JSON object"),
            ({"format": 1, "lessons": []}, 'has no "rows"'),
            (changed(format=3), "has format 3"),
            (changed(rows=[]), "has 0 rows"),
            (changed(width="wide"), '"width" must be a number, not "wide"'),
            (changed(width=1.5), '"width" must be a whole number'),
            (changed(width=10**400), '"width" must be from'),
            (changed({"seconds_per_generation": 0}), 'row 2: "seconds_per_generation" must be'),
            (changed({"seconds_per_generation": float("nan")}), "not NaN"),
            (changed({"runs": True}), '"runs" must be a number'),
            (changed({"timeline": backwards}), 'row 2, timeline, span 1: "end" must be'),
            (sweep, "the same board size twice"),
        ]:
            with self.subTest(cause), self.assertRaises(CourseError) as refusal:
                self.compared(bad=data)
            self.assertRegex(str(refusal.exception), f"bad.json.*{re.escape(cause)}")

    def test_the_command_fails_plainly_and_spares_its_input(self):
        self.assertIn("cannot read no.json", self.course("compare", "no.json", status=1).stderr)
        (self.folder / "a.json").write_bytes(FIRST_RELEASE.read_bytes())
        self.course("compare", "a.json", "--html", "a.json", status=1)
        self.assertEqual((self.folder / "a.json").read_bytes(), FIRST_RELEASE.read_bytes())

    def test_files_of_one_name_are_told_apart(self):
        files = [self.folder / student / "results.json" for student in ("ada", "bo")]
        for file in files:
            file.parent.mkdir()
            file.write_text(json.dumps(H100))
        self.assertEqual(compare(saved.read_saved(files)).files, ["ada/results", "bo/results"])
        self.assertEqual(len(compare(saved.read_saved(files[:1] * 2)).files), 2)


class Flagging(SavedTest):
    def test_a_student_stands_beside_the_solution(self):
        times = ("seconds_per_generation", "fastest_seconds", "slowest_seconds")
        slower = {key: 4 * H100["rows"][NAIVE][key] for key in times}
        mine = changed({"label": "03-naive-kernel", **slower})
        table = FORMATS["table"](self.compared(solution=H100, mine=mine))
        self.assertRegex(table, r"03-naive-kernel +4\.33 +1\.08 +0\.250x\n")
        self.assertRegex(table, r"07-streams +39\.6 +39\.6 +~1\.00x\n")
        self.assertNotIn("Not comparable", table)

    def test_each_condition_that_differs_is_flagged_alone(self):
        for other, caveat in [
            (changed(width=4096), "board size differs: 4096x8192 in b, 8192x8192 in a"),
            (changed(generations=5), "number of generations differs"),
            (changed(seed=0), "seed differs: 0 in b"),
            (changed(cpu="another"), "CPU differs"),
            (changed(gpu=H100["gpu"].replace("H100", "T4")), "GPU differs"),
            (changed(gpu=H100["gpu"].replace("13.0", "12.4")), "CUDA version differs"),
            (changed(compiler="gcc 11"), "compiler differs"),
            (changed(course_version="9"), "course version differs"),
            (changed({"runs": 9}), "number of runs differs"),
            (changed({"extrapolated": True}), "method differs: extrapolated in b"),
        ]:
            with self.subTest(caveat):
                comparison = self.compared(a=H100, b=other)
                _, entry = comparison.lineups[0].subjects["03-naive-kernel"]
                (difference,) = (text for text in entry.caveats if "differs" in text)
                self.assertIn(caveat, difference)
                self.assertIn("Not comparable", FORMATS["table"](comparison))

    def test_a_budget_is_flagged_and_a_gpu_only_on_its_own_rows(self):
        small = changed({"device_memory": 1}, gpu="another")
        subjects = self.compared(a=changed({"device_memory": 2}), b=small).lineups[0].subjects
        self.assertIn("device-memory budget", subjects["03-naive-kernel"][1].caveats[1])
        self.assertEqual(subjects["CPU engine"][1].caveats, ())

    def test_sweeps_are_matched_size_by_size(self):
        sweep = {"format": 2, "sweep": [H100, changed(width=64, height=64)]}
        comparison = self.compared(a=sweep, b=H100)
        sizes = [(lineup.board, len(lineup.runs)) for lineup in comparison.lineups]
        self.assertEqual(sizes, [("64x64", 1), ("8192x8192", 2)])
        self.assertEqual(comparison.gaps, ["b has no run at the board size 64x64."])

    def test_no_row_is_lost_to_another_of_its_name(self):
        self.assertEqual(len(self.entries(a=changed(rows=H100["rows"] * 2))), 2 * len(H100["rows"]))


class Showing(SavedTest):
    def test_other_peoples_text_stays_text(self):
        hostile = changed({"label": HOSTILE, "ceiling": HOSTILE}, cpu=HOSTILE, gpu=HOSTILE)
        hostile["rows"][0]["problem"] = HOSTILE
        comparison = self.compared(**{"a": H100, "<b>": hostile})
        shown = {name: render(comparison) for name, render in FORMATS.items()}
        page = report_html(comparison)
        for output in (*shown.values(), page):
            self.assertIn("alert(1)", output)
            self.assertNotRegex(output, "[\x1b\u202e\ud800]")
        self.assertNotRegex(shown["md"], r"(?<!\\)[<*]|\]\(|1\||p://")
        cells = [cell for row in csv.reader(shown["csv"].splitlines()) for cell in row]
        self.assertEqual([cell for cell in cells if cell.startswith("=")], [])
        for tag, attributes in Elements(page).found:
            self.assertNotIn(tag, ("script", "link", "img", "a"))
            self.assertFalse({"src", "href"} & set(attributes))
        self.assertNotRegex(page, r"url\(|@import|<b>(,|:|</t)")

    def test_the_chart_gives_equal_factors_equal_lengths(self):
        rows = [
            H100["rows"][NAIVE] | {"label": str(seconds), "seconds_per_generation": seconds}
            for seconds in (1, 0.1, 0.001)
        ]
        page = Elements(report_html(self.compared(a=changed(rows=rows))))
        slow, tenfold, thousandfold = page.lengths("rect", "series0", "width")
        self.assertGreater(tenfold, slow + 10)
        self.assertAlmostEqual(thousandfold - slow, 3 * (tenfold - slow), delta=0.5)

    def test_copies_dominate_lesson_03_and_overlap_in_07(self):
        def shares(row):
            page = report_html(self.compared(a=changed(rows=[row])))
            return {name: int(share) for share, name in re.findall(r"<b>(\d+)%</b> (\w+)", page)}

        naive, streams = shares(H100["rows"][NAIVE]), shares(H100["rows"][NAIVE + 1])
        self.assertEqual((naive["copying"], naive["computing"], naive["overlapped"]), (97, 2, 0))
        self.assertEqual(streams["overlapped"], 76)

    def test_a_model_says_so_and_shows_no_time(self):
        spans = [{"kind": "kernel", "stream": 1, "start": 0, "end": 1}]
        model = {"unit": "steps", "generations": 1, "operations": 1, "spans": spans}
        row = H100["rows"][NAIVE] | {"problem": "needs a GPU", "timeline": model}
        page = report_html(self.compared(a=changed(rows=[row])))
        (card,) = re.findall("<article>.*</article>", page)
        self.assertIn(">model<", card)
        self.assertNotRegex(card, r"\bms\b|µs|%")
