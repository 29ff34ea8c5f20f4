"""Rewrite JSON that is not one record a line as JSON Lines: arrays and indented records."""

import json
from collections.abc import Iterable, Iterator
from itertools import chain

from ticketknn.logs.replies import unpack
from ticketknn.text.regex import Regex
from ticketknn.text.structured import read_record

LARGEST_RECORD = 1 << 24
LARGEST_INSIDE_A_LOG = 1 << 16

_REMARK = r"(?:```|//).{0,200}+"
"""A code fence or a comment, as around JSON that was pasted from a chat."""
DOCUMENT_START = Regex(
    rf"(?:{_REMARK})?" r'\s*+(?:\[\s*+)?(?:\{\s*+(?:"|$)|$)', example='[{"msg": "a"}]'
)
BETWEEN_RECORDS = Regex(rf"(?:{_REMARK}|[\s,\]]|\[(?=\s*+(?:\{{|$)))*+", example=",\n")
WHOLE_LINE = Regex(r"\s*+\{.*\}\r?\n", example='{"msg": "a"}\n')
RECORD_OVER_LINES = Regex(r'\n\{(?: ?".*+(?<=,))?(?=\n)', example='\n{"msg": "a",\n')

_decode = json.JSONDecoder().raw_decode


def as_json_lines(blocks: Iterable[str]) -> Iterator[str]:
    """Put each record of a JSON document on the line where it began. Other text passes as it is."""
    blocks = iter(blocks)
    for block in blocks:
        text = block.removeprefix("\ufeff")
        if not block.strip():
            yield block
        elif DOCUMENT_START.match(text) and not WHOLE_LINE.match(text):
            yield from _Document().convert(chain([text], blocks))
        else:
            yield from chain([block], blocks)


class _Document:
    """Takes records off the front of a document. Once that is no JSON, the rest passes as it is."""

    def __init__(self) -> None:
        self._text = ""
        self._is_json = True
        self._in_line = False
        """Whether a record stands on the current line, so that the next needs a new one."""

    def convert(self, blocks: Iterator[str]) -> Iterator[str]:
        tried = 0
        for block in blocks:
            self._text += block
            if self._is_json and block and len(self._text) < 2 * tried:
                continue  # a huge record is not parsed from its start for every block
            yield "".join(self._take_lines())
            tried = len(self._text)
        yield "".join(self._take_lines())
        yield "\n" * (self._in_line and bool(self._text)) + self._text

    def _take_lines(self) -> Iterator[str]:
        text, position = self._text, 0
        while self._is_json:
            between = BETWEEN_RECORDS.match(text, position)
            start = between.end() if between else position
            breaks = text.count("\n", position, start)
            yield "\n" * breaks
            self._in_line &= not breaks
            if (position := self._end_of_record(start)) == start:
                break
            record = text[start:position]
            yield "\n" * self._in_line + record.replace("\r", "").replace("\n", " ")
            yield "\n" * record.count("\n")
            self._in_line = "\n" not in record
        self._text = text[position:]
        if not self._is_json:
            yield "\n" * self._in_line + self._text
            self._text, self._in_line = "", False

    def _end_of_record(self, start: int) -> int:
        """Where the record ends, or `start` if it is not whole yet or is none."""
        text = self._text
        try:
            if text[start : start + 1] in "{":
                return _decode(text, start)[1]
        except json.JSONDecodeError as error:
            if text.find("\n", error.pos) < 0 and len(text) - start < LARGEST_RECORD:
                return start
        except (RecursionError, ValueError):
            pass
        self._is_json = False
        return start


def records_on_one_line(blocks: Iterable[str]) -> Iterator[str]:
    """Put on one line each record with a level that fills several in the middle of a log."""
    held = ""
    for block in blocks:
        text, held, position = held + block, "", 0
        pieces: list[str] = []
        starts = RECORD_OVER_LINES.finditer(f"\n{text}") if "{" in text else ()
        for start in (match.start() for match in starts):
            if start < position:
                continue
            rest = text[start : start + LARGEST_INSIDE_A_LOG]
            try:
                document, end = _decode(rest)
            except (RecursionError, ValueError) as error:
                is_cut = getattr(error, "pos", 0) == len(rest) < LARGEST_INSIDE_A_LOG
                if is_cut and block:
                    text, held = text[:start], rest
                    break
                continue
            lines = filter(None, map(read_record, (document, *unpack(document))))
            if rest[end : end + 1] == "\n" and any(line.level for line in lines):
                record = rest[:end]
                pieces += text[position:start], record.replace("\n", " "), "\n" * record.count("\n")
                position = start + end
        yield "".join([*pieces, text[position:]])
    yield held
