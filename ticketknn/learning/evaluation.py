"""One evaluation of one history."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Literal, NamedTuple

import numpy as np

from ticketknn.errors import InputError
from ticketknn.features.featurizer import WORD_BLOCKS
from ticketknn.knn.blocks import Indices
from ticketknn.learning.labels import read_labels, rows_with_precedent
from ticketknn.learning.replay import Moment, error_line_of, rank_of, replay
from ticketknn.learning.scores import Score
from ticketknn.learning.votes import Votes, score_votes
from ticketknn.results import Progress, unwatched
from ticketknn.search.profile import NO_PRIORS, Profile
from ticketknn.search.snapshot import Snapshot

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
    """Of the search itself, of its baselines, and of the search without each block."""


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

    def moments(rows: Indices) -> Iterator[Moment]:
        for moment in replay(snapshot, rows):
            yield moment
            progress(1)

    variants = _variants(profile, ablation)
    found: dict[str, list[dict[str, float]]] = defaultdict(list)
    for moment in moments(rows):
        right = labels.ids(np.flatnonzero(answers == answers[moment.row]))
        queries = {"whole ticket": moment.whole, "error line": error_line_of(moment.ticket)}
        for task, query in queries.items():
            if query:
                matches = {name: moment.matches(query, DEPTH, p) for name, p in variants.items()}
                found[task].append({name: rank_of(m, right) for name, m in matches.items()})
    return Report(
        "duplicate links" if len(repeated) else "teams",
        {task: _task(ranked) for task, ranked in found.items()},
        score_votes(moments(owned), labels, profile),
    )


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
