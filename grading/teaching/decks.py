"""A lesson's deck as Markdown: the one that was written for it, or a plain one from its page."""

import re
from pathlib import Path
from urllib.parse import unquote

from grading.lessons.manifest import Lesson
from grading.system import paths
from grading.system.errors import CourseError
from grading.teaching.sources import read_text

_FENCED = r"^```.*?^```[^\n]*$"
_CODE = re.compile(rf"{_FENCED}|`[^`\n]+`", re.DOTALL | re.MULTILINE)
_COMMENT = re.compile(rf"({_CODE.pattern})|<!--.*?-->", re.DOTALL | re.MULTILINE)
_NOTES = re.compile(
    r"^:{3,} *(?:notes|\{ *\.notes *\})[ :]*$.*?^:{3,} *$", re.DOTALL | re.MULTILINE | re.IGNORECASE
)
_NOTES_START = re.compile(r"^\s*:{3,}.*notes", re.MULTILINE | re.IGNORECASE)
_FIGURE = re.compile(r"!\[[^\]]*\]\(<?([^)]*?)>?(?: +\"[^)]*\")?\)")
_PAGE_PART = re.compile(rf"^#{{2,3}} +(?P<heading>[^\n]+)|{_FIGURE.pattern}", re.MULTILINE)


def slides_file(lesson: Lesson) -> Path:
    """Beside the solution, since the notes answer the questions that are put to the room."""
    return paths.SOLUTIONS / lesson.name / "slides.md"


def plain_deck(page: str, title: str) -> str:
    """A slide for each heading, and one more for each further figure under it."""
    slides: list[tuple[str, str]] = []
    for part in _PAGE_PART.finditer(re.sub(_FENCED, "", page, flags=re.DOTALL | re.MULTILINE)):
        if part["heading"]:
            title = part["heading"]
            slides.append((title, ""))
        elif slides and not slides[-1][1]:
            slides[-1] = (title, part[0])
        else:
            slides.append((title, part[0]))
    return "\n".join(f"## {heading}\n\n{figure}\n" for heading, figure in slides)


def without_notes(deck: str) -> str:
    """What the room may see."""
    return _NOTES.sub("", deck)


def deck_of(lesson: Lesson) -> str:
    """With its notes. Its figures are there, in the lesson's folder."""
    is_written = slides_file(lesson).exists()
    source = slides_file(lesson) if is_written else lesson.page
    if not source.exists():
        raise CourseError(
            f"{lesson.name} has neither {paths.shown(slides_file(lesson))} nor a README.md"
        )
    deck = _COMMENT.sub(lambda found: found[1] or "", read_text(source))
    if not is_written:
        deck = plain_deck(deck, lesson.title)
    for figure in _FIGURE.findall(_CODE.sub("", deck)):
        if not (lesson.folder / unquote(figure)).is_file():
            raise CourseError(
                f"{paths.shown(source)}: the figure {figure} is no file in "
                f"{paths.shown(lesson.folder)}"
            )
    # Notes that are not closed would be shown to the room, or swallow the next slide.
    runs_on = any(_NOTES_START.search(notes.partition("\n")[2]) for notes in _NOTES.findall(deck))
    if runs_on or _NOTES_START.search(without_notes(deck)):
        raise CourseError(
            f"{paths.shown(source)}: notes must start with a line '::: notes', and end with ':::'"
        )
    return deck
