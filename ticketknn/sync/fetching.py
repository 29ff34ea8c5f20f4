"""One run of `sync`: fetch what changed, store it page by page, and move the cursor after each."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import astuple, dataclass, field
from datetime import UTC, datetime, timedelta
from operator import add

from ticketknn.errors import InputError
from ticketknn.history import History
from ticketknn.importers import Export, ImportOptions, read_reply
from ticketknn.ingest.sources import Sources
from ticketknn.results import Progress, Tally, unwatched
from ticketknn.sync.connection import Connection, SyncError
from ticketknn.sync.jira import Issue, Jira, updated
from ticketknn.sync.subscription import Subscription, saved_subscription

SEARCH_LAG = timedelta(minutes=15)
"""Jira's search shows a change only after a while, so each run starts this long before the last
one ended."""


@dataclass(slots=True)
class SyncReport:
    subscription: Subscription
    tally: Tally = field(default_factory=Tally)
    columns: dict[str, str] = field(default_factory=dict)
    """Ticket field to the Jira field that it came from. It is filled on a first run only."""
    problems: list[str] = field(default_factory=list)
    """What is wrong with each issue that could not be read in full."""


def sync(
    history: History,
    subscription: Subscription | None = None,
    *,
    full: bool = False,
    progress: Progress = unwatched,
) -> SyncReport:
    """Fetch the issues that changed since the last run, or with `full`, all of them.

    A subscription that is given replaces the saved one, once Jira has accepted it. After a
    `SyncError` or an interruption, the next run goes on where this one stopped.
    """
    history.store.sync()
    subscription = subscription or saved_subscription(history)
    if subscription is None:
        raise InputError(
            "Name the site and the issues once:\n"
            "  ticketknn sync https://acme.atlassian.net --jql 'project = OPS'"
        )
    cursor = None if full else subscription.cursor(history.store.local)
    report = SyncReport(subscription)
    for export, reached in _pages(subscription, cursor and cursor - SEARCH_LAG):
        tally = history.save(Sources(history.store.local).place(export), progress=progress)
        report.tally = Tally(*map(add, astuple(report.tally), astuple(tally)))
        report.problems += export.problems
        report.columns = {} if cursor else export.columns | report.columns
        subscription.save(history.store.local)
        if reached:
            subscription.move_cursor(history.store.local, max(reached, cursor or reached))
    with history.store.writing() as writer:
        writer.set(imported=datetime.now(UTC).isoformat())
    return report


def _pages(
    subscription: Subscription, since: datetime | None
) -> Iterator[tuple[Export, datetime | None]]:
    """Yield each page as the importer reads it, with the time up to which nothing is missing."""
    with closing(Connection(subscription.site)) as connection, _expecting_jira(subscription.site):
        jira = Jira(connection)
        # The cursor stops at the start of the run, because an issue may be dated in the future.
        started = connection.server_time
        latest = None
        for issues in jira.changed_since(subscription.jql, since):
            times = sorted(min(updated(issue), started) for issue in issues)
            # An issue may be newer than its place in the order, so only a page's oldest is sure.
            yield _read(issues, jira.field_names, subscription.mapping), min(times, default=None)
            latest = max(filter(None, (latest, *times)), default=None)
        # A last, empty page moves the cursor to the newest issue, now that none can be missing.
        yield _read([], {}, {}), latest


def _read(issues: list[Issue], field_names: dict[str, str], mapping: dict[str, str]) -> Export:
    if mapping:  # a mapped field must be there, even on a page whose projects do not have it
        blank = dict.fromkeys(field_names)
        issues = [issue | {"fields": blank | issue["fields"]} for issue in issues]
    return read_reply({"issues": issues, "names": field_names}, ImportOptions(mapping))


@contextmanager
def _expecting_jira(site: str) -> Iterator[None]:
    try:
        yield
    except (KeyError, TypeError, AttributeError, ValueError) as error:
        raise SyncError(f"{site} does not answer as Jira does ({error!r}).") from error
