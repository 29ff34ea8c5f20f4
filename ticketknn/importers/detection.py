"""Read one file: recognise its format and its tracker, and stream its tickets."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from datetime import UTC, datetime
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from ticketknn.errors import InputError
from ticketknn.importers import documents, jsonfiles, spreadsheets, workbooks
from ticketknn.importers.export import (
    Export,
    ImportOptions,
    Naming,
    NoTicketsError,
    Row,
    Rows,
    quoted,
)
from ticketknn.importers.fields import (
    ID_OR_TITLE,
    JOINED_FIELDS,
    MAPPABLE_FIELDS,
    TEXT_FIELDS,
    Columns,
    check_mapping,
    folded,
    match_columns,
    names,
    no_text_error,
)
from ticketknn.importers.files import MB, File
from ticketknn.importers.records import BadRowError, TicketMaker, digest
from ticketknn.importers.trackers import EXPORTED, GITHUB, NOT_TICKETS, has_marks, identify
from ticketknn.importers.values import plain
from ticketknn.ticket import Ticket

SAMPLE_ROWS = 100
MAX_PROBLEMS = 10_000

TICKET_KEY = re.compile(r"[A-Za-z#-]{0,20}+\d++")  # OPS-12, INC0012, #12
DIGESTED_FIELDS = (
    *("id", "title", "body", "service", "status", "created", "resolution", "state", "kind", "url"),
    *("team", "duplicate_of", "source", "comments", "summary", "fixes", "sightings"),
)
"""These tell apart rows that have no id and the same text. A change would give them new ids."""
JIRA_WITHOUT_FIELDS = frozenset({"id", "key", "self", "expand"})
"""All that Jira Cloud's search gives of an issue, unless it is asked for fields."""
MARKUP_START = re.compile(r"\A\s*+<(?:\?xml|!--|!doctype|html|rss)", re.I)  # <?xml version="1.0"?>
PULL_REQUEST = re.compile(r"/pull/\d+$")  # https://github.com/acme/shop/pull/4


class Seen(NamedTuple):
    """What is kept of each ticket of a file. Hashes let a million tickets fit in memory."""

    content: int
    birth: int
    """Its time of creation, or its title if it has none. This is the same in each version."""
    updated: int


def read_export(path: Path, options: ImportOptions | None = None) -> Export:
    """Open an export. `Path("-")` is standard input.

    Raises NoTicketsError if it holds something else, and InputError if it is unreadable or
    ambiguous. Neither message repeats the path.
    """
    options = options or ImportOptions()
    if options.url_template and "{id}" not in options.url_template:
        raise InputError("--url-template needs {id}, as in https://tracker.example/browse/{id}")
    file = File(path)
    if workbooks.is_workbook(file):
        return _read_rows(spreadsheets.read_workbook(file, options.mapping), options, file.modified)

    head = file.read_text(MB)
    if not head.strip():
        raise NoTicketsError("it is empty")
    if documents.is_markdown(file, head):
        export = documents.read_document(file, options)
    elif jsonfiles.is_json(file, head):
        export = _read_rows(jsonfiles.read_json(file, head), options, file.modified)
    elif MARKUP_START.match(head):
        raise NoTicketsError("it is XML or a web page; export the tickets as CSV, XLSX or JSON")
    else:
        rows = spreadsheets.read_delimited(file, head, options.mapping)
        export = _read_rows(rows, options, file.modified)
    if not file.encoding.lower().startswith(("utf", "ascii")):
        export.notes.append(f"text was read as {file.encoding}")
    return export


def read_reply(reply: Any, options: ImportOptions) -> Export:
    """Read an API's reply, which has just been fetched and parsed, as a JSON file is read."""
    return _read_rows(jsonfiles.read_documents([reply]), options, datetime.now(UTC))


def _read_rows(rows: Rows, options: ImportOptions, modified: datetime) -> Export:
    first_rows = list(islice(rows.read(), SAMPLE_ROWS))
    sample = [row for row in first_rows if not row.problem]
    if first_rows and not sample:
        first, *others = first_rows
        raise InputError(
            f"no row can be read; {first.place}: {first.problem}"
            if others or not rows.is_json
            else first.problem
        )
    if not sample:
        return Export(rows.container, {}, iter(()), 0, notes=["it has no tickets", *rows.notes])
    columns = list(dict.fromkeys(column for row in sample for column in row.record))
    if rows.is_json and columns and JIRA_WITHOUT_FIELDS.issuperset(columns):
        raise InputError(
            "it holds only the ids of issues; ask Jira for their `fields`, by adding "
            "fields=*all&expand=names to the request"
        )
    check_mapping(options.mapping, columns)
    tracker = identify(columns, rows.is_json)
    matched = match_columns(columns, options.mapping, tracker.columns)
    _check_holds_tickets(columns, matched, sample, options)

    maker = TicketMaker(tracker, rows, options, _id_column(columns, matched, sample), modified)
    for row in sample:  # ambiguous dates are refused before any ticket is stored
        maker.dates.read(maker.cells(row.record).plain("created"))
    export = Export(
        format=f"{tracker.name} {rows.container}".strip(),
        columns=_used_columns(maker, sample, columns),
        tickets=iter(()),
        total=rows.total,
        naming=_naming(maker, rows, matched, sample),
        tracker="" if maker.is_ours else tracker.name.lower(),
    )
    export.tickets = map(options.linked, _tickets(rows, maker, export))
    return export


