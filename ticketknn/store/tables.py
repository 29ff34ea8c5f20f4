"""Read tickets, records and vectors. The same SQL serves both databases."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import islice
from typing import Any, NamedTuple, TypeVar

import orjson

from ticketknn.store.database import Database
from ticketknn.store.recorded import apply
from ticketknn.ticket import Correction, Key, TeamRecord, Ticket

T = TypeVar("T")

PAGE = 500
"""The most rows that one statement reads. A longer read would hold up SQLite's writers."""
UPSERT = "INSERT INTO {} VALUES (?, ?) ON CONFLICT (name) DO UPDATE SET value = excluded.value"


class Head(NamedTuple):
    """One state of a history."""

    revision: int = 0
    stamp: str = ""


class Embedded(NamedTuple):
    """A ticket's vectors, and a digest of the model and the texts that they were made from."""

    digest: str
    data: bytes


class Stored(NamedTuple):
    number: int
    ticket: Ticket


def batches(items: Iterable[T], size: int = PAGE) -> Iterator[list[T]]:
    rest = iter(items)
    while batch := list(islice(rest, size)):
        yield batch


class Tables:
    """The contents of a history. Every ticket is read with the team's records applied."""

    def __init__(self, database: Database) -> None:
        self.database = database
        self._run = database.run

    def head(self) -> Head:
        rows = self._run("SELECT revision, stamp FROM tk_commits ORDER BY revision DESC LIMIT 1")
        return Head(*rows[0]) if rows else Head()

    def passed_through(self, head: Head) -> bool:
        """Whether the history was once in this state, so that its changes can be replayed."""
        sql = "SELECT 1 FROM tk_commits WHERE revision = ? AND stamp = ?"
        return head == Head() or bool(self._run(sql, *head))

    def settings(self) -> dict[str, str]:
        return dict(self._run("SELECT name, value FROM tk_settings"))

    def notes(self) -> dict[str, str]:
        return dict(self._run("SELECT name, value FROM tk_notes ORDER BY name"))

    def note(self, name: str, value: str) -> None:
        self._run(UPSERT.format("tk_notes"), name, value)

    def count(self, total: int | None = None) -> dict[str, int]:
        """Count tickets by kind. Plain tickets are found by subtraction, which is quicker.

        Counting a million takes milliseconds, so a caller that knows the `total` passes it.
        """
        sql = "SELECT kind, count(*) FROM tk_tickets WHERE kind <> 'ticket' GROUP BY kind"
        counts = dict(self._run(sql))
        if total is None:
            total = self._run("SELECT count(*) FROM tk_tickets")[0][0]
        rest = total - sum(counts.values())
        return counts | {"ticket": rest} if rest > 0 else counts

    def count_after(self, number: int) -> int:
        count: int = self._run("SELECT count(*) FROM tk_tickets WHERE number > ?", number)[0][0]
        return count

    def numbers(self, until: int) -> list[int]:
        sql = "SELECT number FROM tk_tickets WHERE number <= ? ORDER BY number"
        return [number for (number,) in self._run(sql, until)]

    def ids(self) -> list[str]:
        return [id_ for (id_,) in self._run("SELECT id FROM tk_tickets")]

    def with_keys(self, keys: Collection[Key]) -> dict[Key, Stored]:
        wanted = set(keys)
        found = self.where_in("id", {id_ for _, id_ in wanted})
        return {stored.ticket.key: stored for stored in found if stored.ticket.key in wanted}

    def where_in(self, column: str, values: Iterable[object]) -> list[Stored]:
        """Return the tickets whose id, number or kind is among `values`.

        An index may name a ticket by a number that an update has since retired. The ticket is
        then returned as it is now, under the number that was asked for.
        """
        values = set(values)
        sql = f"SELECT number, record FROM tk_tickets WHERE {column}"
        found = self._read(self._in(sql, values))
        if column == "number" and (missing := values - {number for number, _ in found}):
            sql = "SELECT revision, number FROM tk_retired WHERE number"
            asked_as = {row[0]: row[1] for row in self._in(sql, missing)}
            found += [Stored(asked_as[n], ticket) for n, ticket in self.where_in(column, asked_as)]
        return found

    def naming(self, originals: Collection[str]) -> list[Ticket]:
        """Return the tickets whose `duplicate_of` is one of these names."""
        ids = [
            id_
            for table in ("tk_tickets", "tk_records")
            for (id_,) in self._in(f"SELECT id FROM {table} WHERE duplicate_of", originals)
        ]
        return [t for _, t in self.where_in("id", ids) if t.duplicate_of in originals]

    def records(self, column: str, values: Iterable[str]) -> list[tuple[int, Key, TeamRecord]]:
        """Return the records of some ids or kinds, oldest first, with their numbers and tickets."""
        sql = f"SELECT number, source, id, record FROM tk_records WHERE {column}"
        found = [
            (number, (source, id_), TeamRecord.from_record(orjson.loads(record)))
            for number, source, id_, record in self._in(sql, values)
        ]
        return sorted(found, key=lambda row: (row[2].recorded, row[2].id))

    def corrections(self) -> list[Correction]:
        """Return the corrections that stand, oldest first."""
        found = self.records("kind", ("right", "wrong"))
        return [Correction.of(key, record) for _, key, record in found if not record.undone]

    def removals(self, ids: Iterable[str] | None = None) -> list[TeamRecord]:
        """Return the records of removals, undone ones included: all, or those of some ids."""
        found = self.records("kind", ["removal"]) if ids is None else self.records("id", ids)
        return [record for _, _, record in found if record.kind == "removal"]

    def vectors(self, numbers: Iterable[int], recipe: str) -> dict[int, Embedded]:
        sql = "SELECT number, digest, data FROM tk_vectors WHERE recipe = ? AND number"
        return {number: Embedded(*rest) for number, *rest in self._in(sql, numbers, recipe)}

    def pages(self, after: int = 0, until: int = 2**31 - 1) -> Iterator[list[Stored]]:
        """Yield the tickets whose numbers lie in a range, in order."""
        sql = "SELECT number, record FROM tk_tickets WHERE number > ? AND number <= ?"
        while rows := self._run(f"{sql} ORDER BY number LIMIT {PAGE}", after, until):
            yield self._read(rows)
            after = rows[-1][0]

    def newest_first(self) -> Iterator[Ticket]:
        sql = "SELECT created, number, record FROM tk_tickets WHERE (created, number) < (?, ?)"
        last = (2**62, 0)
        while rows := self._run(f"{sql} ORDER BY created DESC, number DESC LIMIT {PAGE}", *last):
            yield from (ticket for _, ticket in self._read(row[1:] for row in rows))
            last = rows[-1][:2]

    def retired(self, after: int, until: int) -> list[int]:
        sql = "SELECT number FROM tk_retired WHERE revision > ? AND revision <= ?"
        return [number for (number,) in self._run(sql, after, until)]

    def delete(self, numbers: Collection[int]) -> None:
        """Delete the tickets, vectors and records that have these numbers."""
        rows = [(number,) for number in numbers]
        for table in ("tk_tickets", "tk_vectors", "tk_records"):
            self.database.run_many(f"DELETE FROM {table} WHERE number = ?", rows)

    def _read(self, rows: Iterable[Sequence[Any]]) -> list[Stored]:
        tickets = {number: Ticket.from_record(orjson.loads(record)) for number, record in rows}
        records: dict[Key, list[TeamRecord]] = {}
        for _, key, record in self.records("id", {ticket.id for ticket in tickets.values()}):
            if record.kind != "removal":
                records.setdefault(key, []).append(record)
        return [Stored(n, apply(t, records.get(t.key, ()))) for n, t in tickets.items()]

    def _in(self, sql: str, values: Iterable[object], *first: object) -> Iterator[Sequence[Any]]:
        for batch in batches(values):
            yield from self._run(f"{sql} IN ({', '.join('?' * len(batch))})", *first, *batch)
