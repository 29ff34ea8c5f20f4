"""Change every text of a ticket, as redacting does, and tell whether its index entry changes."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any, TypeVar

from ticketknn.ticket import Fix, TeamRecord, Ticket, Tracked

Item = TypeVar("Item", Fix, TeamRecord, Tracked)

_TEXTS = ("title", "body", "service", "status", "resolution", "state", "url", "team", "summary")


def rewritten(ticket: Ticket, rewrite: Callable[[str], str]) -> Ticket:
    """Return the ticket with its texts rewritten. Ids, sources and links are left alone."""

    def texts(item: object, *names: str) -> dict[str, Any]:
        values = ((name, getattr(item, name)) for name in names)
        return {name: rewrite(value) for name, value in values if isinstance(value, str)}

    def changed(item: Item, *names: str) -> Item:
        return replace(item, **texts(item, *names))

    return replace(
        ticket,
        **texts(ticket, *_TEXTS),
        comments=tuple(map(rewrite, ticket.comments)),
        fixes=tuple(changed(fix, "text", "author") for fix in ticket.fixes),
        records=tuple(
            changed(record, "author", "service", "status")
            if record.kind in ("link", "unlink")
            else changed(record, "author", "service", "status", "text")
            for record in ticket.records
        ),
        tracker=ticket.tracker and changed(ticket.tracker, "resolution", "state"),
    )


def searched(ticket: Ticket) -> tuple[object, ...]:
    """Return all that the ticket's entry in the search index is made from."""
    return (
        ticket.title,
        ticket.body,
        ticket.comments,
        ticket.service,
        ticket.status,
        ticket.created,
        ticket.kind,
    )
