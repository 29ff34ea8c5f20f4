"""Dense columns, such as an embedding, kept in a byte each."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple, Self

import numpy as np
import simsimd
from numpy.typing import NDArray

from ticketknn.knn.blocks import Floats, Indices, from_similarities

Bytes = NDArray[np.int8]

PRIOR_ROWS = 300
"""A whitening is learnt as if this many more rows lay evenly all around the origin."""
RIDGE = 3.0
"""Added to the variance in every direction, in units of the mean variance."""


def quantize(vector: Floats) -> Bytes:
    """A vector's direction, with its largest value at ±127."""
    quantized: Bytes = np.rint(vector * (127 / (np.abs(vector).max() or 1))).astype(np.int8)
    return quantized


class Packed(NamedTuple):
    """Quantized vectors, what scales each back to unit length, and their signs as bits."""

    values: Bytes
    scales: NDArray[np.float32]
    signs: NDArray[np.uint8]

    @classmethod
    def of(cls, values: Bytes) -> Self:
        lengths = np.linalg.norm(values.astype(np.float32), axis=1)
        return cls(values, 1 / lengths.clip(1), np.packbits(values > 0, axis=1))


class Whitening(NamedTuple):
    """The z-score of a dense block: what all rows share is subtracted, and the directions in
    which they vary most count for less. It is applied to the query, so rows stay as stored."""

    mean: Floats
    metric: Floats

    @classmethod
    def fit(cls, rows: Floats) -> Self:
        count, width = rows.shape
        mean = rows.sum(axis=0) / (count + PRIOR_ROWS)
        centred = rows - mean
        covariance = centred.T @ centred / (count + PRIOR_ROWS)
        ridge = (RIDGE + PRIOR_ROWS / (count + PRIOR_ROWS)) / width
        return cls(mean, np.linalg.inv(covariance + ridge * np.eye(width)).astype(np.float32))


@dataclass(frozen=True, slots=True)
class Vectors:
    """How far each row reaches in a query's direction, once whitened: ⟨q, x⟩ over ⟨q, q⟩."""

    parts: Sequence[Packed]
    whitening: Whitening

    def __len__(self) -> int:
        return sum(len(part.values) for part in self.parts)

    def take(self, rows: Indices) -> Packed:
        """Some rows, which must ascend."""
        starts = np.cumsum([0, *(len(part.values) for part in self.parts)])
        cuts = np.searchsorted(rows, starts)
        local = [rows[cuts[i] : cuts[i + 1]] - starts[i] for i in range(len(self.parts))]
        return Packed(
            *(
                np.concatenate([array[at] for array, at in zip(arrays, local, strict=True)])
                for arrays in zip(*self.parts, strict=True)
            )
        )

    def squared_distances(self, value: Bytes, rows: Indices | None = None) -> Floats:
        probe, slope, offset = self._probe(value)
        parts = self.parts if rows is None else [self.take(rows)]
        dots = np.concatenate([_scan(probe, part.values, "dot") * part.scales for part in parts])
        return from_similarities((dots * slope - offset).clip(0))

    def estimate(self, value: Bytes) -> Floats:
        """Squared distances guessed from the signs alone, which are an eighth of the bytes.

        The share of signs that differ is about the angle between two vectors, over π.
        """
        probe, slope, offset = self._probe(value)
        signs = np.packbits(probe > 0)
        differing = np.concatenate([_scan(signs, part.signs, "hamming") for part in self.parts])
        differing *= np.float32(np.pi / len(probe))
        cosines: Floats = np.cos(differing, out=differing)
        cosines *= np.float32(-slope * np.linalg.norm(probe))
        cosines += 1 + offset
        return cosines

    def _probe(self, value: Bytes) -> tuple[Bytes, float, float]:
        """A row x has the similarity `slope · (probe · x) - offset`."""
        mean, metric = self.whitening
        centred = value / np.float32(np.linalg.norm(value)) - mean
        probe = quantize(metric @ centred)
        slope = 1 / float(probe @ centred)
        return probe, slope, slope * float(probe @ mean)


def _scan(query: Indices, rows: Indices, metric: Literal["dot", "hamming"]) -> NDArray[np.float32]:
    dtype: Literal["bin8", "int8"] = "bin8" if metric == "hamming" else "int8"
    # Never with `out=`: each such call drops a reference to None, until the interpreter aborts.
    found = simsimd.cdist(query[None], rows, metric=metric, dtype=dtype, out_dtype="float32")
    return np.asarray(found).ravel()
