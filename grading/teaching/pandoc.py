"""Has pandoc make a deck, and its speaker's notes, into pages that need no other file."""

import shutil
import subprocess
from functools import cache
from pathlib import Path

from grading.lessons.manifest import Lesson
from grading.setup.requirements import Requirement
from grading.system.errors import CourseError
from grading.teaching.decks import without_notes

PANDOC = Requirement(
    "pandoc", lambda: shutil.which("pandoc") is not None, "pandoc", "pandoc", "pandoc-cli"
)
_STYLES = Path(__file__).resolve().parent
# Text stays text: `<<<grid, block>>>` is no tag, and two dollar signs are no formula.
_MARKDOWN = (
    "markdown-raw_html-raw_tex-tex_math_dollars-citations-implicit_figures-smart"
    "-yaml_metadata_block-blank_before_header-blank_before_blockquote"
    "+lists_without_preceding_blankline"
)


@cache
def _embedding_flag() -> str:
    """Pandoc 2.19 renamed it."""
    usage = subprocess.run(["pandoc", "--help"], capture_output=True, text=True, check=False).stdout
    return "--embed-resources" if "--embed-resources" in usage else "--self-contained"


def _convert(lesson: Lesson, markdown: str, style: str, *options: str) -> bytes:
    finished = subprocess.run(
        [
            *("pandoc", f"--from={_MARKDOWN}", "--standalone", _embedding_flag(), *options),
            # With no wrapping, pandoc also leaves the widths of a table's columns to the browser.
            *("--wrap=none", "--columns=1000", f"--css={_STYLES / style}", "--metadata=lang:en"),
            f"--metadata=title:{lesson.name.partition('-')[0]}: {lesson.title}",
        ],
        input=markdown.encode(),
        cwd=lesson.folder if lesson.folder.is_dir() else None,
        capture_output=True,
        check=False,
    )
    if finished.returncode != 0:
        reason = finished.stderr.decode(errors="replace").strip()
        raise CourseError(f"pandoc could not make the slides of {lesson.name}: {reason}")
    return finished.stdout


def slides_page(lesson: Lesson, deck: str) -> bytes:
    """The notes are not even hidden in it, so that it can be given to students."""
    return _convert(lesson, without_notes(deck), "slides.css", "--to=dzslides", "--slide-level=2")


def notes_page(lesson: Lesson, deck: str) -> bytes:
    """Each slide with its notes, to print or to keep on a second screen."""
    return _convert(lesson, deck, "notes.css", "--to=html5", "--section-divs")
