"""`ticketknn recurring`."""

from collections.abc import Iterator
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING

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

if TYPE_CHECKING:
    from ticketknn.triage.problem import Problem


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
        click.echo("\n".join(_screen(problems, heading, everything=everything)))
    if plot and problems:
        click.echo(f"Wrote {plot_problems(problems, plot)}", err=True)


def _screen(problems: list["Problem"], heading: str, *, everything: bool) -> list[str]:
    """Return the lines of as many problems as the screen has room for."""
    from ticketknn.cli.screen import SPARE_LINES
    from ticketknn.triage.layout import screen_size, wrap

    columns, height = screen_size()
    shown = problems if everything else problems[: height // 2]
    lines, margin = wrap(heading, columns, 2), len(f"{shown[0].count:,}×  ") if shown else 0
    for place, (problem, row) in enumerate(zip(shown, _rows(shown, columns), strict=True)):
        more = [row, *(" " * margin + line for line in _details(problem, columns - margin))]
        if not everything and place and len(lines + more) > height - SPARE_LINES:
            return [*lines, f"{len(problems) - place:,} more left out. Add --all to see them."]
        lines += more
    return lines


def _rows(problems: list["Problem"], columns: int) -> list[str]:
    """Align lines such as: 5×  image-resizer HighErrorRate  ▁▂▁▅█  last 5 days ago  no fix"""
    from ticketknn.cli.summary_screen import sparkline
    from ticketknn.triage import review
    from ticketknn.triage.layout import clip, table, width

    counts = [f"{problem.count:,}×" for problem in problems]
    counts = [count.rjust(len(counts[0])) for count in counts]
    facts = [
        (sparkline(list(p.histogram)), review.last_seen(p), "has fix" if p.remedy else "no fix")
        for p in problems
    ]
    others = [counts, *zip(*facts, strict=True)]
    taken = sum(max(map(width, cells), default=0) + 2 for cells in others)
    names = [clip(review.name(problem), columns - taken) for problem in problems]
    return list(table([(c, name, *f) for c, name, f in zip(counts, names, facts, strict=True)]))


def _details(problem: "Problem", columns: int) -> Iterator[str]:
    from ticketknn.triage import review
    from ticketknn.triage.layout import clip

    marks = " · ".join(review.marks(problem))
    line = clip(" · ".join(filter(None, (marks, review.sources(problem)))), columns)
    yield line.replace(marks, click.style(marks, fg="red"), bool(marks))
    if fix := problem.remedy:
        yield clip(f"fix in {fix.ticket}: {fix.text}", columns)
