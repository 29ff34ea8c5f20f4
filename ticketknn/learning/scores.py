"""From the ranks of the right answers to figures with 95% intervals."""

from collections.abc import Sequence
from statistics import NormalDist, fmean, pvariance
from typing import NamedTuple, Self

Z = NormalDist().inv_cdf(0.975)


class Estimate(NamedTuple):
    value: float
    low: float
    high: float

    @classmethod
    def of(cls, outcomes: Sequence[float]) -> Self:
        """Estimate the mean of numbers from 0 to 1.

        For zeros and ones this is Wilson's interval, which holds even if they are few or all alike.
        """
        count, mean = len(outcomes), fmean(outcomes)
        centre = (count * mean + Z**2 / 2) / (count + Z**2)
        margin = Z * (count * pvariance(outcomes, mean) + Z**2 / 4) ** 0.5 / (count + Z**2)
        return cls(mean, max(min(centre - margin, mean), 0), min(max(centre + margin, mean), 1))


class Score(NamedTuple):
    top1: Estimate
    top5: Estimate
    mrr: Estimate

    @classmethod
    def of(cls, ranks: Sequence[float]) -> Self:
        """A rank counts from 1, and is infinite for a miss."""
        return cls(
            Estimate.of([float(rank == 1) for rank in ranks]),
            Estimate.of([float(rank <= 5) for rank in ranks]),
            Estimate.of([1 / rank for rank in ranks]),
        )
