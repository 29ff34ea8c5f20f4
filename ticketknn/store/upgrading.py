"""Convert the rows of a format 1 history, which kept fixes and links inside its tickets."""

from functools import partial

from ticketknn.store.database import Database
from ticketknn.store.notices import progress_bar
from ticketknn.store.recorded import apply, separate
from ticketknn.store.rewriting import rewritten, searched
from ticketknn.store.tables import Stored, Tables
from ticketknn.store.writer import Writer
from ticketknn.text.secrets import redact
from ticketknn.ticket import Key, TeamRecord, with_link_kept

MOST_IDS_NAMED = 10


def convert_format_1(database: Database) -> str:
    """Make records of fixes and links, and redact secrets. Return what to tell the user.

    The caller holds a transaction, in which it has made the new tables.
    """
    tables = Tables(database)
    writer = Writer(tables)
    redacted: list[str] = []
    with progress_bar(sum(tables.count().values()), "Upgrading") as bar:
        for page in tables.pages(until=writer.revision):
            redacted += _convert(page, writer)
            bar.update(len(page))
    writer.finish()
    report = f"Upgraded the history {database.name} to format 2, which ticketknn 0.1 cannot open."
    if redacted:
        ids = ", ".join(redacted[:MOST_IDS_NAMED]) + ", ..." * (len(redacted) > MOST_IDS_NAMED)
        report += (
            f"\nRedacted secrets that were stored in {len(redacted):,} of its tickets: {ids}."
            "\nEarlier backups still hold those secrets, so consider changing them."
        )
    return report


def _convert(page: list[Stored], writer: Writer) -> list[str]:
    """Convert one page of tickets, and return the ids of those that held secrets."""
    amended, replaced, redacted = [], {}, []
    records: dict[Key, tuple[TeamRecord, ...]] = {}
    for number, old in page:
        new = rewritten(old, partial(redact, sure_only=True))
        redacted += [old.id] if new != old else []
        new = apply(*separate(with_link_kept(new)))
        records |= {new.key: new.records} if new.records else {}
        if searched(new) != searched(old):
            replaced[number] = new
        elif new != old or new.fixes:
            amended.append(Stored(number, new))
    writer.amend(amended)
    writer.record(records)
    # The old vectors serve until the index is rebuilt, which embeds the changed text again.
    recipe = writer.tables.settings().get("recipe", "")
    vectors = writer.tables.vectors(replaced, recipe)
    numbers = writer.insert(replaced.values(), {t.key: Stored(n, t) for n, t in replaced.items()})
    moved = zip(replaced, numbers, strict=True)
    writer.put_vectors({new: vectors[old] for old, new in moved if old in vectors}, recipe)
    return redacted
