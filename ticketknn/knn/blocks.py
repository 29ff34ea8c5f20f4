"""A block holds some columns of the stored rows, and measures a query against them."""

from collections.abc import Mapping
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.floating[Any]]
Indices = NDArray[np.integer[Any]]
Mask = NDArray[np.bool_]
Row = Mapping[str, Any]
"""One row as a query: a value for each block that it has."""


class Block(Protocol):
    def squared_distances(self, value: Any) -> Floats:
        """A new array, from `value` to every stored row. Never negative."""


class Numbers(NamedTuple):
    """One numeric column."""

    values: Floats

    def squared_distances(self, value: float) -> Floats:
        return (self.values - float(value)) ** 2


class Categories(NamedTuple):
    """One-hot columns, kept as the code of each row's category, and 0 where it has none.

    Each one-hot vector has length √½, so two categories are 1 apart, and a row with none is
    half as far from any.
    """

    codes: ArrayLike

    def squared_distances(self, value: int) -> Floats:
        codes = np.asarray(self.codes)
        squared: Floats = np.where(codes == 0, np.float32(0.5), codes != value)
        return squared


def from_similarities(similarities: Floats) -> Floats:
    """Turn similarities s into squared distances 1 - s between 0 and 1, in place.

    In float32, equal rows come out a hair apart, so what is that near is exactly 0.
    """
    squared = np.subtract(1, similarities, out=similarities)
    squared[squared < 1e-5] = 0
    return squared
