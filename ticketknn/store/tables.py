"""Reading and writing tickets and their vectors. The same SQL serves both databases."""

import os
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import islice
from typing import Any, NamedTuple, TypeVar

import orjson

from ticketknn.store.database import Database
from ticketknn.ticket import Key, Ticket, microseconds

T = TypeVar("T")

PAGE = 500
"""Rows to a statement. Reads stay this short because they hold up SQLite's writers."""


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
        self._run(_UPSERT.format("tk_notes"), name, value)

    def count(self) -> dict[str, int]:
        """By kind. Plain tickets are the rest, as counting them one by one would take long."""
        others = "SELECT kind, count(*) FROM tk_tickets WHERE kind <> 'ticket' GROUP BY kind"
        counts = dict(
            self._run(f"{others} UNION ALL SELECT 'all', (SELECT count(*) FROM tk_tickets)")
        )
        rest = counts.pop("all") - sum(counts.values())
        return counts | {"ticket": rest} if rest else counts

    def with_keys(self, keys: Collection[Key]) -> dict[Key, Stored]:
        wanted = set(keys)
        found = self.where_in("id", {id_ for _, id_ in wanted})
        return {stored.ticket.key: stored for stored in found if stored.ticket.key in wanted}

    def where_in(self, column: str, values: Iterable[object]) -> list[Stored]:
        rows = self._in(f"SELECT number, record FROM tk_tickets WHERE {column}", values)
        return [_stored(*row) for row in rows]

    def vectors(self, numbers: Iterable[int], recipe: str) -> dict[int, Embedded]:
        sql = "SELECT number, digest, data FROM tk_vectors WHERE recipe = ? AND number"
        return {number: Embedded(*rest) for number, *rest in self._in(sql, numbers, recipe)}

    def pages(self, after: int = 0, until: int = 2**31 - 1) -> Iterator[list[Stored]]:
        """The tickets whose numbers lie in a range, in order."""
        sql = "SELECT number, record FROM tk_tickets WHERE number > ? AND number <= ?"
        while rows := self._run(f"{sql} ORDER BY number LIMIT {PAGE}", after, until):
            yield [_stored(*row) for row in rows]
            after = rows[-1][0]

    def newest_first(self) -> Iterator[Ticket]:
        sql = "SELECT created, number, record FROM tk_tickets WHERE (created, number) < (?, ?)"
        last = (2**62, 0)
        while rows := self._run(f"{sql} ORDER BY created DESC, number DESC LIMIT {PAGE}", *last):
            yield from (_stored(*row[1:]).ticket for row in rows)
            last = rows[-1][:2]

    def retired(self, after: int, until: int) -> list[int]:
        sql = "SELECT number FROM tk_retired WHERE revision > ? AND revision <= ?"
        return [number for (number,) in self._run(sql, after, until)]

    @contextmanager
    def writing(self) -> Iterator["Writer"]:
        with self.database.transaction():
            start = self.head().revision
            writer = Writer(self.database, start)
            yield writer
            if writer.revision > start:
                stamp = os.urandom(8).hex()
                self._run("INSERT INTO tk_commits VALUES (?, ?)", writer.revision, stamp)

    def _in(self, sql: str, values: Iterable[object], *first: object) -> Iterator[Sequence[Any]]:
        for batch in batches(values):
            yield from self._run(f"{sql} IN ({', '.join('?' * len(batch))})", *first, *batch)


class Writer:
    """The changes of one transaction. Each takes the next revision."""

    def __init__(self, database: Database, revision: int) -> None:
        self._database = database
        self.revision = revision

    def insert(self, tickets: Iterable[Ticket]) -> list[int]:
        """Store new tickets, and return their numbers."""
        rows = {self._next(): _columns(ticket) for ticket in tickets}
        self._database.run_many(
            "INSERT INTO tk_tickets VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
            [(number, number, *columns) for number, columns in rows.items()],
        )
        return list(rows)

    def amend(self, tickets: Iterable[Stored]) -> None:
        """Change what is not searched, such as a fix or a link."""
        self._database.run_many(
            "UPDATE tk_tickets SET revision = ?, duplicate_of = ?, record = ? WHERE number = ?",
            [(self._next(), *_columns(ticket)[-2:], number) for number, ticket in tickets],
        )

    def retire(self, numbers: Collection[int]) -> None:
        self._database.run_many(
            "INSERT INTO tk_retired VALUES (?, ?)", [(self._next(), number) for number in numbers]
        )
        delete_numbers(self._database, numbers)

    def put_vectors(self, vectors: dict[int, Embedded], recipe: str) -> None:
        """Vectors of a ticket that has been removed meanwhile are dropped."""
        self._database.run_many(
            "INSERT INTO tk_vectors SELECT number, ?, ?, ? FROM tk_tickets WHERE number = ? "
            "ON CONFLICT DO NOTHING",
            [(recipe, *embedded, number) for number, embedded in vectors.items()],
        )

    def keep_only_vectors(self, recipe: str) -> None:
        self._database.run("DELETE FROM tk_vectors WHERE recipe <> ?", recipe)

    def set(self, **settings: str) -> None:
        self._next()
        self._database.run_many(_UPSERT.format("tk_settings"), settings.items())

    def _next(self) -> int:
        self.revision += 1
        return self.revision


def delete_numbers(database: Database, numbers: Collection[int]) -> None:
    for table in ("tk_tickets", "tk_vectors"):
        database.run_many(f"DELETE FROM {table} WHERE number = ?", [(n,) for n in numbers])


_UPSERT = "INSERT INTO {} VALUES (?, ?) ON CONFLICT (name) DO UPDATE SET value = excluded.value"


def _stored(number: int, record: str) -> Stored:
    return Stored(number, Ticket.from_record(orjson.loads(record)))


def _columns(ticket: Ticket) -> tuple[object, ...]:
    record = orjson.dumps(ticket.to_record()).decode()
    source, id_ = ticket.key
    return id_, source, ticket.kind, microseconds(ticket.created), ticket.duplicate_of, record
