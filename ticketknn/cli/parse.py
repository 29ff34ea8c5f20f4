"""`ticketknn parse`: show what is read from a log."""

import sys
from datetime import datetime
from functools import lru_cache
from typing import TYPE_CHECKING

import click

from ticketknn.cli.log_options import GetLogFormat, log_options

if TYPE_CHECKING:
    from ticketknn.logs import Event, Totals

INDENT = "\n" + " " * 8


@click.command("parse")
@click.argument("path", default="-", type=click.Path(allow_dash=True, readable=False))
@log_options
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object for each event.")
@click.option("--db", hidden=True, expose_value=False)
def parse_command(path: str, log_format: GetLogFormat, as_json: bool) -> None:
    """Show what is read from a log. Needs no history and no model.

    PATH is a file or a .gz file. Without it, standard input is read.

    \b
    Example:
      echo '03:04:05 ERROR [cart] lease lost after 870ms' | ticketknn parse
    """
    import orjson

    from ticketknn.logs import Totals, open_log
    from ticketknn.logs.listing import read_batches

    if path == "-" and sys.stdin.isatty():
        raise click.UsageError("Name a log file, or pipe one in.")
    totals = Totals()
    with open_log(path) as stream:
        for batch in read_batches(stream, log_format(), totals, read_ahead=as_json):
            if as_json:
                records = (orjson.dumps(event.to_record()) + b"\n" for event in batch)
                click.echo(b"".join(records), nl=False)
            else:
                click.echo(_rows(batch), nl=False)
    for said in totals.advice if as_json else [_account(totals), *totals.advice]:
        click.echo(said, err=True)


def _rows(events: "list[Event]") -> str:
    rows = (
        f"{line:>6}  {_local(time)}  {_columns(level, service, status)}{text}".replace("\n", INDENT)
        for line, time, level, service, status, text, _, _, _, _ in events
    )
    return "\n".join([*rows, ""])


def _local(time: datetime | None) -> str:
    return f"{_local_minute(time.timestamp() // 60)}:{time.second:02}" if time else f"{'-':19}"


@lru_cache(maxsize=1024)
def _local_minute(minutes: float) -> str:
    return f"{datetime.fromtimestamp(60 * minutes).astimezone():%Y-%m-%d %H:%M}"


@lru_cache(maxsize=1024)
def _columns(level: str | None, service: str | None, status: int | None) -> str:
    return f"{(level or '-').upper():5}  {service or '-':12}  {status or '-':3}  "


def _account(totals: "Totals") -> str:
    parts = {
        "kept": totals.events,
        "below the level (--level all shows them)": totals.below_level,
        "continuing an event": totals.continuation,
        "blank": totals.blank,
        "unreadable": totals.unreadable,
    }
    counts = ", ".join(f"{count:,} {name}" for name, count in parts.items() if count)
    return f"{totals.lines:,} {'line' if totals.lines == 1 else 'lines'}: {counts or 'no input'}"
