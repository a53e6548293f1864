"""What the notebook's cells call. `tests/notebook` runs the notebook itself."""

import contextlib
import io
import re
import unittest
from unittest import mock

from life_program import LifeTestCase

from grading.lessons.manifest import find_lesson, load_lessons
from grading.lessons.starter import starter_text
from grading.notebook import Draft, Timings, World
from grading.notebook.functions import with_functions_replaced
from grading.notebook.programs import CellError
from grading.system import paths
from grading.system.errors import CourseError
from grading.toolchain.cuda_tools import CudaTools

SOURCE = """\
// twice(x) { is only a comment.
int twice(int x) { return 0; }
int pick(int x) { return x; }
int pick(char x) { return x; }
struct Life {
  void step() const override {
    if (twice(1)) { puts("}"); }
  }
};
"""


def printed_by(action):
    with contextlib.redirect_stdout(io.StringIO()) as output:
        action()
    return output.getvalue()


class FunctionsTest(unittest.TestCase):
    def replaced(self, cell):
        return with_functions_replaced(SOURCE, cell, shown_as="life.cu")

    def test_only_the_named_functions_change(self):
        cell = "void step() { go('{'); }  // }\n\n__device__ int twice(int x)\n{ return 2 * x; }\n"
        lines = SOURCE.splitlines()
        lines[5:8] = ["void step() { go('{'); }"]
        lines[1:2] = ["__device__ int twice(int x)", "{ return 2 * x; }"]
        self.assertEqual(self.replaced(cell).splitlines(), lines)
        self.assertEqual(self.replaced(""), SOURCE)

    def test_a_whole_file_replaces_everything(self):
        cell = "#include <vector>\nauto make_simulation(const Config& config) { return 0; }\n"
        self.assertEqual(self.replaced(cell), cell)

    def test_nothing_typed_is_silently_dropped(self):
        for cell, cause in (
            ("int twise(int x) { return 1; }", "life.cu has no functions called twise"),
            ("int pick(int x) { return 1; }", "has 2 functions called pick"),
            ("int n = 3;\nint twice(int x) { return n; }", "`int n = 3;` is outside any function"),
            ("int twice(int x) { if (x) { return 1; }", "opens twice is never closed"),
        ):
            with self.subTest(cell), self.assertRaisesRegex(CourseError, cause):
                self.replaced(cell)


class TimingsTest(unittest.TestCase):
    def test_only_the_timed_rows_of_the_first_table_count(self):
        page = (
            "Words.\n\n| Lesson | Set-up ms | Generation ms |\n|---|--:|--:|\n"
            "| 01 [1] | 9 | 1200 |\n| 03 | needs a GPU |\n| 05 | 8 | 0.25 |\n\n| 07 | 1 | 2 |\n"
        )
        self.assertEqual(Timings.read(page).milliseconds, {"01 [1]": 1200, "05": 0.25})


class WorldTest(LifeTestCase):
    def setUp(self):
        self.need("giflib")
        super().setUp()

    def test_runs_continue_under_the_worlds_own_rule_and_edges(self):
        soup = "run --random 0.4 --size 30x20 --edges wrap --rule B36/S23 --generations"
        world = World(random=0.4, size="30x20", edges="wrap", rule="B36/S23")
        world.run(7, every=3, heat_map=False)
        world.step()
        self.assertEqual(world.generation, 8)
        self.assertEqual(world.population, int(self.output_of(f"{soup} 8").split()[-1]))
        world.reset()
        self.assertEqual(world.generation, 0)
        self.assertEqual(world.population, int(self.output_of(f"{soup} 0").split()[-1]))

    def test_an_error_is_plain_and_the_world_stays(self):
        with self.assertRaisesRegex(CellError, 'the drawing\'s line 2: "Y" is not a cell'):
            World("\n  0 X\n  Y 0\n  ")
        world = World("X X X", size="5x5")
        with self.assertRaisesRegex(CellError, "--scale takes"):
            world.run(1, scale=0)
        self.assertEqual((world.generation, world.population), (0, 3))


class DraftTest(LifeTestCase):
    """In a checkout of its own, since no test may touch a student's files."""

    def setUp(self):
        self.need("giflib")
        super().setUp()
        self.lesson = find_lesson(load_lessons(), "04")
        self.work = starter_text(self.lesson) + "// The student's own work.\n"
        for patch in (
            mock.patch.object(paths, "LESSONS", self.folder / "lessons"),
            mock.patch("grading.lessons.backups.FOLDER", self.folder / "backups"),
            mock.patch("grading.notebook.draft.work_dir", return_value=self.folder / "work"),
            # nvcc would only add time.
            mock.patch("grading.notebook.draft.find_cuda_tools", return_value=CudaTools()),
        ):
            patch.start()
            self.addCleanup(patch.stop)
        self.lesson.folder.mkdir(parents=True)
        self.lesson.student_file.write_text(self.work)

    def draft(self, rule):
        return Draft(4, f"__device__ Cell next_state(Cell alive, int neighbours) {{ {rule} }}")

    def test_the_cells_code_is_what_is_graded_and_run(self):
        draft = self.draft("return neighbours == 1;")
        self.assertRegex(printed_by(draft.grade), r"FAIL")
        world = World("X", size="5x5")
        self.assertIn("(draft)", world.step(engine=draft).caption)
        self.assertEqual(world.population, 8)
        self.assertEqual(self.lesson.student_file.read_text(), self.work)

    def test_what_a_kernel_prints_is_shown_even_with_no_line_end(self):
        draft = self.draft('printf("%d;", alive); return 0;')
        self.assertEqual(printed_by(lambda: World("X", size="1x1").step(engine=draft)), "1;")

    def test_a_draft_that_does_not_compile_names_a_line_that_show_prints(self):
        draft = self.draft("return nieghbours;")
        line = re.search(r"draft:(\d+)", printed_by(draft.grade))[1]
        self.assertRegex(printed_by(draft.show), rf"(?m)^ *{line} .*nieghbours")
        with self.assertRaisesRegex(CellError, r"draft\.grade\(\) says why"):
            World("X").step(engine=draft)

    def test_keep_backs_up_each_file_that_it_replaces(self):
        first = self.draft("return 0;")
        self.lesson.student_file.write_text(later := f"{self.work}// Typed after the cell ran.\n")
        printed_by(first.keep)
        kept = self.lesson.student_file.read_text()
        self.assertRegex(kept, r"(?s)\{ return 0; \}.*Typed after the cell ran")
        printed_by(self.draft("return 1;").keep)
        backups = {path.read_text() for path in self.folder.glob("backups/before-notebook/*/*")}
        self.assertEqual(backups, {later, kept})
