"""Bring a machine's copies of a shared history up to date."""

from collections.abc import Sequence
from contextlib import closing, suppress
from pathlib import Path

from ticketknn.errors import StoreError
from ticketknn.store.database import FIRST_WITH_RECORDS, Sqlite
from ticketknn.store.tables import PAGE, Head, Tables

COPIED_TABLES = (
    *("tk_commits", "tk_settings", "tk_tickets", "tk_records", "tk_retired", "tk_vectors"),
)


def empty(copy: Tables) -> None:
    for table in COPIED_TABLES:
        copy.database.run(f"DELETE FROM {table}")


def copy_changes(server: Tables, copy: Tables) -> None:
    """Copy all that is newer than the copy's head.

    Writers take turns on the server, so no commit can appear below a revision once it is seen.
    """
    source, target = server.database, copy.database

    def insert(table: str, rows: Sequence[Sequence[object]]) -> None:
        if rows:
            target.run_many(f"REPLACE INTO {table} VALUES ({', '.join('?' * len(rows[0]))})", rows)

    def changes(table: str, column: str = "revision") -> list[tuple[int, ...]]:
        return source.run(f"SELECT * FROM {table} WHERE {column} > ?", after)

    settings = server.settings()
    if settings.get("recipe") != copy.settings().get("recipe"):  # all the vectors are new
        empty(copy)
    after = copy.head().revision
    retired = changes("tk_retired")
    copy.delete([number for _, number in retired])
    insert("tk_retired", retired)
    insert("tk_commits", changes("tk_commits"))
    if source.format() >= FIRST_WITH_RECORDS:
        insert("tk_records", changes("tk_records", "number"))
    target.run("DELETE FROM tk_settings")
    insert("tk_settings", list(settings.items()))
    page = f"SELECT * FROM tk_tickets WHERE revision > ? ORDER BY revision LIMIT {PAGE}"
    vectors = """SELECT tk_vectors.* FROM tk_vectors JOIN tk_tickets USING (number)
                 WHERE revision > ? AND revision <= ?"""
    while tickets := source.run(page, after):
        last = tickets[-1][1]
        insert("tk_tickets", tickets)
        insert("tk_vectors", source.run(vectors, after, last))
        after = last


def pass_on_removals(source: Tables, path: Path) -> None:
    """Update the copy at `path`, if it is an earlier state of `source` and has a removed ticket.

    Each spelling of a server's address has its own copy, because an address is all there is to go
    by when the server is down. One that is no longer used must not keep a removed ticket's text.
    """
    removed = {removal.target for removal in source.removals() if removal.target}
    if not removed:
        return
    # The other copy may be damaged or from a newer release, and is no reason to fail here.
    with suppress(StoreError), closing(Sqlite(path)) as file:
        copy = Tables(file)
        if not _is_behind(copy, source):
            return
        if file.needs_migrating():
            from ticketknn.store.migrations import migrate

            migrate(file, is_copy=True)
        with file.transaction(), source.database.transaction(["BEGIN"]):
            if _is_behind(copy, source) and copy.with_keys(removed):
                copy_changes(source, copy)


def _is_behind(copy: Tables, source: Tables) -> bool:
    head = copy.head()
    return head not in (Head(), source.head()) and source.passed_through(head)
