"""Find the header of an unknown format from what a sample of its lines share.

Lines are cut into cells, and a column is of a sort if nine lines in ten agree. Nothing is taken
for a header without evidence: a column of times or of levels, or known headers behind it.
"""

import re
from collections import Counter
from collections.abc import Sequence
from typing import Literal, NamedTuple

from ticketknn.text.failures import reads_like_failure
from ticketknn.text.frames import read_frame
from ticketknn.text.headers import SERVICE
from ticketknn.text.levels import LEVEL_WORDS
from ticketknn.text.line import Line
from ticketknn.text.reader import read_line
from ticketknn.text.regex import Regex
from ticketknn.text.services import service_name
from ticketknn.text.times import CLOCK, EPOCH_TIME, NAMED_TIME, NUMERIC_TIME

AGREEMENT = 0.9
"""What holds for this share of a sample is taken to hold for the log."""
LEAST_SHARE = 0.25
"""A format needs only this share of a sample, since formats mix and traces have no header."""
MOST_COLUMNS = 12
DELIMITERS = ("\t", "|", ";", "~", "^", "#", "::", ",", " ")

_TIME = rf"(?:{NUMERIC_TIME}|{NAMED_TIME}|(?=\d\d:\d\d:\d\d){CLOCK}|{EPOCH_TIME})(?!\d)"
_PROSE = frozenset({"a", "at", "by", "for", "from", "in", "is", "of", "on", "since", "the", "to"})
_USUAL_STATUSES = frozenset(map(str, (*range(200, 207), *range(301, 309), *range(400, 505))))
_AROUND = " []()<>:,"

TIME_CELL = Regex(rf"[\[(]?{_TIME}[\])]?[,:]?", example="[2027-01-02 03:04:05]")
PLAIN_WORD = Regex(r"(?<![\w./-])[A-Za-z]{2,}+(?![\w./-])|[^\x00-~]{2}", example="lost")
BRACKETED = Regex(r"\[[^\[\]]{0,200}+\]", example="[pool 1]")
MARK = Regex(r"[^A-Za-z\s]", example="cart-1")

Sort = Literal["time", "level", "status", "id", "word"]


class Layout(NamedTuple):
    """A learnt header. Its groups are named as those in `text.formats.FORMATS` are."""

    regex: re.Pattern[str]
    wraps: bool
    """Whether something other than the application adds it, to each line of a trace too."""


class _Row(NamedTuple):
    cells: list[str]
    rests: list[str]
    """What is left of the line without its first 0, 1, 2... cells."""


def learn_layout(texts: Sequence[str]) -> Layout | None:
    """The header that enough of the lines share, if the usual reader does not know it."""
    enough = max(LEAST_SHARE * len(texts), 2)
    for delimiter in DELIMITERS:
        rows = [row for text in texts if delimiter in text and (row := _split(text, delimiter))]
        if len(rows) < enough:
            continue
        anchors = Counter(filter(None, map(_anchor, rows)))
        anchor = max(anchors, key=anchors.__getitem__, default=None)
        if anchor and anchors[anchor] >= enough:
            anchored = [row for row in rows if _anchor(row) == anchor]
            table = _Columns(anchored, delimiter, len(texts))
            if layout := table.before_time() or table.up_to_message():
                return layout
        is_on_every_line = len(rows) >= max(AGREEMENT * len(texts), 3)
        is_padded = delimiter != " " and all(f" {delimiter} " in row.rests[0] for row in rows)
        may_be_prefix = is_on_every_line and not is_padded  # " | " is left to the space
        if may_be_prefix and (
            layout := _Columns(rows, delimiter, len(texts)).before_hidden_headers()
        ):
            return layout
    return None


def _cell(delimiter: str) -> str:
    """An expression for any cell, as `_split` cuts them."""
    if delimiter == " ":
        return rf"(?>{TIME_CELL.source}(?!\S)|\[[^\[\]]{{0,200}}+\]\S*+|\S++)"
    sign = re.escape(delimiter)
    return rf"(?> *{TIME_CELL.source} *(?={sign})|[^{re.escape(delimiter[0])}]{{0,300}}+)"


def _gap(delimiter: str) -> str:
    return r"\s++" if delimiter == " " else re.escape(delimiter)


def _split(text: str, delimiter: str) -> _Row | None:
    """A time is one cell, and so is anything in brackets between spaces."""
    row = _Row([], [text])
    while len(row.cells) < MOST_COLUMNS and (rest := row.rests[-1]):
        whole = TIME_CELL.match(rest) or (BRACKETED.match(rest) if delimiter == " " else None)
        start = len(whole[0].rstrip(",:")) if whole else 0
        tail = rest[start:].replace("\t", " ") if delimiter == " " else rest[start:]
        end = start + len(tail.partition(delimiter)[0])
        after = rest[end + len(delimiter) :]
        if delimiter == " " and not end:  # an indented line
            return None
        row.cells.append(rest[:end].strip())
        row.rests.append(after.lstrip() if delimiter == " " else after)
    return row if len(row.cells) > 1 else None


