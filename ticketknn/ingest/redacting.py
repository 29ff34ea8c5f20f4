"""Take secrets and control characters out of a ticket before it is stored."""

from dataclasses import replace

from ticketknn.errors import InputError
from ticketknn.store.rewriting import rewritten
from ticketknn.text.controls import clean
from ticketknn.text.scrubbing import redact_below, scrub_status, scrub_text
from ticketknn.text.secrets import redact
from ticketknn.ticket import Ticket

SEPARATORS = (":", "\uff1a", "=", " is", "是", "为")
"""A title that ends in one of these may name a secret whose value starts the body."""


def scrub(ticket: Ticket, stored: Ticket | None = None) -> Ticket:
    """Return the ticket without secrets or control characters. Ids keep all that is printable.

    Redacting is most of the work of importing a ticket again, so `stored` text is spared it.
    """
    redacted = {"", stored.title, stored.body, *stored.comments} if stored else {""}

    def scrubbed(text: str) -> str:
        return text if (text := clean(text)) in redacted else redact(text)

    if not ticket.id:
        raise InputError("A ticket needs an id.")
    recorded = (fix.recorded for fix in ticket.fixes)
    for time in (ticket.created, ticket.updated, ticket.exported, *recorded):
        if time and time.utcoffset() is None:
            raise InputError(f"The time {time} of {clean(ticket.id)} needs a time zone.")
    safe = rewritten(ticket, scrubbed)
    may_name_a_secret = safe.title.rstrip().endswith(SEPARATORS)
    return replace(
        safe,
        body=redact_below(safe.title, safe.body) if may_name_a_secret else safe.body,
        id=clean(ticket.id),
        source=ticket.source and scrub_text(ticket.source),
        duplicate_of=ticket.duplicate_of and clean(ticket.duplicate_of),
        status=scrub_status(ticket.status),
    )
