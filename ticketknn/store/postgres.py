"""A connection to PostgreSQL, which keeps the password out of all that it says."""

import re
import selectors
from collections.abc import Callable
from typing import Any
from urllib.parse import unquote

from ticketknn.errors import MissingExtraError, StoreError
from ticketknn.store.database import Database

try:
    import psycopg
    from psycopg import conninfo, pq, sql
except ImportError as error:
    raise MissingExtraError("A history on PostgreSQL", "postgres") from error

PASSWORD = re.compile(r"^(\w+://[^:/@]*):(.*)(?=@)|([?&])(?:ssl)?password=([^&]*)", re.DOTALL)
"""`:pw` in postgresql://ops:pw@db/history, or `password=pw` among the parameters."""
URL = re.compile(r"\A\w+://")
WORD = re.compile(r"\w+")

WRITER_LOCK = int.from_bytes(b"ticketkn")
TIMEOUTS = {"connect_timeout": 5, "keepalives_idle": 10, "tcp_user_timeout": 20_000}
NAMING_SETTINGS = ("service", "host", "hostaddr", "port", "dbname", "user", "options")
"""The settings that say which history is meant. None of them is a secret."""

GRANTS = """SELECT rolname, privilege_type
    FROM pg_class, aclexplode(coalesce(relacl, acldefault('r', relowner)))
    LEFT JOIN pg_roles ON pg_roles.oid = grantee
    WHERE pg_class.oid = 'tk_tickets'::regclass"""
"""Who may do what with the tickets. A right that everyone has comes with no role's name."""


def without_password(location: str) -> str:
    """Return a name for the history at a URL, or at settings such as `host=db password=pw`."""
    if URL.match(location):
        return PASSWORD.sub(r"\1\3", location).rstrip("?&")
    try:
        settings = conninfo.conninfo_to_dict(location)
    except (psycopg.Error, UnicodeError):
        settings = None
    # Other drivers put semicolons between settings, which libpq would read as one value.
    naming = {name: settings[name] for name in NAMING_SETTINGS if settings and name in settings}
    if settings is None or any(";" in str(value) for value in naming.values()):
        raise StoreError(  # libpq's own message may quote a piece of the password
            'The history\'s settings cannot be read. Write them as in "host=db dbname=history", '
            "with 'quotes' around a value that has spaces. If this is a file, start it with ./"
        )
    return conninfo.make_conninfo(**naming)  # type: ignore[arg-type]


class Postgres(Database):
    _errors = (psycopg.Error, UnicodeError)
    _begin_writing = (f"BEGIN; SELECT pg_advisory_xact_lock({WRITER_LOCK})",)
    snapshot = ("BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY",)

    def __init__(self, location: str, on_reply: Callable[[], object] = lambda: None) -> None:
        """Connect. `on_reply` is called whenever the server has answered, then and later."""
        super().__init__()
        self.name = without_password(location)
        self.on_reply = on_reply
        self._location = location
        with self._guarded():
            settings = conninfo.conninfo_to_dict(location) | {"client_encoding": "utf8"}
            self._connection = psycopg.Connection(self._handshake({**TIMEOUTS, **settings}))
            self._connection.autocommit = True
            self._connection.prepare_threshold = None  # a pooler loses prepared statements

    @property
    def closed(self) -> bool:
        return bool(self._connection.closed)

    def run(self, sql: str, *parameters: object) -> list[Any]:
        rows = super().run(sql, *parameters)
        self.on_reply()
        return rows

    def tables(self) -> set[str]:
        query = "SELECT relname FROM pg_class WHERE relkind = 'r' AND pg_table_is_visible(oid)"
        return {name for (name,) in self.run(query)}

    def share(self, table: str) -> None:
        for role, right in self.run(GRANTS):
            grantee = sql.Identifier(role) if role else sql.SQL("PUBLIC")
            grant = sql.SQL("GRANT {} ON {} TO {}").format(
                sql.SQL(right), sql.Identifier(table), grantee
            )
            with self._guarded():
                self._connection.execute(grant)

    def _handshake(self, settings: dict[str, Any]) -> pq.abc.PGconn:
        """Connect to the first host that accepts, one exchange at a time.

        `psycopg.connect` does the same, but cannot tell a distant server from a silent one.
        """
        patience = conninfo.timeout_from_conninfo(settings)
        for attempt in conninfo.conninfo_attempts(settings):
            connection = pq.PGconn.connect_start(conninfo.make_conninfo(**attempt).encode())  # type: ignore[arg-type]
            state: int = pq.PollingStatus.WRITING
            while connection.status != pq.ConnStatus.BAD and _is_ready(connection, state, patience):
                self.on_reply()
                state = connection.connect_poll()
                if state == pq.PollingStatus.OK:
                    connection.nonblocking = 1
                    return connection
            has_failed = connection.status == pq.ConnStatus.BAD
            reason = connection.get_error_message() if has_failed else "it does not answer"
            connection.finish()
        raise psycopg.OperationalError(reason)

    def _translate(self, sql: str) -> str:
        return sql.replace("?", "%s")

    def _explain(self, error: Exception) -> StoreError:
        # libpq quotes pieces of a URL that it cannot parse, such as one with a bare @ or /.
        found = PASSWORD.finditer(self._location)
        password = " ".join(piece[2] or piece[4] or "" for piece in found)
        secret = set(WORD.findall(f"{password} {unquote(password)}"))
        secret -= set(WORD.findall(self.name))
        reason = str(error).replace(self._location, self.name).partition("\n")[0]
        reason = WORD.sub(lambda word: "***" if word[0] in secret else word[0], reason)
        if reason.startswith("permission denied for table"):
            reason += ". Its owner can grant access: see Roles in docs/shared.md"
        return StoreError(f"Cannot use the history {self.name}: {reason}")


def _is_ready(connection: pq.abc.PGconn, state: int, patience: float) -> bool:
    """Wait until the handshake can go on. Return False if `patience` seconds pass first."""
    event = selectors.EVENT_READ if state == pq.PollingStatus.READING else selectors.EVENT_WRITE
    with selectors.DefaultSelector() as selector:
        selector.register(connection.socket, event)
        return bool(selector.select(patience))
