"""`ticketknn similar`: its options."""

import os
import sys
from typing import Any, Literal

import click
from click.core import ParameterSource

from ticketknn.cli import EXIT_NO_MATCH
from ticketknn.cli.log_options import GetLogFormat, log_options
from ticketknn.cli.options import db_option, demo_option, json_option, open_history, read_when


@click.command("similar")
@click.argument("text", nargs=-1)
@click.option(
    "--file",
    "files",
    multiple=True,
    type=click.Path(readable=False),
    metavar="PATH",
    help="Read a log. Repeatable.",
)
@click.option("--service", help="The error's service. It does not filter.")
@click.option("--status", help="The error's HTTP or other code. It does not filter.")
@click.option("--only-service", metavar="SERVICE", help="Search only this service's tickets.")
@click.option(
    "--since",
    callback=read_when,
    metavar="WHEN",
    help="Only tickets created since a date or an age: 2026-03-01, 90d.",
)
@click.option(
    "--before",
    callback=read_when,
    metavar="WHEN",
    help="Only tickets created before a date or an age.",
)
@click.option(
    "-k",
    type=click.IntRange(1),
    default=5,
    show_default=True,
    help="How many matches to show at most.",
)
@click.option(
    "--min-verdict",
    type=click.Choice(["same", "likely", "related", "weak"]),
    default="related",
    show_default=True,
    help="The weakest verdict to show. If no match reaches it, the exit status is 1.",
)
@click.option(
    "--sort",
    type=click.Choice(["start", "level", "count", "first"]),
    default="start",
    show_default=True,
    help="The order of a log's errors. With start, row 1 is the one to look at first.",
)
@click.option("--prefer-recent", is_flag=True, help="Rank newer tickets a little higher.")
@click.option(
    "--explain", is_flag=True, help="Show each block's share, and the words that matched."
)
@click.option("--follow", is_flag=True, help="Print each error as it appears. Ctrl-C sums up.")
@click.option(
    "--all", "everything", is_flag=True, help="Show every error and match, not one screenful."
)
@log_options
@json_option
@click.option("--markdown", is_flag=True, help="Print a summary for the incident channel.")
@demo_option
@db_option
def similar_command(
    text: tuple[str, ...],
    files: tuple[str, ...],
    sort: Literal["start", "level", "count", "first"],
    explain: bool,
    follow: bool,
    everything: bool,
    log_format: GetLogFormat,
    as_json: bool,
    markdown: bool,
    demo: bool,
    db: str | None,
    **search: Any,
) -> None:
    """Find past tickets like an error, or like each error in a log.

    TEXT is an error line, a trace, an alert or a description. Without it, a log is read from
    standard input.

    \b
    Examples:
      ticketknn similar --demo "read: connection reset by peer"
      kubectl logs deploy/checkout --since 30m | ticketknn similar
    """
    text = () if text == ("-",) else text
    if text and all(map(_names_a_file, text)):
        raise click.UsageError(f"{text[0]} is a file. To read it as a log, put --file before it.")
    if text and (files or follow):
        raise click.UsageError("Give either TEXT, or a log with --file or --follow.")
    if not (text or files) and sys.stdin.isatty():
        raise click.UsageError("Give an error line, or pipe a log in.")
    if as_json and markdown:
        raise click.UsageError("Give either --json or --markdown.")

    # Deep inside other imports, numpy's own calls straddle two chunks of Python's stack. The
    # second chunk is then mapped and unmapped a thousand times, which takes 20 ms.
    import numpy  # noqa: F401

    from ticketknn.cli import last_summary
    from ticketknn.cli.rendering import View

    asked_for_many = (
        click.get_current_context().get_parameter_source("k") is ParameterSource.COMMANDLINE
    )
    view = View(as_json, markdown, explain, everything or bool(text and asked_for_many))
    with open_history(db, demo=demo) as history:
        if text:
            answer = history.triage(" ".join(text), **search)
        else:
            from ticketknn.triage.log_reading import Watcher

            watcher = Watcher(view.show_progress, view.announce if follow else None)
            logs = files or ("-",)
            answer = history.triage_log(*logs, log_format=log_format(), watcher=watcher, **search)
        answer = answer if sort == "start" else answer.sorted_by(sort)
        if not demo:
            last_summary.save(answer)
        view.show(answer)
    if not answer.matched:
        raise click.exceptions.Exit(EXIT_NO_MATCH)


def _names_a_file(word: str) -> bool:
    """A plain word, such as "timeout", is searched for even if a file has that name."""
    return not word.isalnum() and os.path.isfile(word)  # noqa: PTH113 - Path fails on long text
