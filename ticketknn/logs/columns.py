"""Read a log that has a header row: CSV, TSV and W3C access logs."""

import csv
from collections.abc import Collection, Iterable, Iterator
from itertools import chain

from ticketknn.logs.layouts import LogReader
from ticketknn.logs.parts import outline_of
from ticketknn.text.structured import meaning

LATEST_HEADER = 8
"""How many lines of titles and comments may stand above the header."""
LONGEST_ROW = 2000
"""How many lines a quoted cell may run over."""

_DELIMITERS = ",\t;|"
_W3C_HEADER = "#Fields:"
_BREAK = "\r"
"""Stands for a line break inside a cell. Cleaned text has none of its own."""


def rows_on_one_line(blocks: Iterable[str], reader: LogReader) -> Iterator[str]:
    """If the log is a table, tell the reader, and put each row on the line where it began."""
    blocks = iter(blocks)
    start = ""
    for start in blocks:
        if start:
            break
        yield ""
    lines = start.split("\n", LATEST_HEADER)
    for number, line in enumerate(lines[:-1], 1):
        if table := _Table.headed_by(line, reader.keys):
            reader.read_row = table.read_row
            yield "\n" * number
            yield from map(table.join_rows, chain(["\n".join(lines[number:])], blocks))
            yield table.unfinished
            return
    yield from chain([start], blocks)


class _Table:
    def __init__(self, columns: list[str], delimiter: str | None) -> None:
        self._columns = columns
        self._delimiter = delimiter
        """None stands for any white space, without quoting."""
        self._row: list[str] = []

    @classmethod
    def headed_by(cls, line: str, known_keys: Collection[str]) -> "_Table | None":
        if line.startswith(_W3C_HEADER):
            return cls(line.split()[1:], None)
        for delimiter in _DELIMITERS:
            columns = [cell.strip(' "') for cell in line[:4000].split(delimiter)]
            parts = {sense[0] for column in columns if (sense := meaning(column))}
            parts |= {"message", *columns} if set(columns) & set(known_keys) else set()
            has_values = any(name[:1].isdigit() or "=" in name or ":" in name for name in columns)
            is_log = len(parts) > 2 or (len(parts) == 2 and parts & {"message", "target"})
            if len(columns) > 1 and is_log and not has_values:
                return cls(columns, delimiter)
        return None

    def read_row(self, row: str) -> dict[str, str] | None:
        """A row's cells by the names of their columns, or None for a line that is no row."""
        cells = self._cells(row.split(_BREAK))
        if cells is None or (len(cells) == 1 and cells[0].strip()):
            return None
        if cells == self._columns or not any(map(str.strip, cells)):
            return {}
        return dict(zip(self._columns, map(str.strip, cells), strict=False))

    @property
    def unfinished(self) -> str:
        return "".join(f"{line}\n" for line in self._row)

    def join_rows(self, block: str) -> str:
        if not self._delimiter or not (self._row or '"' in block):
            return block
        return "".join(map(self._take, block.split("\n")[:-1]))

    def _take(self, line: str) -> str:
        if self._row and self._starts_like_open_row(line):
            text = self._add(self._row.pop() + '"') or self.unfinished
            self._row = []
            return text + self._add(line)
        return self._add(line) if self._row or line.count('"') % 2 else f"{line}\n"

    def _starts_like_open_row(self, line: str) -> bool:
        """Whether both start with a time and a delimiter, so that the open one was cut short."""
        starts = {x[:80].partition(self._delimiter or " ")[:2] for x in (self._row[0], line)}
        shapes = {(outline_of(cell), delimiter) for cell, delimiter in starts}
        return len(shapes) == 1 and "1:1" in shapes.pop()[0]

    def _add(self, line: str) -> str:
        self._row.append(line)
        is_open = (len(self._row) > 1 and '"' not in line) or self._cells(self._row) is None
        if is_open and len(self._row) < LONGEST_ROW:
            return ""
        text = self.unfinished if is_open else _BREAK.join(self._row) + "\n" * len(self._row)
        self._row = []
        return text

    def _cells(self, lines: list[str]) -> list[str] | None:
        """The cells of a row's lines, or None while a quoted cell is open."""
        if self._delimiter is None:
            return [] if lines[0].startswith("#") else lines[0].split()
        ended = (f"{line[: csv.field_size_limit() - 1]}\n" for line in [*lines, ""])
        try:
            reader = csv.reader(ended, delimiter=self._delimiter, skipinitialspace=True)
            cells = next(reader)
        except csv.Error:
            return [lines[0]]
        if reader.line_num > len(lines):
            return None
        last = len(self._columns) - 1  # an unquoted message may hold the delimiter
        return [*cells[:last], self._delimiter.join(cells[last:])] if cells[last:] else cells
