"""`ticketknn import` and `ticketknn reindex`."""

import sys
from contextlib import nullcontext
from pathlib import Path
from typing import TYPE_CHECKING

import click

from ticketknn.cli import EXIT_ERROR
from ticketknn.cli.log_options import GetLogFormat, log_options
from ticketknn.cli.options import db_option, model_option, open_history, progress_bar, say

if TYPE_CHECKING:
    from ticketknn.ingest.jobs import FileReport, Import
    from ticketknn.results import Tally

PREVIEWED = 3
FEW_FILES = 3
"""The columns of this many files are printed. For more, their formats are only counted."""


def _read_mapping(
    ctx: click.Context, param: click.Parameter, pairs: tuple[str, ...]
) -> dict[str, str]:
    if not all("=" in pair for pair in pairs):
        raise click.BadParameter("write it as FIELD=COLUMN: title=Subject")
    parted = (pair.partition("=") for pair in pairs)
    return {field.strip().lower(): column for field, _, column in parted}


mapping_option = click.option(
    "--map",
    "mapping",
    multiple=True,
    callback=_read_mapping,
    metavar="FIELD=COLUMN",
    help="Take a field from this column, as in title=Subject. Repeatable.",
)


@click.command("import")
@click.argument(
    "paths", nargs=-1, type=click.Path(allow_dash=True, path_type=Path), metavar="FILE_OR_FOLDER..."
)
@mapping_option
@click.option("--source", help="Tells these tickets from another tracker's with the same ids.")
@click.option(
    "--url-template", metavar="URL", help="The link of a ticket that has none, with {id} in it."
)
@click.option("--day-first/--month-first", default=None, help="How to read 03/04/2025.")
@click.option("--timezone", metavar="ZONE", help="The zone of times without one: Asia/Shanghai.")
@click.option("--dry-run", is_flag=True, help="Show what would be read, and store nothing.")
@click.option("--again", is_flag=True, help="Read the files that were imported before.")
@click.option("--logs", is_flag=True, help="These are logs: remember their distinct errors.")
@log_options
@model_option
@db_option
def import_command(
    paths: tuple[Path, ...],
    mapping: dict[str, str],
    source: str | None,
    url_template: str | None,
    day_first: bool | None,
    timezone: str | None,
    dry_run: bool,
    again: bool,
    logs: bool,
    log_format: GetLogFormat,
    model: str | None,
    db: str | None,
) -> None:
    """Import a tracker's export, post-mortems, runbooks or logs.

    Reads CSV, TSV, XLSX, JSON, JSON Lines and Markdown, from files, folders or - for standard
    input. Importing again updates tickets in place.

    \b
    Examples:
      ticketknn import sample_logs/incidents.jsonl
      ticketknn import --logs sample_logs/checkout.log
    """
    if not (paths or again) and sys.stdin.isatty():
        raise click.UsageError("Name a file or folder to import, or pipe one in.")

    from ticketknn.cli import import_report as report
    from ticketknn.importers import STDIN, ImportOptions
    from ticketknn.ingest.jobs import Import, Job, remembered

    options = (
        log_format() if logs else ImportOptions(mapping, source, url_template, day_first, timezone)
    )
    # A reader that leaves early ends a dry run, but must not end an import.
    output = nullcontext() if dry_run else report.surviving_closed_pipes()
    with output, open_history(db, create=not dry_run) as history:
        jobs = remembered(history.store.local) if again else []
        jobs += [Job(path, options) for path in paths or ([] if again else [STDIN])]
        if not jobs:
            raise click.UsageError("No file has been imported into this history from here yet.")
        layouts: list[object] = []

        def on_open(file: "FileReport") -> None:
            assert file.export
            bar.total = file.export.total and (bar.total or 0) + file.export.total
            layout = file.export.format, file.export.columns
            if dry_run or (len(run.queue) <= FEW_FILES and layout not in layouts):
                layouts.append(layout)
                bar.clear()
                report.say_format(file.path, file.export)

        run = Import(history.store.local, jobs, on_open)
        with progress_bar() as bar:
            if dry_run:
                tally = _preview(run)
            else:
                tally = history.run_import(run, model=model, progress=bar.update)
        if not layouts:
            report.say_formats(run)
        report.say_outcome(run, tally, logs=logs, dry_run=dry_run)
    if any(file.failed for file in run.files) or not any(file.export for file in run.files):
        raise click.exceptions.Exit(EXIT_ERROR)


@click.command("reindex")
@model_option
@db_option
def reindex_command(model: str | None, db: str | None) -> None:
    """Rebuild the search index, or move to another model.

    \b
    Example:
      ticketknn reindex --model multilingual
    """
    from ticketknn.triage.phrases import history_size

    with open_history(db, create=True) as history:
        with progress_bar(sum(history.info().counts.values())) as bar:
            history.reindex(model, progress=bar.update)
        info = history.info()
    say(f"Indexed {history_size(info) or 'no tickets'} with {info.model}.")


def _preview(run: "Import") -> "Tally":
    """Read every ticket without storing it, and print the first few of each file."""
    from ticketknn.ingest.redacting import scrub
    from ticketknn.results import Tally
    from ticketknn.triage.layout import clip, screen_size
    from ticketknn.triage.phrases import headline

    tally = Tally()
    for ticket in run:
        tally.read += 1
        if run.files[-1].tickets <= PREVIEWED:
            ticket = scrub(ticket)
            day = f"{ticket.created:%Y-%m-%d}" if ticket.created else None
            state = ticket.state if ticket.kind == "ticket" else ticket.kind.upper()
            cells = (ticket.id, day, state, ticket.service, headline(ticket))
            click.echo("  " + clip(" · ".join(filter(None, cells)), screen_size()[0] - 2))
    return tally
