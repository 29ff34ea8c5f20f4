"""Write tickets as JSON Lines or CSV. Importing either again gives the same tickets."""

import csv
import json
import re
from collections.abc import Iterable
from typing import Any, TextIO

from ticketknn.ticket import FIELDS, Ticket

JSON_FIELDS = ("comments", "fixes", "sightings", "records", "tracker")
"""In CSV, each of these is one cell of JSON."""

# "=SUM(A1)", " @cmd"; also "'quoted'", so that our own apostrophe can be told from the text's
FORMULA_START = re.compile(r"\A(?:['\t\r\n]|\s*+[=+\-@＝＋－＠])")


def write_jsonl(tickets: Iterable[Ticket], stream: TextIO) -> None:
    for ticket in tickets:
        stream.write(json.dumps(ticket.to_record(), ensure_ascii=False) + "\n")


def write_csv(tickets: Iterable[Ticket], stream: TextIO) -> None:
    """Open the stream with `newline=""`, and as `utf-8-sig` for Excel to read it as UTF-8."""
    # Quoted, since a reader may take a cell's leading spaces for padding.
    writer = csv.DictWriter(stream, FIELDS, quoting=csv.QUOTE_ALL)
    writer.writeheader()
    for ticket in tickets:
        writer.writerow({name: _cell(value) for name, value in ticket.to_record().items()})


def unguarded(cell: str) -> str:
    """Take off the apostrophe with which `write_csv` kept a cell from being read as a formula."""
    return cell[1:] if cell[:1] == "'" and FORMULA_START.match(cell[1:]) else cell


def _cell(value: Any) -> Any:
    if isinstance(value, list | dict):
        return json.dumps(value, ensure_ascii=False) if value else ""
    return f"'{value}" if isinstance(value, str) and FORMULA_START.match(value) else value
