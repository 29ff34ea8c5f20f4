"""Split a message into the words that are searched."""

from collections.abc import Iterator
from functools import lru_cache
from itertools import filterfalse, pairwise
from typing import NamedTuple

import Stemmer

from ticketknn.text.masks import DIGIT
from ticketknn.text.regex import Regex
from ticketknn.text.sieve import Sieve
from ticketknn.text.times import CLOCK, NAMED_DATE, NAMED_TIME, NUMERIC_DATE, NUMERIC_TIME

STOP_WORDS = frozenset(
    "a an and are as at be been but by do for from had has have i if in is it its of on or our "  # noqa: SIM905
    "s so t that the their then there these they this to was we were which will with you "
    "的 了 是 在 和 与 也 就".split()
)

IDEOGRAPHS = "\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
"""These scripts are searched by characters and pairs of characters, as they have no spaces."""
_LETTERS = "\u00c0-\u024f\u0370-\u1fff"

PLACEHOLDER = Regex(r"<[a-z]{2,10}>", example="<num>")
TOKEN = Regex(
    rf"[{IDEOGRAPHS}]|[\w{_LETTERS}]{{1,80}}+(?:(?:\.|::)[A-Za-z_]\w{{0,80}}+){{0,12}}",
    example="java.io.IOException",
)
JOINT = Regex(r"\.|::", example="std::fs")
PART = Regex(
    rf"[A-Z]{{1,80}}(?![a-z{_LETTERS}])\d*|[A-Z]?[a-z{_LETTERS}]+\d*|\d+|[{IDEOGRAPHS}]",
    example="IO",
)
NUMERIC_TIMESTAMP = Regex(
    rf"(?=\d)(?<!\d)(?:{NUMERIC_TIME}|{NUMERIC_DATE}|(?<![A-Za-z]:){CLOCK}|\d{{8,}}+(?:[._-]\d+)?)",
    example="1700000000",
)
TIMESTAMP = Regex(
    rf"\b(?:{NAMED_TIME}|{NAMED_DATE})|{NUMERIC_TIMESTAMP.source}", example="Jan 2 03:04"
)
NUMBERED = Regex(r"(?<![\w.:-])(?=[A-Za-z_.:-]{0,80}+\d)[\w.:-]{1,120}+", example="lexer.rs:746")

_TIMESTAMPS = Sieve([(NAMED_DATE, TIMESTAMP), (NUMERIC_TIMESTAMP.source, NUMERIC_TIMESTAMP)])
"""A text without a month's name needs only the shorter expression, which compiles sooner."""
_stemmer = Stemmer.Stemmer("english", 0)


class Words(NamedTuple):
    words: list[str]
    pairs: list[str]


def split_words(pattern: str) -> Words:
    """Return the words, as stems in lower case, and the pairs of each stem with the next.

    An identifier counts whole and in its parts, and a pair of Chinese characters as a word.
    """
    sequence: list[str] = []
    wholes: list[str] = []
    for parts, names in map(_split_token, TOKEN.findall(without_placeholders(pattern))):
        sequence += parts
        wholes += names
    pairs = list(map(" ".join, pairwise(sequence)))
    if not pattern.isascii():
        wholes += (pair for pair in pairs if len(pair) == 3 and min(pair[::2]) >= IDEOGRAPHS[0])
    return Words([*filterfalse(STOP_WORDS.__contains__, sequence), *wholes], pairs)


def spellings(pattern: str) -> Iterator[tuple[str, str]]:
    """Each word's stem, with the word as it is written."""
    for part in PART.findall(without_placeholders(pattern)):
        yield _stemmer.stemWord(part.lower()), part


def find_values(message: str) -> list[str]:
    """The tokens with a digit in them, such as versions and line numbers, but no timestamps."""
    if not DIGIT.search(message):
        return []
    if timestamps := _TIMESTAMPS(message):
        message = timestamps[0].sub(" ", message)
    return [token.strip(".:-").lower() for token in NUMBERED.findall(message)]


def without_placeholders(pattern: str) -> str:
    return PLACEHOLDER.sub(" ", pattern) if "<" in pattern else pattern


@lru_cache(maxsize=1 << 16)
def _split_token(token: str) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """Return the stems of a token's parts, and the identifiers that those parts make up."""
    parts = PART.findall(token)
    names = []
    if len(parts) > 1:
        segments = JOINT.split(token)
        names = [token, *(s for s in segments if s != token and len(PART.findall(s)) > 1)]
    return tuple(_stemmer.stemWords([part.lower() for part in parts])), tuple(map(str.lower, names))
