"""A history in a SQLite file. What only writing and migrating need is imported when they do."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path
from threading import Lock
from typing import TYPE_CHECKING, NamedTuple

import platformdirs

from ticketknn.errors import StoreError
from ticketknn.store.database import FIRST_WITH_RECORDS, Sqlite
from ticketknn.store.tables import Tables

if TYPE_CHECKING:
    from ticketknn.store.writer import Writer


class Outage(NamedTuple):
    """The server cannot be reached, and answers come from the copy made at `copied`."""

    reason: str
    copied: datetime


class LocalStore:
    """A SQLite file. Reads go to `local` and writes to `primary()`, which here are the same."""

    shared = False
    outage: Outage | None = None

    def __init__(self, path: Path, *, create: bool) -> None:
        self.name = str(path)
        self.index_folder = path.with_name(f"{path.name}.index")
        self._path = path
        self._is_missing = not (create or path.exists())
        self._why_not_upgraded: str | None = None
        self._opening = Lock()
        self._file = Sqlite(None if self._is_missing else path)
        self.local = Tables(self._file)
        try:
            self._upgrade()
        except BaseException:
            self._file.close()
            raise

    def primary(self) -> Tables:
        """Return the tables to write to."""
        self.check_writable()
        return self.local

    def check_writable(self) -> None:
        """Fail now if it is already known that a write would, before any file is made for it."""
        if self._is_missing:
            raise StoreError(
                f"There is no history {self.name}, and it was opened with create=False."
            )
        if self._why_not_upgraded:
            raise StoreError(self._why_not_upgraded)

    @contextmanager
    def writing(self) -> Iterator["Writer"]:
        """Write in one transaction, whose changes `local` shows once it ends."""
        from ticketknn.store.writer import writing

        with writing(self.primary()) as writer:
            yield writer
        self.sync()

    def refresh(self) -> Outage | None:
        """Bring `local` up to date for a read. If that cannot be done soon, return why."""
        self.sync()
        return None

    def sync(self) -> None:
        """Bring `local` up to date, or fail. A file only needs this if it was missing."""
        with self._opening:
            if self._is_missing and self._path.exists():
                with self._file.lock:
                    self._file.close()
                    self._file.connect(self._path)
                    self._upgrade()
                self._is_missing = False

    def close(self) -> None:
        self._file.close()

    def _upgrade(self) -> None:
        """Migrate the file. One of format 1 that cannot be written is read as it is."""
        if not self._file.needs_migrating():
            return
        from ticketknn.store.migrations import RECORDS_TABLE, migrate

        try:
            migrate(self._file, is_copy=self.shared)
        except StoreError as error:
            if self.shared or not 0 < self._file.format() < FIRST_WITH_RECORDS:
                raise
            self._file.run(f"CREATE TEMPORARY {RECORDS_TABLE}")
            self._why_not_upgraded = str(error)


def data_folder() -> Path:
    return platformdirs.user_data_path("ticketknn")
