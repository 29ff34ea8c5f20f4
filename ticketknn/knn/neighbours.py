"""The distance over all blocks, and the rows nearest by it."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from ticketknn.knn.blocks import Block, Floats, Indices, Mask, Row
from ticketknn.knn.columns import Column
from ticketknn.knn.standardizer import Standardizer
from ticketknn.knn.vectors import Vectors

Ties = Indices | Column | None

MOST_EXACT_ROWS = 5_000
SHORTLIST = 1_000
SHORTLIST_PER_NEIGHBOUR = 10
"""The shortlist is longer if this many rows for each neighbour that is wanted make more."""


class Space(NamedTuple):
    """Named blocks under the distance √Σ weight · d² / variance.

    Weights come after standardizing, which would otherwise cancel them. A block that a query
    lacks, or that has no weight, is left out.
    """

    blocks: Mapping[str, Block]
    standardizer: Standardizer
    weights: Mapping[str, float]
    most_exact_rows: int = MOST_EXACT_ROWS
    """Beyond this, dense blocks are estimated for all rows, and measured on a shortlist."""

    def measure(self, query: Row, unexplained: Mapping[str, Floats] | None = None) -> "Distances":
        """`unexplained` has, for any block, the share of each row's d² that is to count."""
        return Distances(self, query, unexplained or {})


class Neighbours(NamedTuple):
    """Stored rows, nearest first. `parts` has each block's own d², before it is weighed."""

    rows: Indices
    distances: Floats
    parts: dict[str, Floats]


class Distances:
    """From one query to every stored row. `factors` has what each block's d² is multiplied by."""

    def __init__(self, space: Space, query: Row, unexplained: Mapping[str, Floats]) -> None:
        self.factors = {
            name: weight / space.standardizer.variance(name)
            for name, weight in space.weights.items()
            if weight > 0 and name in query
        }
        if not self.factors:
            raise ValueError(f"The query has none of the blocks {sorted(space.weights)}.")
        self._query, self._unexplained = query, unexplained
        self._parts: dict[str, Floats] = {}
        self._estimated: dict[str, Vectors] = {}
        for name in self.factors:
            block = space.blocks[name]
            if isinstance(block, Vectors) and len(block) > space.most_exact_rows:
                self._estimated[name] = block
                self._parts[name] = block.estimate(query[name])
            else:
                self._parts[name] = block.squared_distances(query[name])
            if name in unexplained:
                self._parts[name] *= unexplained[name]
        self._squared = self._total(self._parts)

    def nearest(self, k: int, allowed: Mask | None = None, ties: Ties = None) -> Neighbours:
        """The `k` nearest of the `allowed` rows. Of equal ones, the larger of `ties` is first."""
        squared = self._squared if allowed is None else np.where(allowed, self._squared, np.inf)
        listed = max(SHORTLIST, SHORTLIST_PER_NEIGHBOUR * k) if self._estimated else k
        rows = smallest(squared, listed, ties)
        return self.among(np.sort(rows), k, ties)

    def among(self, rows: Indices, k: int, ties: Ties = None) -> Neighbours:
        """The `k` nearest of some rows, which must ascend. Nothing here is estimated."""
        parts = {name: part[rows] for name, part in self._parts.items()}
        for name, block in self._estimated.items() if len(rows) else ():
            parts[name] = block.squared_distances(self._query[name], rows)
            if name in self._unexplained:
                parts[name] *= self._unexplained[name][rows]
        squared = self._total(parts)
        best = smallest(squared, k, None if ties is None else ties[rows])
        chosen = {name: part[best] for name, part in parts.items()}
        return Neighbours(rows[best], np.sqrt(squared[best]), chosen)

    def _total(self, parts: Mapping[str, Floats]) -> Floats:
        total = np.zeros_like(next(iter(parts.values())))
        for name, factor in self.factors.items():
            total += factor * parts[name]
        return total


def smallest(values: Floats, k: int, ties: Ties = None) -> Indices:
    """The positions of the `k` smallest finite values, in order, without sorting the rest.

    Of equal values, the one with the larger of `ties` comes first, and then the earlier one.
    """
    if k < 1:
        raise ValueError(f"k must be at least 1, not {k}.")
    limit = np.partition(values, k - 1)[k - 1] if k < len(values) else np.inf
    inside = np.flatnonzero(values <= limit if np.isfinite(limit) else values < limit)
    keys = (values[inside],) if ties is None else (-ties[inside], values[inside])
    return inside[np.lexsort(keys)[:k]]
