"""Write tickets, records and vectors. The same SQL serves both databases."""

import os
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager

import orjson

from ticketknn.store.recorded import separate
from ticketknn.store.tables import UPSERT, Embedded, Stored, Tables
from ticketknn.ticket import Key, TeamRecord, Ticket, microseconds


@contextmanager
def writing(tables: Tables) -> Iterator["Writer"]:
    """Make the changes of a block in one transaction."""
    with tables.database.transaction():
        writer = Writer(tables)
        yield writer
        writer.finish()


class Writer:
    """The changes of one transaction. Each takes the next revision.

    Of a ticket, only what its tracker says is written. Its records are written by `record`.
    """

    def __init__(self, tables: Tables) -> None:
        self.tables = tables
        self._database = tables.database
        self._start = self.revision = tables.head().revision

    def insert(self, tickets: Iterable[Ticket], old: Mapping[Key, Stored] = {}) -> list[int]:
        """Store tickets in place of any `old` versions, and return their new numbers.

        An old number is retired by the revision that is the new number, which links the two.
        """
        numbered = {self._next(): ticket for ticket in tickets}
        self._retire({n: old[t.key].number for n, t in numbered.items() if t.key in old})
        self._database.run_many(
            "INSERT INTO tk_tickets VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
            [(number, number, *_columns(ticket)) for number, ticket in numbered.items()],
        )
        return list(numbered)

    def amend(self, tickets: Iterable[Stored]) -> None:
        """Change what is not searched, such as the tracker's fix or link."""
        self._database.run_many(
            "UPDATE tk_tickets SET revision = ?, duplicate_of = ?, record = ? WHERE number = ?",
            [(self._next(), *_columns(ticket)[-2:], number) for number, ticket in tickets],
        )

    def record(self, records: Mapping[Key, Collection[TeamRecord]]) -> None:
        """Make these the records of their tickets. A ticket's removals are left as they are."""
        self._replace_records(records, removals=False)

    def record_removals(self, removals: Iterable[TeamRecord]) -> None:
        """Make each of these the one record of the removal of its target."""
        self._replace_records({r.target: [r] for r in removals if r.target}, removals=True)

    def retire(self, numbers: Collection[int]) -> None:
        self._retire({self._next(): number for number in numbers})

    def put_vectors(self, vectors: dict[int, Embedded], recipe: str) -> None:
        """Store vectors, except those of tickets that have been removed meanwhile."""
        self._database.run_many(
            "INSERT INTO tk_vectors SELECT number, ?, ?, ? FROM tk_tickets WHERE number = ? "
            "ON CONFLICT DO NOTHING",
            [(recipe, *embedded, number) for number, embedded in vectors.items()],
        )

    def keep_only_vectors(self, recipe: str) -> None:
        self._database.run("DELETE FROM tk_vectors WHERE recipe <> ?", recipe)

    def set(self, **settings: str) -> None:
        self._next()
        self._database.run_many(UPSERT.format("tk_settings"), settings.items())

    def unset(self, name: str) -> None:
        self._next()
        self._database.run("DELETE FROM tk_settings WHERE name = ?", name)

    def finish(self) -> None:
        """Record the history's new state, if anything was changed."""
        if self.revision > self._start:
            stamp = os.urandom(8).hex()
            self._database.run("INSERT INTO tk_commits VALUES (?, ?)", self.revision, stamp)

    def _replace_records(
        self, records: Mapping[Key, Collection[TeamRecord]], *, removals: bool
    ) -> None:
        stored = {
            (key, record): number
            for number, key, record in self.tables.records("id", {id_ for _, id_ in records})
            if key in records and (record.kind == "removal") == removals
        }
        self.retire([n for (key, record), n in stored.items() if record not in records[key]])
        new = [
            (key, r) for key, wanted in records.items() for r in wanted if (key, r) not in stored
        ]
        self._database.run_many(
            "INSERT INTO tk_records VALUES (?, ?, ?, ?, ?, ?)",
            [(self._next(), *_record_columns(key, record)) for key, record in new],
        )

    def _retire(self, by_revision: dict[int, int]) -> None:
        self._database.run_many("INSERT INTO tk_retired VALUES (?, ?)", by_revision.items())
        self.tables.delete(by_revision.values())

    def _next(self) -> int:
        self.revision += 1
        return self.revision


def _record_columns(key: Key, record: TeamRecord) -> tuple[object, ...]:
    source, id_ = key
    original = record.text if record.kind == "link" else None
    return id_, source, record.kind, original, orjson.dumps(record.to_record()).decode()


def _columns(ticket: Ticket) -> tuple[object, ...]:
    ticket, _ = separate(ticket)
    record = orjson.dumps(ticket.to_record() | {"unstated": ticket.unstated}).decode()
    source, id_ = ticket.key
    return id_, source, ticket.kind, microseconds(ticket.created), ticket.duplicate_of, record
