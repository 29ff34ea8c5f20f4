"""Boil logs down to their distinct errors, in bounded memory."""

import time
from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from datetime import datetime
from typing import BinaryIO, Literal

from ticketknn.logs.distinct import DistinctError
from ticketknn.logs.events import Event
from ticketknn.logs.repeats import Stamps
from ticketknn.logs.scanner import Scanner, Totals, read_blocks
from ticketknn.logs.settings import LogFormat
from ticketknn.text import severity
from ticketknn.text.times import read_seconds

MOST_ERRORS = 5000
"""Kinds of each level. Endless warnings thus cannot take the place of a later fatal error."""
TICK = 0.4
TRACEBACK_TICKS = 5
"""While following, an event ends after one tick without a line, and half a traceback after five."""
FIRST_LEARNT = 4
"""An error's shape is learnt from the 4th line that was read in full, the 16th, the 64th..."""

News = Literal["new", "surge"]


@dataclass(slots=True)
class _Tally:
    error: DistinctError
    log: int
    stamps: Stamps = field(default_factory=list)
    moments: list[float | None] = field(default_factory=list)
    """With `stamps`, the events that `error` has yet to be told of."""
    read_in_full: int = 0
    next_learnt: int = FIRST_LEARNT
    surges_told: int = -1

    def settle(self) -> None:
        timed = read_seconds(list(filter(None, self.stamps)))
        timed = sorted(filter(None, timed + self.moments)) if self.moments else timed
        untimed = len(self.stamps) + len(self.moments) - len(timed)
        self.moments.clear()
        self.stamps.clear()
        self.error.add(timed, untimed)


class Summary:
    """The distinct errors of one or more logs. It stays true after a KeyboardInterrupt."""

    def __init__(self, log_format: LogFormat | None = None) -> None:
        self.totals = Totals()
        self._format = log_format or LogFormat()
        self._tallies: dict[tuple[str, str | None, int | None], _Tally] = {}
        self._kinds = dict.fromkeys(range(-1, severity("fatal") + 1), 0)
        self._logs = 0
        self._edges: list[datetime] = []

    @property
    def errors(self) -> list[DistinctError]:
        """In order of first appearance."""
        self._settle()
        tallies = sorted(self._tallies.values(), key=lambda t: (t.log, t.error.event.line))
        return [tally.error for tally in tallies]

    @property
    def span(self) -> tuple[datetime, datetime] | None:
        """The first and the last time in the logs, if they have times."""
        return (self._edges[0], self._edges[-1]) if self._edges else None

    def histogram(self, error: DistinctError, cells: int = 5) -> list[int]:
        """How an error is spread over `span`. Empty if its events have no times."""
        self._widen_span(error.first_seen, error.last_seen)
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
        self._logs += 1
        scanner = Scanner(self._format, self.totals, self._keep)
        ticked = time.monotonic()
        marks = deque([0], maxlen=TRACEBACK_TICKS)
        try:
            for block in read_blocks(stream, self._format):
                scanner.feed(block)
                self._note_edges(block)
                if time.monotonic() - ticked >= TICK:
                    ticked = time.monotonic()
                    if following:
                        scanner.close_idle(marks[-1], marks[0])
                    marks.append(scanner.number)
                    self._settle()
                    yield
        finally:
            scanner.finish()
            self._settle()

    def _keep(self, event: Event) -> Stamps | None:
        is_failure = severity(event.level) >= severity("warn") or (event.status or 0) >= 400
        key = event.pattern if is_failure else event.group, event.service, event.status
        if tally := self._tallies.get(key):
            tally.error.meet(event)
        elif self._kinds[severity(event.level)] < MOST_ERRORS:
            self._kinds[severity(event.level)] += 1
            tally = self._tallies[key] = _Tally(DistinctError(event), self._logs)
        else:
            self.totals.overflow += 1
            return None
        tally.moments.append(event.time.timestamp() if event.time else None)
        tally.read_in_full += 1
        if tally.read_in_full < tally.next_learnt:
            return None
        tally.next_learnt *= FIRST_LEARNT
        return tally.stamps

    def _settle(self) -> None:
        for tally in self._tallies.values():
            if tally.stamps or tally.moments:
                tally.settle()
                self._widen_span(tally.error.first_seen, tally.error.last_seen)

    def _news(self) -> Iterator[tuple[DistinctError, News]]:
        tallies = [t for t in self._tallies.values() if t.surges_told < t.error.surges]
        for tally in sorted(tallies, key=lambda tally: tally.error.event.line):
            if tally.surges_told < 0:
                yield tally.error, "new"
            if tally.error.surges:
                yield tally.error, "surge"
            tally.surges_told = tally.error.surges

    def _note_edges(self, block: str) -> None:
        """Mild lines are not read one by one, but a block's first and last show the log's span."""
        if block:
            edges = block[: block.index("\n")], block[block.rfind("\n", 0, -1) + 1 :]
            self._widen_span(*(self._format.read(raw).time for raw in edges))

    def _widen_span(self, *times: datetime | None) -> None:
        known = sorted([*self._edges, *filter(None, times)])
        self._edges = known[:1] + known[-1:]
