"""Join a ticket that is being saved with its stored version."""

from dataclasses import replace

from ticketknn.ingest.sightings import join_sightings
from ticketknn.store.recorded import apply, join, separate, with_changes_noted
from ticketknn.ticket import Ticket


def merge(old: Ticket | None, new: Ticket) -> Ticket:
    """Return the newer version, with the records and sightings of both."""
    arriving, its_records = separate(new)
    if old is None:
        return apply(arriving, its_records)
    stored, our_records = separate(old)
    tracked = _filled(stored, arriving) if is_older(new, old) else _filled(arriving, stored)
    if new.updated and new.updated == old.updated and tracked == stored:
        tracked = replace(tracked, exported=old.exported)  # a fresh export must not rewrite it
    if old.sightings:  # a remembered error keeps the text with which it was first seen
        sightings = join_sightings(*old.sightings, *new.sightings)
        tracked = replace(stored if new.sightings else tracked, sightings=sightings)
    if not (our_records or its_records):
        return tracked

    # What the tracker has changed here is newer than any fix that this export does not know of.
    changed = ["resolution"] if tracked.resolution != stored.resolution else []
    changed += ["state"] if stored.state and tracked.state not in (stored.state, None) else []
    its_ids = {record.id for record in its_records}
    unknown_to_it = [record for record in our_records if record.id not in its_ids]
    tracked = with_changes_noted(tracked, changed, unknown_to_it, stored.tracker, arriving.tracker)
    # Once a tracker states a link of unknown origin, that link is the tracker's to change.
    claimed = [r for r in unknown_to_it if r.is_of_unknown_origin and r.text == new.duplicate_of]
    return apply(tracked, [r for r in join(our_records, its_records) if r not in claimed])


def is_older(new: Ticket, old: Ticket) -> bool:
    """Whether `new` is an earlier version. A file read again in another time zone is not."""
    if new.sightings:
        return False
    if new.updated and old.updated:
        on_the_same_clock = new.updated.replace(tzinfo=old.updated.tzinfo)
        return new.updated < old.updated and on_the_same_clock != old.updated
    return bool(new.exported and old.exported and new.exported < old.exported)


def _filled(newer: Ticket, older: Ticket) -> Ticket:
    """Return the newer version, with the older one's values where its export had no column."""
    names = (*newer.unstated, "updated", "exported")
    kept = {name: getattr(newer, name) or getattr(older, name) for name in names}
    unstated = tuple(name for name in newer.unstated if name in older.unstated)
    return replace(newer, unstated=unstated, **kept)
