"""Write a line anew with made-up values, and find where the parts of an answer came from.

The plain reader reads such a stand-in in place of many lines. Each made-up value has the length of
the real one, and a digit that marks it, so that it can be recognised in what the reader gives back.
"""

from bisect import bisect_left
from collections.abc import Callable, Collection, Iterable
from itertools import accumulate, chain
from struct import unpack
from typing import TypeAlias

from ticketknn.logs.outlines import (
    ANY_NOTABLE,
    FAILED_STATUS,
    LETTERS,
    LETTERS_SHIFT,
    Outlined,
)
from ticketknn.logs.parts import WORD_WITH_DIGIT
from ticketknn.text.regex import Regex

Spelling: TypeAlias = str | Callable[[Outlined, int], str]
"""A text that all lines of a kind share, or how to get a line's own, given its first value."""

DISTINCT_MARKS = "12345678"
"""With a 9, a made-up number could be 1999, which is notable as a year."""

DIGIT = Regex(r"\d", example="7")
SECONDS = Regex(r"\d{9,10}\.\d++", example="1700000000.25")
FRACTION = Regex(r'": ?(-?\d++\.\d++)', example='"took": 1.50')
"""JSON reads such a number, and it may then be written with other digits."""

_OTHER_DIGITS = str.maketrans("0123456789", "3232222222")


class StandIn:
    """An outline with values in it. `real` holds the numbers of those that are not made up."""

    def __init__(self, outline: str, values: list[str], real: Collection[int] = ()) -> None:
        self.outline, self.values, self.real = outline, values, real
        pieces = list(chain.from_iterable(zip(outline.split("1"), [*values, ""], strict=True)))
        self.text = "".join(pieces)
        edges = list(accumulate(map(len, pieces[:-2])))
        self._starts, self._ends = edges[::2], edges[1::2]

    def made_up(self, spans: Iterable[tuple[int, int]]) -> list[int]:
        """The numbers of the made-up values that lie in the spans, wholly or in part."""
        return [
            number
            for start, end in spans
            for number in range(bisect_left(self._ends, start + 1), bisect_left(self._starts, end))
            if number not in self.real
        ]

    def made_up_in(self, answer: str) -> list[int]:
        """The numbers of the made-up values whose words stand in an answer in lower case."""
        if not (shown := WORD_WITH_DIGIT.compiled.findall(answer)):
            return []
        words = WORD_WITH_DIGIT.finditer(self.text)
        return self.made_up(word.span() for word in words if word[0].lower() in shown)

    def with_others(self, numbers: Collection[int]) -> str:
        """The text with other digits in some of its values."""
        values = enumerate(self.values)
        others = [x.translate(_OTHER_DIGITS) if n in numbers else x for n, x in values]
        return StandIn(self.outline, others).text

    def spelling(self, part: str) -> Spelling | None:
        """How a part of the answer is put together from the line. None if that is unclear."""
        is_time = SECONDS.fullmatch(part)  # It is read the same, however JSON has rounded it.
        if not is_time and any(x[1][:15] in part for x in FRACTION.finditer(self.text)):
            return None
        constants, spans = [""], []
        while part:
            size = self._longest_start(part)
            piece, part = part[:size], "" if is_time else part[size:]
            start = self.text.find(piece)
            has_digit = DIGIT.search(piece)
            if has_digit and (start < 0 or self.text.find(piece, start + 1) >= 0):
                return None
            if not (has_digit and (numbers := self.made_up([(start, start + size)]))):
                constants[-1] += piece
                continue
            first, last = self._starts[numbers[0]], self._ends[numbers[-1]]
            if first < start or (last > start + size and not is_time):
                return None
            constants[-1] += self.text[start:first]
            constants.append(self.text[last : start + size])
            spans.append((numbers[0], numbers[-1]))
        return _speller(constants, spans) if spans else constants[0]

    def _longest_start(self, part: str) -> int:
        """The length of the longest start of `part` that the text holds, and at least 1."""
        lacking = bisect_left(range(len(part) + 1), True, key=lambda n: part[:n] not in self.text)
        return max(lacking - 1, 1)


def make_up(
    values: list[str], code: int, real: Collection[int], mask: int, marks: str
) -> list[str]:
    """Values in place of a line's. They keep their lengths, and what `mask` selects of its code."""
    made_up = []
    codes, kept = (
        unpack(f"<{len(values)}Q", x.to_bytes(8 * len(values), "little"))
        for x in (code, code & mask)
    )
    for number, value in enumerate(values):
        own, notable, mark = codes[number], kept[number] & ANY_NOTABLE, marks[number % len(marks)]
        if own & LETTERS:
            made_up.append(_made_up_id(value, (own & LETTERS) >> LETTERS_SHIFT, mark))
        elif number in real or notable & ~FAILED_STATUS.bit:
            made_up.append(value)
        else:  # Whatever takes some number for a status or a code also takes one of these.
            made_up.append("503" if notable else "1".ljust(len(value), mark))
    return made_up


def _made_up_id(value: str, letters: int, mark: str) -> str:
    """An id with the same dashes and sorts of letter, which begins as the real one does."""
    own = [letter for bit, letter in enumerate("fFkK") if letters >> bit & 1] or ["f"]
    cycle = (mark + mark.join(own)) * len(value)
    first, *others = value.split("-")
    start = cycle[not first[0].isdigit() :][: len(first)]
    return "-".join([start, *(cycle[1:][: len(word)] for word in others)])


def _speller(constants: list[str], spans: list[tuple[int, int]]) -> Callable[[Outlined, int], str]:
    """Between each two constants stands what a line has from one of its values to another."""
    (before, after), (i, j) = constants[:2], spans[0]

    def spell_one(block: Outlined, first: int) -> str:
        return f"{before}{block.text[block.starts[first + i] : block.ends[first + j]]}{after}"

    if len(spans) == 1:
        return spell_one
    spell_rest = _speller(["", *constants[2:]], spans[1:])
    return lambda block, first: spell_one(block, first) + spell_rest(block, first)
