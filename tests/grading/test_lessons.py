"""What holds for every lesson: its starter, its TODOs, its solution and its page."""

import itertools
import re
import unittest

from answers import for_each, grade, skip_without_its_tools

from grading.lessons.manifest import load_course, load_lessons
from grading.lessons.starter import BEGIN, END, STARTER, read_source, starter_text
from grading.system import paths
from grading.toolchain.cuda_tools import find_cuda_tools
from grading.toolchain.harness import built_harness
from grading.toolchain.recipe import Flavour, build_worker
from grading.verdicts import report
from grading.verdicts.beside import Beside
from grading.verdicts.check import CheckOptions, check_lesson
from grading.verdicts.checkout import work_dir
from grading.verdicts.results import Status

LESSONS = load_lessons()
WITH_EXTRAS = [lesson for lesson in load_course() if not lesson.is_blank]
OF_LIFE = [lesson for lesson in WITH_EXTRAS if lesson.kind == "life"]
TODO = re.compile(r"// TODO (\d+)")
MARKER = re.compile("|".join(map(re.escape, (BEGIN, END, STARTER))))


def solved_through(solution, last_todo):
    """The file of a student who has done the TODOs up to this one."""
    lines, todo, in_solution = [], 0, False
    for line in solution.splitlines():
        if found := TODO.search(line):
            todo = int(found[1])
        if line.strip() in (BEGIN, END):
            in_solution = line.strip() == BEGIN
        elif STARTER in line:
            lines += [line.replace(STARTER, "")] if todo > last_todo else []
        elif not in_solution or todo <= last_todo:
            lines.append(line)
    return "\n".join(lines)


def is_warm_up(lesson):
    return lesson.kind == "program" and not lesson.needs_mpi


def each_lesson(lessons=WITH_EXTRAS):
    return for_each(lessons, lambda lesson: lesson.number)


@each_lesson()
class Starters(unittest.TestCase):
    def check(self, lesson):
        untouched = grade(lesson, "\ufeff" + starter_text(lesson).replace("\n", "\r\n"))
        self.assertEqual((untouched.status, untouched.points), (Status.NOT_STARTED, 0))
        self.assertRegex(report.full_report(lesson, untouched), r"\A.*TODO 1 at answer:\d+\Z")

        cuda = find_cuda_tools(built_harness())
        begun = "int main() {}\n" if is_warm_up(lesson) else "// Begun.\n"
        commented = grade(lesson, starter_text(lesson) + begun, cuda=cuda)
        self.assertEqual((commented.status, commented.points), (Status.FAILED, 0))
        self.assertEqual(commented.notes, [], "a starter compiles without a warning")
        self.assertNotEqual(getattr(commented.beside.get("nvcc"), "status", ""), "failed")


# A warm-up's TODOs add to one main(), so its solution has no part for each.
@each_lesson([lesson for lesson in WITH_EXTRAS if not is_warm_up(lesson)])
class EachTodoShowsProgress(unittest.TestCase):
    def check(self, lesson):
        solution = read_source(lesson.solution_file)
        todos = sorted({int(number) for number in TODO.findall(solution)})
        passed_before, points_before = set(), 0
        # After the last TODO the file is the solution, which `Solutions` grades.
        self.assertEqual(
            solved_through(solution, todos[-1]).splitlines(),
            [line for line in solution.splitlines() if not MARKER.search(line)],
        )
        for todo in todos[:-1]:
            result = grade(lesson, solved_through(solution, todo))
            passed = {check.title for check in result.checks if check.passed}
            own = {check.title for check in result.checks if f"TODO {todo}" in check.title}
            self.assertLessEqual(own, passed, f"after TODO {todo}:\n{result.feedback}")
            self.assertLess(passed_before, passed, f"after TODO {todo}:\n{result.feedback}")
            self.assertLess(len(passed), len(result.checks), "the next TODO has a check to gain")
            self.assertLessEqual(points_before, result.points)
            if result.status is Status.FAILED:
                self.assertRegex(result.next_todo, rf"^TODO {todo + 1} at answer:\d+$")
            passed_before, points_before = passed, result.points


