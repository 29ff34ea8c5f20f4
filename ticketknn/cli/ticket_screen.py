"""A ticket in full, as `show` prints it."""

import os
import sys
from collections.abc import Iterator

import click

from ticketknn.fixes.choosing import best_remedy
from ticketknn.ticket import Ticket
from ticketknn.triage import phrases
from ticketknn.triage.layout import one_line, screen_size, wrap

NAME_COLUMNS = 13


def ticket_screen(ticket: Ticket, duplicates: list[Ticket]) -> Iterator[str]:
    for line in _lines(f"{one_line(ticket.id)}  {phrases.title_after_id(ticket)}".rstrip()):
        yield click.style(line, bold=True)
    yield from named_values(_fields(ticket, duplicates))
    for heading, text in _sections(ticket, duplicates):
        if text:
            first, *rest = _lines(f"{heading}: {text}" if heading else text)
            yield ""
            yield first.replace(heading, click.style(heading, bold=True), 1) if heading else first
            yield from rest


def named_values(values: dict[str, object]) -> Iterator[str]:
    """Lay out names and values in two columns. A link or a path stays on one line."""
    room = screen_size()[0] - NAME_COLUMNS
    for name, value in values.items():
        if value is not None:
            text = str(value)
            parts = [text] if name in ("url", "history") else wrap(text, room, len(text))
            for number, part in enumerate(parts):
                yield f"{'' if number else name:<{NAME_COLUMNS}}{part}"


def _lines(text: str) -> Iterator[str]:
    """Wrap prose on a terminal. In a pipe, and in a trace, lines stay as they are."""
    is_bounded, (columns, _) = sys.stdout.isatty() or "COLUMNS" in os.environ, screen_size()
    for line in text.split("\n"):
        yield from wrap(line, columns, len(line)) if is_bounded and line[:1].strip() else [line]


def _fields(ticket: Ticket, duplicates: list[Ticket]) -> dict[str, object]:
    events = sum(sighting.count for sighting in ticket.sightings)
    return {
        "kind": None if ticket.kind == "ticket" else ticket.kind,
        "source": ticket.source,
        "created": ticket.created and f"{ticket.created:%Y-%m-%d %H:%M %z}",
        **{name: getattr(ticket, name) for name in ("state", "service", "status", "team", "url")},
        "duplicate of": ticket.duplicate_of,
        "linked with": ", ".join(map(phrases.dated, duplicates)) or None,
        "seen": phrases.counted(events, "time") if events else None,
    }


def _sections(ticket: Ticket, duplicates: list[Ticket]) -> Iterator[tuple[str, str | None]]:
    """Yield a ticket's texts with their headings. The last is the fix that `similar` shows."""
    first, _, rest = ticket.body.partition("\n")
    yield "", rest.lstrip("\n") if first == ticket.title else ticket.body
    yield from ((f"Comment {n}", comment) for n, comment in enumerate(ticket.comments, 1))
    yield "Diagnosis" if ticket.kind == "runbook" else "Summary", ticket.summary
    remedy = best_remedy(ticket, duplicates)
    where = phrases.provenance(remedy, ticket, duplicates) if remedy else ""
    is_own_fix = remedy and not where  # and not a comment, or the fix of a duplicate
    for fix in ticket.fixes:
        when = f"{fix.recorded:%Y-%m-%d}" if fix.recorded else None
        yield ", ".join(filter(None, ("Fix", when, fix.author))), fix.text
    if not ticket.fixes:
        yield "Fix" if is_own_fix else "Resolution", ticket.resolution
    if not is_own_fix:
        yield (f"Fix, {where}", remedy.text) if remedy else ("", "no fix recorded")
