"""Reads a lesson's quiz questions. The file's form is a part of text2qti's."""

import html
import random
import re
from dataclasses import dataclass, field
from decimal import Decimal
from pathlib import Path
from string import ascii_lowercase

from grading.lessons.manifest import Lesson
from grading.system import paths
from grading.system.errors import CourseError
from grading.teaching.sources import read_text

_LINE = re.compile(
    r"(?:(?P<title>title:)|(?P<question>\d+\.\s)|(?P<choice>\*?[a-z]\))|(?P<feedback>\.\.\.)"
    r"|(?P<number>=))\s*(?P<text>\S.*)",
    re.IGNORECASE,
)
_NUMBER = re.compile(r"(-?\d+(?:\.\d+)?)(?:\s*(?:\+-|±)\s*(\d+(?:\.\d+)?))?")
_INDENTED = re.compile(r"\s+(\*?[a-z]\)\s|\.\.\.|title:|=\s*-?[\d.]+\s*($|\+-|±))", re.IGNORECASE)
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\ufffe\uffff]")


@dataclass
class Choice:
    """One option, and what is said to a student who picks it."""

    text: str
    is_right: bool
    feedback: str = ""


@dataclass
class Question:
    """It has either choices, or a number for its answer."""

    title: str
    text: str = ""
    feedback: str = ""
    choices: list[Choice] = field(default_factory=list)
    number: Decimal | None = None
    tolerance: Decimal = Decimal(0)

    def mixed_choices(self) -> list[Choice]:
        """The same in every export. A quiz that does not shuffle must not give the key away."""
        return random.Random(self.text).sample(self.choices, len(self.choices))


Bank = list[tuple[Lesson, list[Question]]]


def quiz_file(lesson: Lesson) -> Path:
    """Beside the solution, so that it never enters a handout."""
    return paths.SOLUTIONS / lesson.name / "quiz.txt"


def as_html(text: str) -> str:
    """Backticks mark code. All else is text."""
    return re.sub(r"`([^`]+)`", r"<code>\1</code>", html.escape(text, quote=False))


def _entries(text: str) -> list[tuple[int, str]]:
    """Each with the number of its first line. An indented line continues the one before."""
    entries: list[tuple[int, str]] = []
    for number, line in enumerate(text.split("\n"), 1):
        if not line.strip() or line.startswith("%"):
            continue
        # An indented choice or answer is read as one: as more text, it would be lost unseen.
        if line[0].isspace() and entries and not _INDENTED.match(line):
            entries[-1] = (entries[-1][0], f"{entries[-1][1]} {line.strip()}")
        else:
            entries.append((number, line.strip()))
    return entries


def _add(question: Question, entry: re.Match[str]) -> None:
    text = entry["text"]
    if entry["question"]:
        question.text = text
    elif not question.text:
        raise ValueError("a question, such as '1. Why?', must come before this")
    elif entry["feedback"]:
        about = question.choices[-1] if question.choices else question
        about.feedback = f"{about.feedback} {text}".strip()
    elif question.number is not None or (entry["number"] and question.choices):
        raise ValueError("a question has either choices or one number")
    elif entry["choice"]:
        question.choices.append(Choice(text, is_right=entry["choice"].startswith("*")))
    elif number := _NUMBER.fullmatch(text):
        question.number, question.tolerance = Decimal(number[1]), Decimal(number[2] or 0)
    else:
        raise ValueError(f"write a number as 1200 or 2.5 +- 0.1, unlike {text!r}")


def _check(question: Question) -> None:
    if question.number is not None:
        return
    if len(question.choices) < 2 or sum(choice.is_right for choice in question.choices) != 1:
        raise ValueError("a question needs a number, or choices of which just one has a star")
    if len(question.choices) > len(ascii_lowercase):
        raise ValueError("a question has at most 26 choices")
    if len({choice.text for choice in question.choices}) < len(question.choices):
        raise ValueError("this question has the same choice twice")


def read_questions(path: Path) -> list[Question]:
    """All of them, or an error that names the line."""
    found: list[tuple[int, Question]] = []
    line = 0
    try:
        for line, text in _entries(read_text(path)):
            if _CONTROL.search(text):
                raise ValueError("it holds a control character; save the file as plain UTF-8")
            if not (entry := _LINE.fullmatch(text)):
                raise ValueError(
                    "it must start with Title:, 1., a), *a), ..., = or %, or be indented"
                )
            if entry["title"]:
                found.append((line, Question(entry["text"])))
                continue
            if not found or (entry["question"] and found[-1][1].text):
                found.append((line, Question(f"Question {len(found) + 1}")))
            _add(found[-1][1], entry)
        for line, question in found:  # noqa: B007 - the message below names the line.
            _check(question)
    except ValueError as error:
        raise CourseError(f"{paths.shown(path)}, line {line}: {error}") from error
    if not found:
        raise CourseError(f"{paths.shown(path)} holds no question")
    return [question for _, question in found]
