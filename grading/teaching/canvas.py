"""Has text2qti write the questions as a QTI archive, which Canvas imports as one quiz."""

import io
import os
import re
import subprocess
import sys
import zipfile
from pathlib import Path
from string import ascii_lowercase

from grading.setup import user_folder
from grading.setup.wheels import install_into
from grading.system.errors import CourseError
from grading.teaching.bank import Bank, Question, as_html

COMMENT = b"Written by ./course quiz"
_VERSION = "0.8.0"
_LEAST_NUMBER = 0.0001
# Its own command would ask questions, and leave a settings file in the user's home.
_CONVERT = """
import sys
from text2qti.config import Config
from text2qti.err import Text2qtiError
from text2qti.qti import QTI
from text2qti.quiz import Quiz
try:
    quiz = Quiz(sys.stdin.buffer.read().decode(), config=Config())
    sys.stdout.buffer.write(QTI(quiz).zip_bytes())
except Text2qtiError as error:
    sys.exit(str(error))
"""


def text2qti_folder() -> Path:
    """Where it is installed, or will be."""
    return user_folder.activate() / f"text2qti-{_VERSION}"


def install_text2qti() -> Path:
    """The folder appears whole, or not at all."""
    folder = text2qti_folder()
    if not folder.is_dir():
        install_into(folder, "text2qti", [f"text2qti=={_VERSION}"])
    return folder


def _literal(text: str) -> str:
    """text2qti reads Markdown and LaTeX, to which a star or a dollar sign would mean something."""
    return re.sub(r"""[][\\`*_{}$#+!|"'.:~^-]""", lambda sign: f"&#{ord(sign[0])};", as_html(text))


def _lines(name: str, question: Question) -> list[str]:
    lines = [f"Title: {name}", f"1. {_literal(question.text)}"]
    if question.feedback:
        lines.append(f"... {_literal(question.feedback)}")
    for letter, choice in zip(ascii_lowercase, question.mixed_choices(), strict=False):
        lines.append(f"{'*' * choice.is_right}{letter}) {_literal(choice.text)}")
        if choice.feedback:
            lines.append(f"... {_literal(choice.feedback)}")
    if question.number is not None:
        if abs(abs(question.number) - question.tolerance) < _LEAST_NUMBER:
            raise CourseError(
                f'text2qti cannot write "{name}", whose answer or its margin ends within '
                f"{_LEAST_NUMBER} of 0; add a tolerance, or change the unit"
            )
        lines.append(f"= {question.number:f} +- {question.tolerance:f}")
    return lines


def canvas_qti(bank: Bank) -> bytes:
    """For Import Course Content."""
    first, last = bank[0][0], bank[-1][0]
    title = f"{first.number} {first.title}" if first == last else f"{first.number} to {last.number}"
    lines = [f"Quiz title: CUDA Life {title}", "Shuffle answers: true"]
    for lesson, questions in bank:
        for question in questions:
            lines += ["", *_lines(f"{lesson.number}: {question.title}", question)]
    converter = subprocess.run(
        [sys.executable, "-c", _CONVERT],
        input="\n".join(lines).encode(),
        env=os.environ | {"PYTHONPATH": str(install_text2qti())},
        capture_output=True,
        check=False,
    )
    if converter.returncode != 0:
        reason = converter.stderr.decode(errors="replace").strip().rpartition("\n")[2]
        raise CourseError(f"text2qti refused the questions: {reason}")
    packed = io.BytesIO(converter.stdout)
    with zipfile.ZipFile(packed, "a") as archive:
        archive.comment = COMMENT
    return packed.getvalue()
