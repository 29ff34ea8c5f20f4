"""Record what people know about tickets: fixes, links and corrections. Each can be undone."""

import getpass
import os
from collections.abc import Callable, Iterable
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from typing import Any

from ticketknn.errors import InputError
from ticketknn.store.links import link_to
from ticketknn.store.local import LocalStore
from ticketknn.store.lookup import find, find_removal
from ticketknn.store.recorded import apply, join, separate, standing
from ticketknn.store.tables import Tables
from ticketknn.text.scrubbing import scrub_status, scrub_text
from ticketknn.ticket import Correction, RecordKind, Status, TeamRecord, Ticket

Change = Callable[[Ticket, Tables], Iterable[TeamRecord]]
"""Given a ticket as it stands, returns its new records and its newly undone ones."""


class Recorder:
    def __init__(self, store: LocalStore) -> None:
        self._store = store

    def resolve(self, name: str, fix: str | None, comment: int | None) -> Ticket:
        if (fix is None) == (comment is None):
            raise InputError("Say what fixed it, or name the comment that does, but not both.")

        def change(ticket: Ticket, _: Tables) -> list[TeamRecord]:
            text = fix if comment is None else _comment(ticket, comment)
            return [fix_record(ticket, text or "")]

        return self._change(name, change)

    def unresolve(self, name: str) -> Ticket:
        def change(ticket: Ticket, _: Tables) -> list[TeamRecord]:
            if not (fixes := standing(ticket.records, "fix")):
                whose = " Its fix comes from its tracker." if ticket.resolution else ""
                raise InputError(f"No fix was recorded here for {ticket.id}.{whose}")
            return [fixes[-1].undo()]

        return self._change(name, change)

    def link(self, name: str, original_name: str) -> Ticket:
        def change(ticket: Ticket, tables: Tables) -> list[TeamRecord]:
            original = find(tables, original_name).ticket
            if original.key == ticket.key:
                raise InputError("A ticket cannot be a duplicate of itself.")
            target = None if original.key[0] == ticket.key[0] else original.key
            is_ambiguous = target and len(tables.where_in("id", [original.id])) > 1
            text = "#".join(original.key) if is_ambiguous else link_to(original, ticket)
            replaced = [record.undo() for record in standing(ticket.records, "link")]
            return [*replaced, new_record("link", ticket, text=text, target=target)]

        return self._change(name, change)

    def unlink(self, name: str) -> Ticket:
        def change(ticket: Ticket, _: Tables) -> list[TeamRecord]:
            if not ticket.duplicate_of:
                raise InputError(f"{ticket.id} is not marked as a duplicate.")
            records = [record.undo() for record in standing(ticket.records, "link")]
            if ticket.duplicate_of == (ticket.tracker or ticket).duplicate_of:
                records.append(new_record("unlink", ticket, text=ticket.duplicate_of))
            return records

        return self._change(name, change)

    def correct(
        self, kind: RecordKind, name: str, text: str, service: str | None, status: Status | None
    ) -> Correction:
        """Record a correction, in place of any earlier one of the same error and ticket."""
        error = {
            "text": scrub_text(text).strip(),
            "service": scrub_text(service) if service else None,
            "status": scrub_status(status),
        }
        if not error["text"]:
            raise InputError("A correction needs the error that it is about.")

        def change(ticket: Ticket, _: Tables) -> list[TeamRecord]:
            earlier = standing(ticket.records, "right", "wrong")
            replaced = [record.undo() for record in earlier if replace(record, **error) == record]  # type: ignore[arg-type]
            return [*replaced, new_record(kind, ticket, **error)]

        ticket = self._change(name, change)
        return Correction.of(ticket.key, ticket.records[-1])

    def undo_correction(self, id: str) -> Correction:
        self._store.sync()
        _find_correction(self._store.local, id)  # a mistake must not make or upgrade a history
        with self._store.writing() as writer:
            correction = _find_correction(writer.tables, id)
            _, ticket = writer.tables.with_keys([correction.key])[correction.key]
            records = [record.undo() if record.id == id else record for record in ticket.records]
            writer.record({ticket.key: records})
        return correction

    def allow(self, *names: str) -> None:
        """Undo the removal of tickets, so that an import may bring them back."""
        self._store.sync()
        removals = [find_removal(self._store.local, name) for name in names]
        with self._store.writing() as writer:
            writer.record_removals(removal.undo() for removal in removals)

    def _change(self, name: str, change: Change) -> Ticket:
        self._store.sync()
        find(self._store.local, name)  # a mistake must not make or upgrade a history
        with self._store.writing() as writer:
            _, ticket = find(writer.tables, name)
            if ticket.kind == "log":
                raise InputError(
                    f"{ticket.id} is an error from a log. To record a fix, add a ticket."
                )
            ticket = with_records(ticket, change(ticket, writer.tables))
            writer.record({ticket.key: ticket.records})
        return ticket


def with_records(ticket: Ticket, records: Iterable[TeamRecord]) -> Ticket:
    tracked, earlier = separate(ticket)
    return apply(tracked, join(earlier, records))


def fix_record(ticket: Ticket, text: str) -> TeamRecord:
    if not (scrubbed := scrub_text(text).strip()):
        raise InputError("The fix is empty. Say what fixed it.")
    if scrubbed.upper().strip(".:") in ("TODO", "TBD"):
        raise InputError(f"{scrubbed} is no fix. Record one when you have it.")
    return new_record("fix", ticket, text=scrubbed)


def new_record(kind: RecordKind, ticket: Ticket, **fields: Any) -> TeamRecord:
    """Date and sign a record. It follows the ticket's others, even if a clock is wrong."""
    following = (record.recorded + timedelta(microseconds=1) for record in ticket.records)
    now = max((datetime.now(UTC), *following))
    return TeamRecord(os.urandom(4).hex(), kind, now, _author(), **fields)


def _author() -> str | None:
    try:
        return scrub_text(os.environ.get("TICKETKNN_AUTHOR") or getpass.getuser())
    except (KeyError, OSError):  # a container's user may have no name
        return None


def _comment(ticket: Ticket, number: int) -> str:
    if not 1 <= number <= len(ticket.comments):
        raise InputError(f"{ticket.id} has no comment {number}: it has {len(ticket.comments)}.")
    return ticket.comments[number - 1]


def _find_correction(tables: Tables, id: str) -> Correction:
    for correction in tables.corrections():
        if correction.id == id:
            return correction
    raise InputError(f"There is no correction {scrub_text(id)}. See: ticketknn corrections")
