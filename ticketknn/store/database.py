"""One interface to a database connection, and its implementation for SQLite."""

import os
import sqlite3
import threading
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any

from ticketknn.errors import StoreError

FORMAT = 2
"""The format that this release writes, which is the number of its migrations."""
FIRST_WITH_RECORDS = 2
LOCK_WAIT_SECONDS = 600


class Database(ABC):
    """One connection, on which threads take turns. Statements mark parameters with `?`."""

    name: str
    """What messages call the database. It never holds a password."""
    _connection: Any
    _errors: tuple[type[Exception], ...]
    _begin_writing: Sequence[str]
    """The statements that start a transaction and wait until it is the only writer."""

    def __init__(self) -> None:
        self.lock = threading.RLock()
        """A thread that holds this keeps the others off the connection."""

    @abstractmethod
    def tables(self) -> set[str]: ...

    def format(self) -> int:
        """Return the history's format, which is 0 if it has no tables yet."""
        if "tk_migrations" not in self.tables():
            return 0
        version: int = self.run("SELECT max(version) FROM tk_migrations")[0][0]
        if version > FORMAT:
            raise StoreError(
                f"The history {self.name} has format {version}, from a newer ticketknn; this one "
                f"reads up to {FORMAT}. It was left as it is. Upgrade ticketknn."
            )
        return version

    def needs_migrating(self) -> bool:
        return self.format() < FORMAT

    def share(self, table: str) -> None:  # noqa: B027 - SQLite has no roles
        """Let every role do with a new table what it may do with the tickets."""

    def run(self, sql: str, *parameters: object) -> list[Any]:
        with self._guarded():
            cursor = self._connection.execute(self._translate(sql), parameters)
            return cursor.fetchall() if cursor.description else []

    def run_many(self, sql: str, rows: Iterable[Sequence[object]]) -> None:
        if rows := list(rows):  # on a server, even no rows would cost a round trip
            with self._guarded():
                self._connection.cursor().executemany(self._translate(sql), rows)

    @contextmanager
    def transaction(self, begin: Sequence[str] | None = None) -> Iterator[None]:
        """Commit all or nothing. Writers take turns, so they commit in the order they began."""
        with self.lock:
            try:
                for statement in begin or self._begin_writing:
                    self.run(statement)
                yield
                self.run("COMMIT")
            except BaseException:
                with suppress(StoreError):  # a lost connection has already rolled back
                    self.run("ROLLBACK")
                raise

    def close(self) -> None:
        with self.lock:
            self._connection.close()

    def _translate(self, sql: str) -> str:
        return sql

    def _explain(self, error: Exception) -> StoreError:
        return StoreError(f"Cannot use the history {self.name}: {error}")

    @contextmanager
    def _guarded(self) -> Iterator[None]:
        try:
            with self.lock:
                yield
        except self._errors as error:
            raise self._explain(error) from None


class Sqlite(Database):
    """A file, or with no path, an empty database in memory.

    It keeps SQLite's rollback journal, because WAL fails in a read-only folder and on a network
    drive. So a read blocks writers, and long reads must go in pages.
    """

    _errors = (sqlite3.Error, OSError)
    _begin_writing = ("BEGIN IMMEDIATE",)

    def __init__(self, path: Path | None) -> None:
        super().__init__()
        self.connect(path)

    def connect(self, path: Path | None) -> None:
        """Open the file, which is made if it is missing."""
        with self._guarded():
            self.name = str(path)
            if path and not path.exists():
                path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
                os.close(os.open(path, os.O_CREAT, 0o600))
            self._connection = sqlite3.connect(
                path or ":memory:",
                timeout=LOCK_WAIT_SECONDS,
                isolation_level=None,
                check_same_thread=False,
            )
            self.run("PRAGMA secure_delete = ON")  # removed text is overwritten
            self.run("PRAGMA temp_store = MEMORY")

    def back_up(self, path: Path) -> None:
        """Copy what is committed to a new file, which appears whole or not at all."""
        draft = path.with_suffix(".draft")
        with self._guarded():
            draft.unlink(missing_ok=True)
            draft.touch(0o600)
            # This connection may hold a write transaction, which a backup would wait for.
            with (
                closing(sqlite3.connect(self.name)) as source,
                closing(sqlite3.connect(draft)) as target,
            ):
                source.backup(target)
            draft.replace(path)

    def tables(self) -> set[str]:
        found = {name for (name,) in self.run("SELECT name FROM sqlite_master")}
        if found and "tk_migrations" not in found:
            raise StoreError(f"{self.name} is another program's database, not a history.")
        return found

    def _explain(self, error: Exception) -> StoreError:
        if type(error) is sqlite3.DatabaseError:
            return StoreError(
                f"{self.name} is damaged, or is not a history ({error}). It was left as it is. "
                "Restore it from a backup, or name another with --db."
            )
        return super()._explain(error)
