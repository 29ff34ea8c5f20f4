"""Looking at a history: `show`, `list` and `info`. None of them loads a model."""

import os
import sys
from collections.abc import Iterator
from datetime import datetime
from itertools import islice, takewhile
from typing import TYPE_CHECKING

import click

from ticketknn.cli.options import (
    db_option,
    demo_option,
    json_option,
    open_history,
    print_json,
    read_when,
    warn,
)

if TYPE_CHECKING:
    from ticketknn.history import History
    from ticketknn.ticket import Ticket

NAME_COLUMNS = 13
LINKS_READ_AT_ONCE = 100

since_option = click.option(
    "--since",
    callback=read_when,
    metavar="WHEN",
    help="Only since a date or an age: 2026-03-01, 7d.",
)


@click.command("show")
@click.argument("id_", metavar="ID")
@json_option
@demo_option
@db_option
def show_command(id_: str, as_json: bool, demo: bool, db: str | None) -> None:
    """Print a ticket in full. Where two sources share an id, write it as SOURCE#ID.

    \b
    Example:
      ticketknn show OPS-212
    """
    from ticketknn.triage.json_records import ticket_record

    with open_history(db, demo=demo) as history:
        ticket = history.get(id_)
        duplicates = history.duplicates(ticket)
    if as_json:
        print_json(ticket_record(ticket, duplicates))
    else:
        click.echo("\n".join(_in_full(ticket, duplicates)))


@click.command("list")
@click.option("--service", help="Only this service's tickets.")
@click.option("--state", help="Only tickets in this state, such as open.")
@click.option("--kind", type=click.Choice(["ticket", "runbook", "log"]), help="Only this kind.")
@since_option
@click.option("--no-fix", is_flag=True, help="Only tickets for which no fix is known.")
@click.option(
    "-n",
    "--limit",
    type=click.IntRange(0),
    help="0 for all. Default: a screenful, or all in a pipe.",
)
@json_option
@demo_option
@db_option
def list_command(
    service: str | None,
    state: str | None,
    kind: str | None,
    since: datetime | None,
    no_fix: bool,
    limit: int | None,
    as_json: bool,
    demo: bool,
    db: str | None,
) -> None:
    """List tickets, newest first.

    \b
    Example:
      ticketknn list --service checkout -n 10
    """
    from ticketknn.store.tables import batches
    from ticketknn.text import service_name
    from ticketknn.triage.layout import cut, screen_size, table

    def is_wanted(ticket: "Ticket") -> bool:
        return (
            kind in (None, ticket.kind)
            and (not service or service_name(service) == service_name(ticket.service or ""))
            and (not state or state.casefold() == (ticket.state or "").casefold())
        )

    def is_recent(ticket: "Ticket") -> bool:
        return not since or bool(ticket.created and ticket.created >= since)

    columns, height = screen_size()
    limit = max(height - 3, 1) if limit is None and sys.stdout.isatty() else limit
    with open_history(db, demo=demo) as history:
        recent = takewhile(is_recent, history.tickets(newest_first=True))
        tickets: Iterator[Ticket] = filter(is_wanted, recent)
        tickets = _without_fix(history, tickets) if no_fix else tickets
        for batch in batches(islice(tickets, limit or None)):
            if as_json:
                for ticket in batch:
                    print_json(ticket.to_record())
            else:
                lines = table(list(map(_row, batch)))
                click.echo("\n".join(cut(line, columns) for line in lines))
        if next(tickets, None):
            warn("There are more. To see all, add: -n 0")


@click.command("info")
@json_option
@demo_option
@db_option
def info_command(as_json: bool, demo: bool, db: str | None) -> None:
    """Say where the history is, and what it holds.

    \b
    Example:
      ticketknn info
    """
    from ticketknn.search.learnt import Learnt, describe
    from ticketknn.triage import phrases
    from ticketknn.triage.layout import screen_size, wrap

    with open_history(db, demo=demo) as history:
        info, learnt = history.info(), Learnt.read(history.store.local.settings())
    if as_json:
        counts = {f"{kind}s": info.counts.get(kind, 0) for kind in ("ticket", "runbook", "log")}
        imported = info.imported and info.imported.isoformat()
        about = {
            "model": info.model,
            "imported": imported,
            "profile": learnt and learnt.to_record(),
        }
        print_json({"location": info.location, **counts, **about})
    elif info.counts:
        imported = f"{info.imported.astimezone():%Y-%m-%d %H:%M}" if info.imported else "never"
        click.echo(f"history      {info.location}\nholds        {phrases.history_size(info)}")
        click.echo(f"model        {info.model}\nlast import  {imported}")
        profile = wrap(describe(learnt), screen_size()[0] - NAME_COLUMNS, 4)
        click.echo("profile      " + f"\n{' ' * NAME_COLUMNS}".join(profile))
    else:
        click.echo(phrases.empty_history(info))


