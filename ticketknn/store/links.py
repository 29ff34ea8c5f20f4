"""Duplicate links, which join tickets into incidents."""

from collections.abc import Iterable

from ticketknn.store.recorded import linked_key
from ticketknn.store.tables import Tables
from ticketknn.ticket import Key, Ticket

MOST_HOPS = 8
"""Links are followed this far from a ticket. Each step is another round of queries."""


def link_to(original: Ticket, duplicate: Ticket) -> str:
    """Return the shortest name by which `duplicate.duplicate_of` can mean `original`.

    Every tracker has a ticket 42, so a bare number means one of the same source.
    """
    if original.id.isdecimal() and original.key[0] != duplicate.key[0]:
        return _qualified(original)
    return original.id


def incidents(tables: Tables, tickets: Iterable[Ticket]) -> dict[Key, list[Ticket]]:
    """Map each ticket to all that are linked with it, itself included. They share one list."""
    groups = {ticket.key: [ticket] for ticket in tickets}
    frontier = [ticket for (ticket,) in groups.values()]
    for _ in range(MOST_HOPS):
        targets = {t.duplicate_of for t in frontier if t.duplicate_of}
        ids = targets | {target.rpartition("#")[2] for target in targets}
        originals = [ticket for _, ticket in tables.where_in("id", ids)]
        duplicates = tables.naming({name for ticket in frontier for name in _names(ticket)})
        links = [*_links(frontier, originals), *_links(duplicates, frontier)]
        frontier = list({t.key: t for link in links for t in link if t.key not in groups}.values())
        groups |= {ticket.key: [ticket] for ticket in frontier}
        for link in links:
            small, large = sorted((groups[ticket.key] for ticket in link), key=len)
            if small is not large:
                large += small
                groups |= {ticket.key: large for ticket in small}
        if not frontier:
            break
    return groups


def _links(duplicates: list[Ticket], originals: list[Ticket]) -> Iterable[tuple[Ticket, Ticket]]:
    """Pair each duplicate with the original that it names, preferring one of its own source."""
    named: dict[str, list[Ticket]] = {}
    for original in originals:
        for name in _names(original):
            named.setdefault(name, []).append(original)
    for duplicate in duplicates:
        candidates = named.get(duplicate.duplicate_of or "", [])
        if key := linked_key(duplicate):
            yield from ((duplicate, original) for original in candidates if original.key == key)
            continue
        meant = [
            original
            for original in candidates
            if duplicate.duplicate_of in (link_to(original, duplicate), _qualified(original))
        ]
        own = [original for original in meant if original.key[0] == duplicate.key[0]]
        yield from ((duplicate, original) for original in own or meant)


def _names(ticket: Ticket) -> tuple[str, str]:
    return ticket.id, _qualified(ticket)


def _qualified(ticket: Ticket) -> str:
    return "#".join(ticket.key)
