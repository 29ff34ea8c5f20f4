"""JSON and JSON Lines as records, out of whatever envelope an API put them in."""

import json
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import partial
from itertools import islice
from typing import Any, NamedTuple

from ticketknn.errors import InputError
from ticketknn.importers import responses
from ticketknn.importers.export import NoTicketsError, Record, Row, Rows, quoted
from ticketknn.importers.files import MB, TOO_LONG, File

MAX_DOCUMENT = 256 * MB
MAX_CONTAINERS = 5_000_000
"""Lists and objects are counted, because an empty one takes 3 bytes in a file and 64 in memory."""
COMPARED_REPLIES = 10
LINES_SUFFIXES = (".jsonl", ".ndjson")
ENVELOPES = (
    *("issues", "tickets", "incidents", "bugs", "alerts", "results", "result", "records"),
    *("items", "data", "value", "values", "nodes", "edges", "node", "rows"),
)
"""Keys under which an API lists tickets, beside its paging fields."""
TICKET_KEYS = frozenset({"id", "key", "number", "title", "body", "subject", "summary"})

# '[{"id"' or '{ "id"'; not '[Export of May]'
JSON_START = re.compile(r"""\A\s*+(?:\{\s*+["}]|\[\s*+[\[\]{"])""")
# The space between documents that follow one another, as `gh api --paginate` and `jq` write them
SPACE = re.compile(r"[\s\ufeff]*")

JIRA_KEY = re.compile(r"\w{1,40}-\d{1,12}")  # OPS-12

MORE_PAGES = "more pages exist: the tracker has further tickets, which this file does not hold"

DECODER = json.JSONDecoder(strict=False)


class Item(NamedTuple):
    """A value that stands where a ticket should, or the error that stands there instead."""

    value: Any
    field_names: Any
    """What its page calls Jira's custom fields."""
    problem: str | None = None


def is_json(file: File, head: str) -> bool:
    return file.name.suffix.lower() in (".json", *LINES_SUFFIXES) or bool(JSON_START.match(head))


def read_json(file: File, head: str) -> Rows:
    first, _, rest = head.strip().partition("\n")
    first = first.strip()
    object_per_line = first.startswith("{") and first.endswith("}") and rest
    named_lines = file.name.suffix.lower() in LINES_SUFFIXES and first != "{" and first[0] != "["
    if object_per_line or named_lines:
        notes: list[str] = []
        read = partial(_read_lines, file, notes, _are_records(_first_lines(head)))
        return Rows("JSON Lines", read, file.line_count or None, notes)
    return read_documents(_documents(file))


def read_documents(documents: Iterable[Any]) -> Rows:
    """Make rows of JSON documents that have been parsed already."""
    notes: list[str] = []
    documents = list(documents)
    are_records = _are_records(documents)
    items = [item for document in documents for item in _unwrap(document, notes, are_records)]
    if items and not any(isinstance(item.value, dict) or item.problem for item in items):
        raise NoTicketsError("it holds no JSON objects")
    return Rows(
        "JSON",
        lambda: (_row(f"record {number}", item) for number, item in enumerate(items, 1)),
        len(items),
        notes,
    )


def _first_lines(head: str) -> Iterator[Any]:
    for line in head.split("\n", COMPARED_REPLIES)[:COMPARED_REPLIES]:
        with suppress(ValueError, RecursionError):
            yield DECODER.decode(line)


def _are_records(documents: Iterable[Any]) -> bool:
    """Whether these are somebody's records of errors, each of which looks like an error reply.

    An API that keeps failing repeats itself, and a file of records does not.
    """
    first = islice(documents, COMPARED_REPLIES)
    messages = {responses.error_message(doc) for doc in first if isinstance(doc, dict)}
    return len(messages - {None}) > 1


def _read_lines(file: File, notes: list[str], are_records: bool) -> Iterator[Row]:
    for number, line in enumerate(file.lines(), 1):
        place = f"line {number}"
        if line is None:
            yield Row(place, {}, TOO_LONG)
        elif line.strip():
            try:
                items = _unwrap(DECODER.decode(line), notes, are_records)
            except (ValueError, RecursionError) as error:
                yield Row(place, {}, _fault(error, "column {0.colno}"))
            else:
                yield from (_row(place, item) for item in items)


