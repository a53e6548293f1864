"""An answer that the source executor cannot run is graded from nvcc's PTX."""

from answers import grade, lines_named
from class_support import GradingTest, real_lesson, skip_without_sandbox
from exec_support import skip_without_nvcc, without_nvcc

from grading.verdicts.results import Status

LESSON = real_lesson(3)
NAME = f"lessons/{LESSON.name}/{LESSON.file}"
SOLUTION = LESSON.solution_file.read_text()
IN_PTX = SOLUTION.replace(
    "return neighbours;", 'asm("add.s32 %0, %0, 0;" : "+r"(neighbours)); return neighbours;'
)
UNGUARDED = IN_PTX.replace("y >= layout.height) return;", "0) return;")


class BeyondTheLessons(GradingTest):
    def setUp(self):
        skip_without_nvcc(self)
        super().setUp()

    def test_a_right_answer_earns_full_marks_and_says_how(self):
        result = grade(LESSON, f"#include <cooperative_groups.h>\n{IN_PTX}")
        self.assertEqual((result.status, result.points), (Status.PASSED, LESSON.points))
        self.assertIn(f"PTX of nvcc {result.nvcc}.", result.notes[-1])

    def test_what_nvcc_adds_is_not_counted_against_a_budget(self):
        zeros = "struct Zeros { __device__ Zeros() {} struct { int a[8]; } parts[24] = {}; } zeros;"
        loads = [
            grade(LESSON, IN_PTX.replace("asm(", f"{more} asm(")).counts["global loads a cell"]
            for more in ("", zeros)
        ]
        self.assertEqual(loads[0], loads[1])

    def test_a_mistake_is_shown_at_its_line(self):
        result = grade(LESSON, UNGUARDED, stops_at_first_loss=True)
        self.assertEqual(result.cause, "out-of-bounds")
        self.assertIn("[", "".join(lines_named(result.feedback, UNGUARDED)))

    def test_nvcc_has_the_last_word_on_what_compiles(self):
        # The source executor's headers have no such function, and no list of names foresees it.
        legal = SOLUTION.replace("int neighbours = 0;", "int neighbours = int(erfinvf(0.0f));")
        self.assertEqual(grade(LESSON, legal).status, Status.PASSED)
        refused = grade(
            LESSON, SOLUTION.replace("int neighbours = 0;", "int neighbours = erfinvv(0);")
        )
        self.assertEqual(
            (refused.status, refused.cause), (Status.DOES_NOT_COMPILE, "compile-error")
        )

    def test_what_neither_executor_has_stays_unsupported(self):
        result = grade(LESSON, IN_PTX.replace("add.s32 %0, %0, 0;", "pmevent 1;"))
        self.assertEqual((result.status, result.points), (Status.UNSUPPORTED, None))
        self.assertIn("pmevent", result.feedback)

    def test_a_blank_for_want_of_nvcc_is_graded_in_the_sandbox_once_it_is_there(self):
        skip_without_sandbox(self)
        self.hand_in("ada", {NAME: IN_PTX})
        row = self.grade("--lessons", "03", env=without_nvcc(self))["ada"]
        self.assertEqual(row[LESSON.name], "")
        self.assertIn("./course setup --with nvcc", self.feedback("ada"))
        self.assert_points(self.grade()["ada"], 3, 1)
