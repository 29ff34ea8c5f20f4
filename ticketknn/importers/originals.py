"""Find the ticket that a duplicate stands for: in its tracker's link, or in what people wrote."""

import re
from collections.abc import Iterable
from typing import Any

from ticketknn.importers.values import plain

# "[#4] Checkout is down", which is how PagerDuty refers to an incident
INCIDENT_NUMBER = re.compile(r"\[#(\d+)\]")
# "Duplicate of #12" on GitHub, "*** This bug has been marked as a duplicate of bug 12 ***"
TRACKERS_NOTE = re.compile(
    r"(?:\ADuplicate of #|\*\*\* This bug has been marked as a duplicate of (?:bug )?)(\d+)", re.I
)
# "dup of", "Closing as a duplicate", "same issue as", "与 OPS-12 重复"
SAYS_DUPLICATE = re.compile(
    r"\b(?:dup(?:e|licate)?[sd]?|same (?:\w{1,12} )?as|merged (?:in)?to|tracked (?:in|under))\b"
    r"|重复|合并[到至]",
    re.I | re.A,
)
# OPS-12, INC0012345, and the #12 that stands for 12
TICKET_ID = re.compile(r"(?<![\w#-])(?:([A-Z][A-Z0-9]{0,19}?-?)|#)(\d{1,12})(?![\w-])", re.A)


def linked_original(value: Any) -> str:
    """Return the id of the original that a plain value, or a tracker's duplicate link, names."""
    match value:
        case list():
            return next(filter(None, map(linked_original, value)), "")
        case {"type": {"name": str(name)}, "outwardIssue": {"key": str(key)}}:  # Jira
            return plain(key) if "duplicate" in name.lower() else ""
        case {"closed_as_duplicate_of": str(original), "self": str(own)}:  # GitLab
            project, _, number = original.rpartition("/")
            # Another project is named only by its number, so a link to it cannot be followed.
            return plain(number) if project == own.rpartition("/")[0] else ""
        case {"id": str(key), "summary": str(summary)}:  # PagerDuty
            return numbered[1] if (numbered := INCIDENT_NUMBER.match(summary)) else plain(key)
    text = plain(value)
    return "" if text == "0" else text


def noted_original(comments: Iterable[str]) -> str | None:
    """Return the id in the comment with which GitHub or Bugzilla records a duplicate link."""
    notes = (TRACKERS_NOTE.search(text) for text in comments if "duplicate" in text.lower())
    return next((note[1] for note in notes if note), None)


def named_original(id_: str, texts: Iterable[str]) -> str | None:
    """Return the id in a remark such as "dup of OPS-12", on a ticket that was closed as one.

    Only an id of the ticket's own form counts, so UTF-8 is none. A remark that names several
    tickets is passed over, because a wrong link would show a wrong fix.
    """
    own = TICKET_ID.fullmatch(f"#{id_}" if id_.isdecimal() else id_)
    if not own:
        return None
    for text in texts:
        for line in filter(SAYS_DUPLICATE.search, text.split("\n")):
            found = TICKET_ID.findall(line)
            named: set[str] = {
                letters + number for letters, number in found if letters == (own[1] or "")
            }
            if len(others := named - {id_}) == 1:
                return others.pop()
    return None
