"""Recognise another line like a known one in one match, without reading or masking it.

A line's shape is found by experiment: a word is left open only if the reader gives the same
error with other values in its place. So this module knows no format and no mask.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from ticketknn.logs.drafts import Draft
from ticketknn.logs.settings import LogFormat
from ticketknn.logs.shapes import Shapes, any_digits
from ticketknn.text.masks import HIGH_SERVICE_PORTS
from ticketknn.text.regex import Regex

Stamps = list[str | None]
"""Where the timestamps of a known error's further lines are put."""
_Error = tuple[str, object, str]
"""A pattern, all else that must be equal, and the source."""

MOST_SHAPES = 1000
LONGEST_LINE = 1500

WORD = Regex(
    r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}|\d++(?=(?:[mnu]?s|[KMG]i?B)\b)|[A-Za-z0-9]++",
    example="ab91f3c2",
)
NAME_IN_TIME = Regex(r"[A-Z][a-z]{2}(?![a-z])", example="Jan")
NUMBER = Regex(r"\d+", example="17")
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
    Slot(Regex(r"\d++", example="7"), ("443", "40", "0")),  # a port; a level; "0 errors"
    Slot(Regex(rf"(?!{_PORTS})[1-6]\d{{4}}", example="43122"), ("34567", "45678")),
    Slot(Regex(r"[A-Za-z0-9]++", example="someone"), ("FATAL", "error", "443")),
    Slot(Regex(r"[0-9a-f]{8,}+", example="ab91f3c2"), ("0a1b2c3d", "1234567f")),
    Slot(Regex(r"[b-df-hj-np-tv-z2-9]{5}", example="x2k4q"), ("b2c4d", "zxwvt")),
    Slot(
        Regex(r"(?=(?:[A-Za-z]*+\d){3})[A-Za-z0-9]{12,}+", example="a1B2c3D4e5F6"),
        ("z9Y8x7W6v5U4",),
    ),
)


class Known(NamedTuple):
    """What a shape stands for. A group of 0 is none: there is no stamp, or the source is fixed."""

    stamps: Stamps
    source: str
    headed: bool
    may_go_on: bool
    may_run_on: bool
    """After a line with a header, such a line is part of that line's event."""
    stamp_group: int = 0
    source_group: int = 0


class Repeats:
    """`regex` matches a known line, and `known[lastindex]` says which."""

    def __init__(self, log_format: LogFormat) -> None:
        self._format = log_format
        self._shapes: Shapes[Known] = Shapes(MOST_SHAPES)
        self._compiled = 0
        self._misses = 0
        self.regex: re.Pattern[str] | None = None
        self.known: dict[int | None, Known] = {}

    @property
    def is_half_full(self) -> bool:
        return self._shapes.size >= MOST_SHAPES // 2

    def learn(self, draft: Draft, stamps: Stamps) -> None:
        """From now on, lines like this one-line event's only add their stamp to `stamps`."""
        raw, head = draft.raw, draft.head
        if self._shapes.is_full or len(raw) > LONGEST_LINE:
            return
        error = self._error(raw)
        known = Known(
            stamps, head.source, head.headed, draft.may_go_on, not (head.headed or error[0])
        )
        pieces: list[str] = []
        position = 0
        for number, (start, end, name, piece) in enumerate(self._groups(draft, error), 1):
            if start < position:
                return
            pieces += [*self._words(raw, position, start, error), f"({piece})"]
            known, position = known._replace(**{name: number}), end  # type: ignore[arg-type]
        self._shapes.add([*pieces, *self._words(raw, position, len(raw), error), r"\n"], known)

    def missed(self) -> None:
        """Count a line that was read in full. Compile again once that has cost as much."""
        self._misses += 1
        if self._compiled < self._shapes.size < self._misses / 5:
            self.regex, shapes = self._shapes.compile()
            self.known = {
                index: known._replace(
                    stamp_group=(0, *groups)[known.stamp_group],
                    source_group=(0, *groups)[known.source_group],
                )
                for index, (known, groups) in shapes.items()
            }
            self._compiled, self._misses = self._shapes.size, 0

    def _groups(self, draft: Draft, error: _Error) -> list[tuple[int, int, str, str]]:
        """The stamp, and a source in which only a number varies, such as syslog's `sshd[17]`."""
        raw, stamp, source = draft.raw, draft.head.stamp, draft.head.source
        groups = {}
        if stamp and stamp in raw:
            groups["stamp_group"] = stamp, NAME_IN_TIME.sub("[A-Z][a-z]{2}", any_digits(stamp))
        other = NUMBER.sub("443", source)
        if other != source and self._error(raw.replace(source, other, 1)) == (*error[:2], other):
            groups["source_group"] = source, any_digits(source)
        return sorted(
            (raw.find(text), raw.find(text) + len(text), name, piece)
            for name, (text, piece) in groups.items()
        )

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
        head, weight = draft.head, draft.weight()
        if not self._format.keeps(weight):
            return "", (weight, head.headed), head.source
        event = draft.finish()
        return event.pattern, (event.level, event.service, event.status), head.source
