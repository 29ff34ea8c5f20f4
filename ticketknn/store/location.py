"""Where a history lives: in a file, or on a server with a copy in a file."""

import os
from pathlib import Path

from ticketknn.errors import StoreError
from ticketknn.store.local import LocalStore, data_folder
from ticketknn.text.regex import Regex

LIBPQ_FORM = Regex(r"\A(?:postgres(?:ql)?://|[a-z_]+\s*=)", example="host=db dbname=history")
"""The start of a URL or of settings that libpq reads."""
OTHER_CONNECTION = Regex(
    r"""(?ix)\A["']?(?: [a-z][a-z0-9+.-]+:         # jdbc:postgresql://db, ops:pw@db/history
                      | [a-z][a-z_ ]*=             # Server=db;Password=pw
                      | [^/\\\s]+@[^/\\\s]+:\d+/   # ops@db:5432/history
                    )""",
    example="jdbc:postgresql://db",
)
"""The start of what is meant to reach a server, but is not a form that libpq reads."""


def open_store(location: str | os.PathLike[str] | None, *, create: bool) -> LocalStore:
    """Open a history: by default `TICKETKNN_DB`, or else a file in the user's data folder."""
    location = location or os.environ.get("TICKETKNN_DB") or data_folder() / "history.db"
    if isinstance(location, str):
        if LIBPQ_FORM.match(location.strip()):
            from ticketknn.store.shared import SharedStore

            return SharedStore(location.strip())
        if OTHER_CONNECTION.match(location.strip()) or "://" in location:
            raise StoreError(  # the name is not quoted, since it may hold a password
                "A history is a file, a URL such as postgresql://user@host/database, or settings "
                'such as "host=db dbname=history". If this is a file\'s name, start it with ./'
            )
    path = Path(location).expanduser().resolve()
    if path.is_dir():
        raise StoreError(f"{path} is a folder. Name a file in it, such as history.db.")
    return LocalStore(path, create=create)