def _sort(cell: str) -> Sort:
    word = cell.strip(_AROUND)
    if word.lower() in LEVEL_WORDS or word in ("D", "I", "W", "E", "F"):
        return "level"
    if cell in _USUAL_STATUSES:
        return "status"
    if MARK.search(cell) or not cell:
        return "time" if TIME_CELL.fullmatch(cell) else "id"
    return "word"


def _anchor(row: _Row) -> tuple[int, Sort] | None:
    """The first cell that starts with a time, or else the first level."""
    for number, cell in enumerate(row.cells):
        if TIME_CELL.match(cell):
            return number, "time"
    levels = (n for n, cell in enumerate(row.cells) if _sort(cell) == "level" and cell.isupper())
    return next(((number, "level") for number in levels), None)


def _is_known(line: Line) -> bool:
    return bool(line.level or line.source or (line.headed and line.status))


class _Columns:
    """Lines that may have one format, cut at one delimiter."""

    def __init__(self, rows: list[_Row], delimiter: str, sample_size: int) -> None:
        self._rows = rows
        self._delimiter = delimiter
        self._is_on_every_line = len(rows) >= AGREEMENT * sample_size
        self._sorts: list[Sort] = []
        while self._is_most(len(self._column(len(self._sorts)))):
            self._sorts.append(self._column_sort(len(self._sorts)))

    def before_time(self) -> Layout | None:
        """A prefix such as a CI job's name, after which each line has its time."""
        for width in range(1, len(self._sorts)):
            if self._is_prose(width):
                break
            if self._is_most(sum(bool(TIME_CELL.match(cell)) for cell in self._column(width))):
                lines = [
                    read_line(row.rests[width]) for row in self._rows[:40] if row.rests[width:]
                ]
                is_cell = self._sorts[width] == "time" and "level" in self._sorts[width:]
                wraps = sum(_is_known(x) or bool(x.stamp and not x.headed) for x in lines)
                if wraps >= AGREEMENT * len(lines) and (not is_cell or lines[0].level):
                    return self._prefix(width, rf"(?={TIME_CELL.source})")
        return None

    def before_hidden_headers(self) -> Layout | None:
        """A prefix such as a stream's name, which hides the headers or the traces of some lines."""
        # If every line has the same first cell, one revealed header is evidence enough.
        is_alike = len(set(self._column(0))) == 1 and self._sorts[:1] == ["id"]
        best, most = 0, self._revealed(0) + (0 if is_alike else max(len(self._rows) / 20, 1.5))
        for width in range(1, min(len(self._sorts), 4) + 1):
            is_word = self._sorts[width - 1] == "word"
            if self._is_prose(width) or (is_word and not self._is_steady(width - 1)):
                break
            if self._sorts[width - 1] in ("level", "status"):
                break
            is_sign = not any(map(str.isalnum, self._column(width - 1)[0]))  # such as "::"
            revealed = self._revealed(width)
            if revealed > most or (is_sign and best and revealed == most):
                best, most = width, revealed
        return self._prefix(best, "", is_strict=True) if best else None

    def up_to_message(self) -> Layout | None:
        """Columns of any order, among them a time or a level."""
        sorts = self._sorts
        named: dict[int, str] = {
            sorts.index(sort): sort for sort in ("time", "level") if sort in sorts
        }
        if not named:
            return None
        message = max(named) + 1
        if self._delimiter != " ":
            message = max(range(len(sorts)), key=lambda n: (n not in named, self._words(n), n))
            if "status" in sorts and sorts.index("status") != message:
                named[sorts.index("status")] = "status"
        elif message >= len(sorts) or self._is_prose(message) or not max(named):
            return None
        if "level" not in sorts and self._delimiter in (" ", ",") and not self._is_varied(message):
            return None
        names = dict(named)
        for number in range(message):
            is_named = all(SERVICE.fullmatch(x) and x[:3].isalpha() for x in self._bare(number))
            if is_named and number not in named:
                names[number] = "service"
                break
        width = max(message, max(named) + 1)
        if message < width:
            names[message] = "message"
        cells = (self._group(names.get(number)) for number in range(width))
        gap = _gap(self._delimiter)
        ending = f"(?:{gap}|$) *" if message < width else f"{gap} *"
        return Layout(re.compile(gap.join(cells) + ending, re.ASCII), wraps=False)

    def _group(self, name: str | None) -> str:
        """An expression for one cell, which captures it under the name if there is one."""
        inside = {
            "time": _TIME,
            "level": r"[^\x00-@\[-`{-~]{1,20}+",  # letters of any script
            "status": r"\d{3}|-",
            "service": r"[^\s\[\]()<>:,|;~^#]{1,80}+",
        }.get(name or "")
        if inside:
            pad = "" if self._delimiter == " " else " *"
            return rf"{pad}[\[(<]? ?(?P<{name}>{inside})(?: *[\])>])?[,:]??{pad}"
        return f"(?P<{name}>{_cell(self._delimiter)})" if name else _cell(self._delimiter)

    def _prefix(self, width: int, following: str, *, is_strict: bool = False) -> Layout:
        """A prefix ends after one delimiter, so that a trace keeps its indentation."""
        cells = [self._like(n) if is_strict else _cell(self._delimiter) for n in range(width)]
        if self._sorts[0] == "time":
            cells[0] = self._group("time")
        steady = [n for n in range(width) if self._sorts[n] != "time" and self._is_steady(n)]
        for number in steady:
            if all(service_name(x) != x and SERVICE.fullmatch(x) for x in self._bare(number)):
                cells[number] = rf"(?=\[?(?P<service>[\w-]{{1,99}}+)){cells[number]}"
                break
        if steady and self._is_on_every_line:
            last = next(number for number in steady if number + 1 not in steady)
            cells[steady[0]] = f"(?P<source>{cells[steady[0]]}"
            cells[last] += ")"
        gap = _gap(self._delimiter)
        ending = gap + following if following else f"(?:{re.escape(self._delimiter)}|$)"
        return Layout(re.compile(gap.join(cells) + ending, re.ASCII), wraps=True)

    def _like(self, number: int) -> str:
        """An expression for a cell that has what all of its column's cells have."""
        cells = set(self._column(number))
        if self._sorts[number] == "word":
            return f"(?:{'|'.join(map(re.escape, sorted(cells)))})"
        inside = rf"[^{re.escape(self._delimiter[0])}]{{0,300}}?"
        usual = Counter(sign for cell in self._column(number) for sign in signs_in(cell))
        signs = (sign for sign, count in usual.items() if self._is_most(count))
        return "".join(f"(?={inside}{sign})" for sign in sorted(signs)) + _cell(self._delimiter)

    def _is_most(self, rows: int) -> bool:
        return rows >= AGREEMENT * len(self._rows)

    def _column(self, number: int) -> list[str]:
        return [row.cells[number] for row in self._rows if number < len(row.cells)]

    def _bare(self, number: int) -> set[str]:
        return {cell.strip(_AROUND) for cell in self._column(number)}

    def _column_sort(self, number: int) -> Sort:
        cells = self._column(number)
        counts, enough = Counter(map(_sort, cells)), AGREEMENT * len(cells)
        in_capitals = sum(cell.isupper() and _sort(cell) == "word" for cell in cells)
        if counts["level"] > len(cells) / 2 and counts["level"] + in_capitals >= enough:
            return "level"
        sort, count = counts.most_common(1)[0]
        if count >= enough:
            return sort
        return "id" if counts["word"] <= len(cells) - enough else "word"

    def _words(self, number: int) -> int:
        return sum(len(PLAIN_WORD.compiled.findall(cell)) for cell in self._column(number))

    def _is_steady(self, number: int) -> bool:
        """Whether a column names a line's writer, and so repeats."""
        return len(set(self._column(number))) <= len(self._rows) / 2

    def _is_varied(self, number: int) -> bool:
        """Whether a column starts different messages. One message repeated shows no header."""
        return len({cell.partition(" ")[0] for cell in self._column(number)}) > 2

    def _is_prose(self, width: int) -> bool:
        """Whether the first columns read like the start of a message."""
        columns = [self._column(n) for n in range(width) if self._sorts[n] == "word"]
        if self._delimiter in (" ", ","):
            in_lower_case = sum(not cells[0].isupper() for cells in columns)
            words = [word for cells in columns for cell in cells for word in cell.split()]
            if in_lower_case > 2 or not _PROSE.isdisjoint(words):
                return True
        return any(sum(map(reads_like_failure, cells)) > len(cells) / 2 for cells in columns)

    def _revealed(self, width: int) -> int:
        """How many lines show a header or a frame once their first cells are taken off."""
        lines = (read_line(row.rests[width]) for row in self._rows if width < len(row.rests))
        return sum(bool(x.level or (x.headed and x.stamp) or read_frame(x.message)) for x in lines)


def signs_in(cell: str) -> set[str]:
    """An expression for each digit and punctuation mark in a cell."""
    return {r"\d" if sign.isdigit() else re.escape(sign) for sign in MARK.compiled.findall(cell)}
