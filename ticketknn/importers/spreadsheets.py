"""Delimited text and workbooks as records, with the header and the delimiter found by trial."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import islice
from typing import Any, NamedTuple

from ticketknn.errors import InputError
from ticketknn.importers.export import NoTicketsError, Record, Row, Rows, quoted
from ticketknn.importers.fields import TEXT_FIELDS, check_mapping, match_columns, no_text_error
from ticketknn.importers.files import MAX_RECORD, TOO_LONG, File
from ticketknn.importers.workbooks import load_sheets

Cells = Sequence[Any]

DELIMITERS = {",": "CSV", ";": "CSV", "\t": "TSV", "|": "CSV"}
HEADER_WITHIN = 50
"""How many rows may come before the header."""
MAX_COLUMNS = 16_384
MAX_RESTARTS = 100
"""How many stray quotes are recovered from. Each can make the rest of the file be read again."""

# "Total", "Total: 12 tickets", "Generated at 10:15 by Jira", "(12 rows)", a closing code fence
FOOTER = re.compile(
    r"(?:(?:grand )?totals?|sum|summe|合计|总计|共)(?:[\s:：]*+\d++\s?\w{0,12})?:?"
    r"|(?:generated|exported) (?:at|on|by|from)\b.*|\A\(?\d++ rows?\)?|```",
    re.I,
)


class Score(NamedTuple):
    """How much a row looks like a header. An earlier field outweighs all the later ones."""

    names_text: bool = False
    fields: int = 0
    cells: int = 0
    """All that counts is whether there are none, one or several."""


class Header(NamedTuple):
    number: int = 0
    columns: tuple[str, ...] = ()
    score: Score = Score()


def read_delimited(file: File, head: str, mapping: Mapping[str, str]) -> Rows:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_RECORD))
    delimiter = max(
        DELIMITERS, key=lambda d: _header(csv.reader(io.StringIO(head), delimiter=d), mapping).score
    )
    header = _header((cells for cells, _ in _split(file, delimiter)), mapping)
    if not header.columns and (problem := next(_split(file, delimiter))[1]):
        raise InputError(f"row 1: {problem}")
    _check(header, mapping)
    total = sum(1 for _ in _split(file, delimiter)) - header.number
    if not total and header.score.fields < 2:  # a reply such as "Error" is no empty export
        raise NoTicketsError("it has no rows of tickets")
    return Rows(
        DELIMITERS[delimiter],
        lambda: _rows(_split(file, delimiter), header),
        total,
        [f"the header is row {header.number}"] if header.number > 1 else [],
    )


def read_workbook(file: File, mapping: Mapping[str, str]) -> Rows:
    sheets = load_sheets(file)
    headers = {name: _header(cells, mapping) for name, cells in sheets.items()}
    best = max(headers.values(), key=lambda header: header.score, default=Header())
    _check(best, mapping)
    # A sheet needs two known columns, because a cover may well have one cell that says "Summary".
    enough = Score(names_text=True, fields=min(best.score.fields, 2))
    chosen = [name for name in sheets if headers[name].score >= enough]

    def read() -> Iterator[Row]:
        for index, name in enumerate(chosen):
            for row in _rows(((cells, None) for cells in sheets[name]), headers[name]):
                place = f"sheet {quoted(name)}, {row.place}" if len(sheets) > 1 else row.place
                yield replace(row, place=place, sheet=name if index else None)

    total = sum(len(sheets[name]) - headers[name].number for name in chosen)
    notes = (f"sheet {quoted(name)} holds no tickets" for name in sheets if name not in chosen)
    return Rows("XLSX", read, total, list(notes))


def _header(rows: Iterable[Cells], mapping: Mapping[str, str]) -> Header:
    """Return the row that looks most like a header, or the first of several that do."""
    best = Header()
    for number, cells in enumerate(islice(rows, HEADER_WITHIN), 1):
        columns = tuple(str(cell).strip() for cell in cells[:MAX_COLUMNS])
        filled = list(filter(None, columns))
        # One cell is a header only at the top, as any text file can have a line "Error".
        if len(filled) > 1 or not best.columns:
            fields = match_columns(filled, mapping, {})
            score = Score(bool(TEXT_FIELDS & fields.keys()), len(fields), min(len(filled), 2))
            best = Header(number, columns, score) if score > best.score else best
    return best


def _check(header: Header, mapping: Mapping[str, str]) -> None:
    columns = list(filter(None, header.columns))
    if not columns:
        raise NoTicketsError("it has no rows")
    check_mapping(mapping, columns)
    if not header.score.names_text:
        raise no_text_error(columns)


def _split(file: File, delimiter: str) -> Iterator[tuple[Cells, str | None]]:
    """Yield each row's cells, or what is wrong with it.

    A stray quote swallows the lines after it. So a row that cannot be read gives back all but its
    first line, and a new reader goes on from there.
    """
    lines = file.lines()
    taken: list[str] = []
    given_back: list[str] = []
    restarts = 0

    def feed() -> Iterator[str]:
        size = 0
        while (line := given_back.pop() if given_back else next(lines, "")) != "":
            size = len(line or "") + (size if taken else 0)
            if line is None or size > MAX_RECORD:
                raise OverflowError
            taken.append(line)
            yield line

    def new_reader() -> Iterator[list[str]]:
        return csv.reader(feed(), delimiter=delimiter, skipinitialspace=True, strict=True)

    reader = new_reader()
    while True:
        taken.clear()
        try:
            yield next(reader), None
        except StopIteration:
            return
        except OverflowError:
            yield (), TOO_LONG
        except csv.Error:
            restarts += len(taken) > 1
            if restarts > MAX_RESTARTS:
                raise InputError(f"more than {MAX_RESTARTS} rows have unbalanced quotes") from None
            given_back += reversed(taken[1:])
            if delimiter == "\t":  # databases write TSV in which a quote is only a character
                yield taken[0].rstrip("\r\n").split("\t"), None
            else:
                yield (), "a quote is not closed, or has text after it"
        else:
            continue
        reader = new_reader()


def _rows(table: Iterable[tuple[Cells, str | None]], header: Header) -> Iterator[Row]:
    width = len(header.columns)
    places: dict[str, list[int]] = {}
    for index, name in enumerate(header.columns):
        places.setdefault(name, []).append(index)
    repeated = {name: indexes for name, indexes in places.items() if len(indexes) > 1}

    def record(cells: Cells) -> Record:
        cells = [*cells, *[""] * (width - len(cells))]
        lists = {name: [cells[index] for index in indexes] for name, indexes in repeated.items()}
        return dict(zip(header.columns, cells, strict=False)) | lists

    below = islice(table, header.number, None)
    for number, (cells, problem) in enumerate(below, header.number + 1):
        place, texts = f"row {number}", tuple(map(str.strip, map(str, cells)))
        if problem:
            yield Row(place, {}, problem)
        elif any(texts[width:]):
            yield Row(place, {}, f"it has {len(cells)} cells, and the header {width}")
        # Exports that were joined page by page repeat their header.
        elif any(texts) and texts[:width] != header.columns:
            yield Row(place, record(cells), is_footer=_is_footer(texts))


def _is_footer(texts: Sequence[str]) -> bool:
    first, *others = filter(None, texts)
    return bool(FOOTER.fullmatch(first)) and not any(char.isalpha() for t in others for char in t)
