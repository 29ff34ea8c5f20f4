"""The one schema of both databases. A released migration is never edited: add another."""

from ticketknn.store.database import FIRST_WITH_RECORDS, Database
from ticketknn.store.notices import tell
from ticketknn.store.upgrading import convert_format_1

RECORDS_TABLE = """TABLE tk_records (
    number INTEGER PRIMARY KEY,
    id TEXT NOT NULL,
    source TEXT NOT NULL,
    kind TEXT NOT NULL,
    duplicate_of TEXT,
    record TEXT NOT NULL
)"""
"""What people recorded about the ticket with this id and source. A row never changes: like a
ticket's, its number is the revision that made it, and is retired when the row is replaced."""

MIGRATIONS: list[list[str]] = [
    [
        "CREATE TABLE tk_migrations (version INTEGER PRIMARY KEY)",
        "CREATE TABLE tk_settings (name TEXT PRIMARY KEY, value TEXT NOT NULL)",
        # Each write takes the next revision, and a transaction records its last one here. The
        # random stamp tells this history from a restored backup that went its own way.
        "CREATE TABLE tk_commits (revision INTEGER PRIMARY KEY, stamp TEXT NOT NULL)",
        # `number` is the revision that last changed what is searched. So what a number stands
        # for never changes, and an index only has to add new numbers and drop retired ones.
        """CREATE TABLE tk_tickets (
            number INTEGER PRIMARY KEY,
            revision INTEGER NOT NULL UNIQUE,
            id TEXT NOT NULL,
            source TEXT NOT NULL,
            kind TEXT NOT NULL,
            created BIGINT NOT NULL,
            duplicate_of TEXT,
            record TEXT NOT NULL,
            UNIQUE (id, source)
        )""",
        "CREATE INDEX tk_tickets_created ON tk_tickets (created)",
        "CREATE INDEX tk_tickets_kind ON tk_tickets (kind) WHERE kind <> 'ticket'",
        "CREATE INDEX tk_tickets_duplicate_of ON tk_tickets (duplicate_of)",
        "CREATE TABLE tk_retired (revision INTEGER PRIMARY KEY, number INTEGER NOT NULL)",
        # A ticket has a second row here only while `reindex` moves to another recipe.
        """CREATE TABLE tk_vectors (
            number INTEGER NOT NULL,
            recipe TEXT NOT NULL,
            digest TEXT NOT NULL,
            data BYTEA NOT NULL,
            PRIMARY KEY (number, recipe)
        )""",
        # Notes concern one machine alone and are never shared, such as the files it imported.
        "CREATE TABLE tk_notes (name TEXT PRIMARY KEY, value TEXT NOT NULL)",
    ],
    [
        f"CREATE {RECORDS_TABLE}",
        "CREATE INDEX tk_records_id ON tk_records (id)",
        "CREATE INDEX tk_records_kind ON tk_records (kind)",
        "CREATE INDEX tk_records_duplicate_of ON tk_records (duplicate_of)",
    ],
]


def migrate(database: Database, *, is_copy: bool = False) -> None:
    """Bring a history up to date in one transaction.

    A copy only gets the new tables, because its rows change when those on the server do.
    """
    report = None
    with database.transaction():
        start = database.format()  # another process may have been first
        for version, statements in enumerate(MIGRATIONS[start:], start + 1):
            for statement in statements:
                database.run(statement)
            database.run("INSERT INTO tk_migrations VALUES (?)", version)
        if 0 < start < FIRST_WITH_RECORDS and not is_copy:
            database.share("tk_records")
            report = convert_format_1(database)
    if report:
        tell(report)
