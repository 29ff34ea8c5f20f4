"""Triage a log: search once for each of its distinct errors, and put them in order."""

import io
import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from typing import IO, Any, BinaryIO, cast

from ticketknn.logs import DistinctError, LogFormat, Summary, open_log
from ticketknn.results import Query, Result
from ticketknn.ticket import Status
from ticketknn.triage.answer import Answer, Search
from ticketknn.triage.finding import Finding
from ticketknn.triage.sharing import in_rows, recorded_root
from ticketknn.triage.start import Start, suggest

Log = str | os.PathLike[str] | IO[Any]
"""A file's path, "-" for standard input, or an open stream."""

BACKGROUND_DAYS = 3
"""An error that remembered logs held on this many days is part of the usual noise."""


@dataclass(frozen=True, slots=True)
class Watcher:
    """Someone who watches a log being read. Ctrl-C then ends the reading, and not the triage."""

    on_progress: Callable[[int], None] = lambda lines: None
    """Is told the number of lines read, about twice a second."""
    on_news: Callable[[Answer], object] | None = None
    """If given, the log is followed, and this gets each error when it appears or surges."""


class LogTriage:
    """`service` and `status`, if given, replace those that each error was logged with."""

    def __init__(
        self,
        search: Search,
        log_format: LogFormat | None,
        service: str | None,
        status: Status | None,
    ) -> None:
        self._search = search
        self._summary = Summary(log_format)
        self._service, self._status = service, status

    def answer(self, logs: Sequence[Log], watcher: Watcher | None) -> Answer:
        with suppress(*[KeyboardInterrupt] if watcher else []):
            for number, log in enumerate(logs, 1):
                # A file that is followed never ends, so only the last one can be.
                follow = bool(watcher and watcher.on_news) and number == len(logs)
                with _opened(log, follow) as stream:
                    self._read(stream, watcher or Watcher())
        errors = self._summary.errors
        findings = self._findings(errors)
        order, reason = self._order(errors, findings)
        reason = reason if len(errors) > 1 else None
        return Answer(in_rows(findings, order), self._summary.totals, reason)

    def _order(self, errors: Sequence[DistinctError], findings: list[Finding]) -> Start:
        background = {i for i, finding in enumerate(findings) if _is_usual(finding.result)}
        start = suggest(errors, self._summary, background)
        if root := recorded_root(findings):
            return Start([root[0], *(i for i in start.order if i != root[0])], root[1])
        return start

    def _read(self, stream: BinaryIO, watcher: Watcher) -> None:
        if not watcher.on_news:
            self._summary.read(stream, lambda summary: watcher.on_progress(summary.totals.lines))
            return
        for error, news in self._summary.follow(stream):
            watcher.on_news(Answer([replace(self._findings([error])[0], news=news)]))

    def _findings(self, errors: Sequence[DistinctError]) -> list[Finding]:
        queries = [
            Query(
                e.text.strip() or "-",
                self._service or e.service,
                self._status or e.status,
                logged=True,
            )
            for e in (error.event for error in errors)
        ]
        return [
            Finding(
                result,
                error.event.pattern,
                error.event.level,
                error.count,
                error.first_seen,
                error.last_seen,
                self._summary.histogram(error),
            )
            for error, result in zip(errors, self._search(queries), strict=True)
        ]


def _is_usual(result: Result) -> bool:
    return len({seen.first.date() for seen in result.sightings or ()}) >= BACKGROUND_DAYS


@contextmanager
def _opened(log: Log, follow: bool) -> Iterator[BinaryIO]:
    """A stream that the caller opened is left open."""
    if isinstance(log, str | os.PathLike):
        with open_log(log, follow=follow) as stream:
            yield stream
    elif isinstance(log, io.TextIOBase):
        yield io.BytesIO(log.read().encode(errors="replace"))
    else:
        yield cast(BinaryIO, log)
