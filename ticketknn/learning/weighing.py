"""Fit the blocks' weights and the priors, so that right tickets come before wrong ones.

Each example is a pair of candidates for one query, of which one is right. A logistic regression
learns to tell which from the differences between their numbers.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple, get_args

import numpy as np
from sklearn.linear_model import LogisticRegression

from ticketknn.knn.blocks import Floats
from ticketknn.learning.cases import Case
from ticketknn.search.ordering import DEPTH, standings
from ticketknn.search.profile import Priors, Profile, Shape
from ticketknn.search.question import Question
from ticketknn.search.ranking import rank
from ticketknn.search.snapshot import Snapshot

SHAPES: tuple[Shape, ...] = get_args(Shape)
INVERSE_PENALTY = 0.5
"""The penalty is on the change from the starting weights, so few examples change them little."""
START_FREEDOM = 10
PRIOR_FREEDOM = 3
"""Scaling a column up makes its coefficient cheaper. The starting weights may be scaled freely."""
LEAST_TRUST = 0.1
"""The starting weights keep this coefficient, even in a history where they tell nothing."""
TRACE_WEIGHT = 1e-3
"""A block without weight is not measured, so it is given this much while examples are taken."""


class Pairs(NamedTuple):
    """How one query's nearest right candidate differs from each of its wrong ones."""

    shape: Shape
    closeness: Floats
    """By how much the right candidate is nearer in each block, in standardized d²."""
    standing: Floats
    """By how much it is more recent, and more recurring."""
    shares: Floats
    """How much each pair counts."""


def find_pairs(snapshot: Snapshot, case: Case, question: Question, start: Profile) -> Pairs | None:
    """Return None if no weights could change whether this query is answered rightly."""
    weights = {name: max(w, TRACE_WEIGHT) for name, w in start.weights[question.shape].items()}
    options, measuring = case.options(DEPTH), start._replace(weights={question.shape: weights})
    ranking = rank(snapshot, question, snapshot.allowed(options), measuring, DEPTH)
    families = set(snapshot.column("family")[case.rows].tolist())
    best = next((c for c in ranking.candidates if c.family in families), None)
    if not (best and case.right):
        return None
    # Tickets that hold the very error come first anyway, so they compete only with one another.
    rivals = [
        c
        for c in ranking.candidates
        if c.family not in families and c.holds_error == best.holds_error
    ]
    if not rivals:
        return None
    scales = np.array([ranking.factors.get(name, 0) / weight for name, weight in weights.items()])
    parts = np.array([[c.parts.get(name, 0) for name in weights] for c in (best, *rivals)]) * scales
    standing = standings(snapshot, [best, *rivals], options)
    # The nearest rivals matter most. A right ticket that is far away may share nothing visible
    # with the query, and so counts for less.
    shares = np.arange(1, len(rivals) + 1) ** -0.5
    shares /= shares.sum() * (1 + ranking.candidates.index(best)) ** 0.5
    return Pairs(question.shape, parts[1:] - parts[0], standing[0] - standing[1:], shares)


def fit_ranking(
    found: Sequence[Pairs], start: Profile, inverse_penalty: float = INVERSE_PENALTY
) -> Profile:
    """Return `start` with the weights and the priors that suit these pairs."""
    if not found:
        return start
    columns = np.vstack([_columns(pairs, start.weights[pairs.shape]) for pairs in found])
    shares = np.concatenate([pairs.shares for pairs in found])
    model = LogisticRegression(C=inverse_penalty, fit_intercept=False, solver="newton-cholesky")
    # Each pair is shown in both orders, as a classifier needs two classes.
    model.fit(
        np.vstack([columns, -columns]), np.repeat([1, 0], len(shares)), np.tile(shares / 2, 2)
    )
    trust, recent, recurring, *changes = model.coef_[0].tolist()
    trust = max(START_FREEDOM * trust, LEAST_TRUST)

    def rounded(value: float) -> float:
        return round(max(value, 0.0), 1)

    weights = {
        shape: {
            name: rounded(weight + change / trust)
            for (name, weight), change in zip(start.weights[shape].items(), own, strict=True)
        }
        for shape, own in zip(SHAPES, np.reshape(changes, (len(SHAPES), -1)).tolist(), strict=True)
    }
    priors = Priors(*(rounded(PRIOR_FREEDOM * prior / trust) for prior in (recent, recurring)))
    return start._replace(weights=weights, priors=priors)


def _columns(pairs: Pairs, weights: Mapping[str, float]) -> Floats:
    """Stack the lead under the starting weights, the two standings, and each shape's blocks."""
    lead = pairs.closeness @ np.array(list(weights.values()))
    blocks = (pairs.closeness * (pairs.shape == shape) for shape in SHAPES)
    return np.column_stack([START_FREEDOM * lead, PRIOR_FREEDOM * pairs.standing, *blocks])
