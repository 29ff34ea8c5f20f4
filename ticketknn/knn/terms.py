"""Sparse columns, such as words, kept as an inverted index."""

from bisect import bisect_left
from collections.abc import Mapping, Sequence
from itertools import chain
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from ticketknn.knn.blocks import Floats, Indices, Mask, from_similarities

Bag = Mapping[int, float]
"""A row's terms, as 64-bit hashes, each with a weight from 0 to 1."""

MOST_ROWS = 2**16
"""In one `Postings`, so that a row's position takes two bytes."""
RUN = 64
FULL_WEIGHT = 255
PRIOR_ROWS = 20
"""Rarity is judged as if there were this many more rows, with none of the terms."""


class Postings(NamedTuple):
    """The rows that hold `terms[i]`, and their weights, lie from `offsets[i]` to the next.

    A binary search of all the terms would page in most of them. So it goes through `lasts`, the
    last term of each run, and then reads that one run. The final run is filled up.
    """

    lasts: NDArray[np.uint64]
    terms: NDArray[np.uint64]
    offsets: NDArray[np.uint32]
    rows: NDArray[np.uint16]
    weights: NDArray[np.uint8]
    size: int

    @classmethod
    def from_bags(cls, bags: Sequence[Bag]) -> Self:
        terms = np.fromiter(chain.from_iterable(bags), np.uint64)
        weights = np.fromiter(chain.from_iterable(bag.values() for bag in bags), np.float32)
        rows = np.repeat(np.arange(len(bags)), [len(bag) for bag in bags])
        return cls._sorted(terms, rows, _quantize(weights), len(bags))

    @classmethod
    def join(cls, parts: Sequence[Self], keep: Mask) -> Self:
        """The rows of `parts`, one after another, less those that `keep` leaves out."""
        starts = np.cumsum([0, *(part.size for part in parts)], dtype=np.int32)
        rows = np.concatenate([part.rows + starts[i] for i, part in enumerate(parts)])
        terms = np.concatenate([np.repeat(part.terms, np.diff(part.offsets)) for part in parts])
        weights = np.concatenate([part.weights for part in parts])
        if not keep.all():
            kept = keep[rows]
            terms, rows, weights = terms[kept], np.cumsum(keep)[rows[kept]] - 1, weights[kept]
        return cls._sorted(terms, rows, weights, int(keep.sum()))

    @classmethod
    def _sorted(cls, terms: NDArray[np.uint64], rows: Indices, weights: Any, size: int) -> Self:
        order = np.argsort(terms, kind="stable")
        terms = terms[order]
        starts = np.flatnonzero(np.append(True, terms[1:] != terms[:-1])[: len(terms)])
        filling = RUN - len(starts) % RUN
        offsets = np.append(starts, [len(terms)] * (filling + 1)).astype(np.uint32)
        terms = np.pad(terms[starts], (0, filling), constant_values=np.iinfo(np.uint64).max)
        rows = rows.astype(np.uint16)[order]
        return cls(terms[RUN - 1 :: RUN].copy(), terms, offsets, rows, weights[order], size)

    def spans(self, terms: NDArray[np.uint64]) -> tuple[Indices, Indices]:
        """Where each term's rows start and end. An unknown term's span is empty."""
        runs = self.lasts.searchsorted(terms)
        at = runs * RUN + (self.terms.reshape(-1, RUN)[runs] >= terms[:, None]).argmax(axis=1)
        return self.offsets[at], self.offsets[at + (self.terms[at] == terms)]


class Terms(NamedTuple):
    """How much of a query's terms each row holds: Σ idf · q · x over Σ idf · q · q.

    Rarity (idf) is applied on the query's side alone. So a stored row never has to be weighed
    again, and the result does not depend on how the rows are divided into `parts`. Unless
    `weighted`, a row that holds a term at all holds it in full.
    """

    parts: Sequence[Postings]
    weighted: bool = False
    training: Sequence[Postings] | None = None
    """The rows that rarity is learnt from, if those are not all of `parts`."""

    def holders(self, term: int) -> Indices:
        """The rows that hold a term, in order."""
        found, first, terms = [np.empty(0, np.intp)], np.intp(0), np.array([term], np.uint64)
        for part in self.parts:
            (start,), (end,) = part.spans(terms)
            if start < end:
                found.append(part.rows[start:end] + first)
            first += part.size
        return np.concatenate(found)

    def held(self, terms: Sequence[int], row: int) -> list[bool]:
        """Whether one row holds each term."""
        parts = iter(self.parts)
        while row >= (part := next(parts)).size:
            row -= part.size
        starts, ends = part.spans(np.array(terms, np.uint64))
        rows = part.rows.data  # each term's rows ascend
        return [
            (at := bisect_left(rows, row, start, end)) < end and rows[at] == row
            for start, end in zip(starts.tolist(), ends.tolist(), strict=True)
        ]

    def rarities(self, terms: Sequence[int]) -> Floats:
        """Each term's idf."""
        hashes = np.array(terms, np.uint64)
        return self._idf([part.spans(hashes) for part in self.training or self.parts])

    def squared_distances(self, value: Bag) -> Floats:
        terms = np.fromiter(value, np.uint64)
        own = _quantize(np.fromiter(value.values(), np.float32)) if self.weighted else 1
        spans = [part.spans(terms) for part in self.parts]
        counted = [part.spans(terms) for part in self.training] if self.training else spans
        shares = own * self._idf(counted)
        shares /= np.sum(shares * own)
        similarities, first = np.zeros(sum(part.size for part in self.parts), np.float32), 0
        for part, (starts, ends) in zip(self.parts, spans, strict=True):
            held = [slice(*span) for span in zip(starts.tolist(), ends.tolist(), strict=True)]
            rows = np.concatenate([part.rows[span] for span in held], dtype=np.intp)
            gains = np.repeat(shares.astype(np.float32), ends - starts)
            if self.weighted:
                gains *= np.concatenate([part.weights[span] for span in held])
            np.add.at(similarities[first:], rows, gains)
            first += part.size
        return from_similarities(similarities)

    def _idf(self, spans: Sequence[tuple[Indices, Indices]]) -> Floats:
        frequencies = sum(ends - starts for starts, ends in spans)
        size = sum(part.size for part in self.training or self.parts)
        idf: Floats = np.log((size + PRIOR_ROWS) / (frequencies + 0.5))
        return idf


def _quantize(weights: Floats) -> NDArray[np.uint8]:
    quantized: NDArray[np.uint8] = np.rint(weights * FULL_WEIGHT).clip(1).astype(np.uint8)
    return quantized
