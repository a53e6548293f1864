"""The slides, the schedules and the quiz questions."""

import argparse
import contextlib
import html
import io
import json
import re
import shutil
import subprocess
import tempfile
import unittest
import zipfile
from functools import cache
from pathlib import Path
from unittest import mock
from xml.etree import ElementTree

from grading.commands import export, quiz, slides
from grading.export.student import student_release
from grading.lessons.manifest import Lesson, find_lesson, load_course, named_lessons
from grading.lessons.starter import starter_text
from grading.system import paths
from grading.system.errors import CourseError
from grading.teaching import bank, canvas, decks, moodle, pandoc
from grading.teaching.sources import chosen_lessons

LESSONS = chosen_lessons(None)
OWN = Lesson("21-own", "In/out <b>", "life.cu", 10)
needs_pandoc = unittest.skipUnless(shutil.which("pandoc"), "./course slides installs pandoc")


def run(*words):
    parser = argparse.ArgumentParser()
    commands = parser.add_subparsers()
    for command in (quiz, slides):
        command.register(commands)
    options = parser.parse_args([str(word) for word in words])
    with contextlib.redirect_stdout(io.StringIO()) as printed:
        options.run(options)
    return printed.getvalue()


def code_lines(text):
    """Those that are long enough to mean something, without comments and spaces."""
    lines = (re.sub(r"//.*|\s", "", line) for line in text.splitlines())
    return {line for line in lines if len(line) > 14}


@cache
def starter_lines(lesson):
    return code_lines(starter_text(lesson))


@cache
def answer_lines(lesson):
    return code_lines(lesson.solution_file.read_text()) - starter_lines(lesson)


class InFolder(unittest.TestCase):
    def setUp(self):
        self.folder = Path(tempfile.mkdtemp())
        self.addCleanup(shutil.rmtree, self.folder)

    def own_lesson(self, files):
        for name in ("LESSONS", "SOLUTIONS"):
            patch = mock.patch.object(paths, name, self.folder / name.lower())
            patch.start()
            self.addCleanup(patch.stop)
        OWN.folder.mkdir(parents=True, exist_ok=True)
        decks.slides_file(OWN).parent.mkdir(parents=True, exist_ok=True)
        for name, text in files.items():
            (decks.slides_file(OWN) if name == "slides.md" else OWN.folder / name).write_text(text)


_MEASURE = """<script>addEventListener("load", () => setTimeout(() => {
  const slides = [...document.querySelectorAll("body > section")];
  const faults = slides.filter((slide) => {
    const floor = slide.getBoundingClientRect().bottom - 20;
    const isOver = (part) => part.getBoundingClientRect().bottom > floor ||
      (part.clientWidth > 0 && part.scrollWidth > part.clientWidth + 1);
    const isLost = (image) => !image.naturalWidth || image.clientHeight < 180;
    return slide.scrollWidth > slide.clientWidth + 1 ||
      [...slide.querySelectorAll(":scope > *, pre")].some(isOver) ||
      [...slide.querySelectorAll("img")].some(isLost);
  });
  document.body.textContent = JSON.stringify([slides.length, faults.map((slide) => slide.id)]);
}));</script>"""


