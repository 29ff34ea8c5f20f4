"""JSON and JSON Lines as records, out of whatever envelope an API put them in."""

import json
import re
from collections.abc import Iterator
from typing import Any

from ticketknn.errors import InputError
from ticketknn.importers.export import NoTicketsError, Record, Row, Rows
from ticketknn.importers.files import MB, TOO_LONG, File

MAX_DOCUMENT = 256 * MB
MAX_CONTAINERS = 5_000_000
"""An empty list takes 3 bytes in a file and 64 in memory."""
LINES_SUFFIXES = (".jsonl", ".ndjson")
ENVELOPES = (
    *("issues", "tickets", "incidents", "bugs", "alerts", "results", "result", "records"),
    *("items", "data", "value", "values", "nodes", "edges", "node", "rows"),
)
"""Keys under which an API lists tickets, beside its paging fields."""
TICKET_KEYS = frozenset({"id", "key", "number", "title", "body", "subject", "summary"})

# '[{"id"' or '{ "id"'; not '[Export of May]'
JSON_START = re.compile(r"""\A\s*+(?:\{\s*+["}]|\[\s*+[\[\]{"])""")
# What parts documents that follow one another, as `gh api --paginate` and `jq` write them
SPACE = re.compile(r"[\s\ufeff]*")

DECODER = json.JSONDecoder(strict=False)


def is_json(file: File, head: str) -> bool:
    return file.name.suffix.lower() in (".json", *LINES_SUFFIXES) or bool(JSON_START.match(head))


def read_json(file: File, head: str) -> Rows:
    first, _, rest = head.strip().partition("\n")
    first = first.strip()
    object_per_line = first.startswith("{") and first.endswith("}") and rest
    named_lines = file.name.suffix.lower() in LINES_SUFFIXES and first != "{" and first[0] != "["
    if object_per_line or named_lines:
        return Rows("JSON Lines", lambda: _read_lines(file), file.line_count or None)
    values = [value for document in _documents(file) for value in _unwrap(document)]
    if not any(isinstance(value, dict) for value in values):
        raise NoTicketsError("it holds no JSON objects")
    return Rows(
        "JSON", lambda: (_row(f"record {n}", v) for n, v in enumerate(values, 1)), len(values)
    )


def _read_lines(file: File) -> Iterator[Row]:
    for number, line in enumerate(file.lines(), 1):
        place = f"line {number}"
        if line is None:
            yield Row(place, {}, TOO_LONG)
        elif line.strip():
            try:
                values = _unwrap(DECODER.decode(line))
            except (ValueError, RecursionError) as error:
                yield Row(place, {}, _fault(error, "column {0.colno}"))
            else:
                yield from (_row(place, value) for value in values)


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


def _unwrap(document: Any) -> list[Any]:
    """The tickets in a document, in order. It may itself be one."""
    found, pending = [], [document]
    while pending:
        value = pending.pop()
        if isinstance(value, list):
            pending += reversed(value)
        elif isinstance(value, dict) and (content := _content(value)) is not None:
            pending.append(content)
        else:
            found.append(value)
    return found


def _content(value: Record) -> Any:
    """What an envelope holds: {"issues": [...], "total": 2}, or {"Bug": {...}}."""
    if not TICKET_KEYS.isdisjoint(value):
        return None
    if len(value) == 1 and isinstance(only := next(iter(value.values())), dict | list):
        return only
    inner = [value[key] for key in ENVELOPES if isinstance(value.get(key), dict | list)]
    lists = [item for item in value.values() if isinstance(item, list) and item]
    if not inner and len(lists) == 1 and isinstance(first := lists[0][0], dict):
        return lists[0] if {"title", "subject", "body"} & first.keys() else None
    return inner[0] if inner else None


def _row(place: str, value: Any) -> Row:
    if not isinstance(value, dict):
        return Row(place, {}, "it is not a JSON object")
    if isinstance(value.get("fields"), dict):
        value = value["fields"] | value | {"fields": None}
    nested = {
        f"{key}.{inner}": item
        for key, outer in value.items()
        if isinstance(outer, dict)
        for inner, item in outer.items()
    }
    return Row(place, value | nested)
