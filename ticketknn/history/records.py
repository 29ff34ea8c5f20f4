"""What happens to a ticket on its way in: it is redacted, and joined with its stored version."""

from dataclasses import replace

from ticketknn.errors import InputError
from ticketknn.text import clean, redact
from ticketknn.ticket import Fix, Sighting, Status, Ticket

_OPTIONAL_TEXTS = ("service", "resolution", "state", "url", "team", "summary", "source")


def scrub_text(text: str) -> str:
    return redact(clean(text))


def scrub_status(status: Status | None) -> Status | None:
    """A status that is a number is one, however it was typed."""
    if status is None:
        return None
    text = scrub_text(str(status)).strip()
    is_number = text.isascii() and text.removeprefix("-").isdecimal() and len(text) < 19
    return int(text) if is_number and str(int(text)) == text else text or None


def scrub(ticket: Ticket, stored: Ticket | None = None) -> Ticket:
    """The ticket without secrets or control characters. Its id keeps all that is printable.

    Redacting is most of the work of importing a ticket again, so `stored` text is spared it.
    """
    redacted = {stored.title, stored.body, *stored.comments} if stored else ()

    def scrubbed(text: str) -> str:
        return text if (text := clean(text)) in redacted else redact(text)

    if not ticket.id:
        raise InputError("A ticket needs an id.")
    if ticket.created and ticket.created.utcoffset() is None:
        raise InputError(f"The time {ticket.created} of {clean(ticket.id)} needs a time zone.")
    optional = {
        name: scrub_text(text) for name in _OPTIONAL_TEXTS if (text := getattr(ticket, name))
    }
    return replace(
        ticket,
        id=clean(ticket.id),
        duplicate_of=ticket.duplicate_of and clean(ticket.duplicate_of),
        title=scrubbed(ticket.title),
        body=scrubbed(ticket.body),
        status=scrub_status(ticket.status),
        comments=tuple(map(scrubbed, ticket.comments)),
        fixes=tuple(Fix(scrub_text(fix.text), fix.recorded) for fix in ticket.fixes),
        **optional,  # type: ignore[arg-type]
    )


def merge(old: Ticket | None, new: Ticket) -> Ticket:
    """The new version, with the fixes, links and sightings that were recorded here."""
    if old is None or old == new:
        return new
    kept = (*new.unstated, "duplicate_of")
    merged = replace(new, **{name: getattr(new, name) or getattr(old, name) for name in kept})
    if recorded := {fix for fix in (*old.fixes, *new.fixes) if fix.recorded}:
        imported = [fix for fix in _all_fixes(new) if not fix.recorded]
        imported = imported or [fix for fix in _all_fixes(old) if not fix.recorded]
        fixes = (*imported, *sorted(recorded, key=lambda fix: (fix.recorded, fix.text)))
        state = new.state if new.fixes else old.state
        merged = replace(merged, fixes=fixes, resolution=fixes[-1].text, state=state)
    if old.sightings:
        sightings = _join_sightings(*old.sightings, *new.sightings)
        merged = replace(old if new.sightings else merged, sightings=sightings)
    return merged


def with_fix(ticket: Ticket, fix: Fix) -> Ticket:
    return replace(ticket, fixes=(*_all_fixes(ticket), fix), resolution=fix.text, state="resolved")


def searched(ticket: Ticket) -> tuple[object, ...]:
    """All that the index is made from."""
    return (
        ticket.title,
        ticket.body,
        ticket.comments,
        ticket.service,
        ticket.status,
        ticket.created,
        ticket.kind,
    )


def _all_fixes(ticket: Ticket) -> tuple[Fix, ...]:
    return ticket.fixes or ((Fix(ticket.resolution),) if ticket.resolution else ())


def _join_sightings(*sightings: Sighting) -> tuple[Sighting, ...]:
    """A log that is read again, perhaps having grown, counts once."""
    largest = {s.mark: s for s in sorted(sightings, key=lambda s: -s.count)[::-1]}
    return tuple(sorted(largest.values(), key=lambda s: (s.first, s.mark)))
