"""A connection to PostgreSQL, which keeps the URL's password out of all that it says."""

import re
from urllib.parse import unquote

from ticketknn.errors import MissingExtraError, StoreError
from ticketknn.store.database import Database

PASSWORD = re.compile(r"^(\w+://[^:/@]*):(.*)(?=@)|([?&])(?:ssl)?password=([^&]*)", re.DOTALL)
"""`:pw` in postgresql://ops:pw@db/history, or `password=pw` among the parameters."""
WORD = re.compile(r"\w+")

WRITER_LOCK = int.from_bytes(b"ticketkn")
TIMEOUTS = {"connect_timeout": 5, "keepalives_idle": 10, "tcp_user_timeout": 20_000}


def without_password(url: str) -> str:
    return PASSWORD.sub(r"\1\3", url).rstrip("?&")


class Postgres(Database):
    _begin_writing = ("BEGIN", f"SELECT pg_advisory_xact_lock({WRITER_LOCK})")
    snapshot = ("BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY",)

    def __init__(self, url: str) -> None:
        try:
            import psycopg
        except ImportError as error:
            raise MissingExtraError("A history on PostgreSQL", "postgres") from error
        super().__init__()
        self.name = without_password(url)
        self._url = url
        self._errors = (psycopg.Error, UnicodeError)
        with self._guarded():
            options = TIMEOUTS | psycopg.conninfo.conninfo_to_dict(url)
            self._connection = psycopg.connect(
                autocommit=True,
                prepare_threshold=None,  # prepared statements do not survive a pooler
                client_encoding="utf8",
                **options,  # type: ignore[arg-type]
            )

    @property
    def closed(self) -> bool:
        return bool(self._connection.closed)

    def tables(self) -> set[str]:
        sql = "SELECT relname FROM pg_class WHERE relkind = 'r' AND pg_table_is_visible(oid)"
        return {name for (name,) in self.run(sql)}

    def _translate(self, sql: str) -> str:
        return sql.replace("?", "%s")

    def _explain(self, error: Exception) -> StoreError:
        # libpq quotes pieces of a URL that it cannot parse, such as one with a bare @ or /.
        password = " ".join(found[2] or found[4] or "" for found in PASSWORD.finditer(self._url))
        secret = set(WORD.findall(f"{password} {unquote(password)}"))
        secret -= set(WORD.findall(self.name))
        reason = str(error).replace(self._url, self.name).partition("\n")[0]
        reason = WORD.sub(lambda word: "***" if word[0] in secret else word[0], reason)
        return StoreError(f"Cannot use the history {self.name}: {reason}")
