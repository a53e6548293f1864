"""Written answers: which files count as such, and the names that they are kept under."""

import re
from pathlib import PurePath

from grading.classroom.entries import MEBIBYTE

LARGEST_DOCUMENT = 32 * MEBIBYTE

_DOCUMENTS = {".md", ".txt", ".pdf", ".doc", ".docx", ".odt", ".rtf", ".pages", ".tex", ".ipynb"}
# Canvas and Moodle deliver typed text as a page. A browser would run its scripts.
_PAGES = {".html", ".htm"}


def is_written_answer(path: PurePath) -> bool:
    """Any document, and a photograph or any other file that is called `answers`."""
    suffix = path.suffix.lower()
    is_called_so = re.match(r"answers?\b", path.name.replace("_", " "), re.IGNORECASE) is not None
    return suffix in _DOCUMENTS | _PAGES or (is_called_so and not path.name.endswith("~"))


def kept_name(path: PurePath, copy: int = 1) -> str:
    """Safe in a path and a link, and safe to open. `copy` tells namesakes apart."""
    stem = re.sub(r"[^\w.-]+", "_", path.stem).strip("._-")[:50] or "answers"
    suffix = re.sub(r"[^\w.]", "_", path.suffix.lower()[:12])
    is_inert = suffix in _DOCUMENTS | {".png", ".jpg", ".jpeg", ".heic", ".csv", ".xlsx"}
    return f"{stem}{f'-{copy}' if copy > 1 else ''}{suffix}{'' if is_inert else '.txt'}"
