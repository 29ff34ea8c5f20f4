"""One evaluation of one history."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from typing import Literal, NamedTuple

import numpy as np

from ticketknn.errors import InputError
from ticketknn.features.featurizer import WORD_BLOCKS
from ticketknn.features.threads import parallel_map
from ticketknn.knn.blocks import Indices
from ticketknn.learning.labels import Labels, read_labels, rows_with_precedent
from ticketknn.learning.replay import Moment, error_line_of, rank_of, replay, whole_of
from ticketknn.learning.scores import Score
from ticketknn.learning.votes import Ballot, Votes, score_votes, take_vote
from ticketknn.results import Progress, unwatched
from ticketknn.search.profile import NO_PRIORS, Profile
from ticketknn.search.question import Question, ask
from ticketknn.search.snapshot import Snapshot
from ticketknn.ticket import Ticket

WHOLE = "whole ticket"
TASKS = {WHOLE: whole_of, "error line": error_line_of}
MOST_QUERIES = 500
DEPTH = 10
"""A right answer below this rank is a miss."""

NOTHING_TO_REPLAY = (
    "There is nothing to measure against: no dated ticket has an earlier duplicate, or an earlier "
    "ticket of its team. Import an export with duplicate links or teams, or use: ticketknn link"
)


class Task(NamedTuple):
    queries: int
    scores: dict[str, Score]
    """The scores of the search itself, of its baselines, and of the search without each block."""


class Report(NamedTuple):
    judged_by: Literal["duplicate links", "teams"]
    tasks: dict[str, Task]
    votes: Votes | None


def evaluate(
    snapshot: Snapshot | None,
    profile: Profile,
    *,
    most_queries: int = MOST_QUERIES,
    ablation: bool = False,
    progress: Progress = unwatched,
) -> Report:
    """Search for tickets among those before them.

    A match is right if it is a linked duplicate or, in a history without links, of the same team.
    With `ablation`, the search is also measured without each block.
    """
    if not snapshot:
        raise InputError(NOTHING_TO_REPLAY)
    labels, created = read_labels(snapshot), snapshot.column("created")
    repeated = rows_with_precedent(labels.incidents, created, most_queries)
    owned = rows_with_precedent(labels.teams, created, most_queries)
    rows, answers = (repeated, labels.incidents) if len(repeated) else (owned, labels.teams)
    if not len(rows):
        raise InputError(NOTHING_TO_REPLAY)

    variants = _variants(profile, ablation)
    ranks: dict[str, list[dict[str, float]]] = defaultdict(list)
    ballots: list[Ballot] = []
    for row, moment, questions in _asked(snapshot, labels, rows, TASKS, progress):
        right = labels.ids(np.flatnonzero(answers == answers[row]))
        for task, question in questions.items():
            found = {name: moment.matches(question, DEPTH, p) for name, p in variants.items()}
            ranks[task].append({name: rank_of(matches, right) for name, matches in found.items()})
        if rows is owned:
            ballots.append(take_vote(moment, questions[WHOLE], row, labels, profile))
    if rows is not owned:
        for row, moment, questions in _asked(snapshot, labels, owned, [WHOLE], progress):
            ballots.append(take_vote(moment, questions[WHOLE], row, labels, profile))
    return Report(
        "teams" if rows is owned else "duplicate links",
        {task: _task(ranked) for task, ranked in ranks.items()},
        score_votes(ballots) if ballots else None,
    )


def _asked(
    snapshot: Snapshot, labels: Labels, rows: Indices, tasks: Collection[str], progress: Progress
) -> Iterator[tuple[int, Moment, dict[str, Question]]]:
    """Yield each row with the moment at which its ticket was opened, and its question by task."""

    def read(ticket: Ticket) -> dict[str, Question]:
        return {task: ask(snapshot, query) for task in tasks if (query := TASKS[task](ticket))}

    tickets = [labels.tickets[row] for row in rows.tolist()]
    moments = replay(snapshot, (ticket.created for ticket in tickets if ticket.created))
    for asked in zip(rows.tolist(), moments, parallel_map(read, tickets), strict=True):
        yield asked
        progress(1)


def _variants(profile: Profile, ablation: bool) -> dict[str, Profile]:
    plain = profile._replace(priors=NO_PRIORS)
    variants = {
        "ticketknn": profile,
        "keywords alone": plain.only(WORD_BLOCKS),
        "embedding alone": plain.only({"meaning"})._replace(literal=False),
    }
    blocks = profile.weights["prose"].keys()
    for block in blocks if ablation else ():
        fewer = profile.only(blocks - {block})
        variants[f"without {block}"] = fewer._replace(literal=block != "phrases")
    return variants


def _task(ranked: list[dict[str, float]]) -> Task:
    return Task(len(ranked), {name: Score.of([x[name] for x in ranked]) for name in ranked[0]})
