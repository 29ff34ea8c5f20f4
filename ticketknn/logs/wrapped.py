"""Lines that are not one message each: the parts of a long line, and JSON that holds records."""

from collections.abc import Iterator, Mapping
from typing import Any

from ticketknn.logs.replies import unpack
from ticketknn.text.line import Line
from ticketknn.text.reader import unwrap
from ticketknn.text.regex import Regex
from ticketknn.text.structured import WITHHELD, read_record

MOST_PARTS = 1000

CRI_PART = Regex(
    r"(?P<start>(?P<source>(?:\[pod/\S{1,400} )?)\S{1,40} (?P<stream>std...) )(?P<tag>[PF])(?: |$)",
    example="03:04:05Z stdout P a long",
)
"""A container's runtime cuts a long line into parts, and tags the last with F."""
RECORD_START = Regex(r'\{\s*+"', example='{"msg": "cut sh')


class LongLines(dict[str, list[str]]):
    """The parts so far of each stream's long line."""

    def join(self, raw: str) -> str | None:
        """The whole line that this one ends, or None if it is a part that others will follow."""
        if not (" std" in raw[:450] and (part := CRI_PART.match(raw))):
            return raw
        stream = part["source"] + part["stream"]
        parts = self.pop(stream, None) or [part["start"] + "F "]
        parts.append(raw[part.end() :])
        if part["tag"] == "P" and len(parts) < MOST_PARTS and len(self) < MOST_PARTS:
            self[stream] = parts
            return None
        return "".join(parts)


def is_other_json(line: Line) -> bool:
    """Whether a line is JSON that is no record itself. It may hold some, or be broken."""
    return not line.headed and bool(RECORD_START.match(line.message))


def lines_in(document: Any, outer: Line, fields: Mapping[str, str]) -> Iterator[Line]:
    """The records in such JSON, each with what the header before the JSON said."""
    outer = outer._replace(status=None, written="")
    for record in unpack(document):
        if line := read_record(record, fields):
            inner = line._replace(headed=bool(line.level or line.status))
            yield unwrap(outer.around(inner), fields)


def is_ordinary(raw: str, line: Line) -> bool:
    """Whether a line is one message as it is: not blank, a part, or JSON to be unpacked."""
    is_part = (part := CRI_PART.match(raw)) and part["tag"] == "P"
    return line.message not in ("", WITHHELD) and not (is_part or is_other_json(line))
