"""Runs every cell of the notebook, and checks what they show. Needs `.ci/requirements.txt`.

Usage: execute.py RESULT.ipynb     The result is the notebook with its outputs, to look at.
"""

import base64
import io
import re
import sys
import unittest
from pathlib import Path

import nbformat
from nbclient import NotebookClient
from PIL import Image

ROOT = Path(__file__).resolve().parents[2]
NOTEBOOK = ROOT / "docs/notebook.ipynb"
RESULT = Path(sys.argv.pop())


def lesson_files():
    return {path: path.read_bytes() for path in (ROOT / "lessons").rglob("*") if path.is_file()}


class NotebookTest(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.lessons_before = lesson_files()
        notebook = nbformat.read(NOTEBOOK, as_version=4)
        NotebookClient(notebook, timeout=1800).execute(cwd=NOTEBOOK.parent)
        nbformat.write(notebook, RESULT)
        cls.outputs = {cell.id: cell.get("outputs") for cell in notebook.cells}

    def shown(self, cell, kind):
        (data,) = (out.data[kind] for out in self.outputs[cell] if kind in out.get("data", ()))
        return data

    def animation(self, cell):
        encoded = re.search(r'base64,([^"]+)', self.shown(cell, "text/html"))[1]
        return Image.open(io.BytesIO(base64.b64decode(encoded)))

    def pixels(self, cell, frame):
        animation = self.animation(cell)
        animation.seek(frame)
        return animation.convert("RGB").tobytes()

    def test_the_lessons_are_as_they_were(self):
        self.assertEqual(lesson_files(), self.lessons_before)

    def test_it_is_committed_without_outputs(self):
        cells = nbformat.read(NOTEBOOK, as_version=4).cells
        self.assertEqual([cell.id for cell in cells if cell.get("outputs")], [])

    def test_the_draft_is_right_but_branches(self):
        printed = "".join(output.text for output in self.outputs["grade"])
        self.assertRegex(printed, r"04-branchless-rules +\d of \d checks pass")
        self.assertRegex(printed, r"FAIL .*(branch|path)")

    def test_the_populations_are_gollys(self):
        for cell, state, frames in (
            ("world", "generation 0, population 5", 1),
            ("run", "generation 40, population 33; ran 04-branchless-rules (draft)", 41),
            ("continue", "generation 70, population 53", 31),
            ("heat-map", "generation 70, population 53", 1),
            ("step", "generation 71, population 60", 1),
            ("reset", "generation 0, population 5", 1),
        ):
            with self.subTest(cell):
                self.assertIn(state, self.shown(cell, "text/plain"))
                self.assertEqual(self.animation(cell).n_frames, frames)

    def test_each_picture_starts_where_it_should(self):
        self.assertEqual(self.pixels("run", 0), self.pixels("world", 0))
        self.assertEqual(self.pixels("continue", 0), self.pixels("run", 40))
        self.assertEqual(self.pixels("reset", 0), self.pixels("world", 0))

    def test_the_heat_map_has_a_legend_below_the_board(self):
        self.assertGreater(self.animation("heat-map").height, self.animation("world").height)

    def test_the_drafts_pictures_are_inline(self):
        frame = self.shown("profile", "text/html")
        self.assertRegex(frame, r"(?s)\A<iframe srcdoc=.*Kernel step_kernel.*Lanes through time")

    def test_both_tables_are_plotted(self):
        for cell in ("plot-measured", "plot-recorded"):
            self.assertTrue(base64.b64decode(self.shown(cell, "image/png")).startswith(b"\x89PNG"))
        self.assertIn("bit-packed CPU engine", self.shown("measure", "text/markdown"))
        self.assertIn("Recorded on an H100", self.shown("plot-recorded", "text/markdown"))


if __name__ == "__main__":
    unittest.main()
