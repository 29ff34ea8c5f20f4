"""Looking at a history: `show`, `list` and `info`. None of them loads a model."""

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
    from ticketknn.cli.ticket_screen import ticket_screen
    from ticketknn.triage.json_records import ticket_record

    with open_history(db, demo=demo) as history:
        ticket = history.get(id_)
        duplicates = history.duplicates(ticket)
    if as_json:
        print_json(ticket_record(ticket, duplicates))
    else:
        click.echo("\n".join(ticket_screen(ticket, duplicates)))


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
    from ticketknn.text.services import service_name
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
    from ticketknn.cli.ticket_screen import named_values
    from ticketknn.search.learnt import Learnt, describe
    from ticketknn.triage import phrases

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
        last = f"{info.imported.astimezone():%Y-%m-%d %H:%M}" if info.imported else "never"
        values: dict[str, object] = {
            "history": info.location,
            "holds": phrases.history_size(info),
            "model": info.model,
            "last import": last,
            "profile": describe(learnt),
        }
        click.echo("\n".join(named_values(values)))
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
