"""Count how often remembered logs held an error, without counting any event twice.

Each event has a mark: its second, and a checksum of its line. A sighting keeps the marks of its
events. If there are many, it keeps those with the lowest checksums. Every capture of a log picks
the same ones, so the marks that two sightings share show how far they overlap.
"""

import base64
import struct
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from typing import TYPE_CHECKING, Self

from ticketknn.ticket import Sighting

if TYPE_CHECKING:
    from ticketknn.logs import DistinctError

MOST_MARKS = 2000
"""Up to this many events of an error in a day, an overlap is counted exactly. Beyond, it is
estimated, though a log that is read again or has grown is still counted exactly."""
RECENT = timedelta(days=7)
MOST_OLD_MARKS = 50
"""A sighting that is more than `RECENT` older than its error's latest keeps only this many marks,
so that a ticket does not grow without bound."""
PREFIX = "marks:"
"""Marks start with this. A sighting that is untimed, or from release 0.1.0, has a name instead."""
CHECKSUM_BITS = 32
CHECKSUM = (1 << CHECKSUM_BITS) - 1
SPREAD = 0x9E3779B1
"""Multiples of this odd number are spread evenly over the checksums."""


@dataclass(frozen=True, slots=True)
class Capture:
    """A sighting with its marks read."""

    first: datetime
    count: int
    marks: frozenset[int]

    @classmethod
    def of(cls, sighting: Sighting) -> Self | None:
        if not sighting.mark.startswith(PREFIX):
            return None
        try:
            data = base64.b64decode(sighting.mark.removeprefix(PREFIX))
            marks = frozenset(mark for (mark,) in struct.iter_unpack(">Q", data))
        except (ValueError, struct.error):  # a backup has been edited
            return None
        return cls(sighting.first, sighting.count, marks) if marks else None

    def as_sighting(self, most: int = MOST_MARKS) -> Sighting:
        marks = sorted(self.marks, key=lambda mark: (mark & CHECKSUM, mark))[:most]
        data = struct.pack(f">{len(marks)}Q", *marks)
        return Sighting(self.first, self.count, PREFIX + base64.b64encode(data).decode())

    @property
    def reach(self) -> int:
        """Every event with a checksum up to this one has its mark here."""
        is_whole = len(self.marks) >= self.count
        return CHECKSUM if is_whole else max(mark & CHECKSUM for mark in self.marks)

    def joined(self, other: Self) -> Self | None:
        """Join two captures of one log. Return None if they are of different logs."""
        if not (shared := self.marks & other.marks):
            return None
        reach, first = min(self.reach, other.reach), min(self.first, other.first)
        ours, theirs = ({m for m in c.marks if m & CHECKSUM <= reach} for c in (self, other))
        if ours <= theirs or theirs <= ours:
            return replace(max(self, other, key=lambda c: (c.count, len(c.marks))), first=first)
        # Two hosts can write the same line in the same second. But unlike two captures of one
        # log, each then has events that the other lacks in the time that it covers.
        if _any_during(ours - theirs, theirs) or _any_during(theirs - ours, ours):
            return None
        both = (self.count + other.count) * len(ours | theirs) / (len(ours | theirs) + len(shared))
        count = max(round(both), self.count, other.count)
        return replace(self, first=first, count=count, marks=frozenset(ours | theirs))


def timed_sightings(error: "DistinctError") -> Iterator[Sighting]:
    """Yield a sighting for each day on which one log held an error, from the error's `marks`."""
    import numpy as np

    marks = np.sort(np.asarray(error.marks, dtype=np.uint64))
    # Equal lines in one second are told apart by their number among themselves.
    repeats = (np.arange(len(marks)) - np.searchsorted(marks, marks)).astype(np.uint64)
    seconds, checksums = marks >> CHECKSUM_BITS, (marks + repeats * SPREAD) & CHECKSUM
    distinct = seconds << CHECKSUM_BITS | checksums
    start = len(marks) - sum(day.count for day in error.days.values())  # after the untimed
    for _, day in sorted(error.days.items()):
        lowest = np.argsort(checksums[start : start + day.count], kind="stable")[:MOST_MARKS]
        kept = frozenset(distinct[start + lowest].tolist())
        yield Capture(day.first, day.count, kept).as_sighting()
        start += day.count


def join_sightings(*sightings: Sighting) -> tuple[Sighting, ...]:
    """Sort sightings by time, and join those that captured the same events."""
    captures: list[Capture] = []
    named: dict[str, Sighting] = {}
    for sighting in sightings:
        if capture := Capture.of(sighting):
            captures.append(capture)
        elif sighting.count > named.setdefault(sighting.mark, sighting).count:
            named[sighting.mark] = sighting
    joined = []
    latest = max((capture.first for capture in captures), default=None)
    for capture in _join_captures(captures):
        # Release 0.1.0 named a sighting by the time of its first event.
        earlier = named.pop(capture.first.astimezone(UTC).isoformat(), None)
        if earlier and earlier.count > capture.count:
            joined.append(earlier)
        else:
            is_recent = latest and latest - capture.first <= RECENT
            joined.append(capture.as_sighting(MOST_MARKS if is_recent else MOST_OLD_MARKS))
    return tuple(sorted((*joined, *named.values()), key=lambda s: (s.first, s.mark)))


def _join_captures(captures: Iterable[Capture]) -> list[Capture]:
    kept: list[Capture] = []
    for capture in sorted(captures, key=lambda capture: capture.first):
        horizon = capture.first - timedelta(days=2)
        for index in reversed(range(len(kept))):
            if kept[index].first < horizon:
                continue
            if whole := kept[index].joined(capture):
                capture = whole
                del kept[index]
        kept.append(capture)
    return kept


def _any_during(marks: set[int], others: set[int]) -> bool:
    """Whether any mark falls between the first and the last second of the others."""
    start, end = min(others) >> CHECKSUM_BITS, max(others) >> CHECKSUM_BITS
    return any(start < mark >> CHECKSUM_BITS < end for mark in marks)
