"""`ticketknn evaluate`."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from ticketknn.cli.options import (
    db_option,
    demo_option,
    json_option,
    open_history,
    plot_option,
    print_json,
    progress_bar,
)

if TYPE_CHECKING:
    from ticketknn.learning import Estimate, Report
    from ticketknn.learning.votes import Votes


@click.command("evaluate")
@click.option(
    "--queries",
    type=click.IntRange(1),
    default=500,
    show_default=True,
    help="The most tickets to search for, evenly spread over the history.",
)
@click.option("--ablation", is_flag=True, help="Also measure the search without each block.")
@plot_option
@json_option
@demo_option
@db_option
def evaluate_command(
    queries: int, ablation: bool, plot: Path | None, as_json: bool, demo: bool, db: str | None
) -> None:
    """Measure the search on your own history.

    Each ticket is searched for among those before it. A match is right if it is a linked duplicate
    or, in a history without links, of the same team.

    \b
    Example:
      ticketknn evaluate --demo
    """
    from ticketknn.learning import evaluate

    if plot:
        from ticketknn.cli.plots import plot_ablation

    with open_history(db, demo=demo) as history, progress_bar() as bar:
        history.store.refresh()
        report = evaluate(
            snapshot := history.engine.snapshot(),
            history.engine.profile(snapshot),
            most_queries=queries,
            ablation=ablation or as_json or bool(plot),
            progress=bar.update,
        )
    if as_json:
        print_json(_plain(report))
    else:
        click.echo("\n".join(_lines(report)))
    if plot and report.tasks:
        click.echo(f"Wrote {plot_ablation(report, plot)}", err=as_json)


def _lines(report: "Report") -> Iterator[str]:
    from ticketknn.triage.layout import table

    yield f"Replayed in time order, and judged by {report.judged_by}."
    yield "In brackets: how many were asked, and 95% intervals."
    for name, task in report.tasks.items():
        rows = [[variant, *map(figure, score)] for variant, score in task.scores.items()]
        yield ""
        yield from table([[f"{name} ({task.queries:,})", "top-1", "top-5", "MRR"], *rows])
    yield ""
    yield from _vote_lines(report.votes) if report.votes else ["No teams, so no vote to measure."]


def _vote_lines(votes: "Votes") -> Iterator[str]:
    from ticketknn.search.owners import VOTERS
    from ticketknn.triage.layout import table

    rows = [[f"team vote ({votes.queries:,})", "accuracy", "shown", "accuracy when shown"]]
    for k, (accuracy, shown, accuracy_shown) in votes.by_k.items():
        rows.append([f"k = {k}", figure(accuracy), f"{shown:.0%}", figure(accuracy_shown)])
    rows.append(["k chosen on earlier tickets", figure(votes.validated), "", ""])
    rows.append(["most common team", figure(votes.most_common), "", ""])
    yield from table(rows)
    yield f"The best k here is {votes.best_k}. The search uses {VOTERS}."


def figure(estimate: "Estimate | None") -> str:
    return "{:.3f} ({:.2f}–{:.2f})".format(*estimate) if estimate else "-"


def _plain(value: Any) -> Any:
    """Turn named tuples into dicts, as JSON would otherwise write them as lists."""
    value = value._asdict() if hasattr(value, "_asdict") else value
    return {key: _plain(item) for key, item in value.items()} if isinstance(value, dict) else value
