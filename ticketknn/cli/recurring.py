"""`ticketknn recurring`."""

from datetime import datetime
from pathlib import Path

import click

from ticketknn.cli.browsing import since_option
from ticketknn.cli.options import (
    db_option,
    demo_option,
    json_option,
    open_history,
    plot_option,
    print_json,
)


@click.command("recurring")
@since_option
@click.option("--no-fix", is_flag=True, help="Only problems for which no fix is known.")
@click.option("--only-service", metavar="NAME", help="Only this service's problems.")
@click.option("--all", "everything", is_flag=True, help="Show more than fits on the screen.")
@json_option
@click.option("--markdown", is_flag=True, help="Print a table for the notes of a review.")
@plot_option
@demo_option
@db_option
def recurring_command(
    since: datetime | None,
    no_fix: bool,
    only_service: str | None,
    everything: bool,
    as_json: bool,
    markdown: bool,
    plot: Path | None,
    demo: bool,
    db: str | None,
) -> None:
    """List the problems that keep coming back, the commonest first.

    Tickets and remembered errors are grouped into problems. Those that are growing, or that came
    back after a fix, are marked.

    \b
    Example:
      ticketknn recurring --since 30d
    """
    from ticketknn.cli.review_screen import review_screen
    from ticketknn.triage import phrases, review

    if as_json and markdown:
        raise click.UsageError("Give --json or --markdown, not both.")
    if plot:
        from ticketknn.cli.plots import plot_problems

    with open_history(db, demo=demo) as history:
        problems = history.recurring(since=since, only_service=only_service, no_fix=no_fix)
        info = history.info()
    heading = review.heading(problems, since, no_fix=no_fix)
    if not info.counts:
        click.echo(phrases.empty_history(info), err=as_json or markdown)
    elif as_json:
        for problem in problems:
            print_json(problem.to_record())
    elif markdown:
        click.echo(review.review_markdown(problems, heading), nl=False)
    else:
        click.echo("\n".join(review_screen(problems, heading, everything=everything)))
    if plot and problems:
        click.echo(f"Wrote {plot_problems(problems, plot)}", err=True)
