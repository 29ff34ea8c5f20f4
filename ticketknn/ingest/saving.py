"""Store tickets with their vectors, and index them."""

from collections.abc import Iterable, Iterator, Mapping

from ticketknn.errors import StoreError
from ticketknn.features.embedding import Embedder
from ticketknn.features.reading import Reading
from ticketknn.index.describing import Description, describe
from ticketknn.index.indexer import Indexer
from ticketknn.ingest.planning import Plan
from ticketknn.ingest.redacting import scrub
from ticketknn.results import Progress, Tally
from ticketknn.store.local import LocalStore
from ticketknn.store.tables import Embedded, batches
from ticketknn.store.writer import Writer
from ticketknn.text.controls import clean
from ticketknn.ticket import Ticket

MOSTLY_READABLE = 0.5


class Vectorizer:
    """Makes the vectors of one batch of tickets, reusing that of any passage it knows."""

    def __init__(self, embedder: Embedder, known: Iterable[Embedded]) -> None:
        self._embedder = embedder
        self._data = dict(known)
        self._digests: dict[Ticket, str] = {}
        self.described: dict[Ticket, Description] = {}
        self.embedded = self.unreadable = 0

    def prepare(self, tickets: list[Ticket]) -> None:
        """Embed the tickets on other threads, and meanwhile describe them on this one."""
        pending: dict[str, None] = {}

        def texts() -> Iterator[str]:
            for ticket in tickets:
                if ticket.kind == "log" or ticket in self._digests:
                    continue
                reading = Reading(ticket.title, ticket.text)
                passage = self._embedder.passage(reading)
                self.unreadable += passage.readable < MOSTLY_READABLE
                digest = self._digests[ticket] = self._embedder.digest(passage)
                if digest not in self._data and digest not in pending:
                    pending[digest] = None
                    yield self._embedder.shortened(passage)
                self.described[ticket] = describe(ticket, reading)

        vectors = self._embedder.embed(texts())
        self._data |= {digest: v.tobytes() for digest, v in zip(pending, vectors, strict=True)}
        self.embedded += len(pending)

    def vectors(self, tickets: Mapping[int, Ticket]) -> dict[int, Embedded]:
        self.prepare(list(tickets.values()))
        digests = {number: self._digests[t] for number, t in tickets.items() if t.kind != "log"}
        return {number: Embedded(digest, self._data[digest]) for number, digest in digests.items()}


class Saver:
    def __init__(self, store: LocalStore, indexer: Indexer, embedder: Embedder) -> None:
        self._store = store
        self._indexer = indexer
        self._embedder = embedder

    def save(self, tickets: Iterable[Ticket], progress: Progress) -> Tally:
        """Each batch is committed and indexed before the next, so an interruption loses little."""
        tally = Tally()
        for batch in batches(tickets):
            self._save_batch(batch, tally)
            progress(len(batch))
        return tally

    def _save_batch(self, batch: list[Ticket], tally: Tally) -> None:
        local, recipe = self._store.local, self._embedder.recipe
        stored = local.with_keys([(t.source or "", clean(t.id)) for t in batch])
        batch = [scrub(t, stored[t.key].ticket if t.key in stored else None) for t in batch]
        stored |= local.with_keys({ticket.key for ticket in batch} - stored.keys())
        plan = Plan(batch, stored, local)
        if plan.has_changes:
            old_numbers = [stored[t.key].number for t in plan.replaced if t.key in stored]
            vectorizer = Vectorizer(self._embedder, local.vectors(old_numbers, recipe).values())
            vectorizer.prepare(plan.replaced)  # the slow part, with no lock held
            plan = self._commit(batch, vectorizer)
            tally.embedded += vectorizer.embedded
            tally.unreadable += vectorizer.unreadable
        plan.count_into(tally)

    def _commit(self, batch: list[Ticket], vectorizer: Vectorizer) -> Plan:
        """Write a batch and index it. It is planned again, as others may have written since."""
        recipe = self._embedder.recipe
        self._store.check_writable()
        with self._indexer.locked():
            with self._store.writing() as writer:
                self._check_recipe(writer)
                stored = writer.tables.with_keys([ticket.key for ticket in batch])
                plan = Plan(batch, stored, writer.tables)
                writer.amend(plan.amended)
                writer.record(plan.records)
                writer.record_removals(plan.removals)
                numbers = writer.insert(plan.replaced, stored)
                inserted = dict(zip(numbers, plan.replaced, strict=True))
                writer.put_vectors(vectorizer.vectors(inserted), recipe)
            self._indexer.update(recipe, vectorizer.described)
        return plan

    def _check_recipe(self, writer: Writer) -> None:
        recipe = writer.tables.settings().get("recipe")
        if recipe is None:
            adopt(writer, self._embedder)
        elif recipe != self._embedder.recipe:
            raise StoreError("The history was moved to another model meanwhile. Try again.")


def adopt(writer: Writer, embedder: Embedder) -> None:
    """Record that the history's vectors are this embedder's."""
    writer.set(model=embedder.model.name, recipe=embedder.recipe, width=str(width_of(embedder)))


def width_of(embedder: Embedder) -> int:
    return len(embedder.embed([""])[0])
