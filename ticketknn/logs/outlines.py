"""Part the lines of a block into their values and their outlines, with no loop over the lines.

A value is a run of digits or an id. An outline is a line with a 1 for each value, however long:
`lost 1 rows of 1` for `lost 4096 rows of ab91f3c2`. What else may count of a value is put in a
code of 64 bits, and the codes of a line's values are read as one large integer. One `&` then
answers a question about all of them.

| Bits | Field | Holds |
|---|---|---|
| 0 to 26 | `NUMBER` | the number itself |
| 27 to 50 | `LENGTH` | one bit for the length, and for an id, one for whether a digit begins it |
| 51 to 55 | `LETTERS` | the sorts of letter in an id |
| 56 to 60 | `NOTABLE` | the classes of notable number that it belongs to |
| 61 | `IS_LONG` | whether it is too long for a part of an IP address |
"""

import re
from string import ascii_lowercase, ascii_uppercase, digits
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ticketknn.text.masks import WELL_KNOWN_PORTS
from ticketknn.text.regex import Regex
from ticketknn.text.services import POD_SUFFIX

CODE_BITS = 64
LONGEST_NUMBER = 8
"""A code holds the number itself only if it has at most this many digits."""
SHORTEST_HEXADECIMAL = 8
SHORTEST_RANDOM = 12
"""Words of these lengths are masked as ids whatever their letters are."""

NUMBER = (1 << 27) - 1
LENGTH_SHIFT, MOST_LENGTHS = 27, 22
LENGTH = ((1 << 24) - 1) << LENGTH_SHIFT
LETTERS_SHIFT = 51
LETTERS = 0b11111 << LETTERS_SHIFT
IS_LONG = 1 << 61

# The sorts of character. Those from `IN_ID` up are part of a value.
HEX_LOWER, HEX_UPPER, LOWER, UPPER, IN_ID, DIGIT = (1 << bit for bit in range(6))


class Notable(NamedTuple):
    """Numbers that some rule tells from others of their length, and where it looks for them."""

    bit: int
    numbers: range | frozenset[int]
    place: Regex


# These are places in an outline, where every value is a 1.
ALONE = Regex(r"(?<![\w/.-])(?<!:1[,:])1(?![\w/]|\.1| (?:bytes|ms)\b(?!=))", example="1 errors")
UNATTACHED = Regex(r"(?<!\w)(?<!1[.:])1(?![\w/]|\.1| (?:bytes|ms)\b(?!=))", example="failed=1")
AFTER_HOST = Regex(r"(?:(?<=:)(?<![ T_\[]1:)(?<![ T_\[]1:1:)|(?<=port[ =]))1(?!\w)", example="db:1")
AFTER_CLOCK = Regex(r"(?<=[1A-Z] )1(?![\w\]-]|[.:]1)", example="1:1:1 1")
FAILED_STATUS = Notable(1 << 56, range(400, 600), ALONE)
NOTABLE = (
    FAILED_STATUS,
    Notable(1 << 57, frozenset({0}), UNATTACHED),  # as in "0 errors"
    Notable(1 << 58, frozenset({137}), ALONE),  # the exit code of a killed process
    Notable(1 << 59, WELL_KNOWN_PORTS, AFTER_HOST),
    Notable(1 << 60, range(1900, 2100), AFTER_CLOCK),
)
ANY_NOTABLE = sum(notable.bit for notable in NOTABLE)
NOTABLE_BITS = {
    str(number): sum(x.bit for x in NOTABLE if number in x.numbers)
    for notable in NOTABLE
    for number in notable.numbers
}
NOTABLE_BY_LENGTH = {
    length: sum(x.bit for x in NOTABLE if any(len(str(n)) == length for n in x.numbers))
    for length in range(1, 6)
}
IN_TIME = Regex(r"(?<![.1])1(?:[-/:,]1(?!\.1\.))++", example="1:1:1")
DOTTED = Regex(r"1(?:\.1){2,}+", example="1.1.1.1")
"""These are a time or an address only if all their lengths are right together."""
DECISIVE = ((LENGTH, IN_TIME), (IS_LONG, DOTTED), *((x.bit, x.place) for x in NOTABLE))
"""The bits of a code that always part lines, and the places in an outline where they do."""

