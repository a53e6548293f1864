"""Pygments and copydetect, which are installed and imported on first use."""

import functools
import importlib
import importlib.util
import sys
from array import array
from collections.abc import Iterator, Sequence
from typing import Any

from grading.setup import similarity_wheels
from grading.system.errors import CourseError

# A match is at least this many tokens in a row: a short statement.
RUN = 12
# Winnowing keeps a fingerprint of every match that is RUN + _WINDOW - 1 tokens long.
_WINDOW = 4


@functools.cache
def copydetect() -> Any:
    """Its module of fingerprinting functions."""
    folder = similarity_wheels.install()
    sys.path.insert(0, str(folder))
    try:
        if spec := importlib.util.find_spec("copydetect"):
            # Its __init__ is not run, since that imports Matplotlib for a report that we don't use.
            sys.modules.setdefault("copydetect", importlib.util.module_from_spec(spec))
        return importlib.import_module("copydetect.utils")
    except ImportError as error:
        raise CourseError(f"copydetect does not load ({error}). Delete {folder}") from error


@functools.cache
def _lexer() -> Any:
    """Pygments' C lexer, less its search for functions, which layout sways and junk makes slow."""
    copydetect()
    kinds = importlib.import_module("pygments.token")
    base = importlib.import_module("pygments.lexers.c_cpp").CFamilyLexer
    rules = [
        (r"[\s\\]+|#[ \t]*(?:include|pragma).*", kinds.Whitespace),
        (r"//.*|/\*[\s\S]*?(?:\*/|\Z)", kinds.Comment),
        (r"(?!(?:[LuU]|u8)[\"'])[^\W\d]\w*", kinds.Name),
        # Or `x-1` would hold a negative number, where `x - 1` does not.
        (r"\+\+|--|->|::|&&|\|\||<<|>>|[=!<>]=|[-;{}(),\[\]]", kinds.Operator),
        importlib.import_module("pygments.lexer").include("statements"),
    ]
    lexer = type(base)("FlatLexer", (base,), {"tokens": {"root": rules}})
    # Or `size_t` would be no name, and an alias for it would change every line that has one.
    return lexer(
        **{f"{types}highlighting": False for types in ("stdlib", "c99", "c11", "platform")}
    )


def lex(text: str) -> Iterator[tuple[int, str, str]]:
    """Each token's offset, kind and text. Kinds are such as `Name`, `Number` and `Comment`."""
    for offset, kind, word in _lexer().get_tokens_unprocessed(text):
        yield offset, kind[1] if kind[0] in ("Literal", "Text") and kind[1:] else kind[0], word


def run_hashes(symbols: Sequence[int]) -> list[int]:
    """A hash of the RUN tokens that start at each token."""
    # A tuple of numbers has the same hash in every process, and a string does not.
    return list(copydetect().hashed_kgrams(tuple(symbols), RUN).tolist())


def winnowed(hashes: "array[int]") -> set[int]:
    """A sample of the hashes, chosen so that two files pick the same ones from a shared passage."""
    return set(copydetect().winnow(copydetect().np.array(hashes), _WINDOW)[0].tolist())


def covered(starts: Sequence[int]) -> set[int]:
    """The tokens in the runs that start at these."""
    slices = copydetect().get_copied_slices(starts, RUN).T.tolist()
    return {token for start, end in slices for token in range(start, end)}
