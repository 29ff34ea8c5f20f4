"""Ask a history about its own tickets, as it stood on the day of each."""

import math
from collections.abc import Collection, Iterable, Iterator
from datetime import datetime
from typing import NamedTuple

from ticketknn.features.reading import Reading
from ticketknn.index.statistics import subset
from ticketknn.results import Match, Options, Query
from ticketknn.search.matching import answer
from ticketknn.search.profile import Profile
from ticketknn.search.question import Question
from ticketknn.search.snapshot import Snapshot
from ticketknn.ticket import UNDATED, Ticket, microseconds

REFIT_GROWTH = 1.25
LEAST_ERROR_WORDS = 4


class Moment(NamedTuple):
    """A time in the past, with a snapshot whose statistics come from earlier tickets alone."""

    time: datetime
    snapshot: Snapshot

    def matches(self, question: Question, k: int, profile: Profile) -> list[Match]:
        """Return what `similar` would have answered at that time."""
        return answer(self.snapshot, question, Options(k, before=self.time), profile).matches


def whole_of(ticket: Ticket) -> Query:
    """Ask with what was known when the ticket was opened, which is neither comments nor a fix."""
    return Query(f"{ticket.title}\n{ticket.body}".strip() or "-", ticket.service, ticket.status)


def error_line_of(ticket: Ticket) -> Query | None:
    """Ask with the ticket's first error line, preferring one that a program wrote."""
    lines = Reading("", ticket.body).error_lines
    errors = [x.message for x in lines if not x.is_frame and len(x.words) >= LEAST_ERROR_WORDS]
    return Query(max(errors, key=lambda text: ": " in text)) if errors else None


def replay(snapshot: Snapshot, times: Iterable[datetime]) -> Iterator[Moment]:
    """Yield the history as it stood at each of some ascending times.

    Statistics are learnt again as the history grows by a quarter. The team's corrections are left
    out, because a search that obeyed them would have been told the answer.
    """
    index, created = snapshot.index, snapshot.column("created")
    learnt_from = 0
    for time in times:
        earlier = (created < microseconds(time)) & (created != UNDATED)
        if earlier.sum() > REFIT_GROWTH * learnt_from:
            learnt_from = earlier.sum()
            training = subset(index, earlier, snapshot.tables)
            snapshot = Snapshot(snapshot.tables, snapshot.embedder, index, training)
            snapshot.corrections = []
        yield Moment(time, snapshot)


def rank_of(matches: list[Match], right: Collection[str]) -> float:
    """Return the place, from 1, of the first match that shows or folds a ticket with a right id."""
    places = (
        n for n, m in enumerate(matches, 1) if any(i in right for i in (m.ticket.id, *m.repeats))
    )
    return next(places, math.inf)
