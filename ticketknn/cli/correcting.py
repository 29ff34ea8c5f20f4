"""Tell the history that it was right or wrong: `right`, `wrong` and `corrections`."""

from typing import TYPE_CHECKING

import click

from ticketknn.cli import last_summary
from ticketknn.cli.options import db_option, json_option, open_history, print_json, say

if TYPE_CHECKING:
    from ticketknn.ticket import Correction

row_option = click.option(
    "--row", default=1, metavar="N", show_default=True, help="After a log, which row to judge."
)


@click.command("right")
@click.argument("id_", metavar="ID")
@row_option
@db_option
def right_command(id_: str, row: int, db: str | None) -> None:
    """Confirm that a ticket answers the last query.

    It then comes first for that error. You may name a ticket that was not shown.

    \b
    Example:
      ticketknn right OPS-1024
    """
    error = last_summary.load(row)
    with open_history(db) as history:
        made = history.right(error["text"], id_, error["service"], error["status"])
    _acknowledge(made, "now comes first for")


@click.command("wrong")
@click.argument("id_", metavar="ID")
@row_option
@db_option
def wrong_command(id_: str, row: int, db: str | None) -> None:
    """Stop offering a ticket for the error of the last query.

    \b
    Example:
      ticketknn wrong OPS-1172 --row 3
    """
    error = last_summary.load(row)
    with open_history(db) as history:
        made = history.wrong(error["text"], id_, error["service"], error["status"])
    _acknowledge(made, "is no longer offered for")


@click.command("corrections")
@click.option("--undo", metavar="CORRECTION", help="Take back the correction with this id.")
@json_option
@db_option
def corrections_command(undo: str | None, as_json: bool, db: str | None) -> None:
    """List or undo what the team has marked right or wrong.

    The oldest correction is listed first.

    \b
    Example:
      ticketknn corrections
    """
    with open_history(db) as history:
        corrections = [history.undo_correction(undo)] if undo else history.corrections()
    if not corrections:
        say("There are no corrections. Make one with ticketknn right or ticketknn wrong.", err=True)
    for correction in corrections:
        if as_json:
            print_json(correction.to_record())
        else:
            _print_line(f"Took back: {_described(correction)}" if undo else _described(correction))


def _acknowledge(correction: "Correction", effect: str) -> None:
    _print_line(f"{correction.key[1]} {effect}: {correction.text}")
    click.echo(f"To undo: ticketknn corrections --undo {correction.id}")


def _described(correction: "Correction") -> str:
    day = f"{correction.recorded.astimezone():%Y-%m-%d}"
    judged = f"{'right' if correction.right else 'wrong'} {correction.key[1]}"
    return "  ".join((correction.id, day, correction.author or "-", judged, correction.text))


def _print_line(text: str) -> None:
    """Print as much of a text as fits on one line of the screen."""
    from ticketknn.triage.layout import cut, screen_size

    columns, _ = screen_size()
    click.echo(cut(text.replace("\n", " "), columns))
