"""`ticketknn add`."""

import io
import re
import sys
from datetime import datetime
from typing import Any

import click

from ticketknn.cli.log_options import GetLogFormat, log_options
from ticketknn.cli.options import db_option, json_option, open_history, print_json
from ticketknn.errors import InputError

LONGEST_TITLE = 200
ROWS = re.compile(r"#?(\d{1,5})(?:-(\d{1,5}))?")  # 3-5


def _read_rows(ctx: click.Context, param: click.Parameter, value: str | None) -> list[int]:
    rows: list[int] = []
    for part in value.split(",") if value is not None else ():
        if not (span := ROWS.fullmatch(part.strip())) or int(span[2] or span[1]) < int(span[1]):
            raise click.BadParameter(f"{part!r} is no row. Write 2, or 1,3-5.")
        rows += range(int(span[1]), int(span[2] or span[1]) + 1)
    return list(dict.fromkeys(rows))


@click.command("add")
@click.argument("text", nargs=-1)
@click.option(
    "--from-last",
    callback=_read_rows,
    metavar="ROWS",
    help="Take the error from this row of the last summary. With several, as in 1,3-5, the first "
    "is the root and the rest are its symptoms.",
)
@click.option("--fix", "--resolution", help="What fixed it.")
@click.option("--title", help="Default: the error's first line.")
@click.option("--body", help="What else there is to say.")
@click.option("--id", "id_", help="The ticket's id. Default: a new one.")
@click.option("--service", help="The service that failed.")
@click.option("--status", help="An HTTP or other code.")
@click.option("--team", help="The team that owns it.")
@click.option("--url", help="A link to the incident's page.")
@log_options
@json_option
@db_option
def add_command(
    text: tuple[str, ...],
    from_last: list[int],
    fix: str | None,
    title: str | None,
    body: str | None,
    id_: str | None,
    log_format: GetLogFormat,
    as_json: bool,
    db: str | None,
    **given: str | None,
) -> None:
    """Record an incident. It can be found at once.

    The error is TEXT, a numbered row of the last summary, or what is piped in.

    \b
    Examples:
      ticketknn add "could not extend file: No space left on device" --fix "Grew the volume."
      ticketknn add --from-last 1,3-5 --fix "Moved reports to the replica."
    """
    from ticketknn.cli import last_summary
    from ticketknn.text.scrubbing import scrub_text
    from ticketknn.triage import phrases
    from ticketknn.triage.layout import clip, screen_size
    from ticketknn.triage.sharing import SYMPTOMS

    error: dict[str, Any] = {"text": "" if text == ("-",) else " ".join(text)}
    symptoms: list[str] = []
    if from_last:
        error, *others = map(last_summary.load, from_last)
        symptoms = [SYMPTOMS, *(row["text"] for row in others)] if others else []
        title = title or " ".join(text)
    elif not (error["text"] or body or sys.stdin.isatty()):
        error = _piped_error(log_format) or error
    written = scrub_text(error.pop("text")).strip()
    if not title:
        title, written = _title_and_rest(written)
    if created := error.pop("created", None):
        error["created"] = datetime.fromisoformat(created)
    fields = error | {name: value for name, value in given.items() if value}
    with open_history(db, create=True) as history:
        body = "\n\n".join(filter(None, (written, "\n".join(symptoms), body)))
        ticket = history.add(title, id=id_, fix=fix, body=body, **fields)
    if as_json:
        print_json(ticket.to_record())
    else:
        click.echo(clip(f"Added {ticket.id}: {phrases.headline(ticket)}", screen_size()[0]))


def _title_and_rest(text: str) -> tuple[str, str]:
    """The first line is the title. If it has to be cut for that, the body has it in full."""
    first, _, rest = text.partition("\n")
    return (first, rest) if len(first) <= LONGEST_TITLE else (f"{first[:LONGEST_TITLE]}…", text)


def _piped_error(log_format: GetLogFormat) -> dict[str, Any] | None:
    """Read the one error on standard input, in the form of a row of the last summary."""
    from ticketknn.logs import Summary
    from ticketknn.logs.streams import read_text, whole_lines

    piped = sys.stdin.buffer.read()
    summary = Summary(log_format())
    summary.read(io.BytesIO(piped))
    errors, totals = summary.errors, summary.totals
    if not errors:
        if totals.lines > totals.blank:
            raise InputError("The input holds no error. Give its text as an argument.")
        return None
    if len(errors) > 1 and any(error.first_seen for error in errors):
        raise InputError(
            f"This log holds {len(errors):,} distinct errors. Pipe it to ticketknn similar, "
            "and then pick one with: ticketknn add --from-last ROW"
        )
    event = errors[0].event
    text = "\n".join(error.event.text for error in errors)
    if totals.continuation and totals.events == 1 and not totals.below_level:
        # An event keeps only the main lines of its trace, and a ticket should have them all.
        text = text.partition("\n")[0] + "\n" + "".join(whole_lines(read_text(io.BytesIO(piped))))
    return {
        "text": text,
        "service": event.service,
        "status": event.status,
        "created": event.time and event.time.isoformat(),
    }
