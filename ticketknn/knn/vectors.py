"""Dense columns, such as an embedding, kept in a byte each."""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from ticketknn.knn.blocks import Floats, Indices, Mask, from_similarities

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
    signs: NDArray[np.uint64]
    """One column for each vector. In this layout, numpy scans them faster than FAISS does."""

    @classmethod
    def of(cls, values: Bytes) -> Self:
        lengths = np.linalg.norm(values.astype(np.float32), axis=1)
        return cls(values, 1 / lengths.clip(1), _signs(values))

    @classmethod
    def join(cls, parts: Sequence[Self], keep: Mask) -> Self:
        """The rows of `parts`, one after another, less those that `keep` leaves out."""
        values, scales, signs = zip(*parts, strict=True)
        return cls(np.vstack(values)[keep], np.hstack(scales)[keep], np.hstack(signs)[:, keep])


class Whitening(NamedTuple):
    """The z-score of a dense block.

    What all rows share is subtracted, and the directions in which they vary most count for less.
    It is applied to the query alone, so the rows stay as they are stored.
    """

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


class Vectors:
    """How far each row reaches in a query's direction, once whitened: ⟨q, x⟩ over ⟨q, q⟩."""

    def __init__(self, parts: Sequence[Packed], whitening: Whitening) -> None:
        self.parts = parts
        self.whitening = whitening

    def __len__(self) -> int:
        return sum(len(part.values) for part in self.parts)

    def take(self, rows: Indices) -> tuple[Bytes, Floats]:
        """The values and scales of some rows, which must ascend."""
        starts = np.cumsum([0, *(len(part.values) for part in self.parts)])
        cuts = np.searchsorted(rows, starts)
        local = [(p, rows[cuts[i] : cuts[i + 1]] - starts[i]) for i, p in enumerate(self.parts)]
        values = np.concatenate([part.values.take(at, axis=0) for part, at in local])
        return values, np.concatenate([part.scales[at] for part, at in local])

    def squared_distances(self, value: Bytes, rows: Indices | None = None) -> Floats:
        probe, slope, offset = self._probe(value)
        parts = [part[:2] for part in self.parts] if rows is None else [self.take(rows)]
        dots = np.concatenate([_dots(probe, values) * scales for values, scales in parts])
        return from_similarities((dots * slope - offset).clip(0))

    def estimate(self, value: Bytes) -> Floats:
        """Squared distances guessed from the signs alone, which are an eighth of the bytes.

        The share of signs that differ is about the angle between two vectors, over π.
        """
        probe, slope, offset = self._probe(value)
        signs = _signs(probe[None])
        cosines = np.cos(np.linspace(0, np.pi, len(probe) + 1))
        squared = (1 + offset - slope * np.linalg.norm(probe) * cosines).astype(np.float32)
        return np.concatenate([squared.take(_differing(p.signs, signs)) for p in self.parts])

    def _probe(self, value: Bytes) -> tuple[Bytes, float, float]:
        """A row x has the similarity `slope · (probe · x) - offset`."""
        mean, metric = self.whitening
        centred = value / np.float32(np.linalg.norm(value)) - mean
        probe = quantize(metric @ centred)
        slope = 1 / float(probe @ centred)
        return probe, slope, slope * float(probe @ mean)


def _signs(values: Bytes) -> NDArray[np.uint64]:
    bits = np.zeros((len(values), -(-values.shape[1] // 64) * 64), bool)
    bits[:, : values.shape[1]] = values > 0
    return np.ascontiguousarray(np.packbits(bits, axis=1).view(np.uint64).T)


def _differing(rows: NDArray[np.uint64], signs: NDArray[np.uint64]) -> NDArray[np.uint16]:
    """Count 64 signs at a time, so that what is made on the way stays in the processor's cache."""
    counts = np.zeros(rows.shape[1], np.uint16)
    for stored, asked in zip(rows, signs, strict=True):
        counts += np.bitwise_count(stored ^ asked)
    return counts


def _dots(query: Bytes, rows: Bytes) -> NDArray[np.float32]:
    """Exact products. `einsum` widens the bytes as it goes, where `@` would copy all the rows."""
    dots: NDArray[np.int32] = np.einsum("ij,j->i", rows, query.astype(np.int32))
    return dots.astype(np.float32)
