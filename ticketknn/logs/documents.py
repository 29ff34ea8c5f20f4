"""Rewrite JSON that is not one record a line as JSON Lines: arrays, indented records, envelopes."""

import json
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any

from ticketknn.text.regex import Regex

LARGEST_RECORD = 1 << 24

DOCUMENT_START = Regex(r'\s*+(?:\[\s*+(?:\{\s*+(?:"|$)|$)|\{\s*+(?:"|$))', example='[{"msg": "a"}]')
BETWEEN_RECORDS = Regex(r"(?:[\s,\]]|\[(?=\s*+(?:\{|$)))*+", example=",\n")
WHOLE_LINE = Regex(r"\{.*\}\s*\n", example='{"msg": "a"}\n')


def as_json_lines(blocks: Iterable[str]) -> Iterator[str]:
    """Put each record of a JSON document on the line where it began. Other text passes as it is."""
    blocks = iter(blocks)
    for text in blocks:
        if text := text.removeprefix("\ufeff"):
            break
        yield ""
    else:
        return
    if DOCUMENT_START.match(text) and not WHOLE_LINE.match(text):
        waiting = True
        while waiting and len(text) < LARGEST_RECORD:
            records, text, waiting = _take_records(text)
            yield records
            if (block := next(blocks, None)) is None:
                break
            text += block
    yield from chain([text], blocks)


def _take_records(text: str) -> tuple[str, str, bool]:
    """The whole records as lines, the rest, and whether the rest may yet become a record."""
    decode = json.JSONDecoder().raw_decode
    lines: list[str] = []
    position = 0
    while True:
        between = BETWEEN_RECORDS.match(text, position)
        start = between.end() if between else position
        try:
            _, end = decode(text, start)
        except json.JSONDecodeError as error:
            waiting = text.find("\n", error.pos) < 0
            break
        except (RecursionError, ValueError):
            waiting = False
            break
        if text[start] != "{":
            waiting = False
            break
        record = text[start:end]
        breaks = record.count("\n") + max(text.count("\n", position, start) - 1, 0)
        lines.append("\n" * (breaks - record.count("\n")) + " ".join(record.splitlines()))
        lines.append("\n" * (record.count("\n") + 1))
        position = end
    is_over = start == len(text)
    return "".join(lines), "\n" * ("\n" in text[position:]) if is_over else text[position:], waiting


def unpack(document: Any, depth: int = 8) -> Iterator[dict[str, Any]]:
    """The records in an envelope, such as an OpenTelemetry batch or `{"events": [...]}`."""
    if not (isinstance(document, dict) and depth):
        return
    document = _without_wrappers(document)
    lists = [value for value in document.values() if isinstance(value, list) and _of_records(value)]
    if not lists:
        yield document
    shared = {"resource": document["resource"]} if "resource" in document else {}
    for item in chain.from_iterable(lists):
        yield from (shared | record for record in unpack(item, depth - 1))


def _of_records(items: list[Any]) -> bool:
    return bool(items) and isinstance(items[0], dict)


def _without_wrappers(record: dict[str, Any]) -> dict[str, Any]:
    """Turn OpenTelemetry's `[{"key": k, "value": {"stringValue": v}}]` into plain keys."""
    plain = {key: _value(value) for key, value in record.items()}
    if isinstance(resource := plain.get("resource"), dict):
        plain["resource"] = _value(resource.get("attributes", resource))
    return plain


def _value(value: Any) -> Any:
    if isinstance(value, dict) and len(value) == 1 and next(iter(value)).endswith("Value"):
        return next(iter(value.values()))
    if isinstance(value, list) and all(isinstance(item, dict) and "key" in item for item in value):
        return {str(item["key"]): _value(item.get("value")) for item in value}
    return value
