"""Find a query's nearest tickets with the KNN core, one for each family of repeats."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ticketknn.features.featurizer import TEXT_BLOCKS
from ticketknn.knn import Distances, Neighbours, Space
from ticketknn.knn.blocks import Mask
from ticketknn.search.holding import NOTHING_HELD, Holding, find_holders
from ticketknn.search.profile import Profile
from ticketknn.search.question import Question
from ticketknn.search.snapshot import Snapshot

ROWS_PER_FAMILY = 4
"""This many rows are fetched for each family that is wanted, since some will be repeats."""


class Candidate(NamedTuple):
    """The nearest row of one family of repeats."""

    row: int
    family: int
    holds_error: bool
    distance: float
    similarity: float
    parts: dict[str, float]
    """Each block's own d², before it is standardized and weighed."""


class Ranking(NamedTuple):
    candidates: list[Candidate]
    """Those that hold the very error come first, and then the nearest. Ties go to the newer."""
    holding: Holding
    factors: dict[str, float]
    """What each block's d² was multiplied by: its weight over its variance."""


def rank(
    snapshot: Snapshot,
    question: Question,
    allowed: Mask | None,
    profile: Profile,
    k: int,
    pinned: Sequence[int] = (),
) -> Ranking:
    """The `k` best families among the `allowed` rows. `pinned` rows are included however far."""
    holding = find_holders(snapshot, question, allowed) if profile.literal else NOTHING_HELD
    weights = dict(profile.weights[question.shape])
    weights["meaning"] = weights.get("meaning", 0) * question.readable
    if not (question.has_text and any(weights.get(name) for name in question.row)):
        return Ranking([], NOTHING_HELD, {})
    space = Space(snapshot.blocks, snapshot.standardizer, weights, snapshot.most_exact_rows)
    # A ticket that holds a query's one line says all that the query says, however long it is.
    # So for a line, the text blocks count only as far as the ticket lacks the line's phrases.
    scaling = {} if holding.lacking is None else dict.fromkeys(TEXT_BLOCKS, holding.lacking)
    distances = space.measure(question.row, scaling)
    candidates = _nearest(snapshot, distances, holding, allowed, k, pinned)
    return Ranking(candidates, holding, distances.factors)


def _nearest(
    snapshot: Snapshot,
    distances: Distances,
    holding: Holding,
    allowed: Mask | None,
    k: int,
    pinned: Sequence[int],
) -> list[Candidate]:
    created, families = snapshot.columns["created"], snapshot.columns["family"]
    farthest, holders = sum(distances.factors.values()), set(holding.exact.tolist())
    found: dict[int, Candidate] = {}

    def collect(near: Neighbours) -> None:
        parts = {name: part.tolist() for name, part in near.parts.items()}
        columns = near.rows.tolist(), families[near.rows].tolist(), near.distances.tolist()
        for i, (row, family, distance) in enumerate(zip(*columns, strict=True)):
            if family not in found and len(found) < k:
                similarity = max(0.0, 1 - distance**2 / farthest)
                own = {name: part[i] for name, part in parts.items()}
                found[family] = Candidate(row, family, row in holders, distance, similarity, own)

    if pinned:
        collect(distances.among(np.sort(pinned), len(pinned), created))
    if holders and not holding.generic:
        collect(distances.among(holding.exact, len(holders), created))
    wanted = ROWS_PER_FAMILY * k
    collect(near := distances.nearest(wanted, allowed, created))
    while len(found) < k and len(near.rows) == wanted:  # repeats crowded the others out
        unseen = ~np.isin(families, list(found))
        near = distances.nearest(wanted, unseen if allowed is None else unseen & allowed, created)
        collect(near)
    return list(found.values())
