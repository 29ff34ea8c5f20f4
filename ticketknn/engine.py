"""The parts of a history that need numpy and a model, made when they are first used."""

from collections.abc import Sequence
from threading import RLock

from ticketknn.features.models import DEFAULT
from ticketknn.ingest.upkeep import Upkeep
from ticketknn.results import Options, Query, Result
from ticketknn.search.learnt import Learnt
from ticketknn.search.matching import search_all
from ticketknn.search.profile import Profile, shipped
from ticketknn.search.snapshot import Snapshot
from ticketknn.store.local import LocalStore


class Engine:
    def __init__(self, store: LocalStore) -> None:
        self._store = store
        self.upkeep = Upkeep(store)
        self._snapshot: Snapshot | None = None
        self._profile: tuple[Snapshot | None, Profile] | None = None
        self._swapping = RLock()

    def snapshot(self) -> Snapshot | None:
        """The history as it stands, or None if it is empty."""
        with self._swapping:
            if not self._snapshot or self._snapshot.index.head != self._store.local.head():
                self._snapshot = self._take_snapshot()
            return self._snapshot

    def profile(self, snapshot: Snapshot | None) -> Profile:
        """The history's own profile if it has learnt one, or else the shipped one."""
        with self._swapping:
            if not self._profile or self._profile[0] is not snapshot:
                profile = shipped(snapshot.embedder.model.name if snapshot else DEFAULT)
                learnt = snapshot and Learnt.read(snapshot.tables.settings())
                self._profile = snapshot, learnt.applied_to(profile) if learnt else profile
            return self._profile[1]

    def search(self, queries: Sequence[Query], options: Options) -> list[Result]:
        """All the queries are answered from one snapshot."""
        snapshot = self.snapshot() if queries else None
        return search_all(snapshot, queries, options, self.profile(snapshot))

    def _take_snapshot(self) -> Snapshot | None:
        searchable = self.upkeep.searchable()
        return Snapshot(self._store.local, *searchable) if searchable and searchable[1] else None
