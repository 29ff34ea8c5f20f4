"""Pass over runs of lines that are below the level, without reading them one by one.

The start of a line settles its level. So once a line has been read as INFO, every line that
starts the same way, numbers and quoted values aside, is INFO too. Only a status can still save it.
"""

import re
from collections.abc import Iterator

from ticketknn.logs.events import status_level
from ticketknn.logs.settings import LogFormat
from ticketknn.logs.shapes import Shapes, any_digits
from ticketknn.text.codes import THREE_DIGITS, is_status
from ticketknn.text.levels import read_level
from ticketknn.text.regex import Regex

MOST_SHAPES = 200
LONGEST_START = 600

MARK = Regex(
    r"(?<![A-Za-z0-9])(?:[A-Za-z]{3,13}|(?:(?<=[\":=<])|(?<=\": ))\d\d?"
    r"|(?<=\" )[123]\d\d|[ID](?=\d{4}))(?![A-Za-z]|(?<=\d)\d)|信息|调试",
    example="INFO",
)
"""What might be a line's level, or an access log's status."""
FREE_PART = Regex(r'(?<=[:= ])"[^"\\]*+"(?! ?:)|\[[^\[\]"]*+\]', example='time="2027-01-02" [main]')
FAILED_STATUSES = [
    Regex(THREE_DIGITS.source.replace("[1-5]", digit), example=f"{digit}03") for digit in "45"
]
"""Two searches that each start with one character are several times faster than one for both."""


class QuietLines:
    def __init__(self, log_format: LogFormat) -> None:
        self._format = log_format
        self._shapes: Shapes[None] = Shapes(MOST_SHAPES)
        self._misses = 0
        self.run: re.Pattern[str] | None = None
        """Matches one or more whole lines whose level is too mild."""

    def learn(self, raw: str) -> None:
        """Note a line that was read in full only to be dropped."""
        self._misses += 1
        is_custom = self._format.pattern or "status" in self._format.fields
        if self._misses < 16 + 8 * self._shapes.size or self._shapes.is_full or is_custom:
            return
        self._misses = 0
        if start := self._deciding_start(raw):
            self._shapes.add(start, None)
            self.run = re.compile(rf"(?:{self._shapes.source()}.*+\n)++", re.ASCII)
        else:
            self._misses = -200

    def _deciding_start(self, raw: str) -> list[str] | None:
        """Find the word that makes the line mild, by trying a loud one in its place."""
        line = self._format.read(raw)
        for mark in MARK.finditer(raw, 0, LONGEST_START):
            word, before, after = mark[0], raw[: mark.start()], raw[mark.end() :]
            if line.default_level and word.isdigit():  # a priority that settles nothing
                continue
            if len(word) == 3 and word.isdigit():
                if status_level(self._format.read(f"{before}500{after}").status):
                    return [*self._loosen(before, word + after), "[123]\\d\\d "]
            elif read_level(word) and self._is_fatal(before + _fatal_like(word) + after):
                ending = (
                    r"\d{4}" if len(word) == 1 and word.isalpha() else re.escape(after[:1] or "\0")
                )
                return [*self._loosen(before, word + after), re.escape(word) + ending]
        return None

    def _is_fatal(self, raw: str) -> bool:
        return self._format.read(raw).level == "fatal"

    def _loosen(self, start: str, rest: str) -> Iterator[str]:
        position = 0
        for part in FREE_PART.finditer(start):
            opening, closing = part[0][0], part[0][-1]
            if not self._is_fatal(
                f"{start[: part.start() + 1]}FATAL{start[part.end() - 1 :]}{rest}"
            ):
                yield any_digits(start[position : part.start()])
                yield r'"[^"\\\n]*+"' if opening == closing else r'\[[^\[\]"\n]*+\]'
                position = part.end()
        yield any_digits(start[position:])


def _fatal_like(word: str) -> str:
    return "0" if word.isdigit() else "F" if len(word) == 1 else "FATAL"


def lines_with_failed_status(block: str) -> list[int]:
    """Where the lines start that may hold a status from 400, the last first."""
    numbers = (number.span() for regex in FAILED_STATUSES for number in regex.finditer(block))
    starts = {block.rfind("\n", 0, span[0]) + 1 for span in numbers if is_status(block, *span)}
    return sorted(starts, reverse=True)
