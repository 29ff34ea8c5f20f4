"""Make a ticket of a record."""

import hashlib
import json
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from datetime import UTC, datetime
from functools import lru_cache
from typing import Any, cast, get_args
from urllib.parse import quote

from ticketknn.exporters import LIST_FIELDS, unguarded
from ticketknn.importers import states, values
from ticketknn.importers.dates import DateReader, read_timezone
from ticketknn.importers.export import ImportOptions, Record, Row, Rows, quoted
from ticketknn.importers.fields import OWN_FIELDS, Columns, match_columns
from ticketknn.importers.trackers import EXPORTED, NATIVE, UNKNOWN, Tracker
from ticketknn.ticket import Kind, Status, Ticket

LONGEST_TITLE = 200
KINDS: tuple[Kind, ...] = get_args(Kind)

# 11, 695bce3d-4621-4630-8ae1-24eb89c22d6e: a key into a table that the export does not hold
OPAQUE_NAME = re.compile(r"\d+|[0-9a-f-]{32,36}")
# /Checkout/Payments(#12), as ZenTao writes a module
MODULE_PATH = re.compile(r"^/|\(#\d{1,9}\)$")


class BadRowError(Exception):
    """A row cannot be a ticket. The other rows still can."""


class Cells:
    """A record, read by field."""

    def __init__(self, record: Record, columns: Columns, to_text: Callable[[str], str]) -> None:
        self._record = record
        self._columns = columns
        self._to_text = to_text

    def all(self, field: str) -> list[Any]:
        return [self._record[column] for column in self._columns.get(field, ())]

    def plain(self, field: str) -> str:
        return values.plain(self.all(field)) if field in self._columns else ""

    def texts(self, field: str) -> Iterator[str]:
        return filter(None, (values.rich(value, self._to_text) for value in self.all(field)))

    def comments(self) -> tuple[str, ...]:
        found = values.comments(self.all("comments"), self._to_text)
        return tuple(dict.fromkeys(filter(None, found)))


class TicketMaker:
    """Makes tickets of the rows of one file."""

    def __init__(
        self, tracker: Tracker, rows: Rows, options: ImportOptions, id_column: str
    ) -> None:
        self.tracker = tracker
        self._mapping = {"id": id_column, **options.mapping}
        self.dates = DateReader(options.day_first, lambda: self.dates_in(rows.read()))
        self.columns = lru_cache(maxsize=256)(self._match)
        self.assumed_utc = False
        self._options = options
        self._is_json = rows.container.startswith("JSON")
        zone = options.timezone or tracker.timezone
        self._timezone = read_timezone(zone) if zone else None

    def dates_in(self, rows: Iterable[Row]) -> Iterator[tuple[str, str]]:
        return ((row.place, self.cells(row.record).plain("created")) for row in rows)

    def cells(self, record: Record) -> Cells:
        return Cells(record, self.columns(tuple(record)), self.tracker.to_text)

    def make(self, row: Row, problems: list[str]) -> Ticket:
        """The row's ticket. A fault that leaves it usable is added to `problems`."""
        if self.tracker is EXPORTED and (exact := self._as_exported(row.record)):
            return finished(exact, self._options)
        cells = self.cells(row.record)
        title, body = self._title_and_body(cells)
        written = cells.plain("created")
        created = self.dates.read(written) if written else None
        if created is None and not states.is_blank(written) and not written.startswith("0000"):
            problems.append(f"{row.place}: {quoted(written)} is not a date; kept without one")
        service = self._name(cells, "service")
        identifier = cells.plain("id") or _digest(title, body, service, created)
        fixes = list(cells.texts("resolution"))
        status, state = self._status_and_state(cells, fixes)
        kind = cells.plain("kind").lower()
        source, url = self._source_and_url(cells, identifier, row.sheet)
        ticket = Ticket(
            id=identifier,
            title=title,
            body=body,
            service=service,
            status=status,
            created=self._aware(created),
            resolution=next(filter(states.is_fix, fixes), None),
            state=state,
            kind=cast(Kind, kind) if kind in KINDS else "ticket",
            url=url,
            team=self._name(cells, "team"),
            duplicate_of=values.duplicated(cells.all("duplicate_of")) or None,
            source=source,
            comments=cells.comments(),
            summary=next(cells.texts("summary"), None),
        )
        return finished(ticket, self._options)

    def site(self, cells: Cells) -> re.Match[str] | None:
        """Where the ticket's tracker lives, if one of its links says."""
        if self.tracker.site is None:
            return None
        links = map(values.plain, (*cells.all("url"), *cells.all("api_url")))
        return next(filter(None, map(self.tracker.site.match, links)), None)

    def _match(self, columns: tuple[str, ...]) -> Columns:
        return match_columns(columns, self._mapping, self.tracker.columns)

    def _as_exported(self, record: Record) -> Ticket | None:
        """The ticket just as it was exported, or None if it has been edited out of shape."""
        if self._options.mapping:
            return None
        try:
            record = {field: record[field] for field in OWN_FIELDS}
            ticket = Ticket.from_record(record if self._is_json else _from_cells(record))
        except (KeyError, TypeError, ValueError):
            return None
        return ticket if _is_sound(ticket) else None

    def _title_and_body(self, cells: Cells) -> tuple[str, str]:
        title = cells.plain("title")
        texts = (next(cells.texts("body"), ""), *cells.texts("details"))
        body = "\n\n".join(dict.fromkeys(filter(None, texts)))
        if not (title or body or cells.comments() or cells.plain("summary")):
            raise BadRowError("it has no title and no text")
        if not title and self.tracker not in (NATIVE, EXPORTED):
            title = body.partition("\n")[0][:LONGEST_TITLE]
        return title, "" if body == title and self.tracker is not NATIVE else body

    def _status_and_state(self, cells: Cells, fixes: list[str]) -> tuple[Status | None, str | None]:
        """A column called Status may hold either, so the value decides."""
        status, state = cells.plain("status"), ""
        if states.is_state(status):
            status, state = "", status
        for written in reversed(list(filter(None, map(values.plain, cells.all("state"))))):
            code = states.read_status(written)
            if self.tracker is UNKNOWN and isinstance(code, int) and code >= 100:
                status = status or written
            else:
                state = self.tracker.codes.get(written, written)
        outcome = cells.plain("outcome") or next(filter(states.is_state, fixes), "")
        return states.read_status(status), states.read_state(state, outcome)

    def _name(self, cells: Cells, field: str) -> str | None:
        if self.tracker in (NATIVE, EXPORTED):
            return cells.plain(field) or None
        found = (MODULE_PATH.sub("", values.plain(value)) for value in cells.all(field))
        return next(
            (n for n in found if not (states.is_blank(n) or OPAQUE_NAME.fullmatch(n))), None
        )

    def _aware(self, time: datetime | None) -> datetime | None:
        if time is None or time.tzinfo:
            return time
        self.assumed_utc |= self._timezone is None
        return time.replace(tzinfo=self._timezone or UTC)

    def _source_and_url(
        self, cells: Cells, identifier: str, sheet: str | None
    ) -> tuple[str | None, str | None]:
        url, source = cells.plain("url"), cells.plain("source")
        if self.tracker in (NATIVE, EXPORTED):
            return source or None, url or None
        if site := self.site(cells):
            source = source or (site["host"] + site.groupdict().get("project", "")).lower()
            if self.tracker.link and not url:
                url = self.tracker.link.format(root=site["root"], id=quote(identifier))
        unnamed = "json" if self._is_json else f"spreadsheet/{sheet}" if sheet else "spreadsheet"
        return source or self.tracker.name.lower() or unnamed, url if "://" in url else None


