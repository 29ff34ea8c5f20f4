"""Count how often each problem occurred in a period, and see which are growing."""

from collections.abc import Iterator
from datetime import UTC, datetime, timedelta

import numpy as np
import pandas as pd

from ticketknn.learning.grouping import find_groups
from ticketknn.learning.labels import read_labels
from ticketknn.results import Options
from ticketknn.search.folding import newest_first
from ticketknn.search.snapshot import Snapshot
from ticketknn.text.services import service_name
from ticketknn.ticket import UNDATED, Ticket, microseconds
from ticketknn.triage.problem import Problem

PARTS = 8
"""The period is cut into this many equal parts."""
LEAST_GROWTH = 3
"""A problem grows if the period's last quarter has this many occurrences, and half of them all."""
DAY = timedelta(days=1) // timedelta(microseconds=1)


def find_problems(snapshot: Snapshot | None, options: Options) -> list[Problem]:
    """Return the problems that occurred twice in the period or came back, the commonest first.

    The whole history is grouped, so that a fix from before the period is known.
    """
    if not snapshot:
        return []
    labels, since = read_labels(snapshot), options.since
    groups = [[labels.tickets[row] for row in rows] for rows in find_groups(snapshot, labels)]
    groups = [
        newest_first(group)
        for group in groups
        if (len(group) > 1 or group[0].sightings) and _has_service(group, options.only_service)
    ]
    start = microseconds(since)
    seen = pd.DataFrame(_occurrences(groups), columns=["group", "place", "time", "events"])
    seen = seen[seen.time >= start].sort_values("time", kind="stable")
    if seen.empty:
        return []
    # Without `since`, the period ends with the history, which may have been imported long ago.
    created = snapshot.column("created")
    end = max(microseconds(datetime.now(UTC)) if since else created.max(), seen.time.max())
    if not since:
        start = created[created != UNDATED].min(initial=end)
    problems = _count(groups, seen, start, end)
    recurring = (p for p in problems if p.count > 1 or (p.earlier and p.came_back_after))
    return sorted(recurring, key=lambda problem: (-problem.count, -microseconds(problem.last)))


def _has_service(group: list[Ticket], service: str | None) -> bool:
    return not service or service_name(service) in {service_name(t.service or "") for t in group}


def _occurrences(groups: list[list[Ticket]]) -> Iterator[tuple[int, int, int, int]]:
    """A ticket occurs once, when it is opened. A remembered error occurs with each sighting."""
    for number, group in enumerate(groups):
        for place, ticket in enumerate(group):
            for sighting in ticket.sightings:
                yield number, place, microseconds(sighting.first), sighting.count
            if not ticket.sightings:
                yield number, place, microseconds(ticket.created), 0


def _count(
    groups: list[list[Ticket]], seen: pd.DataFrame, start: int, end: int
) -> Iterator[Problem]:
    """`seen` has a row for each occurrence in the period, oldest first."""
    places, events = seen.groupby("group").place.agg(set), seen.groupby("group").events.sum()
    # However many logs held an error on one day, that day counts once.
    seen = seen.assign(day=seen.time // DAY, is_logged=seen.events > 0)
    seen = seen[~(seen.is_logged & seen.duplicated(["group", "day", "is_logged"], keep="last"))]
    counts, dated = seen.groupby("group").size(), seen[seen.time != UNDATED]
    spans = dated.groupby("group").time.agg(["min", "max"]).to_dict("index")
    parts = np.linspace(start, end, PARTS + 1)[1:-1].searchsorted(dated.time, side="right")
    bars = dated.groupby(["group", parts]).size().unstack(fill_value=0)
    bars = bars.reindex(index=counts.index, columns=range(PARTS), fill_value=0)
    columns = counts.index, counts, places, events, bars.to_numpy(int).tolist()
    for number, count, inside, logged, histogram in zip(*columns, strict=True):
        group, span = groups[number], spans.get(number)
        yield Problem(
            tickets=tuple(ticket for place, ticket in enumerate(group) if place in inside),
            earlier=tuple(ticket for place, ticket in enumerate(group) if place not in inside),
            count=count,
            events=logged,
            first=_time(span["min"]) if span else None,
            last=_time(span["max"]) if span else None,
            histogram=tuple(histogram),
            period=(_time(start), _time(end)) if end != UNDATED else None,
            growing=_is_growing(histogram),
        )


def _is_growing(histogram: list[int]) -> bool:
    """A burst that is over is not growth, so the last part must be no lower than the one before."""
    *earlier, before_last, last = histogram
    return before_last + last >= max(LEAST_GROWTH, sum(earlier)) and last >= before_last


def _time(number: int) -> datetime:
    """This is the inverse of `microseconds`."""
    return datetime.fromtimestamp(0, UTC) + timedelta(microseconds=int(number))
