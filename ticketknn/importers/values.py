"""The text in a cell or a JSON value, whatever shape the tracker gave it."""

import re
from collections.abc import Callable, Iterator
from typing import Any

from ticketknn.importers.adf import from_adf, is_adf

NAME_KEYS = (
    *("display_value", "name", "identifier", "key", "number", "summary", "title", "details"),
    *("value", "nodes"),
)
"""Where an object that stands for a service, a team, a state or a ticket has its name."""
COMMENT_KEYS = ("body", "text", "content", "comment", "note", "value", "nodes")

# "05/Sep/25 7:24 AM;5fe07a7d;" before a comment in Jira's CSV
COMMENT_HEADER = re.compile(r"\A\d[^;\n]{4,30}:\d\d[^;\n]{0,12};[^;\n]{0,130};")
# "2025-03-04 10:15:00 - On-call (Work notes)" above each entry of a ServiceNow journal
JOURNAL_HEADER = re.compile(r"^\d[\d/.-]{7,9} [\d:]{4,8}(?: [AP]M)? - [^\n]{1,120}\)$", re.M)


def plain(value: Any) -> str:
    """A value as one string: the name of an object, the first item of a list."""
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
    """A value that may hold markup, as readable text."""
    if isinstance(value, list):
        return "\n".join(filter(None, (rich(item, to_text) for item in value)))
    text = plain(value)
    if is_adf(value):
        return text
    if isinstance(value, dict) and not text:  # an alert's custom details
        pairs = ((well_formed(key), plain(item)) for key, item in value.items())
        return "\n".join(f"{key}: {item}" for key, item in pairs if item)
    return text and to_text(text)


def comments(value: Any, to_text: Callable[[str], str]) -> Iterator[str]:
    """The comments in a value, oldest first. A number is only their count."""
    if isinstance(value, list):
        for item in value:
            yield from comments(item, to_text)
    elif is_adf(value):
        yield plain(value)
    elif isinstance(value, dict):
        yield from comments(next((value[k] for k in COMMENT_KEYS if k in value), None), to_text)
    elif isinstance(value, str) and not value.strip().isdigit():
        # A journal has its newest entry on top.
        for entry in reversed(JOURNAL_HEADER.split(COMMENT_HEADER.sub("", value))):
            yield rich(entry, to_text)


def duplicated(value: Any) -> str:
    """The id of the ticket that this one duplicates, from a plain value or from Jira's links."""
    match value:
        case list():
            return next(filter(None, map(duplicated, value)), "")
        case {"type": {"name": str(name)}, "outwardIssue": {"key": str(key)}}:
            return key if "duplicate" in name.lower() else ""
    text = plain(value)
    return "" if text == "0" else text


def well_formed(text: str) -> str:
    """JSON can spell half of a surrogate pair, which UTF-8 and so the history cannot hold."""
    return text if text.isascii() else text.encode(errors="replace").decode()
