"""Read one line of any format, by taking off one header after another."""

from collections.abc import Mapping

from ticketknn.text.codes import find_status
from ticketknn.text.formats import read_format
from ticketknn.text.headers import read_header
from ticketknn.text.line import Line
from ticketknn.text.regex import Regex
from ticketknn.text.services import service_name
from ticketknn.text.structured import parse_record, read_record

MOST_HEADERS = 12

MAY_HAVE_HEADER = Regex(
    r"[\d\[({<@【-]|#[#\d]|[A-Z]{3}|[A-Z][/\d]|Un[ch]|Exception in"
    r"|[^\s:：=]{0,400}+(?:[:：=]"
    r"|\s{1,60}+(?:[|\[\d:-]|[A-Z][a-z]{2} {1,2}\d|\S{1,99}+ \d{4}-|\w{1,12}:))",
    example="ERROR disk full",
)
"""Most lines of prose and code fail this one test, and are spared the search for a header."""
JSON_COLUMN = Regex(r'(?:\t|  )(?=\{")', example='failed\t{"error": "EOF"}')
NAMED_SERVICE = Regex(
    r"\b(?:service|svc|app)=\"?([A-Za-z][\w.-]{0,62})", example="no stock service=cart"
)


def read_line(line: str, fields: Mapping[str, str] | None = None) -> Line:
    """Split a cleaned line into its message and what its headers say.

    A line without a header is all message. `fields` names the keys of a private record format.
    """
    return unwrap(Line(line), fields)


def unwrap(line: Line, fields: Mapping[str, str] | None = None) -> Line:
    """Take off every header that is left in a line's message."""
    if "\xa0" in line.message:  # from a web page or a chat
        line = line._replace(message=line.message.replace("\xa0", " "))
    written = line.written if line.headed else None
    for _ in range(MOST_HEADERS):
        text = line.message.strip()
        inner = _read_one_header(text, fields) if MAY_HAVE_HEADER.match(text) else None
        if inner is None and line.headed and text.endswith("}"):
            inner = _read_trailing_fields(text, fields)
        if inner is None or (_is_second_service(line, inner) and text[0].islower()):
            break
        if written is None and (inner.headed or inner.written):
            written = "" if text.startswith("{") else line.message
        line = line.around(inner)
    text = line.message.strip()
    service = line.service
    if not service and "=" in text and (named := NAMED_SERVICE.search(text)):
        service = named[1]
    return Line(
        text,
        line.level,
        service_name(service) or None if service else None,
        line.status or find_status(text),
        line.stamp,
        line.source,
        line.detail,
        line.message.startswith((" ", "\t")),
        line.headed,
        line.default_level,
        line.message if written is None else written,
    )


def _is_second_service(line: Line, inner: Line) -> bool:
    """In "[api] request 503 was sent", the word before the number is no service."""
    return bool(line.headed and line.service and inner.service and inner.status and not inner.stamp)


def _read_trailing_fields(text: str, fields: Mapping[str, str] | None) -> Line | None:
    """Read a message that is followed by a column of JSON, as zap writes it."""
    column = JSON_COLUMN.search(text)
    record = parse_record(text[column.end() :]) if column else None
    if column is None or record is None:
        return None
    return read_record(record | {"message": text[: column.start()]}, fields)


def _read_one_header(text: str, fields: Mapping[str, str] | None) -> Line | None:
    if (record := parse_record(text)) is not None:
        return read_record(record, fields)
    return read_format(text) or read_header(text)
