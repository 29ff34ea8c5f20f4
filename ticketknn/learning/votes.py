"""How often the neighbours' vote names the right team, for several k."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ticketknn.learning.labels import Labels
from ticketknn.learning.replay import Moment
from ticketknn.learning.scores import Estimate
from ticketknn.results import Options
from ticketknn.search.owners import count_votes, owner
from ticketknn.search.profile import Profile
from ticketknn.search.question import Question

KS = (1, 3, 5, 7, 11, 15, 25)
FOLDS = 5


class VoteScore(NamedTuple):
    accuracy: Estimate
    """The share of right votes, if the vote had to answer every time."""
    shown: float
    """The share of tickets for which it is sure enough to be shown."""
    accuracy_shown: Estimate | None


class Votes(NamedTuple):
    queries: int
    by_k: dict[int, VoteScore]
    most_common: Estimate
    """The accuracy of always guessing the team that had the most tickets so far."""
    best_k: int
    validated: Estimate | None
    """The accuracy when each of five periods uses the k that was best in those before it."""


class Ballot(NamedTuple):
    """How the vote went for one ticket. The lists have an entry for each of `KS`."""

    right: list[bool]
    shown: list[bool]
    guessed: bool
    """Whether the ticket belongs to the team that had the most tickets so far."""


def take_vote(
    moment: Moment, question: Question, row: int, labels: Labels, profile: Profile
) -> Ballot:
    team, matches = labels.tickets[row].team, moment.matches(question, max(KS), profile)
    votes = (count_votes(matches[:k]) for k in KS)
    counts = np.bincount(labels.teams[moment.snapshot.allowed(Options(before=moment.time))])
    return Ballot(
        right=[vote is not None and vote.label == team for vote in votes],
        shown=[owner(matches[:k]) is not None for k in KS],
        guessed=labels.team_names[counts[1:].argmax() + 1] == team,
    )


def score_votes(ballots: Sequence[Ballot]) -> Votes:
    """The ballots are oldest first."""
    right, shown, guessed = zip(*ballots, strict=True)
    hits, sure = np.array(right, float), np.array(shown)
    by_k = {
        k: VoteScore(Estimate.of(hit.tolist()), float(said.mean()), _estimate(hit[said].tolist()))
        for k, hit, said in zip(KS, hits.T, sure.T, strict=True)
    }
    periods = np.array_split(np.arange(len(hits)), FOLDS)[1:]
    validated = [hits[p, hits[: p[0]].sum(axis=0).argmax()] for p in periods if len(p)]
    return Votes(
        len(hits),
        by_k,
        Estimate.of(list(map(float, guessed))),
        KS[hits.sum(axis=0).argmax()],
        _estimate([float(hit) for period in validated for hit in period]),
    )


def _estimate(outcomes: list[float]) -> Estimate | None:
    return Estimate.of(outcomes) if outcomes else None
