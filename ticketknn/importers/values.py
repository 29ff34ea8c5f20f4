"""The text in a cell or a JSON value, whatever shape the tracker gave it."""

import re
from collections.abc import Callable, Iterator
from datetime import UTC, datetime
from typing import Any

from ticketknn.importers.adf import from_adf

NAME_KEYS = (
    *("display_value", "name", "identifier", "key", "number", "summary", "title", "details"),
    *("value", "nodes"),
)
"""Where an object that stands for a service, a team, a state or a ticket has its name."""
REFERENCE_KEYS = frozenset(
    {*NAME_KEYS, "id", "self", "link", "type", "html_url", "description", "disabled", "child"}
)
"""An object with only these keys stands for one value. Any other is a set of named details."""
CHANNEL_KEYS = ("summary", "subject", "description", "details", "body")
"""Where PagerDuty's record of an alert has its text. Its other keys include a credential."""
COMMENT_KEYS = (
    *("body", "text", "content", "comment", "note", "notes", "value"),
    *("nodes", "edges", "node"),
)
TIME_KEYS = (
    *("created", "createdAt", "created_at", "created_on", "creation_time", "sys_created_on"),
    "date",
)
"""Where a comment has its time."""

Comment = tuple[datetime | None, str]

# "05/Sep/25 7:24 AM;5fe07a7d;" before a comment in Jira's CSV
COMMENT_HEADER = re.compile(r"\A\d[^;\n]{4,30}:\d\d[^;\n]{0,12};[^;\n]{0,130};")
# "2025-03-04 10:15:00 - On-call (Work notes)" above each entry of a ServiceNow journal
JOURNAL_HEADER = re.compile(r"^(\d[\d/.-]{7,9} [\d:]{4,8}(?: [AP]M)?) - [^\n]{1,120}\)$", re.M)


def plain(value: Any) -> str:
    """Return a value as one string. An object gives its name, and a list its first item."""
    match value:
        case str():
            return well_formed(value).replace("\r\n", "\n").strip()
        case None | bool():
            return ""
        case float() if value.is_integer():
            return str(int(value))
        case list():
            return next(filter(None, map(plain, value)), "")
        case {"type": "doc"}:
            return plain(from_adf(value))
        case dict():
            return plain([value.get(key) for key in NAME_KEYS])
    return str(value) if value == value else ""  # NaN is how pandas writes an empty cell


def rich(value: Any, to_text: Callable[[str], str]) -> str:
    """Return a value that may hold markup as readable text."""
    match value:
        case str():
            text = plain(value)
        case list():
            return "\n".join(dict.fromkeys(filter(None, (rich(item, to_text) for item in value))))
        case {"type": "doc"}:
            return plain(value)
        case {"type": str(), "summary": _}:
            return rich([value.get(key) for key in CHANNEL_KEYS], to_text)
        case dict() if not (value.keys() <= REFERENCE_KEYS and plain(value)):
            pairs = ((well_formed(key), rich(item, str)) for key, item in value.items())
            return "\n".join(f"{key}: {item}" for key, item in pairs if item)
        case _:
            text = plain(value)
    return text and to_text(text)


def comments(value: Any, to_text: Callable[[str], str]) -> list[str]:
    """Return the comments in a value. If all of them have a time, they are sorted by it."""
    found = [(time, text) for time, text in _comments(value, None, to_text) if text]
    dated = [(time, text) for time, text in found if time]
    in_order = sorted(dated, key=lambda comment: comment[0]) if len(dated) == len(found) else found
    return [text for _, text in in_order]


def _comments(
    value: Any, time: datetime | None, to_text: Callable[[str], str]
) -> Iterator[Comment]:
    match value:
        case list():
            for item in value:
                yield from _comments(item, time, to_text)
        case {"type": "doc"}:
            yield time, plain(value)
        case dict():
            content = next((value[key] for key in COMMENT_KEYS if key in value), "")
            time = _iso_time(plain([value[key] for key in TIME_KEYS if key in value]))
            yield from _comments(content, time, to_text)
        case str() if value and not value.strip().isdigit():  # a number is only their count
            text = COMMENT_HEADER.sub("", value)
            first, *journal = JOURNAL_HEADER.split(text) if " - " in text else [text]
            # A journal has its newest entry on top.
            for written, entry in reversed(list(zip(journal[::2], journal[1::2], strict=True))):
                yield _iso_time(written), rich(entry, to_text)
            yield time, rich(first, to_text)


def _iso_time(text: str) -> datetime | None:
    try:
        time = datetime.fromisoformat(text)
    except ValueError:
        return None
    return time if time.tzinfo else time.replace(tzinfo=UTC)


def well_formed(text: str) -> str:
    """Replace any half of a surrogate pair, which JSON can spell and UTF-8 cannot hold."""
    return text if text.isascii() else text.encode(errors="replace").decode()
