"""Read the lines of one log, with what has been learnt from it: headers, tags and keys."""

import re
from collections import deque
from collections.abc import Callable, Collection, Sequence
from functools import lru_cache
from typing import Any

from ticketknn.logs.keys import learn_keys
from ticketknn.logs.parts import RECENT_LINES
from ticketknn.logs.prefixes import LEAST_SHARE, Layout, learn_layout
from ticketknn.logs.settings import LogFormat
from ticketknn.logs.tags import (
    FEWEST_LINES,
    ends_in_secrets_name,
    label_of,
    learn_routine_labels,
    learn_tags,
    without_tags,
)
from ticketknn.text.controls import clean
from ticketknn.text.formats import line_from_groups
from ticketknn.text.line import Line
from ticketknn.text.reader import unwrap
from ticketknn.text.regex import Regex
from ticketknn.text.structured import parse_record, read_record

SAMPLE = 100
LONGEST_SAMPLED = 4000
LONGEST_REMEMBERED = 1000
MOST_LAYOUTS = 4
GROWTH = 16
"""A log is sampled at its start, and again whenever it has grown to this many times the lines."""

QUOTED = Regex(r'"[^"]*+"', example='"lease lost"')


class LogReader:
    """Reads a line as `text.read_line` does, and then applies what the log has taught."""

    def __init__(self, log_format: LogFormat) -> None:
        self.log_format = log_format
        self.fields = dict(log_format.fields)
        """The user's keys, and the learnt ones."""
        self.read_row: Callable[[str], dict[str, Any] | None] | None = None
        """If the log is a table, this gives a row's cells by the names of their columns."""
        self._layouts: list[Layout] = []
        self._tags: re.Pattern[str] | None = None
        self._routine: frozenset[str] | None = None
        self._recent: deque[str] = deque(maxlen=SAMPLE)
        self._remembered = lru_cache(RECENT_LINES)(self._read)
        self._lines = self._next_lesson = 0

    @property
    def keys(self) -> Collection[str]:
        return self.fields.values()

    @property
    def drops_routine(self) -> bool:
        """Whether lines with a mild level are dropped, and their start shows that they have one."""
        return not (self.log_format.keeps("info") or self.log_format.pattern or self.read_row)

    @property
    def has_columns(self) -> bool:
        """Whether a bare number may be a level or a status."""
        if self.read_row or self.log_format.pattern:
            return True
        return any("status" in x.regex.groupindex for x in self._layouts)

    def read(self, raw: str) -> Line:
        """Split a line into its header and its message. Short lines are remembered for a while."""
        return self._remembered(raw) if len(raw) < LONGEST_REMEMBERED else self._read(raw)

    def _read(self, raw: str) -> Line:
        if self.read_row and (row := self.read_row(raw)) is not None:
            cells = (f"{name}={cell}" for name, cell in row.items() if cell)
            line = read_record(row, self.fields) or Line(clean(" ".join(cells)))
            return unwrap(line, self.fields)
        line = self._read_by_layout(raw)
        is_unlevelled = line.headed and not (line.level or line.status)
        if self._routine and is_unlevelled and (label := label_of(line)):
            # A rare word in the level's place may be "error" in a language that is not known.
            line = line._replace(default_level=None if label in self._routine else "warn")
        return without_tags(line, self._tags) if self._tags else line

    def _read_by_layout(self, raw: str) -> Line:
        """A learnt header is used if that tells more of the line than the usual reader can."""
        usual = self.log_format.read(raw, self.fields)
        for regex, wraps in self._layouts:
            if usual.headed and (usual.level or usual.status) and not wraps:
                continue
            if match := regex.match(raw):
                outer = Line("")
            elif usual.written != raw and (match := regex.match(usual.written)):
                outer = usual._replace(level=None, status=None, headed=False, written="")
            else:
                continue
            header = line_from_groups(match, headed=not wraps)
            if ends_in_secrets_name(match[0], header.message):
                return usual
            if QUOTED.fullmatch(header.message):
                header = header._replace(message=header.message[1:-1])
            header = header._replace(written="" if wraps else match.string)
            line = unwrap(outer.around(header), self.fields)
            return line if _known_parts(line) >= _known_parts(usual) else usual
        return usual

    def learn(self, raws: Sequence[str]) -> bool:
        """Take note of further lines. Return whether lines are read differently from now on."""
        self._lines += len(raws)
        step = len(raws) // SAMPLE + 1
        self._recent.extend(raws[:: step | 1])  # an odd step, as many logs alternate two lines
        if self._lines <= self._next_lesson or self.log_format.pattern:
            return False
        self._next_lesson = self._lines if self._lines < FEWEST_LINES else self._lines * GROWTH
        sample = [raw for raw in self._recent if raw.strip() and len(raw) < LONGEST_SAMPLED]
        before = self._lessons()
        lines = {raw: self.read(raw) for raw in sample}
        if not self.read_row:
            if self._learn_layout(lines, sample):
                lines = {raw: self._read(raw) for raw in sample}
            self._tags = self._tags or learn_tags([lines[raw] for raw in sample])
            self._routine = learn_routine_labels([lines[raw] for raw in sample]) or self._routine
        records = filter(None, map(self.read_row or _record_in, sample))
        self.fields = learn_keys(records, self.fields) | self.fields
        if has_learnt := before != self._lessons():
            self._remembered.cache_clear()
        return has_learnt

    def _lessons(self) -> tuple[object, ...]:
        return len(self._layouts), len(self.fields), self._tags, self._routine

    def _learn_layout(self, lines: dict[str, Line], sample: list[str]) -> bool:
        """Look for one more header if many lines have none that is known. Return whether found."""
        unknown = {
            raw: line
            for raw, line in lines.items()
            if line.written and not (line.level or (line.headed and line.status))
            if not any(x.regex.match(raw) or x.regex.match(line.written) for x in self._layouts)
        }
        if len(unknown) < LEAST_SHARE * len(lines) or len(self._layouts) >= MOST_LAYOUTS:
            return False
        is_wrapped = sum(bool(line.source) for line in unknown.values()) > len(unknown) / 2
        texts = [lines[raw].written if is_wrapped else raw for raw in sample]
        if layout := learn_layout(texts):
            self._layouts.append(layout)
        return bool(layout)


def _known_parts(line: Line) -> tuple[bool, ...]:
    return bool(line.level), bool(line.status), bool(line.default_level), bool(line.service)


def _record_in(raw: str) -> dict[str, Any] | None:
    return parse_record(raw[max(raw.find('{"'), 0) :].strip())
