"""Asking a history about its own tickets, as it stood on the day of each."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ticketknn.features.featurizer import ONE_HOT_BLOCKS, WORD_BLOCKS
from ticketknn.features.reading import Reading
from ticketknn.features.weights import WEIGHTS
from ticketknn.history.search import Searcher
from ticketknn.history.space import Candidate, TicketSpace
from ticketknn.history.statistics import subset
from ticketknn.knn.blocks import Indices
from ticketknn.results import Options, Query
from ticketknn.ticket import UNDATED, Ticket

DEPTH = 10
"""A right answer below this rank is a miss."""
REFIT_GROWTH = 1.25
LEAST_ERROR_WORDS = 4

FULL = "ticketknn"
BASELINES = {"keywords alone": WORD_BLOCKS, "embedding alone": ("meaning",)}
ABLATIONS = {
    f"without {block}": {*WEIGHTS["prose"], *ONE_HOT_BLOCKS} - {block}
    for block in dict.fromkeys((*WEIGHTS["prose"], *ONE_HOT_BLOCKS))
}


class Moment(NamedTuple):
    """A ticket, with a searcher that has learnt only from earlier ones."""

    row: int
    ticket: Ticket
    searcher: Searcher

    def options(self, k: int) -> Options:
        return Options(k, before=self.ticket.created)

    @property
    def whole(self) -> Query:
        """What was known when the ticket was opened: no comments, and no fix."""
        ticket = self.ticket
        return Query(f"{ticket.title}\n{ticket.body}".strip(), ticket.service, ticket.status)

    @property
    def error_line(self) -> Query | None:
        """Its first error, or of several, the first that a program seems to have written."""
        lines = Reading("", self.ticket.body).error_lines
        errors = [x.message for x in lines if not x.is_frame and len(x.words) >= LEAST_ERROR_WORDS]
        return Query(max(errors, key=lambda text: ": " in text)) if errors else None


def replay(searcher: Searcher, rows: Indices) -> Iterator[Moment]:
    """`rows` are oldest first. Statistics are learnt again as the history grows by a quarter."""
    index, created = searcher.space.index, searcher.space.column("created")
    tickets = searcher.tickets(rows.tolist())
    learnt_from = 0
    for row in rows.tolist():
        earlier = (created < created[row]) & (created != UNDATED)
        if earlier.sum() > REFIT_GROWTH * learnt_from:
            learnt_from = earlier.sum()
            space = TicketSpace(index, training=subset(index, earlier, searcher.tables))
            searcher = Searcher(searcher.tables, space, searcher.embedder)
        if row in tickets:
            yield Moment(row, tickets[row], searcher)


def ranks(moment: Moment, query: Query, labels: Indices) -> dict[str, float]:
    """For the search and each of its variants: the rank of the first match with the same label."""
    searcher, space = moment.searcher, moment.searcher.space
    question = searcher.ask(query)
    if not question.has_text:
        return {}
    allowed = space.allowed(moment.options(DEPTH))
    right = set(space.column("family")[(labels == labels[moment.row]) & allowed].tolist())

    def rank(candidates: list[Candidate]) -> float:
        return next((n for n, c in enumerate(candidates, 1) if c.family in right), math.inf)

    holders = space.error_holders(question.subject, allowed)
    generic, _ = searcher.judge_holders(holders)
    distances = space.measure(question, holders)
    nobody = np.empty(0, np.intp)
    plain = space.measure(question, nobody) if len(holders) else distances
    variants = {
        FULL: (distances, holders),
        **{name: (plain.only(blocks), nobody) for name, blocks in BASELINES.items()},
        **{name: (distances.only(blocks), holders) for name, blocks in ABLATIONS.items()},
    }
    return {
        name: rank(
            space.candidates(by, DEPTH, allowed, held, generic=generic) if by.factors else []
        )
        for name, (by, held) in variants.items()
    }
