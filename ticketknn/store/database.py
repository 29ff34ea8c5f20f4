"""What SQLite and PostgreSQL have in common, and how they differ, in as few lines as it takes."""

import os
import sqlite3
import threading
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from ticketknn.errors import StoreError

LOCK_WAIT_SECONDS = 600


class Database(ABC):
    """One connection. Statements mark their parameters with `?`."""

    name: str
    """What to call it in a message: never with a password."""
    _connection: Any
    _errors: tuple[type[Exception], ...]
    _begin_writing: Sequence[str]
    """Starts a transaction and waits to be the only writer."""

    def __init__(self) -> None:
        self._lock = threading.RLock()

    @abstractmethod
    def tables(self) -> set[str]: ...

    def run(self, sql: str, *parameters: object) -> list[Any]:
        with self._guarded():
            cursor = self._connection.execute(self._translate(sql), parameters)
            return cursor.fetchall() if cursor.description else []

    def run_many(self, sql: str, rows: Iterable[Sequence[object]]) -> None:
        with self._guarded():
            self._connection.cursor().executemany(self._translate(sql), rows)

    @contextmanager
    def transaction(self, begin: Sequence[str] | None = None) -> Iterator[None]:
        """All or nothing. Writers take turns, so they commit in the order that they began."""
        with self._lock:
            try:
                for statement in begin or self._begin_writing:
                    self.run(statement)
                yield
                self.run("COMMIT")
            except BaseException:
                with suppress(StoreError):  # a lost connection or a full disk has done it
                    self.run("ROLLBACK")
                raise

    def close(self) -> None:
        self._connection.close()

    def _translate(self, sql: str) -> str:
        return sql

    def _explain(self, error: Exception) -> StoreError:
        return StoreError(f"Cannot use the history {self.name}: {error}")

    @contextmanager
    def _guarded(self) -> Iterator[None]:
        try:
            with self._lock:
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
        self.name = str(path)
        with self._guarded():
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
