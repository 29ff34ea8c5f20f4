"""The one schema of both databases. A released migration is never edited: add another."""

from ticketknn.errors import StoreError
from ticketknn.store.database import Database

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
        # What concerns one machine alone, and is never shared: the files that it imported.
        "CREATE TABLE tk_notes (name TEXT PRIMARY KEY, value TEXT NOT NULL)",
    ],
]


def migrate(database: Database) -> None:
    """Bring the schema up to date, one transaction for each step. If it is, write nothing."""
    while _version(database) < len(MIGRATIONS):
        with database.transaction():
            version = _version(database)  # another process may have been first
            if version < len(MIGRATIONS):
                for statement in MIGRATIONS[version]:
                    database.run(statement)
                database.run("INSERT INTO tk_migrations VALUES (?)", version + 1)


def _version(database: Database) -> int:
    if "tk_migrations" not in database.tables():
        return 0
    return check_version(database)


def check_version(database: Database) -> int:
    version: int = database.run("SELECT max(version) FROM tk_migrations")[0][0]
    if version > len(MIGRATIONS):
        raise StoreError(
            f"The history {database.name} has format {version}, from a newer ticketknn; this one "
            f"reads up to {len(MIGRATIONS)}. It was left as it is. Upgrade ticketknn."
        )
    return version