class Slides(InFolder):
    def test_each_deck_is_a_lecture(self):
        for lesson in LESSONS:
            with self.subTest(lesson.name):
                deck = decks.deck_of(lesson)
                parts = re.split(r"(?m)^## ", deck)[1:]
                self.assertIn(len(parts), range(6, 10))
                self.assertTrue(all("::: notes" in part for part in parts))
                self.assertIn("{.ask}", deck)
                self.assertIn(f"./course check {lesson.number}", deck)
                for figure in lesson.folder.glob("figures/*.svg"):
                    self.assertIn(f"(figures/{figure.name})", deck)

    def test_no_deck_or_question_has_a_line_of_its_answer(self):
        for lesson in LESSONS:
            text = re.sub(r"\s", "", decks.deck_of(lesson) + bank.quiz_file(lesson).read_text())
            on_page = re.sub(r"\s", "", lesson.page.read_text())
            shown = [line for line in answer_lines(lesson) if line in text and line not in on_page]
            self.assertEqual(shown, [], lesson.name)

    def test_a_handout_has_neither(self):
        names = {Path(name).name for name in student_release(LESSONS[:1], explained=LESSONS[:1])}
        self.assertFalse(names & {"slides.md", "quiz.txt"})

    @needs_pandoc
    @unittest.skipUnless(shutil.which("chromium"), "there is no chromium")
    def test_every_slide_fits_and_fetches_nothing(self):
        pages = [pandoc.slides_page(one, decks.deck_of(one)).decode() for one in LESSONS]
        for page in pages:
            self.assertEqual(re.findall(r'(?:src|href)="(?!data:|#)[^"]*|@import', page), [])
        every = [one for page in pages for one in re.findall(r"(?s)<section.*?</section>", page)]
        page = self.folder / "all.html"
        head, _, rest = pages[0].partition("<section")
        page.write_text(head + "".join(every) + _MEASURE + rest.rpartition("</section>")[2])
        flags = ["--headless", "--no-sandbox", "--window-size=1280,860", "--dump-dom"]
        flags += ["--virtual-time-budget=2000", f"--user-data-dir={self.folder / 'profile'}"]
        shown = subprocess.run(
            ["chromium", *flags, page.as_uri()],
            capture_output=True,
            text=True,
            timeout=120,
            check=True,
        )
        measured = json.loads(re.search(r"<body[^>]*>(.*?)</body>", shown.stdout, re.DOTALL)[1])
        self.assertEqual(measured, [len(every), []])

    @needs_pandoc
    def test_the_notes_are_apart_and_other_files_are_safe(self):
        for _ in range(2):
            self.assertIn("Wrote 1 deck ", run("slides", self.folder, "--lessons", "3,03-blank"))
        deck = self.folder / "03-naive-kernel.html"
        self.assertNotIn("chess master", deck.read_text())
        self.assertIn("chess master", (self.folder / "notes" / deck.name).read_text())
        deck.write_text("mine")
        with self.assertRaisesRegex(CourseError, "not written by this command"):
            run("slides", self.folder, "--lessons", "03")
        self.assertEqual(deck.read_text(), "mine")

    @needs_pandoc
    def test_a_lesson_with_no_slides_gets_its_headings_and_figures(self):
        page = "\ufeff# Own\r\n## One <i>\r\nWords.\r\n![a](a.svg)\r\n![b](a.svg)\r\n"
        page += "```\r\n## No heading\r\n```\r\n### Two\r\n"
        self.own_lesson({"README.md": page, "a.svg": '<svg xmlns="http://www.w3.org/2000/svg"/>'})
        made = pandoc.slides_page(OWN, decks.deck_of(OWN)).decode()
        self.assertEqual(re.findall(r"<h2>(.*?)</h2>", made), ["One &lt;i&gt;"] * 2 + ["Two"])
        self.assertIn("21: In/out &lt;b&gt;", made)
        self.assertEqual(len(re.findall(r'src="data:image/svg|<svg ', made)), 2)

    def test_a_faulty_deck_is_refused(self):
        for files, cause in (
            ({}, "neither"),
            ({"slides.md": "## A\n![x](gone.svg)\n"}, "gone.svg is no file"),
            ({"slides.md": "## A\n::: notes\nThe answer\n"}, "notes must"),
            ({"slides.md": "## A\n::: notes\nOne\n## B\n::: notes\nTwo\n:::\n"}, "notes must"),
        ):
            self.own_lesson(files)
            with self.assertRaisesRegex(CourseError, cause):
                decks.deck_of(OWN)


def table(heading):
    page = (paths.ROOT / "docs/schedules.md").read_text()
    section = page.split(f"\n## {heading}\n")[1].split("\n## ")[0]
    rows = [line.split("|")[1:-1] for line in section.splitlines() if line.startswith("|")]
    return [[cell.strip(" `") for cell in row] for row in rows[2:]]


