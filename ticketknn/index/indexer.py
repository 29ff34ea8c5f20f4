"""Keep the search index level with the tickets."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ticketknn.index.describing import Descriptions, describe
from ticketknn.index.manifest import Index
from ticketknn.index.segment import Entry, Segment
from ticketknn.index.statistics import evenly, fit
from ticketknn.results import Progress, unwatched
from ticketknn.store.notices import progress_bar
from ticketknn.store.tables import Embedded, Stored, Tables
from ticketknn.ticket import Ticket

FOREVER = -1
MANY_CHANGES = 2000
"""Catching up with more changes than this takes long enough to show its progress."""
CHECKED_ROWS = 200
"""How many tickets of each segment `rebuilt` indexes again, to see that it would come out alike."""


class Prepared(NamedTuple):
    """What indexing a page of tickets needs, besides the tickets."""

    vectors: Mapping[int, Embedded]
    described: Descriptions
    width: int


Prepare = Callable[[list[Stored]], Prepared]


class Indexer:
    def __init__(self, tables: Tables, folder: Path) -> None:
        self._tables = tables
        self._folder = folder

    def current(self, recipe: str, patience: float) -> Index:
        """Return the index to search, brought up to date.

        If another process is writing it for longer than `patience` seconds, return the last one
        published, which has every ticket that was acknowledged on this machine.
        """
        index = self._load(recipe)
        if index.head == self._tables.head():
            return index
        try:
            with self.locked(patience if index.segments else FOREVER):
                return self.update(recipe)
        except TimeoutError:
            return index
        except OSError:  # a read-only or full disk
            return self._catch_up(self._load(recipe), None, self._stored(recipe, {}))

    @contextmanager
    def locked(self, patience: float = FOREVER) -> Iterator[None]:
        from filelock import FileLock

        self._folder.mkdir(mode=0o700, exist_ok=True)
        with FileLock(self._folder / "lock", mode=0o600).acquire(patience, poll_interval=0.01):
            yield

    def update(self, recipe: str, described: Descriptions | None = None) -> Index:
        """Catch up and publish. The caller holds the lock, as for the next two methods."""
        index = self._load(recipe)
        if index.head != self._tables.head():
            self.publish(index, described)
        return index

    def publish(self, index: Index, described: Descriptions | None = None) -> None:
        """Bring an index up to date, and make it the one that readers find."""
        prepare = self._stored(index.recipe, described or {})
        self._catch_up(index, self._folder, prepare).publish(self._folder)

    def rebuilt(self, recipe: str, prepare: Prepare, progress: Progress | None) -> Index:
        """Return an index that is known to be sound, without publishing it.

        Reading the tickets' text is nine tenths of the work of building one. So the published
        index is kept if it passes every check, and otherwise one is built from nothing.
        """
        index = self._load(recipe, verify=True)
        if index.segments and self._is_sound(index, prepare):
            fit(index, self._tables)
            (progress or unwatched)(len(index))
        else:
            index = Index(recipe).succeeding(Index.load(self._folder))
        return self._catch_up(index, self._folder, prepare, progress)

    def _is_sound(self, index: Index, prepare: Prepare) -> bool:
        """Whether the index has the right tickets, and a sample of them comes out the same."""
        if index.column("number").tolist() != self._tables.numbers(index.head.revision):
            return False
        for segment in index.segments:
            keep = np.zeros(len(segment), bool)
            keep[evenly(np.arange(len(segment)), CHECKED_ROWS)] = True
            sample = Segment.join([segment], keep)
            page = sorted(self._tables.where_in("number", sample.columns["number"].tolist()))
            if not (page and sample.equals(_segment(page, prepare(page)))):
                return False
        return True

    def _load(self, recipe: str, *, verify: bool = False) -> Index:
        index = Index.load(self._folder, verify=verify)
        if index is not None and index.recipe == recipe and self._tables.passed_through(index.head):
            return index
        return Index(recipe)

    def _catch_up(
        self,
        index: Index,
        folder: Path | None,
        prepare: Prepare,
        progress: Progress | None = None,
    ) -> Index:
        """Index all that changed, and again if others wrote meanwhile, so that none is missed."""
        if not progress and self._tables.head().revision - index.head.revision > MANY_CHANGES:
            with progress_bar(self._tables.count_after(index.head.revision), "Indexing") as bar:
                return self._catch_up(index, folder, prepare, bar.update)
        changed = False
        while (head := self._tables.head()) != index.head:
            changed |= index.drop(self._tables.retired(index.head.revision, head.revision), folder)
            for page in self._tables.pages(index.head.revision, head.revision):
                index.append(_segment(page, prepare(page)))
                index.spill(folder)
                changed = True
                (progress or unwatched)(len(page))
            index.head = head
        if changed and index.segments:
            fit(index, self._tables)
        return index

    def _stored(self, recipe: str, described: Descriptions) -> Prepare:
        """Return what prepares a page whose vectors are stored."""

        def prepare(page: list[Stored]) -> Prepared:
            vectors = self._tables.vectors([number for number, _ in page], recipe)
            return Prepared(vectors, described, int(self._tables.settings()["width"]))

        return prepare


def _segment(page: list[Stored], prepared: Prepared) -> Segment:
    return Segment.build([_entry(*stored, prepared) for stored in page], prepared.width)


def _entry(number: int, ticket: Ticket, prepared: Prepared) -> Entry:
    columns, terms = prepared.described.get(ticket) or describe(ticket)
    vector = prepared.vectors[number].data if number in prepared.vectors else b""
    return Entry({"number": number} | columns, terms, vector)
