"""Boil logs down to their distinct errors, in bounded memory."""

import time
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import datetime
from operator import itemgetter
from typing import BinaryIO, Literal
from zlib import crc32

from ticketknn.logs.distinct import DistinctError
from ticketknn.logs.drafts import LINE_BREAK
from ticketknn.logs.events import Event, group_of
from ticketknn.logs.kinds import Found, Kind
from ticketknn.logs.scanner import Scanner
from ticketknn.logs.settings import LogFormat
from ticketknn.logs.totals import Totals
from ticketknn.logs.variables import NEW_PATTERNS_PER_LESSON, learn_variables
from ticketknn.text.levels import Level
from ticketknn.text.times import read_seconds

MOST_ERRORS = 5000
"""The limit holds for each level, so that endless warnings cannot crowd out a later fatal error."""
BATCH = 20_000
"""How many events may collect before they are counted."""
TICK = 0.4
TRACEBACK_TICKS = 5
"""While following, an event ends after one tick without a line, and half a traceback after five."""

News = Literal["new", "surge"]
_Key = tuple[str, str | None, int | None]
"""A pattern, a service and a status."""


@dataclass(slots=True)
class _Row:
    error: DistinctError
    log: int
    """The number of the log in which the error first came."""
    surges_told: int = -1
    """How many of its surges have been given as news. It is -1 until the error itself has been."""

    @property
    def place(self) -> tuple[int, int]:
        return self.log, self.error.event.line


