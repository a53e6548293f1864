"""`./course starters`, as an instructor who edits a solution uses it."""

import errno
import os
from unittest import mock

from class_support import FolderTest, read_tree, real_lesson, write_tree
from student_desk import DeskTest

from grading.system.files import write_together


class Starters(DeskTest):
    def edit_solution(self, comment):
        lesson = real_lesson(1)
        text = f"{lesson.solution_file.read_text()}// {comment}\n"
        write_tree(self.folder, {f"solutions/{lesson.name}/{lesson.file}": text})

    def test_it_replaces_its_own_output_but_never_work(self):
        self.hand_out(1)
        for comment in ("First edit.", "Second edit."):
            self.edit_solution(comment)
            self.student("starters", "--check", status=1)
            self.student("starters")
            self.assertTrue(self.file(1).read_text().endswith(f"// {comment}\n"))
        self.student("starters", "--check")
        self.file(1).write_text("my work")
        self.student("starters", status=1)
        self.assertEqual(self.file(1).read_text(), "my work")


class WritingTogether(FolderTest):
    def test_a_disk_that_fills_at_the_second_file_changes_neither(self):
        before = read_tree(write_tree(self.folder, {"a": "old", "b": "old"}))
        full = OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
        with (
            mock.patch("os.fsync", side_effect=[None, full]),
            self.assertRaises(OSError) as failure,
        ):
            write_together({self.folder / name: b"new" for name in "ab"})
        self.assertEqual(read_tree(self.folder), before)
        self.assertEqual(failure.exception.filename, str(self.folder / "b"))