class Schedules(unittest.TestCase):
    def weeks(self):
        """What is out, what is explained, the hints, and what is graded."""
        for heading, length in (("Six weeks", 6), ("Thirteen weeks", 13)):
            rows = table(heading)
            self.assertEqual([row[0] for row in rows], [*map(str, range(1, length + 1)), "After"])
            for week, _, options, graded, _ in rows[:-1]:
                found = re.fullmatch(r"--through (\S+) --hints (\d) --answers (\S+)", options)
                out, explained = (
                    [] if last == "none" else export._through(LESSONS, last)
                    for last in (found[1], found[3])
                )
                lessons = named_lessons(load_course(), graded.removeprefix("--lessons "))
                yield f"{heading}, {week}", out, explained, int(found[2]), lessons

    def test_what_is_graded_is_out_without_its_answers(self):
        for week, out, explained, hints, graded in self.weeks():
            with self.subTest(week):
                self.assertLessEqual(set(graded), set(out) - set(explained))
                self.assertLess(hints, 3)

    def test_no_starter_that_is_out_holds_what_is_graded(self):
        closes = {
            lesson: find_lesson(LESSONS, starter)
            for numbers, starter, _ in table("Making your own")
            for lesson in named_lessons(LESSONS, numbers)
        }
        for week, out, _, _, graded in self.weeks():
            for lesson in graded:
                with self.subTest(week, lesson=lesson.name):
                    self.assertNotIn(closes.get(lesson), out)
                    self.assertEqual(self.holders(lesson, out), [])

    def holders(self, lesson, starters):
        """Lessons share some boilerplate, so a few lines mean nothing."""
        answer = answer_lines(lesson)
        return [
            one.number for one in starters if len(answer & starter_lines(one)) >= len(answer) / 4
        ]

    def test_the_comparison_sees_a_giveaway(self):
        for lesson, starter in (("03", "04"), ("06b", "06"), ("08", "09"), ("12", "13")):
            self.assertIn(starter, self.holders(find_lesson(LESSONS, lesson), LESSONS))

    def test_late_work_closes_before_the_next_export(self):
        days = ["Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"]
        rows = table("The rule")
        for row, word in zip(rows, ("export", "due", "closes"), strict=True):
            self.assertIn(word, row[2])
        times = [(days.index(day), time) for day, time, _ in rows]
        self.assertEqual(times, sorted(set(times)))


def plain(markup):
    return html.unescape(re.sub(r"</?p>", "", re.sub(r"</?code>", "`", markup))).strip()


def key_of(questions):
    """Each question's text, and its right choice or the ends of its range."""
    return [
        (one.text, next(choice.text for choice in one.choices if choice.is_right))
        if one.choices
        else (one.text, (float(one.number - one.tolerance), float(one.number + one.tolerance)))
        for one in questions
    ]


