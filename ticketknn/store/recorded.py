"""Lay the team's records over what a tracker says of a ticket, and take the two apart again."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from datetime import datetime
from typing import Any

from ticketknn.ticket import Fix, Key, RecordKind, TeamRecord, Ticket, Tracked, derived_id

OVERRIDDEN = ("resolution", "state", "duplicate_of")
"""The fields of a ticket that records can override."""


def apply(tracked: Ticket, records: Sequence[TeamRecord]) -> Ticket:
    """Return the ticket as readers see it. `records` are in order, oldest first.

    The current fix and state are the team's, unless the tracker has changed its own since.
    A link that the team made always comes before the tracker's.
    """
    if not records:
        return tracked
    said = replace(tracked.tracker or Tracked(), **_overridden(tracked))
    shown: dict[str, Any] = {}
    if ours := standing(records, "fix"):
        fixes = [Fix(fix.text, fix.recorded, fix.author) for fix in ours]
        theirs = tracked.fixes or ([Fix(tracked.resolution)] if tracked.resolution else [])
        # The tracker's fix goes after those of the team's that it has overtaken.
        earlier = sum(_is_overtaken(fix, said.resolution_after) for fix in ours)
        fixes[earlier:earlier] = theirs
        shown |= {"fixes": tuple(fixes), "resolution": fixes[-1].text}
        if not _is_overtaken(ours[-1], said.state_after):
            shown["state"] = "resolved"
    if links := standing(records, "link"):
        shown["duplicate_of"] = links[-1].text
    elif any(record.text == tracked.duplicate_of for record in standing(records, "unlink")):
        shown["duplicate_of"] = None
    return replace(tracked, records=tuple(records), tracker=said, **shown)


def separate(ticket: Ticket) -> tuple[Ticket, tuple[TeamRecord, ...]]:
    """Return the ticket as its tracker has it, and its records. This is the inverse of `apply`.

    A dated fix that has no record, as release 0.1.0 wrote them, gets one.
    """
    if not ticket.records and not any(fix.recorded for fix in ticket.fixes):
        return ticket, ()
    records = join(ticket.records, _records_of_fixes(ticket))
    theirs = tuple(fix for fix in ticket.fixes if not fix.recorded)
    said = ticket.tracker or Tracked(theirs[-1].text if theirs else None, None, ticket.duplicate_of)
    tracked = replace(ticket, fixes=theirs if len(theirs) > 1 else (), records=(), tracker=said)
    tracked = replace(tracked, **_overridden(said))
    # A value that the records do not explain was edited by hand, and counts as the tracker's.
    explained = _overridden(apply(tracked, records))
    edits = {name: v for name, v in _overridden(ticket).items() if v and v != explained[name]}
    return with_changes_noted(replace(tracked, **edits), edits, records), records


def with_changes_noted(
    tracked: Ticket, changed: Iterable[str], records: Sequence[TeamRecord], *others: Tracked | None
) -> Ticket:
    """Note that the tracker changed these fields after the fixes in `records` were recorded.

    What the ticket and `others` already note of earlier changes is kept.
    """
    newest_fix = max((record.recorded for record in records if record.kind == "fix"), default=None)
    times = {}
    for name in ("resolution", "state"):
        noted = [getattr(said, f"{name}_after") for said in (tracked.tracker, *others) if said]
        noted += [newest_fix] if name in changed else []
        times[f"{name}_after"] = max(filter(None, noted), default=None)
    said = Tracked(**_overridden(tracked), **times) if any(times.values()) else None
    return replace(tracked, tracker=said)


def join(*groups: Iterable[TeamRecord]) -> tuple[TeamRecord, ...]:
    """Return each record once, oldest first. A record that is undone in any group is undone."""
    joined: dict[str, TeamRecord] = {}
    for group in groups:
        for record in group:
            if record.id not in joined or record.undone:
                joined[record.id] = record
    return tuple(sorted(joined.values(), key=lambda record: (record.recorded, record.id)))


def standing(records: Iterable[TeamRecord], *kinds: RecordKind) -> list[TeamRecord]:
    """Return the records of these kinds that have not been undone."""
    return [record for record in records if record.kind in kinds and not record.undone]


def linked_key(ticket: Ticket) -> Key | None:
    """Return the very ticket that a person linked this one to, if anyone did."""
    links = standing(ticket.records, "link")
    if not links or links[-1].is_of_unknown_origin:
        return None
    return links[-1].target or (ticket.key[0], links[-1].text)


def _records_of_fixes(ticket: Ticket) -> Iterable[TeamRecord]:
    """Make a record of each dated fix that has none.

    Its id comes from its date, so that the same fix is recognised in an old backup.
    """
    known = {record.recorded for record in ticket.records if record.kind == "fix"}
    seen: Counter[datetime] = Counter()
    for fix in ticket.fixes:
        if fix.recorded and fix.recorded not in known:
            seen[fix.recorded] += 1
            id_ = derived_id(fix.recorded.isoformat(), seen[fix.recorded])
            yield TeamRecord(id_, "fix", fix.recorded, fix.author, fix.text)


def _overridden(source: Ticket | Tracked) -> dict[str, Any]:
    return {name: getattr(source, name) for name in OVERRIDDEN}


def _is_overtaken(fix: TeamRecord, changed_after: datetime | None) -> bool:
    return changed_after is not None and fix.recorded <= changed_after
