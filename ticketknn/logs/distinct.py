"""One distinct error: how often it came, and when."""

import time
from array import array
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator
from datetime import date, datetime, timedelta
from typing import NamedTuple

from ticketknn.logs.events import Event
from ticketknn.text.levels import severity

MOST_BUCKETS = 96
MOST_DAYS = 3660
SURGE_LEAST = 20
SURGE_FACTOR = 5
"""A minute is a surge if it has at least 20 events, and five times the minute before."""

_MINUTE = 60


class Day(NamedTuple):
    first: datetime
    count: int  # type: ignore[assignment]  # shadows tuple.count


class DistinctError:
    """The events with one pattern, service and status. Times are in the local zone."""

    def __init__(self, event: Event) -> None:
        self.event = event
        """The first event, with the worst level of them all."""
        self.count = 0
        self.last_line = event.line
        """The number of the line on which its last event starts."""
        self.first_seen: datetime | None = None
        self.last_seen: datetime | None = None
        self.days: dict[date, Day] = {}
        """Events without a time are on no day."""
        self.surges = 0
        self.marks = array("Q")
        """If asked for, a number for each event, by which two captures of one log are matched."""
        self._buckets: Counter[int] = Counter()
        """Counts by period, for the histogram. The periods double when there are too many."""
        self._bucket_seconds = 1
        self._minute = self._this_minute = self._minute_before = 0

    def meet(self, other: Event) -> None:
        """Take note of another event's level, and of whether it ended a run."""
        if severity(other.level) > severity(self.event.level):
            self.event = self.event._replace(level=other.level)
        if other.ends_run and not self.event.ends_run:
            self.event = self.event._replace(ends_run=True)

    def absorb(self, other: "DistinctError") -> None:
        """Count the events of an error that began later, and has turned out to be this one."""
        self.meet(other.event)
        self.count += other.count
        self.last_line = max(self.last_line, other.last_line)
        self.marks += other.marks
        self.surges = max(self.surges, other.surges)
        self._watch(other._minute, other._this_minute * (other._minute >= self._minute))
        if other.first_seen and other.last_seen:
            self._see(other.first_seen, other.last_seen)
        for day in other.days.values():
            self._add_to_day(*day)
        while self._bucket_seconds < other._bucket_seconds:
            self._widen_buckets()
        for bucket, count in other._buckets.items():
            self._buckets[bucket * other._bucket_seconds // self._bucket_seconds] += count
        while len(self._buckets) > MOST_BUCKETS:
            self._widen_buckets()

    def add(self, moments: list[float], untimed: int) -> None:
        """Count events, by their seconds since the epoch in rising order."""
        self.count += len(moments) + untimed
        if untimed:
            self._watch(int(time.time() // _MINUTE), untimed)
        if not moments:
            return
        self._see(_local(moments[0]), _local(moments[-1]))
        for first, count in _days(moments):
            self._add_to_day(first, count)
        for moment, count in _runs(moments, _MINUTE):
            self._watch(int(moment // _MINUTE), count)
        for moment, count in _runs(moments, self._bucket_seconds):
            self._buckets[int(moment // self._bucket_seconds)] += count
        while len(self._buckets) > MOST_BUCKETS:
            self._widen_buckets()

    def histogram(self, start: datetime, end: datetime, cells: int) -> list[int]:
        """The timed events in each of `cells` equal parts of a span."""
        counts = [0] * cells
        seconds = max((end - start).total_seconds(), 1)
        for bucket, count in self._buckets.items():
            offset = (bucket + 0.5) * self._bucket_seconds - start.timestamp()
            counts[min(max(int(offset / seconds * cells), 0), cells - 1)] += count
        return counts

    def _see(self, first: datetime, last: datetime) -> None:
        self.first_seen = min(self.first_seen or first, first)
        self.last_seen = max(self.last_seen or last, last)

    def _add_to_day(self, first: datetime, count: int) -> None:
        day = self.days.get(first.date())
        if day or len(self.days) < MOST_DAYS:
            day = day or Day(first, 0)
            self.days[first.date()] = Day(min(day.first, first), day.count + count)

    def _watch(self, minute: int, count: int) -> None:
        """Add events to the latest minute, and count a surge when it has become one."""
        if minute > self._minute:
            self._minute_before = self._this_minute if minute == self._minute + 1 else 0
            self._minute, self._this_minute = minute, 0
        enough = max(SURGE_LEAST, SURGE_FACTOR * self._minute_before)
        self.surges += self._this_minute < enough <= self._this_minute + count
        self._this_minute += count

    def _widen_buckets(self) -> None:
        narrow, self._buckets = self._buckets, Counter()
        self._bucket_seconds *= 2
        for bucket, count in narrow.items():
            self._buckets[bucket // 2] += count


def _local(moment: float) -> datetime:
    return datetime.fromtimestamp(moment).astimezone()


def _days(moments: list[float]) -> Iterator[tuple[datetime, int]]:
    """The first moment, and the number of moments, on each local day that has any."""
    start = 0
    while start < len(moments):
        first = _local(moments[start])
        tomorrow = datetime.combine(first.date() + timedelta(days=1), datetime.min.time())
        end = bisect_left(moments, tomorrow.timestamp(), start + 1)
        yield first, end - start
        start = end


def _runs(moments: list[float], seconds: int) -> Iterator[tuple[float, int]]:
    """The first moment, and the number of moments, in each period that has any."""
    start = 0
    while start < len(moments):
        end = bisect_left(moments, (moments[start] // seconds + 1) * seconds, start + 1)
        yield moments[start], end - start
        start = end