@each_lesson()
class Solutions(unittest.TestCase):
    def check(self, lesson):
        skip_without_its_tools(lesson)
        harness = built_harness()
        options = CheckOptions(work_dir(lesson, "solution"), 2**64 - 1, find_cuda_tools(harness))
        result = check_lesson(harness, lesson, lesson.solution_file, options)
        self.assertTrue(result.all_passed, report.full_report(lesson, result))
        self.assertTrue(all(check.passed for check in result.checks), "the optional ones too")
        self.assertEqual(result.points, lesson.points)
        self.assertEqual([note for note in result.notes if "this picture" not in note], [])


@each_lesson([lesson for lesson in OF_LIFE if lesson.uses_cuda and not lesson.needs_nvcc])
class ChecksForAGpu(unittest.TestCase):
    """A GPU counts nothing, and neither does the emulator's fast build, which stands in for one."""

    def check(self, lesson):
        options = CheckOptions(work_dir(lesson, "stand-in"))
        grading = Beside(built_harness(), lesson, lesson.solution_file, options)
        verdict = grading.on_gpu(grading.build(Flavour.FAST))
        self.assertEqual(verdict.status, "passed", verdict.detail)


@for_each(list(itertools.pairwise(LESSONS)), lambda pair: pair[1].number)
class LastLessonsAnswer(unittest.TestCase):
    def check(self, pair):
        last, lesson = pair
        result = grade(lesson, read_source(last.solution_file))
        failed = [check for check in result.checks if not check.passed]
        self.assertEqual((result.status, result.points), (Status.FAILED, 0))
        if "wrap" not in last.edges:
            failed = [check for check in failed if check.name != "Torus"]
        # It lacks only the new idea, which may be a new ability such as the census.
        kinds = {check.kind for check in failed if not check.is_new or check.kind == "technique"}
        self.assertEqual(kinds - {"optional"}, {"technique"})


@each_lesson()
class Pages(unittest.TestCase):
    def check(self, lesson):
        page = (lesson.folder / "README.md").read_text()
        for todo in set(TODO.findall(starter_text(lesson))):
            self.assertIn(f"TODO {todo}", page)
        table = page.partition("| Share of the points |")[2].partition("\n\n")[0] + "\n"
        shares = re.findall(r"\| ([\d.]+)% \|\n", table)
        self.assertEqual(sum(map(float, shares)), 100)
        self.assertNotRegex(page, r"\d points|\| Points \|", "an instructor may change them")
        self.assertIn("Programming Massively Parallel Processors", page)
        self.assertRegex(page, r"!\[.+\]\(figures/")
        hints = (lesson.folder / "hints.md").read_text()
        self.assertEqual(re.findall(r"^## Hint (\d)", hints, re.MULTILINE), ["1", "2", "3"])


class OddFolder(unittest.TestCase):
    def test_nvcc_builds_in_a_folder_with_a_comma_in_its_name(self):
        harness = built_harness()
        if (cuda := find_cuda_tools(harness)).nvcc is None:
            self.skipTest("there is no nvcc")
        folder = work_dir(LESSONS[2], "with, a comma")
        build_worker(harness, LESSONS[2].solution_file, Flavour.GPU, folder, cuda=cuda)
        self.assertTrue((folder / "lesson.o").exists())


class Links(unittest.TestCase):
    def test_every_link_leads_somewhere(self):
        pages = [*paths.ROOT.glob("*.md"), *paths.ROOT.glob("docs/**/*.md")]
        for page in [*pages, *paths.LESSONS.glob("*/README.md")]:
            prose = re.sub(r"(?ms)^```.*?^```", "", page.read_text())
            for target, anchor in re.findall(r"\]\(([^):#\s]*)#?([\w-]*)\)", prose):
                with self.subTest(page=str(page), link=f"{target}#{anchor}"):
                    linked = page.parent / target if target else page
                    self.assertTrue(linked.exists())
                    if anchor:
                        titles = re.findall(r"^#+ (.*)", linked.read_text().lower(), re.MULTILINE)
                        slugs = [re.sub(r"[^\w -]", "", one).replace(" ", "-") for one in titles]
                        self.assertIn(anchor, slugs)
