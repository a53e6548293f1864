"""Finds what a student wrote for each of a lesson's questions."""

import hashlib
import html
import re
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

from grading.classroom.written import is_written_answer
from grading.lessons.manifest import Lesson
from grading.lessons.questions import Question, claims_in

_LARGEST_TEXT = 1 << 20
# `## 2`, `Question 2`, `Q2`, `2.`, `2)` or `2a = ...`, but not `2.5 ms` or `2 blocks`.
_START = re.compile(
    r"[-+*_>|( \t]*(?:(?:#+[ *]*(?:question *|q)?|question *|q)(\d\d?)(?!\d|\.\d)"
    r"|(\d\d?)(?:[.):](?!\d)|[a-z][*_ ]*[=:).|≈]))",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Response:
    """`numbers` says which of the key's are right. `version` changes when the answer does."""

    text: str
    numbers: str
    files: list[Path]
    version: str


def _documents(folder: Path) -> list[Path]:
    """Of several uploads, `grade` keeps the latest under the shortest name."""
    files = (file for file in folder.rglob("*") if is_written_answer(file) and file.is_file())
    return sorted(files, key=lambda file: (file.stem != "answers", len(file.name), file))


def _text_of(file: Path) -> str | None:
    if file.suffix not in (".md", ".txt", ".tex") or file.stat().st_size > _LARGEST_TEXT:
        return None
    text = file.read_text("utf-8-sig", "replace")
    if file.name.endswith((".html.txt", ".htm.txt")):
        lines = re.sub(r"(?i)<(br|/p|/li|/div|/h\d)\b[^<>]*>", "\n", text)
        text = html.unescape(re.sub(r"<[^<>]*>", "", lines))
    return None if "\0" in text else text


def _by_question(text: str, numbers: Collection[int]) -> dict[int, str]:
    """With headings, a numbered list below one is a part of that answer."""
    starts = [(line, _START.match(line)) for line in text.splitlines()]
    has_headings = any(found and found[1] for _, found in starts)
    parts: dict[int, list[str]] = {}
    current = 0
    for line, found in starts:
        label = found and (found[1] if has_headings else found[2])
        if label and int(label) in numbers:
            current = int(label)
        parts.setdefault(current, []).append(line)
    return {number: "\n".join(lines).strip() for number, lines in parts.items()}


def _checked(question: Question, claims: dict[str, str]) -> str:
    words = {True: "right", False: "wrong", None: "not a number"}
    typed = ((key, claims.get(key.label)) for key in question.keys)
    return "; ".join(
        f"{key.label} {words[key.accepts(claim)] if claim else 'not found'}" for key, claim in typed
    )


def responses(
    folder: Path | None, lesson: Lesson, questions: list[Question], *, is_only_lesson: bool
) -> list[Response]:
    """One for each question. `folder` is the student's in a results folder."""
    own = _documents(folder / "lessons" / lesson.name) if folder else []
    loose = _documents(folder / "written") if folder else []
    texts = {file: _text_of(file) for file in (*own, *loose)}
    main, text = next(((file, text) for file, text in texts.items() if text), (None, ""))
    others = hashlib.sha256()
    for file in texts:
        others.update(b"" if file == main else file.read_bytes())
    # In a file for several lessons, 1a could be any lesson's.
    is_its_own = is_only_lesson or main in own
    parts = _by_question(text, [each.number for each in questions]) if is_its_own else {}
    claims = claims_in(text) if is_its_own else {}
    found = []
    for question in questions:
        answer, version = parts.get(question.number) or text.strip(), others.copy()
        version.update(answer.encode())
        if text.strip() and question.number not in parts:
            answer = f"(no part is marked {question.number}, so this is the whole file)\n{answer}"
        numbers = _checked(question, claims) if text and is_its_own else ""
        # The letter keeps a spreadsheet from reading it as a number.
        found.append(Response(answer, numbers, list(texts), f"v{version.hexdigest()[:8]}"))
    return found
