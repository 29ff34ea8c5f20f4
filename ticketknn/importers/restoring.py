"""Read back, to the letter, a record that `ticketknn.backups` wrote."""

import json
import re
from typing import get_args

from ticketknn.backups import JSON_FIELDS, unguarded
from ticketknn.importers.export import Record
from ticketknn.importers.values import well_formed
from ticketknn.text.controls import clean
from ticketknn.ticket import FIELDS, Kind, RecordKind, TeamRecord, Ticket, Tracked, with_link_kept

KINDS = get_args(Kind)
KEPT_FIELDS = ("fixes", "sightings", "records", "tracker")
"""What only `export` writes, and must be kept even if the rest of a row has to be interpreted."""
NEWER_FIELDS = ("updated", "exported", "records", "tracker")
"""What release 0.1.0 did not export."""

INTEGER = re.compile(r"-?[1-9]\d{0,17}|0", re.A)  # 504; not 007


def from_cells(cells: Record) -> Record:
    """Return a row of our CSV as the record that JSON Lines would hold."""
    record: Record = {
        name.strip().lower(): unguarded(str(cell)) or None for name, cell in cells.items()
    }
    record |= {field: record.get(field) or "" for field in ("title", "body")}
    record |= {field: json.loads(record[field] or "[]") for field in JSON_FIELDS if field in record}
    if INTEGER.fullmatch(record.get("status") or ""):
        record["status"] = int(record["status"])
    return record


def as_exported(record: Record) -> Ticket | None:
    """Return the ticket, or None if the record is not in the very shape that we write."""
    try:
        complete = dict.fromkeys(NEWER_FIELDS) | record
        ticket = Ticket.from_record({field: complete[field] for field in FIELDS})
    except (AttributeError, KeyError, TypeError, ValueError):
        return None
    if not (isinstance(record["comments"], list) and _is_sound(ticket)):
        return None
    return ticket if "records" in record else with_link_kept(ticket)


def _is_sound(ticket: Ticket) -> bool:
    said = ticket.tracker or Tracked()
    optional = [ticket.service, ticket.resolution, ticket.state, ticket.url, ticket.team]
    optional += [ticket.duplicate_of, ticket.source, ticket.summary]
    optional += [said.resolution, said.state]
    optional += [fix.author for fix in ticket.fixes]
    texts: list[object] = [ticket.id, ticket.title, ticket.body, *ticket.comments]
    texts += [text for text in optional if text is not None]
    texts += [fix.text for fix in ticket.fixes] + [seen.mark for seen in ticket.sightings]
    texts += [] if isinstance(ticket.status, int | None) else [ticket.status]
    times = [ticket.created, ticket.updated, ticket.exported]
    times += [said.resolution_after, said.state_after]
    times += [fix.recorded for fix in ticket.fixes] + [seen.first for seen in ticket.sightings]
    return (
        bool(ticket.id)
        and ticket.kind in KINDS
        and all(map(_is_text, texts))
        and _is_name(said.duplicate_of or "")
        and all(isinstance(seen.count, int) for seen in ticket.sightings)
        and all(time.tzinfo for time in times if time)
        and all(map(_is_sound_record, ticket.records))
    )


def _is_sound_record(record: TeamRecord) -> bool:
    """Ids and links are stored without being scrubbed, so they must be printable already."""
    names = [record.id, *(record.target or ())]
    names += [record.text] if record.kind in ("link", "unlink") else []
    return (
        record.kind in get_args(RecordKind)
        and bool(record.recorded and record.recorded.tzinfo)
        and (record.target is None or len(record.target) == 2)
        and all(map(_is_text, (record.text, record.author or "", record.service or "")))
        and all(map(_is_name, names))
        and (isinstance(record.status, int | None) or _is_text(record.status))
        and isinstance(record.undone, bool)
    )


def _is_name(value: str) -> bool:
    return _is_text(value) and clean(value) == value


def _is_text(value: object) -> bool:
    return isinstance(value, str) and well_formed(value) == value
