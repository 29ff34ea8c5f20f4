"""The right answers that a history holds: which tickets are one incident, and whose each is."""

from typing import NamedTuple

import numpy as np

from ticketknn.index.statistics import evenly
from ticketknn.knn.blocks import Indices
from ticketknn.search.snapshot import Snapshot
from ticketknn.store.links import incidents
from ticketknn.ticket import UNDATED, Ticket


class Labels(NamedTuple):
    """`incidents` and `teams` have a number for each row of an index, which is 0 for none."""

    incidents: Indices
    teams: Indices
    team_names: list[str]
    tickets: dict[int, Ticket]
    """The ticket of each row, of whatever kind, in the order of the rows."""

    def ids(self, rows: Indices) -> set[str]:
        return {self.tickets[row].id for row in rows.tolist()}


def read_labels(snapshot: Snapshot) -> Labels:
    row_of = {number: row for row, number in enumerate(snapshot.column("number").tolist())}
    stored = (item for page in snapshot.tables.pages() for item in page)
    tickets = {row_of[number]: ticket for number, ticket in stored if number in row_of}
    groups = incidents(snapshot.tables, (t for t in tickets.values() if t.duplicate_of))
    linked, teams = np.zeros((2, len(row_of)), np.int32)
    names = {"": 0}
    codes: dict[int, int] = {}
    for row, ticket in tickets.items():
        if ticket.kind == "ticket":
            teams[row] = names.setdefault(ticket.team or "", len(names))
            if ticket.key in groups:
                linked[row] = codes.setdefault(id(groups[ticket.key]), len(codes) + 1)
    return Labels(linked, teams, list(names), tickets)


def rows_with_precedent(labels: Indices, created: Indices, most: int) -> Indices:
    """Return up to `most` rows whose label an earlier row has too, evenly spread, oldest first."""
    rows = np.flatnonzero((labels != 0) & (created != UNDATED))
    rows = rows[np.argsort(created[rows], kind="stable")]
    _, first, group = np.unique(labels[rows], return_index=True, return_inverse=True)
    return evenly(rows[created[rows] > created[rows[first]][group]], most)
