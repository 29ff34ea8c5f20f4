"""Print an `Answer` in the view that was asked for."""

import sys
import time
from collections.abc import Iterable

import click

from ticketknn.cli.options import print_json
from ticketknn.cli.screen import match_screen
from ticketknn.search.learnt import describe
from ticketknn.triage import phrases
from ticketknn.triage.answer import Answer
from ticketknn.triage.layout import screen_size, wrap

QUIET_SECONDS = 2
"""After this long, progress is reported, because an endless pipe would look like a hang."""


class View:
    def __init__(self, as_json: bool, markdown: bool, explain: bool, everything: bool) -> None:
        self.as_json = as_json
        self.markdown = markdown
        self.explain = explain
        self.everything = everything
        self._started = time.monotonic()
        self._said_reading = False

    def show(self, answer: Answer) -> None:
        if self._said_reading and sys.stderr.isatty():
            click.echo("\r\x1b[K", err=True, nl=False)
        if self.as_json:
            for record in answer.records(explain=self.explain):
                print_json(record)
            for advice in answer.totals.advice if answer.totals else ():
                click.echo(advice, err=True)
        elif self.markdown:
            click.echo(answer.markdown(everything=self.everything), nl=False)
        else:
            _echo(screen(answer, explain=self.explain, everything=self.everything))
            if self.explain:
                _echo(wrap(f"Profile: {describe(answer.learnt)}", screen_size()[0], 3))
        if answer.searched and not answer.searched.counts:
            click.echo(phrases.empty_history(answer.searched), err=self.as_json or self.markdown)

    def announce(self, answer: Answer) -> None:
        """Print one error of a log that is being followed."""
        from ticketknn.cli.summary_screen import announcement

        if self.as_json:
            print_json(*answer.records(explain=self.explain))
        else:
            _echo(announcement(*answer.findings))

    def show_progress(self, lines: int) -> None:
        in_place = sys.stderr.isatty()
        is_slow = time.monotonic() - self._started > QUIET_SECONDS
        if is_slow and (in_place or not self._said_reading):
            self._said_reading = True
            so_far = phrases.counted(lines, "line")
            said = f"Read {so_far} so far. Ctrl-C sums up; --follow shows errors at once."
            click.echo(f"\r{said}" if in_place else said, err=True, nl=not in_place)


def screen(answer: Answer, *, explain: bool = False, everything: bool = False) -> Iterable[str]:
    if answer.totals or len(answer.findings) > 1:
        from ticketknn.cli.summary_screen import summary_screen

        return summary_screen(answer, everything=everything, explain=explain)
    return match_screen(answer, explain=explain, everything=everything or explain)


def _echo(lines: Iterable[str]) -> None:
    for line in lines:
        click.echo(line)