WINDOWS_ERRORS = ("0x80", "0xc0", "0xC0")
"""These begin a code and not an id, so they stay in the outline."""

ID_WITH_DASHES = Regex(
    r"-(?=[0-9a-zA-F]{4}[0-9a-z-])"  # Most dashes fail this at once.
    r"(?:(?P<uuid>(?:[0-9a-fA-F]{4}-){3}(?<=[0-9a-fA-F]{8}.{16})[0-9a-fA-F]{12})"
    rf"|(?<=[a-z0-9]-){POD_SUFFIX.removeprefix('-')}(?!-))(?![A-Za-z0-9])",
    example="cart-6f9d7c5b8-x2k4q",
)
"""A UUID from its first dash, or the suffix of a pod."""

_ID_MARK = "\0"
_CHARACTERS = {
    LOWER: ascii_lowercase[6:],
    UPPER: ascii_uppercase[6:],
    HEX_LOWER: "abcdef",
    HEX_UPPER: "ABCDEF",
    IN_ID: _ID_MARK,
    DIGIT: digits,
}
_SORTS = bytes(sum(s for s, own in _CHARACTERS.items() if chr(n) in own) for n in range(256))
_NOTABLE_BITS = np.zeros(1 << 16, np.int64)
_NOTABLE_BITS[list(map(int, NOTABLE_BITS))] = list(NOTABLE_BITS.values())
_LENGTH_BITS = np.array([1 << (LENGTH_SHIFT + length) for length in range(MOST_LENGTHS)], np.int64)
_LEAST = np.array([0, 0, 10, 100, 1000, 10_000, NUMBER])
"""The least number of each length that has no leading zero, up to the longest that is notable."""

_Numbers = NDArray[np.int64]


class Outlined:
    """Some lines. Their values are numbered from the start of the first."""

    def __init__(self, lines: list[str]) -> None:
        self.lines = lines
        self.text = text = "\n".join([" " * LONGEST_NUMBER, *lines, " " * LONGEST_NUMBER])
        data = _with_ids_marked(text).encode("ascii", "replace")
        sorts = np.frombuffer(bytearray(data).translate(_SORTS), np.uint8)
        marked = _with_long_ids_marked(sorts)
        is_value = marked >= IN_ID
        starts, ends = _runs(is_value)
        codes = _number_codes(data, ends, ends - starts)
        ids = np.flatnonzero(marked[starts] != DIGIT)
        letters, digit_first = marked[starts[ids]], sorts[starts[ids]] == DIGIT
        codes[ids] = _id_codes(ends[ids] - starts[ids], letters.astype(np.int64), digit_first)
        self.codes = codes.astype("<i8", copy=False).tobytes()
        self.starts, self.ends = starts.data, ends.data
        """Where each value stands in `text`."""
        line_feeds = np.flatnonzero(np.frombuffer(data, np.uint8) == ord("\n"))
        self._line_feeds = line_feeds.data
        self.firsts: list[int] = np.searchsorted(starts, line_feeds).tolist()
        """The number of each line's first value, and at the end, how many values there are."""
        self.outlines = _blurred(text, is_value, starts).split("\n")[1:-1]

    def code(self, line: int) -> int:
        first, stop = self.firsts[line : line + 2]
        return int.from_bytes(self.codes[8 * first : 8 * stop], "little")

    def values(self, line: int) -> list[str]:
        numbers = range(*self.firsts[line : line + 2])
        return [self.text[self.starts[n] : self.ends[n]] for n in numbers]

    def places(self, line: int) -> list[slice]:
        """Where a line's values stand in it."""
        numbers, start = range(*self.firsts[line : line + 2]), self._line_feeds[line] + 1
        return [slice(self.starts[n] - start, self.ends[n] - start) for n in numbers]


def _with_ids_marked(text: str) -> str:
    """The text as it is searched for values. Every character keeps its position."""
    if "0x" in text:
        for windows_error in WINDOWS_ERRORS:
            text = text.replace(windows_error, "xxxx")
        text = text.replace("0x", "  ")
    return ID_WITH_DASHES.sub(_marks, text)


