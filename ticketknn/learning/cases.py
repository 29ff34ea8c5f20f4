"""The questions to which a history knows the answer: its linked duplicates and its corrections."""

from collections.abc import Iterator
from datetime import datetime
from typing import Literal, NamedTuple

import numpy as np

from ticketknn.index.statistics import evenly
from ticketknn.knn.blocks import Indices
from ticketknn.learning.labels import Labels, rows_with_precedent
from ticketknn.learning.replay import error_line_of, whole_of
from ticketknn.results import Options, Query
from ticketknn.search.snapshot import Snapshot
from ticketknn.ticket import UNDATED, microseconds

Task = Literal["whole ticket", "error line", "title", "correction"]
"""A title stands in for a typed description. It is learnt from, but never scored."""


class Case(NamedTuple):
    """What was asked at one moment, and the rows that were right or wrong for it."""

    time: datetime
    queries: dict[Task, Query]
    rows: Indices
    right: bool = True

    def options(self, k: int) -> Options:
        return Options(k, before=self.time)


def read_cases(snapshot: Snapshot, labels: Labels, most: int) -> list[Case]:
    """Return up to `most` linked tickets, evenly spread, and as many corrections, oldest first."""
    rows = rows_with_precedent(labels.incidents, snapshot.column("created"), most)
    linked = [_linked(snapshot, labels, row) for row in rows.tolist()]
    corrected = list(_corrected(snapshot, labels))
    corrected = [corrected[place] for place in evenly(np.arange(len(corrected)), most)]
    return sorted(linked + corrected, key=lambda case: case.time)


def _linked(snapshot: Snapshot, labels: Labels, row: int) -> Case:
    ticket = labels.tickets[row]
    assert ticket.created, "only a dated ticket has a precedent"
    queries: dict[Task, Query] = {"whole ticket": whole_of(ticket)}
    if line := error_line_of(ticket):
        queries["error line"] = line
    elif ticket.title.strip() and ticket.body.strip():
        queries["title"] = Query(ticket.title, ticket.service, ticket.status)
    return Case(ticket.created, queries, _incident(snapshot, labels, row, ticket.created))


def _corrected(snapshot: Snapshot, labels: Labels) -> Iterator[Case]:
    """Only the last word on one error and one ticket counts."""
    latest = {(c.text, c.service, c.status, c.key): c for c in snapshot.corrections}.values()
    row_of = snapshot.rows({correction.key for correction in latest})
    for c in latest:
        if c.key in row_of and len(rows := _incident(snapshot, labels, row_of[c.key], c.recorded)):
            query = Query(c.text, c.service, c.status)
            yield Case(c.recorded, {"correction": query}, rows, c.right)


def _incident(snapshot: Snapshot, labels: Labels, row: int, time: datetime) -> Indices:
    """Return the rows of a ticket and of those linked with it, as far as they existed at a time."""
    incident, created = labels.incidents[row], snapshot.column("created")
    rows = np.flatnonzero(labels.incidents == incident) if incident else np.array([row])
    known: Indices = rows[(created[rows] != UNDATED) & (created[rows] < microseconds(time))]
    return known
