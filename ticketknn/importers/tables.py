"""Delimited text and workbooks as records, wherever the header is and whatever parts the cells."""

import csv
import io
import re
import zipfile
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import islice
from typing import Any

from ticketknn.errors import InputError
from ticketknn.importers.export import NoTicketsError, Record, Row, Rows, quoted
from ticketknn.importers.fields import TEXT_FIELDS, match_columns
from ticketknn.importers.files import MAX_RECORD, MB, File, check_expansion

Cells = Sequence[Any]

DELIMITERS = {",": "CSV", ";": "CSV", "\t": "TSV", "|": "CSV"}
HEADER_WITHIN = 50
"""How many rows may come before the header."""
MAX_COLUMNS = 16_384
MAX_CELLS = 30_000_000
MAX_WORKBOOK = 1024 * MB
MAX_RESTARTS = 100
"""How often to go back over the lines that a stray quote swallowed. Each time can cost a pass."""
ZIP_MAGIC, XLS_MAGIC = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"

# <c r="AB12" t="s">
CELL_ADDRESS = re.compile(rb"""\sr=["']([A-Za-z]{0,9})(\d{1,12})["']""")


def is_workbook(file: File) -> bool:
    return file.head.startswith((ZIP_MAGIC, XLS_MAGIC))


def read_delimited(file: File, mapping: Mapping[str, str]) -> Rows:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_RECORD))
    head = file.read_text(MB).replace("\0", "")
    delimiter = max(
        DELIMITERS, key=lambda d: _header(csv.reader(io.StringIO(head), delimiter=d), mapping)[0]
    )

    def read() -> Iterator[Row]:
        _, start = _header((cells for cells, _ in _split(file, delimiter)), mapping)
        return _rows(_split(file, delimiter), start)

    return Rows(DELIMITERS[delimiter], read)


def read_workbook(file: File, mapping: Mapping[str, str]) -> Rows:
    sheets = _load_sheets(file)
    headers = {name: _header(cells, mapping) for name, cells in sheets.items()}
    # A sheet of totals or a cover may well have one cell that says "Summary".
    best = max(((score[0], min(score[1], 2)) for score, _ in headers.values()), default=())
    chosen = [name for name, (score, _) in headers.items() if score[:2] >= best]

    def read() -> Iterator[Row]:
        for index, name in enumerate(chosen):
            for row in _rows(((cells, None) for cells in sheets[name]), headers[name][1]):
                place = f"sheet {quoted(name)}, {row.place}" if len(sheets) > 1 else row.place
                yield Row(place, row.record, row.problem, name if index else None)

    notes = (f"sheet {quoted(name)} holds no tickets" for name in sheets if name not in chosen)
    return Rows("XLSX", read, sum(len(sheets[name]) - 1 for name in chosen), tuple(notes))


def _header(rows: Iterable[Cells], mapping: Mapping[str, str]) -> tuple[tuple[int, ...], int]:
    """How much the likeliest row looks like a header, and its index."""
    best: tuple[tuple[int, ...], int] = ((0, 0, 0), 0)
    for index, cells in enumerate(islice(rows, HEADER_WITHIN)):
        filled = [name for cell in cells[:MAX_COLUMNS] if (name := str(cell).strip())]
        fields = match_columns(filled, mapping, {})
        score = (bool(TEXT_FIELDS & fields.keys()), len(fields), min(len(filled), 2))
        if score > best[0]:
            best = score, index
    return best


def _split(file: File, delimiter: str) -> Iterator[tuple[Cells, str | None]]:
    """Each row's cells, or what is wrong with it."""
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

    reader = csv.reader(feed(), delimiter=delimiter, strict=True)
    while True:
        taken.clear()
        try:
            yield next(reader), None
        except StopIteration:
            return
        except OverflowError:
            yield (), f"it is longer than {MAX_RECORD // MB} MB"
        except csv.Error:
            if (restarts := restarts + 1) > MAX_RESTARTS:
                raise InputError(f"more than {MAX_RESTARTS} rows have unbalanced quotes") from None
            given_back += reversed(taken[1:])
            yield (), "a quote is not closed, or has text after it"
        else:
            continue
        reader = csv.reader(feed(), delimiter=delimiter, strict=True)


def _rows(table: Iterable[tuple[Cells, str | None]], start: int) -> Iterator[Row]:
    header: list[str] = []
    for number, (cells, problem) in enumerate(islice(table, start, None), start + 1):
        place = f"row {number}"
        if problem:
            yield Row(place, {}, problem)
        elif not header:
            header = [str(cell).strip() for cell in cells[:MAX_COLUMNS]]
        elif any(str(cell).strip() for cell in cells[len(header) :]):
            yield Row(place, {}, f"it has {len(cells)} cells, and the header {len(header)}")
        elif any(str(cell).strip() for cell in cells) and not _repeats(header, cells):
            yield Row(place, _record(header, cells))


def _repeats(header: list[str], cells: Cells) -> bool:
    """Whether this is the header again, as in exports that were joined page by page."""
    return all(str(cell).strip() == name for cell, name in zip(cells, header, strict=False))


def _record(header: list[str], cells: Cells) -> Record:
    record: Record = {}
    for index, name in enumerate(header):
        cell = cells[index] if index < len(cells) else ""
        if name not in record:
            record[name] = cell
        elif isinstance(record[name], list):
            record[name].append(cell)
        else:
            record[name] = [record[name], cell]
    return record


def _load_sheets(file: File) -> dict[str, list[list[Any]]]:
    import pandas as pd
    from python_calamine import CalamineError

    if file.size > MAX_WORKBOOK:
        raise InputError(f"the workbook is larger than {MAX_WORKBOOK // MB} MB; save it as CSV")
    with file.open() as stream:
        data = io.BytesIO(stream.read())
    try:
        if file.head.startswith(ZIP_MAGIC):
            _check_size(zipfile.ZipFile(data), file.size)
        data.seek(0)
        frames = pd.read_excel(
            data, sheet_name=None, header=None, dtype=object, na_filter=False, engine="calamine"
        )
    except (zipfile.BadZipFile, CalamineError, ValueError, RuntimeError, EOFError) as error:
        raise InputError("the workbook is damaged, or protected by a password") from error
    return {name: frame.to_numpy().tolist() for name, frame in frames.items() if not frame.empty}


def _check_size(archive: zipfile.ZipFile, packed: int) -> None:
    """A sheet is loaded as a full grid, so one far-off cell would take all memory."""
    if "xl/workbook.xml" not in archive.namelist():
        raise NoTicketsError("it is a zip archive and not an XLSX workbook")
    expanded = sum(member.file_size for member in archive.infolist())
    check_expansion(packed, expanded)
    cells = 0
    for name in archive.namelist():
        width = height = 0
        with archive.open(name) as member:
            tail = b""
            while chunk := member.read(MB):
                addresses = CELL_ADDRESS.findall(tail + chunk)
                width = max([width, *map(_column_number, {column for column, _ in addresses})])
                height = max([height, *(int(row) for column, row in addresses if column)])
                tail = chunk[-32:]
        cells += width * height
    if cells > MAX_CELLS or expanded > MAX_WORKBOOK:
        raise InputError(f"the workbook spans more than {MAX_CELLS:,} cells; save it as CSV")


def _column_number(letters: bytes) -> int:
    return sum((letter - 64) * 26**place for place, letter in enumerate(reversed(letters.upper())))
