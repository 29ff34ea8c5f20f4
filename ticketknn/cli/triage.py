"""`ticketknn similar`: search for one text or for each error of a log, and print the answers."""

import sys
import time
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import NamedTuple

import click

from ticketknn.cli import last_summary, phrases
from ticketknn.cli.findings import Finding, to_record, worst_first
from ticketknn.cli.markdown import markdown
from ticketknn.cli.options import print_json
from ticketknn.cli.screen import match_screen
from ticketknn.cli.summary_screen import answer, heads, summary_screen, totals_lines
from ticketknn.history import History
from ticketknn.logs import DistinctError, LogFormat, Summary, Totals, open_log
from ticketknn.results import Options, Query

QUIET_SECONDS = 2
"""Reading that takes longer says so, as an endless pipe would otherwise look like a hang."""


class View(NamedTuple):
    as_json: bool
    markdown: bool
    explain: bool
    everything: bool
    keep_rows: bool


@dataclass
class Triage:
    """`text` and `logs` return whether anything matched."""

    history: History
    options: Options
    view: View
    service: str | None
    status: str | None
    _started: float = field(default_factory=time.monotonic, init=False)
    _said_reading: bool = field(default=False, init=False)

    def text(self, text: str) -> bool:
        (result,) = self.history.search([Query(text, self.service, self.status)], self.options)
        finding = Finding(result, result.pattern, result.level, 1, result.time, result.time)
        return self._report([finding], None)

    def logs(self, paths: Sequence[str], log_format: LogFormat, *, follow: bool) -> bool:
        summary = Summary(log_format)
        with suppress(KeyboardInterrupt):  # ends the reading, and not the command
            for path in paths:
                with open_log(path) as stream:
                    if follow:
                        for error, news in summary.follow(stream):
                            self._announce(self._search([error], summary)[0], news)
                    else:
                        summary.read(stream, self._show_progress)
        if self._said_reading and sys.stderr.isatty():
            click.echo("\r\x1b[K", err=True, nl=False)
        return self._report(self._search(summary.errors, summary), summary.totals)

    def _search(self, errors: list[DistinctError], summary: Summary) -> list[Finding]:
        events = [error.event for error in errors]
        queries = [
            Query(e.text.strip() or "-", self.service or e.service, self.status or e.status)
            for e in events
        ]
        return [
            Finding(
                result,
                error.event.pattern,
                error.event.level,
                error.count,
                error.first_seen,
                error.last_seen,
                summary.histogram(error),
            )
            for error, result in zip(
                errors, self.history.search(queries, self.options), strict=True
            )
        ]

    def _announce(self, finding: Finding, news: str) -> None:
        if self.view.as_json:
            print_json(to_record(finding, explain=self.view.explain) | {"news": news})
        else:
            _print([*heads([finding], ["SURGE" if news == "surge" else "first"]), *answer(finding)])

    def _show_progress(self, summary: Summary) -> None:
        in_place = sys.stderr.isatty()
        if time.monotonic() - self._started > QUIET_SECONDS and (
            in_place or not self._said_reading
        ):
            self._said_reading = True
            lines = phrases.counted(summary.totals.lines, "line")
            said = f"Reading: {lines} so far. Ctrl-C sums up; --follow shows errors at once."
            click.echo(f"\r{said}" if in_place else said, err=True, nl=not in_place)

    def _report(self, findings: list[Finding], totals: Totals | None) -> bool:
        view, rows = self.view, worst_first(findings)
        if view.keep_rows:
            last_summary.save([_row(finding) for finding in rows])
        if view.as_json:
            numbers = {id(finding): number for number, finding in enumerate(rows, 1)}
            for finding in findings:
                print_json(to_record(finding, explain=view.explain) | {"row": numbers[id(finding)]})
        elif view.markdown:
            _print([*totals_lines(rows, totals), ""] if totals else [])
            _print(markdown(rows, everything=view.everything))
        elif totals:
            _print(totals_lines(rows, totals))
            _print(summary_screen(rows, everything=view.everything, explain=view.explain))
        else:
            _print(match_screen(rows[0].result, explain=view.explain))
        matched = any(finding.result.similar for finding in findings)
        if findings and not matched:
            click.echo(
                phrases.nothing_similar(self.history.info()), err=view.as_json or view.markdown
            )
        return matched


def _row(finding: Finding) -> last_summary.Row:
    query = finding.result.query
    created = finding.first_seen and finding.first_seen.isoformat()
    return {
        "text": query.text,
        "service": query.service,
        "status": query.status,
        "created": created,
    }


def _print(lines: Iterable[str]) -> None:
    for line in lines:
        click.echo(line)
