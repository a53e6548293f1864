"""Reduces C++ to what renaming, reformatting and changing constants leave as it was."""

import re
import zlib
from dataclasses import dataclass

from grading.similarity.libraries import lex, run_hashes

# Names that a student cannot change: the language's, CUDA's and MPI's.
_FIXED = re.compile(
    r"if|else|for|while|do|switch|case|break|continue|return|struct|class|template|using|sizeof"
    r"|new|delete|this|\w+_cast|threadIdx|blockIdx|blockDim|gridDim|warpSize|dim3|min|max|swap"
    r"|mem(set|cpy)|CUDA_CHECK|(cuda|atomic)[A-Z]\w*|__\w+|MPI_\w+"
)
# These can be added or taken out with no thought.
_IGNORED = re.compile(
    r"[{}]|\+\+|--|::|std|const|constexpr|static|inline|__(restrict|forceinline)__"
)
_TELLING_WORDS = 6
_NAME, _NUMBER, _STRING = "name", "number", "string"
_ENDS_OPERAND = (_NAME, _NUMBER, ")", "]", "warpSize")
_SAME = {"-": "+", "and": "&&", "or": "||", "not": "!", "true": _NUMBER, "false": _NUMBER}


@dataclass(frozen=True)
class Code:
    """`places` has each token's offsets in `text`, and `hashes` the run that starts there."""

    text: str
    places: list[tuple[int, int]]
    symbols: list[int]
    hashes: list[int]
    comments: list[str]  # The words of those that are too long to be alike by chance.


def _symbol(kind: str, word: str, previous: str) -> str | None:
    if kind in ("Whitespace", "Comment", "Error") or _IGNORED.fullmatch(word):
        return None
    if kind == "String":
        return None if previous == _STRING else _STRING
    if kind == "Number":
        return _NUMBER
    if word in ("+", "-") and previous not in _ENDS_OPERAND:
        return None  # A sign is part of a constant.
    if word in _SAME:
        return _SAME[word]
    if kind == "Name" and not _FIXED.fullmatch(word):
        # `unsigned int x`, `auto x` and `x` are all one name.
        return None if previous == _NAME else _NAME
    return word


def read_code(text: str) -> Code:
    """The text need not compile."""
    places: list[tuple[int, int]] = []
    symbols, comments = [], []
    previous = ""
    for offset, kind, word in lex(text):
        if symbol := _symbol(kind, word, previous):
            places.append((offset, offset + len(word)))
            symbols.append(zlib.crc32(symbol.encode()))
            previous = symbol
        elif kind in ("Name", "String") and previous == kind.lower():
            places[-1] = (places[-1][0], offset + len(word))
        elif kind == "Comment" and (words := words_of(word)).count(" ") + 1 >= _TELLING_WORDS:
            comments.append(words)
    return Code(text, places, symbols, run_hashes(symbols), list(dict.fromkeys(comments)))


def words_of(text: str) -> str:
    """Without punctuation, so that a comment is the same however it is wrapped."""
    return " ".join(re.findall(r"\w+", text.lower()))
