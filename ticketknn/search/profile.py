"""A profile holds every tuned number of a search. `ticketknn.learning` fits them."""

from collections.abc import Collection, Mapping
from typing import Literal, NamedTuple, Self

from ticketknn.search.confidence import Calibration, shipped_calibration

Shape = Literal["line", "prose"]
"""A query is one line, or several: a description, a trace or a whole ticket."""

FITTED_BLOCKS = ("meaning", "words", "title", "headline", "phrases", "values", "service")
STATUS_SHARES = {"status": 0.5, "status class": 0.5}
"""No public tracker has status codes to fit on. Together they weigh as much as the service."""


class Priors(NamedTuple):
    """How much a candidate gains in the order, in the units of the squared distance."""

    recent: float = 0.0
    recurring: float = 0.0


NO_PRIORS = Priors()


class Profile(NamedTuple):
    weights: Mapping[Shape, Mapping[str, float]]
    calibration: Calibration
    literal: bool = True
    """Whether a ticket gains from holding the query's error, or its phrases, word for word."""
    priors: Priors = NO_PRIORS

    def only(self, blocks: Collection[str]) -> Self:
        """The same profile with no weight on any other block."""
        kept = {
            shape: {name: weight for name, weight in weights.items() if name in blocks}
            for shape, weights in self.weights.items()
        }
        return self._replace(weights=kept)


def block_weights(*fitted: float) -> dict[str, float]:
    """Name the weights of `FITTED_BLOCKS`, and add those that follow from the service's."""
    weights = dict(zip(FITTED_BLOCKS, fitted, strict=True))
    return weights | {name: share * weights["service"] for name, share in STATUS_SHARES.items()}


WEIGHTS: dict[Shape, dict[str, float]] = {
    # A line's phrases need no weight of their own, because they scale all the text blocks.
    "line": block_weights(6.6, 0.0, 4.2, 4.1, 0.0, 2.6, 1.2),
    "prose": block_weights(5.7, 6.1, 4.5, 3.5, 3.5, 2.5, 1.4),
}


def shipped(model: str) -> Profile:
    """The profile of a history that uses this embedding model, and has learnt nothing."""
    return Profile(WEIGHTS, shipped_calibration(model))
