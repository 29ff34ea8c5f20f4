"""Recognise another line of a known error in one match, without reading or masking it.

A line's shape is found by experiment: a word is left open only if the reader gives the same
error with other values in its place. So this module knows no format and no mask.
"""

import re
from collections.abc import Iterator
from typing import Generic, NamedTuple, TypeVar

from ticketknn.logs.drafts import Draft
from ticketknn.logs.settings import LogFormat
from ticketknn.logs.shapes import Shapes, any_digits
from ticketknn.text.masks import HIGH_SERVICE_PORTS
from ticketknn.text.regex import Regex

T = TypeVar("T")
_Error = tuple[str, object]
"""A pattern, and all else that must be equal."""

MOST_SHAPES = 1000
LONGEST_LINE = 1500

WORD = Regex(
    r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}|\d++(?=(?:[mnu]?s|[KMG]i?B)\b)|[A-Za-z0-9]++",
    example="ab91f3c2",
)
KEY_END = Regex(r'[\w.-]{0,100}+(?:=|\\?" ?:)', example='": ')


class Slot(NamedTuple):
    """What may stand in a word's place, if each of `trials` there leaves the error as it is."""

    regex: Regex
    trials: tuple[str, ...]


_PORTS = "|".join(map(str, sorted(HIGH_SERVICE_PORTS)))
SLOTS = (
    Slot(
        Regex(r"[0-9a-f]{8}-[0-9a-f-]{27}", example="00000000-0000-0000-0000-00000000000a"),
        ("123e4567-e89b-12d3-a456-426614174000",),
    ),
    Slot(Regex(r"\d++", example="7"), ("443", "40")),  # a status and a port; a level
    Slot(Regex(rf"(?!{_PORTS})[1-6]\d{{4}}", example="43122"), ("34567", "45678")),
    Slot(Regex(r"[A-Za-z0-9]++", example="someone"), ("other", "443", "FATAL")),
    Slot(Regex(r"[0-9a-f]{8,}+", example="ab91f3c2"), ("0a1b2c3d", "1234567f")),
    Slot(Regex(r"[b-df-hj-np-tv-z2-9]{5}", example="x2k4q"), ("b2c4d", "zxwvt")),
    Slot(
        Regex(r"(?=(?:[A-Za-z]*+\d){3})[A-Za-z0-9]{12,}+", example="a1B2c3D4e5F6"),
        ("z9Y8x7W6v5U4",),
    ),
)


class Repeats(Generic[T]):
    """`match` finds a known line, and `known[lastindex]` is its value and its stamp's group."""

    def __init__(self, log_format: LogFormat) -> None:
        self._format = log_format
        self._shapes: Shapes[tuple[T, str]] = Shapes(MOST_SHAPES)
        self._compiled = 0
        self._misses = 0
        self.regex: re.Pattern[str] | None = None
        self.known: list[tuple[tuple[T, str], int]] = []

    def learn(self, draft: Draft, value: T) -> None:
        """Give `value` for lines like this one-line event's from now on."""
        if not self._shapes.is_full and len(draft.raw) <= LONGEST_LINE:
            self._shapes.add([*self._pieces(draft), r"\n"], (value, draft.head.source))

    def missed(self) -> None:
        """Count a line that was read in full. Compile again once that has cost as much."""
        self._misses += 1
        if self._compiled < self._shapes.size < self._misses / 5:
            self.regex, self.known = self._shapes.compile()
            self._compiled, self._misses = self._shapes.size, 0

    def _pieces(self, draft: Draft) -> Iterator[str]:
        raw, stamp = draft.raw, draft.head.stamp or ""
        start = max(raw.find(stamp), 0)
        end = start + len(stamp) if stamp in raw else 0
        error = self._error(raw)
        yield from self._words(raw, 0, start, error)
        if end:
            yield f"({any_digits(stamp)})"
        yield from self._words(raw, end, len(raw), error)

    def _words(self, raw: str, position: int, end: int, error: _Error) -> Iterator[str]:
        kept = {word[0] for word in WORD.finditer(error[0])}
        for word in WORD.finditer(raw, position, end):
            yield re.escape(raw[position : word.start()])
            position = word.end()
            is_name = word[0].isalpha() and (word[0] in kept or KEY_END.match(raw, position))
            slots = (
                regex.source
                for regex, trials in SLOTS
                if not is_name
                and regex.fullmatch(word[0])
                and all(
                    self._error(raw[: word.start()] + t + raw[position:]) == error for t in trials
                )
            )
            yield next(slots, word[0])
        yield re.escape(raw[position:end])

    def _error(self, raw: str) -> _Error:
        draft = Draft(0, raw, self._format.read(raw))
        event = draft.finish()
        return event.pattern, (event.level, event.service, event.status, draft.head.source)