def _marks(found: re.Match[str]) -> str:
    return (_ID_MARK if found.lastindex else "-").ljust(len(found[0]), _ID_MARK)


def _runs(is_in: NDArray[np.bool_]) -> tuple[_Numbers, _Numbers]:
    """Where each run starts and ends. The text is padded, so none touches either end."""
    edges = np.flatnonzero(is_in[1:] != is_in[:-1])
    return edges[::2] + 1, edges[1::2] + 1


def _with_long_ids_marked(sorts: NDArray[np.uint8]) -> NDArray[np.uint8]:
    """Give each character of an id the sort `IN_ID`, with all the sorts of letter in that id."""
    starts_long_word = sorts > 0
    for step in (1, 2, 4):  # It is now true where 2, then 4, then 8 such characters begin.
        starts_long_word = starts_long_word[:-step] & starts_long_word[step:]
    starts, lasts = _runs(starts_long_word)
    lasts += SHORTEST_HEXADECIMAL - 2
    spans = np.column_stack([starts, lasts]).ravel()
    held_before_last = np.bitwise_or.reduceat(sorts, spans)[::2]
    held = held_before_last | sorts[lasts]
    is_digit = sorts == DIGIT
    ends_number = is_digit[:-1] > is_digit[1:]
    numbers = (
        np.add.reduceat(ends_number.view(np.uint8), spans, dtype=np.uint8)[::2] + is_digit[lasts]
    )
    lengths = lasts + 1 - starts
    is_id = (
        (held & IN_ID > 0)
        | ((held == DIGIT | HEX_LOWER) & (held_before_last != DIGIT))  # "1234567d" is a duration
        | ((held == DIGIT | HEX_UPPER) & (numbers > 1))  # "ABCD1234" may be a vendor's code
        | ((lengths >= SHORTEST_RANDOM) & (numbers > 2))
    )
    starts, lengths, held = starts[is_id], lengths[is_id], held[is_id]
    positions = np.repeat(starts + lengths - lengths.cumsum(), lengths) + np.arange(lengths.sum())
    marked = sorts.copy()
    marked[positions] = np.repeat(np.where(held & IN_ID, IN_ID, held ^ (DIGIT | IN_ID)), lengths)
    return marked


def _number_codes(padded: bytes, ends: _Numbers, lengths: _Numbers) -> _Numbers:
    """Each value's last eight characters are taken as one integer, with a digit in each byte.

    Neighbouring digits are then added up in pairs, the pairs in fours, and the fours in one.
    """
    eights = np.ndarray(len(padded) - 7, "<i8", padded, strides=(1,))
    numbers: _Numbers = eights[ends - 8] & (0x0F0F0F0F0F0F0F0F << 8 * np.maximum(8 - lengths, 0))
    for width, lanes in ((1, 0x00FF00FF00FF00FF), (2, 0x0000FFFF0000FFFF), (4, NUMBER)):
        numbers = (numbers * 10**width + (numbers >> 8 * width)) & lanes
    is_plain = numbers >= _LEAST.take(lengths, mode="clip")
    notable = _NOTABLE_BITS.take(numbers, mode="clip") * is_plain
    numbers |= notable | _length_bits(lengths) | (lengths > 3) * IS_LONG
    return numbers


def _id_codes(lengths: _Numbers, letters: _Numbers, digit_first: NDArray[np.bool_]) -> _Numbers:
    beginning = 1 << (LENGTH_SHIFT + MOST_LENGTHS + digit_first)
    return letters << LETTERS_SHIFT | _length_bits(lengths) | beginning


def _length_bits(lengths: _Numbers) -> _Numbers:
    return _LENGTH_BITS.take(lengths, mode="clip")


def _blurred(text: str, is_value: NDArray[np.bool_], starts: _Numbers) -> str:
    encoding, size = ("ascii", "u1") if text.isascii() else ("utf-32-le", "<u4")
    characters: NDArray[Any] = np.frombuffer(bytearray(text, encoding), size)
    characters[starts] = ord("1")
    is_kept = ~is_value
    is_kept[starts] = True
    return characters[is_kept].tobytes().decode(encoding)
