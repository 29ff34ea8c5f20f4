"""Make a ticket of a record."""

import hashlib
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime
from functools import lru_cache
from typing import Any, cast
from urllib.parse import quote

from ticketknn.errors import InputError
from ticketknn.importers import originals, restoring, states, values
from ticketknn.importers.dates import DateReader
from ticketknn.importers.export import ImportOptions, Record, Row, Rows, quoted
from ticketknn.importers.fields import Columns, match_columns
from ticketknn.importers.files import MAX_RECORD, TOO_LONG
from ticketknn.importers.trackers import EXPORTED, NATIVE, Tracker
from ticketknn.ticket import Kind, Status, Ticket

LONGEST_TITLE = 200
OPTIONAL_FIELDS = (
    *("title", "body", "service", "status", "created", "resolution", "state", "url", "team"),
    *("comments", "summary", "duplicate_of"),
)
"""An export that has no column for one of these leaves its stored value alone."""

# t-3fa2c19b07de, the id of a row that has none. A second digest tells apart rows with one text.
MADE_ID = re.compile(r"t(?:-[0-9a-f]{12})+")
# 11, 695bce3d-4621-4630-8ae1-24eb89c22d6e: the id of a service or team, and not its name
OPAQUE_NAME = re.compile(r"\d+|[0-9a-f-]{32,36}")
# The "/" and the "(#12)" around "/Checkout/Payments(#12)", which is how ZenTao writes a module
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

    def has(self, field: str) -> bool:
        return field in self._columns

    def plain(self, field: str) -> str:
        return values.plain(self.all(field)) if self.has(field) else ""

    def texts(self, field: str) -> Iterator[str]:
        return filter(None, (values.rich(value, self._to_text) for value in self.all(field)))

    def comments(self) -> list[str]:
        return values.comments(self.all("comments"), self._to_text)


