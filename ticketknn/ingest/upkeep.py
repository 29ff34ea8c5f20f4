"""Keep a history's tickets, vectors and index in step, and know which model they belong to.

Every query comes through here, so what only writing needs is imported when it is used.
"""

from collections.abc import Iterable, Sequence
from contextlib import suppress

from ticketknn.errors import ModelError, StoreError
from ticketknn.features.embedding import Embedder
from ticketknn.features.featurizer import VERSION
from ticketknn.features.models import DEFAULT, find_model, model_name
from ticketknn.index.indexer import Indexer
from ticketknn.index.manifest import Index
from ticketknn.results import Progress, Tally
from ticketknn.store.local import LocalStore
from ticketknn.store.notices import progress_bar
from ticketknn.ticket import Ticket

SHARED_INDEX_PATIENCE = 0.5
"""Seconds to wait for another process that is indexing what colleagues wrote to the server."""


class Upkeep:
    def __init__(self, store: LocalStore) -> None:
        self.indexer = Indexer(store.local, store.index_folder)
        self._store = store
        self._embedder: Embedder | None = None

    def searchable(self) -> tuple[Embedder, Index] | None:
        """Return the current index and the model for its queries, or None if there is none.

        A search never writes to a shared history. If that, or a read-only file, was embedded by
        an older ticketknn, its vectors are searched as they are, since the model is the same.
        """
        settings = self._settings()
        if _version(settings) < VERSION and not self._store.shared:
            with suppress(StoreError, OSError):
                self._upgrade(None)
            settings = self._settings()
        if "recipe" not in settings:
            return None
        embedder = self._own_embedder(settings)
        patience = SHARED_INDEX_PATIENCE if self._store.shared else 0
        return embedder, self.indexer.current(settings["recipe"], patience)

    def save(self, tickets: Iterable[Ticket], model: str | None, progress: Progress) -> Tally:
        from ticketknn.ingest.saving import Saver

        settings = self._settings()
        embedder = self._load(model_name(model)) if model else None
        is_another = embedder and "recipe" in settings and not _made(embedder, settings)
        if is_another and self._store.shared:
            raise StoreError(
                f"This shared history uses the model {settings['model']}. Leave out "
                "--model, or move everyone to another with: ticketknn reindex --model"
            )
        if _version(settings) < VERSION or is_another:
            self._upgrade(model)
        embedder = embedder or self._own_embedder(self._settings())
        return Saver(self._store, self.indexer, embedder).save(tickets, progress)

    def reindex(self, model: str | None, progress: Progress) -> None:
        from ticketknn.ingest.reindexing import reindex

        settings = self._settings()
        self._embedder = None  # the files under a model's name may have changed
        embedder = self._load(model_name(model) if model else settings.get("model", DEFAULT))
        reindex(self._store, self.indexer, embedder, progress)

    def remove(self, names: Sequence[str]) -> None:
        """Delete tickets with their records and index entries, and record that they went."""
        from ticketknn.ingest.recorder import new_record
        from ticketknn.store.lookup import find

        self._settings()  # These checks fail before any lock or file is made.
        for name in names:
            find(self._store.local, name)
        with self.indexer.locked():
            with self._store.writing() as writer:
                found = dict(find(writer.tables, name) for name in names)
                writer.retire(found)
                writer.record({ticket.key: () for ticket in found.values()})
                writer.record_removals(
                    new_record("removal", t, target=t.key) for t in found.values()
                )
            self.indexer.update(self._settings()["recipe"])

    def _settings(self) -> dict[str, str]:
        """Return the history's settings, or refuse a history that a newer release has indexed."""
        settings = self._store.local.settings()
        if _version(settings) > VERSION:
            raise StoreError("This history was indexed by a newer ticketknn. Upgrade ticketknn.")
        return settings

    def _upgrade(self, model: str | None) -> None:
        """Reindex without having been asked to, and so show what the wait is for."""
        with progress_bar(sum(self._store.local.count().values()), "Reindexing") as bar:
            self.reindex(model, bar.update)

    def _own_embedder(self, settings: dict[str, str]) -> Embedder:
        """Return the embedder that made the stored vectors. Two models' cannot be compared."""
        embedder = self._load(settings.get("model", DEFAULT))
        if "recipe" in settings and not _made(embedder, settings):
            self._embedder = None
            raise ModelError(
                f"The model {settings['model']} is not the one that made this history's vectors. "
                "Put the old one back, or run: ticketknn reindex"
            )
        return embedder

    def _load(self, name: str) -> Embedder:
        embedder = self._embedder  # another thread may replace the attribute at any moment
        if not embedder or embedder.model.name != name:
            embedder = self._embedder = Embedder(find_model(name))
        return embedder


def _made(embedder: Embedder, settings: dict[str, str]) -> bool:
    """Whether the history's vectors come from this embedder's model."""
    return settings["recipe"].partition("/")[2] == embedder.model.fingerprint


def _version(settings: dict[str, str]) -> int:
    """Return the version of the masks with which the history's text was embedded."""
    return int(settings["recipe"].partition("/")[0]) if "recipe" in settings else VERSION
