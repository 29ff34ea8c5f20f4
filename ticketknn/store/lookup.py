"""Find the ticket that a person means by an id, or by `source#id`."""

import shlex
from collections.abc import Collection

from ticketknn.errors import InputError
from ticketknn.store.tables import Stored, Tables
from ticketknn.text.controls import clean
from ticketknn.text.scrubbing import scrub_text
from ticketknn.ticket import Key, TeamRecord

MOST_REMOVALS_NAMED = 20


def find(tables: Tables, name: str) -> Stored:
    name = clean(name)
    stored = {found.ticket.key: found for found in tables.where_in("id", _ids(name))}
    if not (key := _choose(name, stored)):
        raise InputError(f"There is no ticket {scrub_text(name)}. See: ticketknn list")
    return stored[key]


def find_removal(tables: Tables, name: str) -> TeamRecord:
    name = clean(name)
    removals = {r.target: r for r in tables.removals(_ids(name)) if r.target and not r.undone}
    if not (key := _choose(name, removals)):
        ids = [r.target[1] for r in tables.removals() if r.target and not r.undone]
        latest = f" The latest were: {', '.join(ids[::-1][:MOST_REMOVALS_NAMED])}" if ids else ""
        raise InputError(f"No ticket {scrub_text(name)} has been removed.{latest}")
    return removals[key]


def _ids(name: str) -> set[str]:
    """Return every id that the name could stand for. Both an id and a source may hold a `#`."""
    return {name, name.upper(), *(name[at + 1 :] for at, char in enumerate(name) if char == "#")}


def _choose(name: str, keys: Collection[Key]) -> Key | None:
    meant = (
        [key for key in keys if key[1] == name]
        or [key for key in keys if "#".join(key) == name]
        or [key for key in keys if key[1] in (name.removeprefix("#"), name.upper())]
    )
    if len(meant) > 1:
        choices = ", ".join(map(_as_typed, sorted(meant)))
        raise InputError(f"Several sources have a ticket {name}. Write one of: {choices}")
    return meant[0] if meant else None


def _as_typed(key: Key) -> str:
    """Return `source#id` as a shell must be given it, where a leading `#` starts a comment."""
    name = "#".join(key)
    return name if all(shlex.quote(part) == part for part in key) else shlex.quote(name)