def _without_fix(history: "History", tickets: Iterator["Ticket"]) -> Iterator["Ticket"]:
    """Keep the tickets that have no fix, and are linked with none that has."""
    from ticketknn.fixes import find_remedy
    from ticketknn.store.links import incidents
    from ticketknn.store.tables import batches

    for batch in batches(tickets, LINKS_READ_AT_ONCE):
        linked = incidents(history.store.local, batch)
        yield from (ticket for ticket in batch if not any(map(find_remedy, linked[ticket.key])))


def _row(ticket: "Ticket") -> tuple[str, ...]:
    from ticketknn.triage.layout import clip, one_line
    from ticketknn.triage.phrases import headline

    return (
        one_line(ticket.id),
        f"{ticket.created:%Y-%m-%d}" if ticket.created else "",
        clip(ticket.state or "", 14) if ticket.kind == "ticket" else ticket.kind.upper(),
        clip(ticket.service or "", 20),
        clip(headline(ticket), 200),
    )


def _in_full(ticket: "Ticket", duplicates: list["Ticket"]) -> Iterator[str]:
    from ticketknn.triage import phrases
    from ticketknn.triage.layout import one_line, screen_size, wrap

    def lines(text: str) -> Iterator[str]:
        """Prose is wrapped on a terminal. In a pipe, and in a trace, lines stay as they are."""
        for line in text.split("\n"):
            is_prose = is_bounded and line[:1].strip()
            yield from wrap(line, screen_size()[0], len(line)) if is_prose else [line]

    is_bounded = sys.stdout.isatty() or "COLUMNS" in os.environ
    for line in lines(f"{one_line(ticket.id)}  {phrases.headline(ticket)}"):
        yield click.style(line, bold=True)
    events = sum(sighting.count for sighting in ticket.sightings)
    fields = {
        "kind": None if ticket.kind == "ticket" else ticket.kind,
        "source": ticket.source,
        "created": ticket.created and f"{ticket.created:%Y-%m-%d %H:%M %z}",
        **{name: getattr(ticket, name) for name in ("state", "service", "status", "team", "url")},
        "duplicate of": ticket.duplicate_of,
        "linked with": ", ".join(map(phrases.dated, duplicates)) or None,
        "seen": phrases.counted(events, "time") if events else None,
    }
    for name, value in fields.items():
        room = screen_size()[0] - NAME_COLUMNS
        parts = [value] if name == "url" else wrap(str(value), room, len(str(value)))
        for number, part in enumerate(parts if value is not None else ()):
            yield f"{'' if number else name:<{NAME_COLUMNS}}{part}"
    for heading, text in _sections(ticket, duplicates):
        if text:
            first, *rest = lines(f"{heading}: {text}" if heading else text)
            yield "\n" + first.replace(heading, click.style(heading, bold=True), bool(heading))
            yield from rest


def _sections(ticket: "Ticket", duplicates: list["Ticket"]) -> Iterator[tuple[str, str | None]]:
    """Yield a ticket's texts with their headings. The last is the fix that `similar` shows."""
    from ticketknn.fixes.choosing import best_remedy
    from ticketknn.triage.phrases import provenance

    first, _, rest = ticket.body.partition("\n")
    yield "", rest.lstrip("\n") if first == ticket.title else ticket.body
    yield from ((f"Comment {n}", comment) for n, comment in enumerate(ticket.comments, 1))
    yield "Diagnosis" if ticket.kind == "runbook" else "Summary", ticket.summary
    remedy = best_remedy(ticket, duplicates)
    where = provenance(remedy, ticket, duplicates) if remedy else ""
    is_recorded = remedy and not where
    for fix in ticket.fixes:
        when = f"{fix.recorded:%Y-%m-%d}" if fix.recorded else None
        yield ", ".join(filter(None, ("Fix", when, fix.author))), fix.text
    if not ticket.fixes:
        yield "Fix" if is_recorded else "Resolution", ticket.resolution
    if not is_recorded:
        yield (f"Fix, {where}", remedy.text) if remedy else ("", "no fix recorded")
