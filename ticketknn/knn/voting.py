"""The neighbours' vote."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Generic, Literal, TypeVar

Label = TypeVar("Label", int, str)
Weighting = Literal["uniform", "distance"]


@dataclass(frozen=True, slots=True)
class Vote(Generic[Label]):
    """The winner, chosen by `count` of the `voters`, who carry `share` of the weight."""

    label: Label
    count: int
    voters: int
    share: float


def vote(
    labels: Sequence[Label], distances: Sequence[float], weighting: Weighting = "uniform"
) -> Vote[Label]:
    """Count one vote for each neighbour, or 1/d for "distance".

    As in scikit-learn, a tie goes to the label that sorts first, and under "distance" the
    neighbours at distance zero take all the weight.
    """
    if weighting == "uniform":
        weights = [1.0] * len(labels)
    elif 0 in distances:
        weights = [float(distance == 0) for distance in distances]
    else:
        weights = [1 / distance for distance in distances]
    totals: dict[Label, float] = defaultdict(float)
    for label, weight in zip(labels, weights, strict=True):
        totals[label] += weight
    winner = max(sorted(totals), key=totals.__getitem__)
    return Vote(winner, labels.count(winner), len(labels), totals[winner] / sum(weights))
