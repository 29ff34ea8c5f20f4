"""Make a ticket of each distinct error in a log, for `import --logs`."""

from datetime import datetime
from functools import cached_property
from pathlib import Path

from xxhash import xxh3_64_hexdigest

from ticketknn.importers import Export, modified
from ticketknn.ingest.sightings import timed_sightings
from ticketknn.logs import DistinctError, LogFormat, Summary, open_log
from ticketknn.store.tables import Tables
from ticketknn.text.masks import mask
from ticketknn.ticket import Sighting, Status, Ticket

SOURCE = "logs"


class LogTickets:
    def __init__(self, tables: Tables) -> None:
        self._tables = tables

    def read(self, path: Path, log_format: LogFormat) -> Export:
        summary = Summary(log_format, keep_marks=True)
        with open_log(str(path)) as stream:
            summary.read(stream)
        errors, written = summary.errors, modified(path)
        tickets = (self._ticket(error, written) for error in errors)
        notes = list(summary.totals.advice)
        if summary.totals.overflow:
            notes.append(f"{summary.totals.overflow:,} events were of too many kinds to keep")
        return Export("log", {}, tickets, len(errors), notes=notes)

    @cached_property
    def _stored_ids(self) -> dict[str, str]:
        """Map the id that each remembered error would get today to the id that it has.

        The two differ if the error was stored by a release with other masks.
        """
        stored = (ticket for _, ticket in self._tables.where_in("kind", ["log"]))
        return {
            _id(f"{t.title}\n{t.body}".strip(), t.service, t.status): t.id
            for t in stored
            if t.source == SOURCE
        }

    def _ticket(self, error: DistinctError, written: datetime) -> Ticket:
        """Events without a time count as of when the log was last `written`."""
        event = error.event
        sightings = list(timed_sightings(error))
        if untimed := error.count - sum(sighting.count for sighting in sightings):
            sightings.append(Sighting(written, untimed, _digest(event.line, event.text)))
        title, _, body = event.text.partition("\n")
        id_ = _id(event.text, event.service, event.status)
        return Ticket(
            self._stored_ids.get(id_, id_),
            title,
            body,
            event.service,
            event.status,
            created=sightings[0].first,
            kind="log",
            source=SOURCE,
            sightings=tuple(sightings),
        )


def _id(text: str, service: str | None, status: Status | None) -> str:
    """An error's id comes from its own pattern, since its row's depends on the rest of the log."""
    return f"log-{_digest(mask(text), service, status)}"


def _digest(*parts: object) -> str:
    return xxh3_64_hexdigest(repr(parts).encode())[:12]
