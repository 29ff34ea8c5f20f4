"""A log's events one by one, in the order of their first lines."""

import time
from bisect import bisect_left
from collections.abc import Iterator
from itertools import chain
from operator import attrgetter, itemgetter
from typing import BinaryIO

from ticketknn.logs.days import DateOrder
from ticketknn.logs.events import Event, group_of
from ticketknn.logs.kinds import Found
from ticketknn.logs.scanner import Scanner
from ticketknn.logs.settings import LogFormat
from ticketknn.logs.totals import Totals
from ticketknn.logs.variables import NEW_PATTERNS_PER_LESSON, learn_variables
from ticketknn.text.levels import Level

SPOOL_BYTES = 1 << 25
MOST_PATTERNS = 20_000
LONGEST_SILENCE = 3
"""Seconds after which an open pipe is no longer read ahead, and its events so far are given."""

_Shared = tuple[str, Level | None, str | None, int | None, int, bool]
"""What the events of a kind share: a pattern, a level, a service, a status, `lines`, `ends_run`."""
_Entry = tuple[_Shared, int, str, str]
"""With it, an event's own line number, stamp and text."""
_shared = attrgetter("pattern", "level", "service", "status", "lines", "ends_run")


def read_events(
    stream: BinaryIO, log_format: LogFormat | None = None, totals: Totals | None = None
) -> Iterator[Event]:
    """The events that a log format keeps, each with the pattern of its row in a `Summary`."""
    batches = read_batches(stream, log_format or LogFormat(), totals or Totals(), read_ahead=True)
    return chain.from_iterable(batches)


def read_batches(
    stream: BinaryIO, log_format: LogFormat, totals: Totals, *, read_ahead: bool
) -> Iterator[list[Event]]:
    """Without reading ahead, events come at once, and their patterns hold no `<*>`."""
    scanner = Scanner(log_format, totals)
    batches = _scan(scanner, stream)
    for batch, rows in _read_ahead(batches) if read_ahead else ((x, {}) for x in batches if x):
        yield _events(batch, rows, scanner.dates)


def _read_ahead(
    batches: Iterator[list[_Entry] | None],
) -> Iterator[tuple[list[_Entry], dict[str, str]]]:
    """Hold batches back in a temporary file, and give them with the row of each pattern."""
    import pickle
    from tempfile import SpooledTemporaryFile

    patterns: set[str] = set()
    held, learnt, heard = 0, 0, time.monotonic()
    with SpooledTemporaryFile(SPOOL_BYTES) as spool:

        def release(rows: dict[str, str]) -> Iterator[tuple[list[_Entry], dict[str, str]]]:
            spool.seek(0)
            yield from ((pickle.load(spool), rows) for _ in range(held))
            spool.seek(0)

        for batch in batches:
            if batch is not None:
                held, heard = held + 1, time.monotonic()
                pickle.dump(batch, spool)
                patterns.update(entry[0][0] for entry in batch)
            is_silent = held and time.monotonic() - heard > LONGEST_SILENCE
            if is_silent or len(patterns) >= learnt + NEW_PATTERNS_PER_LESSON:
                yield from release(rows := learn_variables(patterns))
                patterns = set(rows.values()) if len(rows) < MOST_PATTERNS else set()
                held, learnt = 0, len(patterns)
        yield from release(learn_variables(patterns))


def _events(batch: list[_Entry], rows: dict[str, str], dates: DateOrder) -> list[Event]:
    patterns = {own: rows.get(own, own) for own in {entry[0][0] for entry in batch}}
    names = {own: (pattern, group_of(pattern)) for own, pattern in patterns.items()}
    times = {stamp: dates.read(stamp) for stamp in {entry[2] for entry in batch}}
    return [
        Event(line, times[stamp], level, service, status, text, *names[own], lines, ends_run)
        for (own, level, service, status, lines, ends_run), line, stamp, text in batch
    ]


def _scan(scanner: Scanner, stream: BinaryIO) -> Iterator[list[_Entry] | None]:
    """The events that each block completes, and None for a moment of silence."""
    waiting: list[Found] = []
    for block in scanner.blocks(stream):
        scanner.feed(block)
        waiting = sorted(waiting + scanner.take(may_wait=True), key=itemgetter(1))
        count = bisect_left(waiting, scanner.first_unfinished, key=itemgetter(1))
        yield _entries(scanner, waiting[:count]) if block or count else None
        del waiting[:count]
    scanner.finish()
    yield _entries(scanner, sorted(waiting + scanner.take(may_wait=False), key=itemgetter(1)))


def _entries(scanner: Scanner, events: list[Found]) -> list[_Entry]:
    shared = {kind: _shared(kind.event) for kind in set(map(itemgetter(0), events))}
    return [(shared[x[0]], x[1], x[4], scanner.text_of(x)) for x in events]