def _naming(maker: TicketMaker, rows: Rows, matched: Columns, sample: list[Row]) -> Naming:
    if maker.tracker is EXPORTED:
        return "history"
    # A script that writes our JSON Lines without a source means its tickets to have none.
    if "source" in matched or (maker.is_ours and rows.container != "JSON"):
        return "stated"
    return "site" if all(maker.site(maker.cells(row.record)) for row in sample) else "anonymous"


def _id_column(columns: list[str], matched: Columns, sample: list[Row]) -> str:
    """Return the fullest column of ids. One with gaps more likely holds another tracker's."""
    keyed = (
        column
        for column in columns
        if folded(column) in names(ID_OR_TITLE)
        and all(TICKET_KEY.fullmatch(plain(row.record.get(column))) for row in sample)
    )
    candidates = (*matched.get("id", ()), *keyed)
    return max(candidates, key=lambda column: _filled(column, sample), default="")


def _filled(column: str, sample: list[Row]) -> int:
    return sum(row.record.get(column) not in (None, "", []) for row in sample)


def _check_holds_tickets(
    columns: list[str], matched: Columns, sample: list[Row], options: ImportOptions
) -> None:
    if not options.mapping and all(folded(title) == "name" for title in matched.get("title", ())):
        for content, marks in NOT_TICKETS.items():
            if has_marks(columns, marks):
                raise NoTicketsError(f"it holds {content}")
    texts = (column for field in TEXT_FIELDS for column in matched.get(field, ()))
    if not any(_filled(column, sample) for column in texts):
        raise no_text_error(columns)


def _used_columns(maker: TicketMaker, sample: list[Row], columns: list[str]) -> dict[str, str]:
    matched = maker.columns(tuple(columns))
    used = {}
    for field in (field for field in MAPPABLE_FIELDS if field in matched):
        found = matched[field]
        if field not in JOINED_FIELDS:
            filled = (column for column in found if _filled(column, sample))
            found = (next(filled, found[0]),)
        if not (maker.is_ours and found == (field,)):  # our own names go without saying
            used[field] = " + ".join(quoted(column)[1:-1] for column in found)
    return used


def _tickets(rows: Rows, maker: TicketMaker, export: Export) -> Iterator[Ticket]:
    left_out: Counter[str] = Counter()
    seen: dict[int, Seen] = {}
    for row in rows.read():
        try:
            if row.problem:
                raise BadRowError(row.problem)
            if reason := _reason_to_leave_out(row, maker):
                left_out[reason] += 1
            elif ticket := _distinct(maker.make(row, export.problems), row, maker, seen):
                yield ticket
            else:
                left_out["repeated row"] += 1
        except BadRowError as error:
            export.problems.append(f"{row.place}: {error}")
        except RecursionError:
            export.problems.append(f"{row.place}: it is nested too deeply")
        if len(export.problems) > MAX_PROBLEMS:
            raise InputError(f"over {MAX_PROBLEMS:,} rows are bad; {export.problems[0]}")
    export.notes += rows.notes
    for reason, count in left_out.items():
        export.notes.append(f"{count:,} {reason}{'s' if count > 1 else ''} left out")
    if maker.dates.assumed_utc:
        export.notes.append("times without a zone were read as UTC (see --timezone)")


def _reason_to_leave_out(row: Row, maker: TicketMaker) -> str | None:
    if row.is_footer:
        return "footer row"
    record = row.record
    if maker.tracker is GITHUB and (
        record.get("pull_request") or PULL_REQUEST.search(maker.cells(record).plain("url"))
    ):
        return "pull request"
    if record.get("result_type", "ticket") != "ticket":
        return "other search result"
    if record.get("status") == "deleted" and record.get("subject") == "SCRUBBED":  # Zendesk
        return "deleted ticket"
    return None


def _distinct(ticket: Ticket, row: Row, maker: TicketMaker, seen: dict[int, Seen]) -> Ticket | None:
    """Return the ticket, or None if it repeats an earlier row.

    A ticket that changed while its tracker was being paged through comes twice, and both versions
    are given. Rows without ids that differ only in their details get different ids. Any other row
    that has an earlier row's id is bad.
    """
    this = Seen(hash(ticket), hash(ticket.created or ticket.title), hash(ticket.updated))
    earlier = seen.setdefault(hash(ticket.key), this)
    if earlier is this:
        return ticket
    if (earlier.content, earlier.updated) == (this.content, this.updated):
        return None
    if not maker.cells(row.record).plain("id"):
        if earlier.content == this.content:
            return None
        record = ticket.to_record()
        suffix = digest({name: record[name] for name in DIGESTED_FIELDS})
        return _distinct(replace(ticket, id=f"{ticket.id}-{suffix}"), row, maker, seen)
    is_from_api = maker.is_json and not maker.is_ours and bool(maker.tracker.name)
    if earlier.birth == this.birth and (is_from_api or earlier.updated != this.updated):
        seen[hash(ticket.key)] = this
        return ticket
    raise BadRowError(f"the id {quoted(ticket.id)} is also that of an earlier, different row")
