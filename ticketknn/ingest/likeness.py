"""Judge whether two tickets with one id are versions of one ticket, or two different tickets."""

import os
import re
from datetime import datetime, time, timedelta

from ticketknn.text.scrubbing import scrub_text
from ticketknn.ticket import Ticket

SURE = 2
"""A likeness of this much shows one ticket, and its negative shows two different ones."""
SAME_WORDS = 0.9
"""A text that keeps this share of its words was added to, or written in another markup."""
OTHER_WORDS = 0.6
"""A text that keeps less than this share of its words was replaced."""
COMPARED_CHARS = 2000
WIDEST_ZONE_GAP = timedelta(hours=26)
ZONE_STEP = timedelta(minutes=15)

# A word, or one Chinese or Japanese character
WORD = re.compile(r"[\u3040-\u9fff]|[^\W\u3040-\u9fff]+")


def likeness(new: Ticket, old: Ticket) -> int:
    """Count the signs that these are one ticket, less the signs that they are two.

    A field that either ticket lacks is no sign. People edit any one field, and different tickets
    share any one field, so only a link or an exact time of creation counts for more than 1.
    """
    if _is_file(new) and _is_file(old):  # two documents, unless one is a copy of the other
        return SURE if new.url == old.url or scrub_text(new.body) == scrub_text(old.body) else -SURE
    texts = ((new.title, old.title), (new.body, old.body), (new.resolution, old.resolution))
    names = ((new.service, old.service), (new.team, old.team))
    return (
        sum(_compare_texts(ours, theirs) for ours, theirs in texts if ours and theirs)
        - any(ours != theirs for ours, theirs in names if ours and theirs)
        + (_compare_times(new.created, old.created) if new.created and old.created else 0)
        + (_compare_links(new.url, old.url) if new.url and old.url else 0)
    )


def _compare_texts(new: str, old: str) -> int:
    if new == old:
        return 1
    texts = (scrub_text(text[:COMPARED_CHARS]).casefold() for text in (new, old))
    ours, theirs = (set(WORD.findall(text)) for text in texts)
    kept = len(ours & theirs) / max(min(len(ours), len(theirs)), 1)
    return 1 if kept >= SAME_WORDS else 0 if kept >= OTHER_WORDS else -1


def _compare_times(new: datetime, old: datetime) -> int:
    """Exports give one time in different zones, to the minute, or as its date alone."""
    if _differ_in_seconds(new, old):
        return -SURE
    gap = abs(new.replace(second=0, microsecond=0) - old.replace(second=0, microsecond=0))
    if time() in (new.time(), old.time()):
        if new.date() == old.date() or _is_swapped(new, old):
            return 0
        return -1 if gap < timedelta(days=1) else -SURE
    if not gap:
        return SURE
    is_shifted = gap <= WIDEST_ZONE_GAP and not gap % ZONE_STEP
    return 1 if is_shifted or (_is_swapped(new, old) and new.time() == old.time()) else -SURE


def _differ_in_seconds(new: datetime, old: datetime) -> bool:
    """Whether both times are finer than a minute, and differ by more than zones and rounding do."""
    if not all(moment.second or moment.microsecond for moment in (new, old)):
        return False
    rounding = timedelta(milliseconds=1 if new.microsecond and old.microsecond else 1000)
    return rounding < (new - old) % ZONE_STEP < ZONE_STEP - rounding


def _is_swapped(new: datetime, old: datetime) -> bool:
    """Whether one is the other with its day and month mistaken."""
    return (new.year, new.month, new.day) == (old.year, old.day, old.month)


def _compare_links(new: str, old: str) -> int:
    if new.startswith("file:"):  # a document may have been moved
        return 0
    return SURE + 1 if new == old else -1


def _is_file(ticket: Ticket) -> bool:
    """Whether the ticket is a document that is still where it was read."""
    scheme, _, path = (ticket.url or "").partition("://")
    if scheme != "file":
        return False
    from urllib.request import url2pathname  # This brings in all of HTTP and TLS.

    return os.path.exists(url2pathname(path))  # noqa: PTH110 - unlike Path.exists, it never raises
