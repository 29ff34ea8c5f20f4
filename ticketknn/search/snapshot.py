"""One state of a history, which never changes, so that any number of threads can search it."""

from collections.abc import Collection, Iterable
from functools import reduce

import numpy as np

from ticketknn.features import featurizer, identity
from ticketknn.features.embedding import Embedder
from ticketknn.features.featurizer import Field, category_code, term
from ticketknn.index.manifest import Index
from ticketknn.index.statistics import NEUTRAL_VARIANCE
from ticketknn.knn import Standardizer, Terms, Vectors
from ticketknn.knn.blocks import Indices, Mask
from ticketknn.knn.columns import Column
from ticketknn.knn.neighbours import MOST_EXACT_ROWS
from ticketknn.results import Options
from ticketknn.store.tables import Tables
from ticketknn.text.services import service_name
from ticketknn.ticket import UNDATED, Key, Ticket, microseconds


class Snapshot:
    """An index as the KNN core sees it, with the tickets and the model that it was made from.

    A row is a ticket's position in the index.
    """

    def __init__(
        self, tables: Tables, embedder: Embedder, index: Index, training: Index | None = None
    ) -> None:
        """Statistics come from the rows of `training`, which by default are all the rows."""
        fitted = training or index
        assert fitted.whitening is not None, "an index with rows has been fitted"
        self.tables, self.embedder, self.index = tables, embedder, index
        self.most_exact_rows = MOST_EXACT_ROWS
        self.columns = {
            name: Column([segment.columns[name] for segment in index.segments])
            for name in index.segments[0].columns
        }
        self.terms = Terms(index.postings, training=training.postings if training else None)
        self.vectors = Vectors(index.vectors, fitted.whitening)
        self.holders = self.terms.holders
        self.corrections = tables.corrections()
        self.logs = self.holders(identity.IS_LOG)
        self.blocks = featurizer.make_blocks(self.vectors, self.terms, self.columns)
        self.standardizer = Standardizer(neutral=NEUTRAL_VARIANCE, variances=fitted.variances)

    def column(self, name: str) -> Indices:
        """A whole column. For a few rows, `columns` is quicker."""
        return np.asarray(self.columns[name])

    def allowed(self, options: Options) -> Mask | None:
        """The rows that the filters leave, or None for all. Remembered logs are never matches."""
        masks = []
        if options.since:
            masks.append(self.column("created") >= microseconds(options.since))
        if options.before:
            created = self.column("created")
            masks.append((created < microseconds(options.before)) & (created != UNDATED))
        if options.only_service:
            code = category_code(service_name(options.only_service))
            masks.append(self.column("service") == code)
        if len(self.logs):
            masks.append(self.column("family") != 0)
        return reduce(np.logical_and, masks) if masks else None

    def count(self, allowed: Mask | None) -> int:
        return len(self.index) if allowed is None else int(np.count_nonzero(allowed))

    def line_holders(self, key: str) -> Indices:
        return self.holders(term(Field.LINE, key))

    def compatible(self, rows: Indices, block: str, code: int) -> Indices:
        """Those of `rows` that do not have another category in a one-hot block."""
        return rows[np.isin(self.columns[block][rows], (0, code))] if code else rows

    def tickets(self, rows: Iterable[int]) -> dict[int, Ticket]:
        """The ticket of each row. One that has been removed since is left out."""
        wanted = np.fromiter(rows, np.intp)
        row_of = dict(zip(self.columns["number"][wanted].tolist(), wanted.tolist(), strict=True))
        return {row_of[n]: ticket for n, ticket in sorted(self.tables.where_in("number", row_of))}

    def rows(self, keys: Collection[Key]) -> dict[Key, int]:
        """The row of each of these tickets that the index has."""
        numbers = self.column("number")
        stored = {key: number for key, (number, _) in self.tables.with_keys(keys).items()}
        rows = {key: int(numbers.searchsorted(number)) for key, number in stored.items()}
        return {
            k: row for k, row in rows.items() if row < len(numbers) and numbers[row] == stored[k]
        }