class Quiz(InFolder):
    AWKWARD = (
        'Title: A & <b>\n1. Is `a<b && *p` $1 * 2 * 3$, or \\n -- "[x](y)" _é_?\n'
        "a) <i>\n*b) 1. `<<<1, 2>>>`\n... ]]>\n2. None?\n= 0 ± 0.5\n3. Half?\n= -0.5\n"
    )

    def read(self, text):
        (self.folder / "quiz.txt").write_bytes(text if isinstance(text, bytes) else text.encode())
        return bank.read_questions(self.folder / "quiz.txt")

    def whole_bank(self):
        lessons = [(one, bank.read_questions(bank.quiz_file(one))) for one in LESSONS]
        lessons.append((OWN, self.read(self.AWKWARD)))
        return lessons, [question for _, questions in lessons for question in questions]

    def test_every_lesson_has_questions_that_explain_themselves(self):
        for lesson in LESSONS:
            questions = bank.read_questions(bank.quiz_file(lesson))
            self.assertIn(len(questions), (4, 5), lesson.name)
            for question in questions:
                self.assertTrue(all(one.feedback for one in question.choices or [question]))

    def test_every_number_is_worked_out(self):
        for file in map(bank.quiz_file, LESSONS):
            numerical = [one for one in bank.read_questions(file) if not one.choices]
            sums = re.findall(r"(?m)^% check: (.*)", file.read_text())
            for question, working in zip(numerical, sums, strict=True):
                self.assertAlmostEqual(
                    eval(working, {}), float(question.number), msg=question.title
                )

    def test_neither_place_nor_length_gives_the_key_away(self):
        mixed = [one.mixed_choices() for one in self.whole_bank()[1] if one.choices]
        guesses = [[choices[0] for choices in mixed], [choices[-1] for choices in mixed]]
        guesses += [
            [pick(each, key=lambda one: len(one.text)) for each in mixed] for pick in (min, max)
        ]
        for guess in guesses:
            self.assertLess(sum(choice.is_right for choice in guess) / len(mixed), 0.4)

    def test_moodle_gets_the_same_key(self):
        lessons, questions = self.whole_bank()
        root = ElementTree.fromstring(moodle.moodle_xml(lessons))
        found = []
        for element in root.findall("question[questiontext]"):
            (right,) = element.findall("answer[@fraction='100']")
            answer = plain(right.findtext("text"))
            if element.get("type") == "numerical":
                margin = float(right.findtext("tolerance"))
                answer = (round(float(answer) - margin, 6), round(float(answer) + margin, 6))
            found.append((plain(element.findtext("questiontext/text")), answer))
        self.assertEqual(found, key_of(questions))
        categories = [text.text for text in root.findall("question/category/text")]
        self.assertEqual(len(categories), len(lessons))
        self.assertEqual(categories[-1], "$course$/top/CUDA Life/21 In//out <b>")

    def test_canvas_gets_the_same_key(self):
        if not canvas.text2qti_folder().is_dir():
            self.skipTest("./course quiz FILE.zip installs text2qti")
        lessons, questions = self.whole_bank()
        archive = zipfile.ZipFile(io.BytesIO(canvas.canvas_qti(lessons)))
        self.assertIn("imsmanifest.xml", archive.namelist())
        roots = [ElementTree.fromstring(archive.read(n)) for n in archive.namelist() if ".xml" in n]
        found = []
        for item in (item for root in roots for item in root.findall(".//{*}item")):
            (scored,) = item.findall(".//{*}respcondition[{*}setvar]")
            if low := scored.findtext(".//{*}vargte"):
                answer = (float(low), float(scored.findtext(".//{*}varlte")))
            else:
                label = f".//{{*}}response_label[@ident='{scored.findtext('.//{*}varequal')}']"
                answer = plain(item.find(label).findtext(".//{*}mattext"))
            found.append((plain(item.findtext(".//{*}mattext")), answer))
        self.assertEqual(found, key_of(questions))

    def test_a_number_that_canvas_cannot_get_is_named(self):
        with self.assertRaisesRegex(CourseError, "21: Question 1.*add a tolerance"):
            canvas.canvas_qti([(OWN, self.read("1. None?\n= 0\n"))])

    def test_a_file_from_windows_reads_like_a_clean_one(self):
        saved = "\ufeff" + self.AWKWARD.replace("\n", "  \r\n").replace("Title", "TITLE")
        saved = saved.replace("\na)", "\n  a)").replace("\n=", "\n\t=")
        self.assertEqual(self.read(saved), self.read(self.AWKWARD))

    def test_a_faulty_file_is_refused_with_its_line(self):
        for text, cause in (
            ("", "holds no question"),
            (b"1. Caf\xe9?\n= 1\n", "not UTF-8"),
            ("1. A?\n= 1\n2. B?\na) x\nb) y\n", "line 3: .*star"),
            ("1. A?\n*a) x\n*b) y\n", "line 1: .*star"),
            ("1. A?\n*a) x\nb) x\n", "line 1: .*twice"),
            ("1. A?\n= 1,500\n", "line 2: write a number"),
            ("1. A?\n*a) x\n= 1\n", "line 3: .*either"),
            ("a) x\n", "line 1: a question"),
            ("1. A?\nand more\n", "line 2: it must start"),
        ):
            with self.subTest(text), self.assertRaisesRegex(CourseError, cause):
                self.read(text)

    def test_the_command_replaces_only_its_own_file(self):
        file = self.folder / "bank.XML"
        for _ in range(2):
            self.assertIn("Wrote 9 questions", run("quiz", file, "--lessons", "03-04"))
        file.write_text("<quiz/>")
        for name, cause in ((file, "not written by"), (self.folder / "bank.txt", "must end in")):
            with self.assertRaisesRegex(CourseError, cause):
                run("quiz", name)
        self.assertEqual(file.read_text(), "<quiz/>")