def _documents(file: File) -> Iterator[Any]:
    text = file.read_text(MAX_DOCUMENT) if file.size <= MAX_DOCUMENT else None
    if text is None or text.count("[") + text.count("{") > MAX_CONTAINERS:
        raise InputError("it is too large for one JSON document; write it as JSON Lines (jq -c)")
    end = 0
    while (space := SPACE.match(text, end)) and space.end() < len(text):
        try:
            document, end = DECODER.raw_decode(text, space.end())
        except (ValueError, RecursionError) as error:
            raise InputError(_fault(error, "line {0.lineno}, column {0.colno}")) from error
        yield document


def _fault(error: Exception, position: str) -> str:
    if isinstance(error, json.JSONDecodeError):
        cause = error.msg.removesuffix(" at")
        return f"it is not valid JSON ({cause} at {position.format(error)})"
    return "its JSON is nested too deeply, or has too long a number"


def _unwrap(document: Any, notes: list[str], is_record: bool) -> list[Item]:
    """Return a document's tickets and the API's errors, in order. It may itself be a ticket.

    `notes` is set to say whether the document is a page that has another after it.
    """
    items: list[Item] = []
    pending, field_names, has_more = [document], {}, False
    while pending:
        value = pending.pop()
        if isinstance(value, list):
            pending += reversed(value)
        elif isinstance(value, dict) and (content := _content(value)) is not None:
            pending.append(content)
            field_names, has_more = value.get("names", {}), responses.has_more_pages(value)
            if said := responses.partial_failure(value):
                items.append(_failure(said))
        else:
            items.append(Item(value, field_names))
    # An error reply stands alone. Among several objects, one with a `message` is a ticket.
    reply = document[0] if isinstance(document, list) and len(document) == 1 else document
    if isinstance(reply, dict) and not is_record and not _holds_tickets(reply, items):
        said = responses.error_message(reply)
        items = [_failure(said)] if said else items
    notes[:] = [MORE_PAGES] if has_more else []
    return items


def _holds_tickets(reply: Record, items: list[Item]) -> bool:
    """Whether an object is plainly a ticket, or an envelope in which tickets were found."""
    if "id" in reply:
        return True
    is_envelope = not ("error" in reply or (len(reply) == 1 and "errors" in reply))
    inner = (item.value for item in items if item.value is not reply)
    return is_envelope and any(isinstance(value, dict) and any(value.values()) for value in inner)


def _failure(said: str) -> Item:
    message = quoted(said, responses.LONGEST_MESSAGE)
    return Item(None, {}, f"the API replied with an error: {message}")


def _content(value: Record) -> Any:
    """Return what an envelope such as {"issues": [...]} or {"Bug": {...}} holds, or else None."""
    if not TICKET_KEYS.isdisjoint(value):
        return None
    if len(value) == 1 and isinstance(only := next(iter(value.values())), dict | list):
        return only
    inner = [value[key] for key in ENVELOPES if isinstance(value.get(key), dict | list)]
    lists = [item for item in value.values() if isinstance(item, list) and item]
    if not inner and len(lists) == 1 and isinstance(first := lists[0][0], dict):
        return lists[0] if {"title", "subject", "body"} & first.keys() else None
    return inner[0] if inner else None


def _row(place: str, item: Item) -> Row:
    """Flatten an object: Jira's `fields` join it, and a nested key becomes `outer.inner`."""
    value = item.value
    if not isinstance(value, dict):
        return Row(place, {}, item.problem or "it is not a JSON object")
    if isinstance(value.get("fields"), dict):
        fields = _named(value["fields"], value.get("names") or item.field_names)
        value = fields | value | {"fields": None, "names": None}
        place += f" ({key})" if JIRA_KEY.fullmatch(key := str(value.get("key"))) else ""
    nested = {
        f"{key}.{inner}": item
        for key, outer in value.items()
        if isinstance(outer, dict)
        for inner, item in outer.items()
    }
    return Row(place, value | nested)


def _named(fields: Record, field_names: Any) -> Record:
    """Add to Jira's fields the name that its CSV would give each one like `customfield_10050`."""
    custom: dict[str, list[Any]] = {}
    for key, value in fields.items() if isinstance(field_names, dict) else ():
        if key in field_names and key.startswith("customfield_"):
            custom.setdefault(f"Custom field ({field_names[key]})", []).append(value)
    # They come last, so that a custom field called Status gives way to Jira's own.
    return fields | custom