def finished(ticket: Ticket, options: ImportOptions) -> Ticket:
    """The ticket with the source and the link that the user gave."""
    if options.source:
        ticket = replace(ticket, source=options.source)
    if options.url_template and not ticket.url:
        ticket = replace(ticket, url=options.url_template.replace("{id}", quote(ticket.id)))
    return ticket


def _digest(title: str, body: str, service: str | None, created: datetime | None) -> str:
    """An id from what does not change when a ticket is worked on."""
    # Without its zone, so that importing again with --timezone finds the same ticket.
    content = json.dumps([title, body, service, created and str(created.replace(tzinfo=None))])
    return "t-" + hashlib.sha256(content.encode()).hexdigest()[:12]


def _from_cells(cells: Record) -> Record:
    """The inverse of `exporters.write_csv`, for one row."""
    record: Record = {field: unguarded(values_) or None for field, values_ in cells.items()}
    return (
        record
        | {field: record[field] or "" for field in ("title", "body")}
        | {field: json.loads(record[field] or "[]") for field in LIST_FIELDS}
        | {"status": states.read_status(record["status"] or "")}
    )


def _is_sound(ticket: Ticket) -> bool:
    texts = (ticket.id, ticket.title, ticket.body, *ticket.comments)
    texts += (*(fix.text for fix in ticket.fixes), *(seen.mark for seen in ticket.sightings))
    optional = (ticket.service, ticket.resolution, ticket.state, ticket.url, ticket.team)
    optional_too = (ticket.duplicate_of, ticket.source, ticket.summary)
    times = (
        ticket.created,
        *(f.recorded for f in ticket.fixes),
        *(s.first for s in ticket.sightings),
    )
    return (
        bool(ticket.id)
        and ticket.kind in KINDS
        and isinstance(ticket.status, int | str | None)
        and all(isinstance(seen.count, int) for seen in ticket.sightings)
        and all(time.tzinfo for time in times if time)
        and all(
            isinstance(text, str) and values.well_formed(text) == text
            for text in (*texts, *(text for text in optional + optional_too if text is not None))
        )
    )
