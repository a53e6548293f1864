"""Brings the docs' timings into line with the recording: `python3 -m tests.figures`."""

from grading.system import paths
from grading.system.files import write_together
from tests.figures.pages import drifted_pages

pages = drifted_pages()
write_together({page: text.encode() for page, text in pages.items()})
for page in pages:
    print(f"Wrote {paths.shown(page)}. Read it: the words around a figure may no longer hold.")
