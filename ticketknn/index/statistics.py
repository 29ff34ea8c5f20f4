"""What an index learns from its own rows: the whitening, and each block's scale.

They come from evenly spaced rows, so they cost the same in a history of any size, and two
machines that hold the same tickets find the same.
"""

import numpy as np

from ticketknn.features import featurizer
from ticketknn.features.featurizer import Subject
from ticketknn.features.reading import Reading
from ticketknn.index.manifest import Index
from ticketknn.index.segment import Entry, Segment
from ticketknn.knn import Standardizer, Terms, Vectors
from ticketknn.knn.blocks import Indices, Mask
from ticketknn.knn.vectors import Whitening
from ticketknn.store.tables import Tables

WHITENING_SAMPLE = 4096
VARIANCE_SAMPLE = 64
SAMPLE_CHARACTERS = 2000

PRIOR_ROWS = 20
NEUTRAL_VARIANCE = 0.5
"""The variance of a block in which no two tickets are alike. Small histories are shrunk to it."""


def fit(index: Index, tables: Tables) -> None:
    width = index.vectors[0].values.shape[1]
    stored = Vectors(index.vectors, Whitening.fit(np.empty((0, width))))
    rows: Indices = np.flatnonzero(index.column("family"))  # remembered logs have none
    values, scales = stored.take(evenly(rows, WHITENING_SAMPLE))
    index.whitening = Whitening.fit(values * scales[:, None])

    rows = evenly(rows, VARIANCE_SAMPLE)
    numbers = index.column("number")[rows].tolist()
    vectors = dict(zip(numbers, stored.take(rows)[0], strict=True))
    entries, queries = [], []
    for number, ticket in sorted(tables.where_in("number", numbers)):
        reading = Reading(ticket.title, ticket.text[:SAMPLE_CHARACTERS])
        subject, vector = Subject.of(reading, ticket.service, ticket.status), vectors[number]
        codes, terms = featurizer.one_hot_codes(subject), featurizer.stored_terms(subject)
        entries.append(Entry(codes, terms, vector.tobytes()))
        queries.append(featurizer.query_row(subject, vector if vector.any() else None))
    if entries:
        sample = Segment.build(entries, width)
        blocks = featurizer.make_blocks(
            Vectors([sample.vectors], index.whitening),
            Terms([sample.postings]),
            sample.columns,
        )
        index.variances = Standardizer(PRIOR_ROWS, NEUTRAL_VARIANCE).fit(blocks, queries).variances


def subset(index: Index, keep: Mask, tables: Tables) -> Index:
    """In memory, the index that a history of only these rows would have."""
    part = Index(index.recipe, index.head, list(index.segments))
    part.drop(index.column("number")[~keep].tolist(), None)
    fit(part, tables)
    return part


def evenly(rows: Indices, most: int) -> Indices:
    return rows if len(rows) <= most else rows[np.arange(most) * len(rows) // most]