class Summary:
    """The distinct errors of one or more logs. After a KeyboardInterrupt, it has what was read."""

    def __init__(self, log_format: LogFormat | None = None, *, keep_marks: bool = False) -> None:
        self.totals = Totals()
        self._format = log_format or LogFormat()
        self._keep_marks = keep_marks
        self._rows: dict[_Key, _Row] = {}
        self._new_rows = 0
        self._full_levels: set[Level | None] = set()
        self._logs = 0
        self._edges: list[datetime] = []

    @property
    def errors(self) -> list[DistinctError]:
        """In order of first appearance."""
        self._learn()
        return [row.error for row in sorted(self._rows.values(), key=lambda row: row.place)]

    @property
    def span(self) -> tuple[datetime, datetime] | None:
        """The first and the last time in the logs, if they have times."""
        return (self._edges[0], self._edges[-1]) if self._edges else None

    def histogram(self, error: DistinctError, cells: int = 5) -> list[int]:
        """How an error is spread over `span`. Empty if its events have no times."""
        return error.histogram(*self.span, cells) if self.span and error.first_seen else []

    def read(
        self, stream: BinaryIO, on_progress: Callable[["Summary"], None] | None = None
    ) -> None:
        """Read a log to its end, calling `on_progress` about twice a second."""
        for _ in self._scan(stream, following=False):
            if on_progress:
                on_progress(self)

    def follow(self, stream: BinaryIO) -> Iterator[tuple[DistinctError, News]]:
        """Read a log as it grows, and give each error when it first appears and when it surges."""
        for _ in self._scan(stream, following=True):
            yield from self._news()
        yield from self._news()

    def _scan(self, stream: BinaryIO, *, following: bool) -> Iterator[None]:
        """Read a log, and yield at each tick, when the rows are up to date."""
        self._logs += 1
        scanner = Scanner(self._format, self.totals)
        ticked = time.monotonic()
        lines_at_ticks = deque([0], maxlen=TRACEBACK_TICKS)
        edges: list[str] = []
        try:
            for block in scanner.blocks(stream):
                scanner.feed(block)
                edges += scanner.edges
                is_tick = time.monotonic() - ticked >= TICK
                if is_tick and following:
                    scanner.close_idle(lines_at_ticks[-1], lines_at_ticks[0])
                    lines_at_ticks.append(scanner.number)
                if is_tick or len(scanner.found) > BATCH:
                    self._count(scanner, edges, may_wait=not following)
                if is_tick:
                    ticked = time.monotonic()
                    yield
        finally:
            scanner.finish()
            self._count(scanner, edges, may_wait=False)

    def _count(self, scanner: Scanner, edges: list[str], *, may_wait: bool) -> None:
        """Add the events that have ended to their rows, a kind at a time."""
        by_kind: dict[Kind, list[Found]] = defaultdict(list)
        for found in scanner.take(may_wait=may_wait):
            by_kind[found[0]].append(found)
        day_first = scanner.dates.day_first
        stamps: dict[DistinctError, list[str]] = defaultdict(list)
        for events in by_kind.values():
            if self._new_rows >= NEW_PATTERNS_PER_LESSON:
                self._add_times(stamps, day_first)
                self._learn()
            if not (error := self._error_of(scanner, events)):
                self.totals.overflow += len(events)
                continue
            own = [found[4] for found in events]
            stamps[error] += own
            if self._keep_marks:
                for found, stamp in zip(events, own, strict=True):
                    line = found[2].partition(LINE_BREAK)[0] or scanner.text_of(found) + stamp
                    error.marks.append(_mark(line, scanner.dates.read(stamp)))
        self._add_times(stamps, day_first)
        if not (scanner.dates.is_open and may_wait):
            self._widen_span(*map(scanner.dates.read, edges))
            edges.clear()

    def _error_of(self, scanner: Scanner, events: list[Found]) -> DistinctError | None:
        """The row of some events of one kind. None if there is no room for another."""
        first, last = min(events, key=itemgetter(1)), max(events, key=itemgetter(1))
        event = first[0].event
        assert event
        row = self._rows.get(key := (event.pattern, event.service, event.status))
        if not row:
            if event.level in self._full_levels:
                return None
            row = self._rows[key] = _Row(DistinctError(_example(scanner, first)), self._logs)
            self._new_rows += 1
        elif (self._logs, first[1]) < row.place:
            later, row.error.event = row.error.event, _example(scanner, first)
            row.error.meet(later)
        row.error.meet(event)
        row.error.last_line = max(row.error.last_line, last[1])
        return row.error

    def _add_times(self, stamps: dict[DistinctError, list[str]], day_first: bool) -> None:
        for error, own in stamps.items():
            moments = read_seconds(list(filter(None, own)), day_first)
            error.add(moments, len(own) - len(moments))
            self._widen_span(error.first_seen, error.last_seen)
        stamps.clear()

    def _learn(self) -> None:
        """Join the rows that differ only in variables."""
        if not self._new_rows:
            return
        patterns = learn_variables(pattern for pattern, _, _ in self._rows)
        rows: dict[_Key, _Row] = {}
        for (own, service, status), row in sorted(self._rows.items(), key=lambda x: x[1].place):
            pattern = patterns[own]
            first = rows.setdefault((pattern, service, status), row)
            if first is not row:
                first.error.absorb(row.error)
                first.surges_told = max(first.surges_told, row.surges_told)
            elif pattern != own:
                row.error.event = row.error.event._replace(pattern=pattern, group=group_of(pattern))
        self._rows, self._new_rows = rows, 0
        levels = Counter(row.error.event.level for row in rows.values())
        self._full_levels = {level for level, count in levels.items() if count >= MOST_ERRORS}

    def _news(self) -> Iterator[tuple[DistinctError, News]]:
        self._learn()
        rows = [row for row in self._rows.values() if row.surges_told < row.error.surges]
        for row in sorted(rows, key=lambda row: row.place):
            if row.surges_told < 0:
                yield row.error, "new"
            if row.error.surges:
                yield row.error, "surge"
            row.surges_told = row.error.surges

    def _widen_span(self, *times: datetime | None) -> None:
        known = sorted([*self._edges, *filter(None, times)])
        self._edges = known[:1] + known[-1:]


def _example(scanner: Scanner, found: Found) -> Event:
    kind, line, _, _, stamp, _ = found
    assert kind.event
    moment = scanner.dates.read(stamp)
    return kind.event._replace(line=line, time=moment, text=scanner.text_of(found))


def _mark(line: str, moment: datetime | None) -> int:
    """An event's second in the upper half of a number, and its line's checksum in the lower."""
    seconds = int(moment.timestamp()) if moment else 0
    return (seconds & 0xFFFFFFFF) << 32 | crc32(line.encode(errors="replace"))
