"""What several commands take, and the history that they open."""

import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime, timedelta
from pathlib import Path
from typing import TYPE_CHECKING

import click

from ticketknn.store.notices import fitted
from ticketknn.store.notices import progress_bar as progress_bar

if TYPE_CHECKING:
    from ticketknn.history import History

AGE = re.compile(r"(\d{1,4})([hdwy])")  # 90d
HOURS = {"h": 1, "d": 24, "w": 7 * 24, "y": 365 * 24}
MOST_LINES = 8
"""How many lines one message may take."""

db_option = click.option(
    "--db",
    type=click.Path(readable=False),
    metavar="PATH_OR_URL",
    help="The history: a file or a postgresql:// URL. Default: TICKETKNN_DB, or else a file in "
    "your data folder.",
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON Lines.")
demo_option = click.option(
    "--demo", is_flag=True, help="Use a synthetic history, and not your own."
)
plot_option = click.option(
    "--plot",
    type=click.Path(file_okay=False, path_type=Path),
    metavar="DIR",
    help="Draw figures into this folder. Needs the plot extra.",
)
model_option = click.option(
    "--model",
    metavar="NAME_OR_FOLDER",
    help="The embedding model, which the history then remembers: default, multilingual, or any "
    "sentence-transformers model.",
)


def read_when(ctx: click.Context, param: click.Parameter, value: str | None) -> datetime | None:
    """An ISO 8601 date or time, local unless it has an offset, or an age such as 90d."""
    if value is None:
        return None
    try:
        if age := AGE.fullmatch(value):
            return datetime.now().astimezone() - timedelta(hours=int(age[1]) * HOURS[age[2]])
        return datetime.fromisoformat(value).astimezone()
    except (ValueError, OverflowError):
        raise click.BadParameter(
            f"{value!r} is no time. Write 2026-03-01, 2026-03-01T10:00Z, or an age: 12h, 90d, 2y."
        ) from None


@contextmanager
def open_history(
    db: str | None, *, create: bool = False, demo: bool = False
) -> Iterator["History"]:
    from ticketknn.demo import open_demo
    from ticketknn.history import History

    with open_demo() if demo else History.open(db, create=create) as history:
        try:
            yield history
        finally:
            if history.outage:
                from ticketknn.triage.phrases import ago

                reason, copied = history.outage
                warn(f"{reason}\nAnswered from this machine's copy, last updated {ago(copied)}.")


def print_json(record: object) -> None:
    click.echo(json.dumps(record, ensure_ascii=False))


def say(message: str, *, err: bool = False) -> None:
    """Print a message, wrapped to the screen. Its later lines are indented."""
    from ticketknn.text.scrubbing import scrub_text
    from ticketknn.triage.layout import screen_size, width, wrap

    columns, _ = screen_size()
    message = scrub_text(message)
    lines = [message] if width(message) <= columns else wrap(message, columns - 2, MOST_LINES)
    click.echo("\n  ".join(lines), err=err)


def warn(message: str) -> None:
    from ticketknn.text.scrubbing import scrub_text

    click.echo(fitted(scrub_text(message)), err=True)