class TicketMaker:
    """Makes tickets of the rows of one file, which was last written at `modified`."""

    def __init__(
        self,
        tracker: Tracker,
        rows: Rows,
        options: ImportOptions,
        id_column: str,
        modified: datetime,
    ) -> None:
        self.tracker = tracker
        self.is_ours = tracker is NATIVE or tracker is EXPORTED
        self.dates = DateReader(
            options.day_first,
            options.timezone or tracker.timezone,
            lambda: self._dates_in(rows.read()),
        )
        mapping = {"id": id_column, **options.mapping}
        self.columns = lru_cache(maxsize=256)(
            lambda columns: match_columns(columns, mapping, tracker.columns)
        )
        self._is_exact = tracker is EXPORTED and not options.mapping
        self.is_json = rows.is_json
        self._modified = modified
        self._now = datetime.now(UTC)

    def _dates_in(self, rows: Iterable[Row]) -> Iterator[tuple[str, str]]:
        for row in rows:
            cells = self.cells(row.record)
            yield from ((row.place, cells.plain(field)) for field in ("created", "updated"))

    def cells(self, record: Record) -> Cells:
        return Cells(record, self.columns(tuple(record)), self.tracker.to_text)

    def site(self, cells: Cells) -> re.Match[str] | None:
        """Find where the ticket's tracker lives, if one of its links says."""
        if self.tracker.site is None:
            return None
        # Where a ticket's page is derived from the API's address, `url` may be a custom field.
        fields = ("api_url", "url") if self.tracker.link else ("url", "api_url")
        links = (values.plain(value) for field in fields for value in cells.all(field))
        return next(filter(None, map(self.tracker.site.match, links)), None)

    def make(self, row: Row, problems: list[str]) -> Ticket:
        """Return the row's ticket. A fault that leaves it usable is added to `problems`."""
        if not self._is_exact:
            return self._interpret(row, problems)
        try:
            record = row.record if self.is_json else restoring.from_cells(row.record)
        except ValueError as error:
            raise BadRowError("its comments, fixes or sightings are not valid JSON") from error
        if ticket := restoring.as_exported(record):
            return ticket
        ticket = self._interpret(replace(row, record=record), problems)
        # A spreadsheet respells dates when it saves, and that must not cost the recorded fixes.
        kept = {field: record.get(field) or [] for field in restoring.KEPT_FIELDS}
        if whole := restoring.as_exported(ticket.to_record() | kept | {"exported": None}):
            return whole
        raise BadRowError("its fixes or sightings are not as `export` writes them")

    def _interpret(self, row: Row, problems: list[str]) -> Ticket:
        cells = self.cells(row.record)
        title, body, comments = self._texts(cells)
        service = self._name(cells, "service")
        written = cells.plain("created")
        created = self.dates.read(written)
        if created is None and not states.is_blank(written) and not written.startswith("0000"):
            problems.append(f"{row.place}: {quoted(written)} is not a date; kept without one")
        # The id is made from the time without its zone, so that --timezone does not change it.
        clock = created and created.replace(tzinfo=None).isoformat()
        identifier = cells.plain("id") or f"t-{digest(title, body, service, clock)}"
        resolution, outcome = states.fix_and_outcome(
            list(cells.texts("resolution")), list(map(values.plain, cells.all("outcome")))
        )
        status, state = self._status_and_state(cells, identifier)
        state_name = states.read_state(state, outcome)
        linked = originals.linked_original(cells.all("duplicate_of"))
        original = linked or originals.noted_original(comments)
        if not original and state_name == "duplicate":  # the last word is the likeliest to hold
            original = originals.named_original(identifier, (resolution or "", *comments[::-1]))
        kind = cells.plain("kind").lower()
        source, url = self._source_and_url(cells, identifier, row.sheet)
        return Ticket(
            id=identifier,
            title=title,
            body=body,
            service=service,
            status=status,
            created=created,
            resolution=resolution,
            state=state_name,
            kind=cast(Kind, kind) if kind in restoring.KINDS else "ticket",
            url=url,
            team=self._name(cells, "team"),
            duplicate_of=original,
            source=source,
            comments=comments,
            summary=next(cells.texts("summary"), None),
            updated=self._updated(cells, created),
            exported=self._modified,
            unstated=self._unstated(cells),
        )

    def _updated(self, cells: Cells, created: datetime | None) -> datetime | None:
        """Return when the ticket last changed. An empty cell means that it never has.

        A time in the future would keep out every later export, so none is later than now.
        """
        if not cells.has("updated"):
            return None
        written, time = cells.plain("updated"), None
        with suppress(InputError):  # an ambiguous time here is no reason to refuse the file
            time = created if states.is_blank(written) else self.dates.read(written)
        return time and min(time, self._now)

    def _unstated(self, cells: Cells) -> tuple[str, ...]:
        """Return the fields that this export says nothing of. Their stored values are kept."""
        lacking = {field for field in OPTIONAL_FIELDS if not cells.has(field)}
        if any(isinstance(value, int | float) for value in cells.all("comments")):
            lacking.add("comments")  # the column holds only their count
        if self.tracker.notes_duplicates and "comments" not in lacking:
            lacking.discard("duplicate_of")
        return tuple(field for field in OPTIONAL_FIELDS if field in lacking)

    def _texts(self, cells: Cells) -> tuple[str, str, tuple[str, ...]]:
        title = cells.plain("title")
        parts = (next(cells.texts("body"), ""), *cells.texts("details"))
        body = "\n\n".join(dict.fromkeys(filter(None, parts)))
        comments = tuple(dict.fromkeys(cells.comments()))
        if not (title or body or comments or cells.plain("summary")):
            raise BadRowError("it has no title and no text")
        if len(title) + len(body) > MAX_RECORD:
            raise BadRowError(TOO_LONG)
        if self.is_ours:
            return title, body, comments
        if self.tracker.opens_with_comment and comments and body in ("", comments[0]):
            body, comments = comments[0], comments[1:]
        title = title or body.partition("\n")[0][:LONGEST_TITLE]
        return title, "" if body == title else body, comments

    def _status_and_state(self, cells: Cells, identifier: str) -> tuple[Status | None, str]:
        """A column called Status may hold a code or a state, so its value decides which."""
        status, state = cells.plain("status"), ""
        if states.is_state(status):
            status, state = "", status
        for written in filter(None, map(values.plain, reversed(cells.all("state")))):
            code = states.read_status(written)
            if not self.tracker.name and isinstance(code, int) and code >= 100:
                status = status or written
            else:
                state = self.tracker.state_name(identifier, written)
        return states.read_status(status), state

    def _name(self, cells: Cells, field: str) -> str | None:
        if self.is_ours:
            return cells.plain(field) or None
        for value in cells.all(field):
            name = MODULE_PATH.sub("", values.plain(value))
            if not (states.is_blank(name) or OPAQUE_NAME.fullmatch(name)):
                return name
        return None

    def _source_and_url(
        self, cells: Cells, identifier: str, sheet: str | None
    ) -> tuple[str | None, str | None]:
        url, source = cells.plain("url"), cells.plain("source")
        if self.is_ours:
            return source or None, url or None
        if site := self.site(cells):
            source = source or (site["host"] + (site.groupdict().get("project") or "")).lower()
            if self.tracker.link and (cells.plain("api_url") or not url):
                url = self.tracker.link.format(root=site["root"], id=quote(identifier))
        unnamed = "json" if self.is_json else f"spreadsheet/{sheet}" if sheet else "spreadsheet"
        return source or self.tracker.name.lower() or unnamed, url if "://" in url else None


def digest(*content: object) -> str:
    return hashlib.sha256(ascii(content).encode()).hexdigest()[:12]
