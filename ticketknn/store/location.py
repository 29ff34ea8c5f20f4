"""Where a history lives: in a file, or on a server with a copy in a file."""

import os
import re
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

import platformdirs

from ticketknn.errors import StoreError
from ticketknn.store.database import Sqlite
from ticketknn.store.migrations import migrate
from ticketknn.store.tables import Tables

URL_SCHEME = re.compile(r"\A([a-z][a-z0-9+]*)://")
"""`postgresql://` at the start."""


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
        database = Sqlite(path if create or path.exists() else None)
        try:
            migrate(database)
        except StoreError:
            database.close()
            raise
        self.local = Tables(database)

    def primary(self) -> Tables:
        return self.local

    def refresh(self) -> None:
        """Bring `local` up to date for a read, if that can be done soon."""

    def sync(self) -> None:
        """Bring `local` up to date, or fail."""

    def close(self) -> None:
        self.local.database.close()


def open_store(location: str | os.PathLike[str] | None, *, create: bool) -> LocalStore:
    """By default: `TICKETKNN_DB`, or else a file in the user's data folder."""
    name = os.fspath(location or os.environ.get("TICKETKNN_DB") or data_folder() / "history.db")
    scheme = URL_SCHEME.match(name)
    if not scheme:
        path = Path(name).expanduser().resolve()
        if path.is_dir():
            raise StoreError(f"{path} is a folder. Name a file in it, such as history.db.")
        return LocalStore(path, create=create)
    if scheme[1] not in ("postgresql", "postgres"):
        raise StoreError(f"A history is a file or a postgresql:// URL, not a {scheme[0]} one.")
    from ticketknn.store.shared import SharedStore

    return SharedStore(name)


def data_folder() -> Path:
    return platformdirs.user_data_path("ticketknn")
