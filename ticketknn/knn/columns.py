"""A column of whole numbers that is stored in parts."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from ticketknn.knn.blocks import Indices


class Column:
    """A search needs a few rows of most columns, and joining a million rows takes longer."""

    def __init__(self, parts: Sequence[Indices]) -> None:
        self._parts = parts
        self._starts = np.cumsum([0, *map(len, parts)])

    def __getitem__(self, rows: Indices) -> Indices:
        owners = self._starts.searchsorted(rows, "right") - 1
        values = np.empty(len(rows), self._parts[0].dtype)
        for owner in np.flatnonzero(np.bincount(owners)).tolist():
            own = owners == owner
            values[own] = self._parts[owner][rows[own] - self._starts[owner]]
        return values

    def __array__(self, dtype: None = None, copy: None = None) -> Indices:
        return self._whole

    @cached_property
    def _whole(self) -> Indices:
        return np.concatenate(self._parts)
