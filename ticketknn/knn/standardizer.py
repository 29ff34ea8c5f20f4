"""Learning one scale for each block, so that no block outweighs the rest by its units."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Self

import numpy as np

from ticketknn.knn.blocks import Block, Row


@dataclass
class Standardizer:
    """A block's variance is half the mean squared distance between the stored rows.

    For one numeric column that is the ordinary variance, so dividing by it gives the z-score.
    For a one-hot block it is one number for the whole block: a z-score for each column would
    turn a rare category into a huge value.

    A few rows say little, so each variance is shrunk toward `neutral` as if `prior_rows` more
    rows had shown it. An unfitted standardizer leaves every block as it is.
    """

    prior_rows: float = 0.0
    neutral: float = 1.0
    variances: dict[str, float] = field(default_factory=dict)

    def fit(self, blocks: Mapping[str, Block], rows: Sequence[Row]) -> Self:
        """Learn from `blocks`, given the same stored `rows` in the form of queries."""
        self.variances = {
            name: self._variance(block, [row[name] for row in rows if name in row])
            for name, block in blocks.items()
        }
        return self

    def variance(self, name: str) -> float:
        return self.variances.get(name, self.neutral)

    def _variance(self, block: Block, values: Sequence[object]) -> float:
        total = sum(float(np.mean(block.squared_distances(value))) / 2 for value in values)
        total += self.prior_rows * self.neutral
        return total / (len(values) + self.prior_rows) if total > 0 else self.neutral
