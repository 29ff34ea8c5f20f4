"""From a file or a pipe to blocks of text, without ever blocking for long."""

import codecs
import io
import os
import select
import sys
import time
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain
from pathlib import Path
from typing import Any, BinaryIO

from ticketknn.errors import InputError
from ticketknn.text.controls import clean
from ticketknn.text.encodings import guess_encoding

BLOCK_BYTES = 1 << 18
LONGEST_LINE = 1 << 24
"""Characters beyond this are dropped."""
PATIENCE = 0.2
"""Seconds of silence after which an empty block is given, so that the caller can act."""
FILLING = 0.02
"""Seconds for which a block that has begun waits for more."""
HIGHEST_COMPRESSION = 600
"""A log of one line repeated shrinks about 350 times, and gzip's limit is 1,030."""

_GZIP = b"\x1f\x8b"
_CONTROLS = bytes(set(range(1, 32)) - set(b"\a\b\t\n\f\r\x1b"))
_PLAIN = bytes(range(32, 127)) + b"\t\n"


def open_log(path: str | os.PathLike[str], *, follow: bool = False) -> BinaryIO:
    """Open a file, or standard input for "-". Either may be compressed with gzip.

    A file that is followed has no end: reading waits for more, also after it has been rotated.
    """
    if path == "-":
        return sys.stdin.buffer
    try:
        if follow and Path(path).is_file() and Path(path).suffix != ".gz":
            return _Followed(Path(path))
        return Path(path).open("rb", buffering=BLOCK_BYTES)
    except OSError as error:
        raise InputError(f"Cannot read {clean(str(path))}: {error.strerror}.") from None


class _Followed(io.BufferedReader):
    """A file that is read as `tail -F` reads it, but from its start."""

    def __init__(self, path: Path) -> None:
        super().__init__(io.FileIO(path), BLOCK_BYTES)
        self._path = path

    def has_data(self, wait: float) -> bool:
        """Wait a moment for more. A file that was emptied or replaced is read from its start."""
        if self.peek():
            return True
        time.sleep(wait)
        with suppress(OSError):  # while a log is being rotated, its name may lead nowhere
            named = self._path.stat()
            if not (self.peek() or os.path.samestat(named, os.fstat(self.fileno()))):
                with self._path.open("rb") as successor:
                    os.dup2(successor.fileno(), self.fileno(), inheritable=False)
                self.raw.seek(0, os.SEEK_SET)
            elif os.fstat(self.fileno()).st_size < self.raw.tell():
                self.raw.seek(0, os.SEEK_SET)
        return bool(self.peek())


def read_text(stream: BinaryIO) -> Iterator[str]:
    """A stream's text in blocks, with an empty one for each moment of silence."""
    blocks = _read_bytes(stream)
    for first in blocks:
        if first:
            break
        yield ""
    else:
        return
    if wide := _wide_encoding(first):
        yield from map(codecs.getincrementaldecoder(wide)("replace").decode, chain([first], blocks))
        return
    if len(first) - len(first.translate(None, _CONTROLS)) > max(len(first.strip(b"\0")) / 30, 3):
        raise InputError("This is binary data, not a log. Of archives, only gzip is read.")
    decode = codecs.getincrementaldecoder("utf-8")("surrogateescape").decode
    yield from map(decode, chain([first], blocks))


def whole_lines(blocks: Iterable[str]) -> Iterator[str]:
    """Cut blocks at line ends, and clean them. Each block is empty or ends in a line feed."""
    unfinished: list[str] = []
    size = 0
    for block in blocks:
        end = max(block.rfind("\n"), block.rfind("\r", 0, -1)) + 1
        yield _tidy("".join([*unfinished, block[:end]])) if end else ""
        if end:
            unfinished, size = [], 0
        if size < LONGEST_LINE:
            unfinished += [block[end:]] if block else []
            size += len(block) - end
    if size:
        yield _tidy("".join([*unfinished, "\n"]))


def _tidy(text: str) -> str:
    if text.isascii() and not text.encode().translate(None, _PLAIN):
        return text
    try:
        text.encode()
    except UnicodeEncodeError:
        text = _decode_again(text.replace("\r\n", "\n").replace("\r", "\n"))
    return clean(text)


def _decode_again(text: str) -> str:
    """Guess the encoding of the lines that are not UTF-8, or of all lines if most are not.

    Several programs may write to one log, each in its own encoding.
    """
    lines = text.split("\n")
    foreign = {
        number: line.encode(errors="surrogateescape")
        for number, line in enumerate(lines)
        if not line.isascii()
    }
    broken = {n: data for n, data in foreign.items() if data.decode(errors="ignore") != lines[n]}
    redone = foreign if len(broken) > len(foreign) / 2 else broken
    encoding = guess_encoding(b"\n".join(redone.values())) or "utf-8"
    for number, data in redone.items():
        lines[number] = data.decode(encoding, "replace")
    return "\n".join(lines)


def _wide_encoding(start: bytes) -> str | None:
    """UTF-16 or UTF-32, if a byte order mark or many NULs show it. Both can pass for UTF-8."""
    sample = start[: min(len(start) // 4 * 4, 4096)]
    is_marked = sample.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    is_wide = is_marked or len(sample) / 4 < sample.strip(b"\0").count(0) < len(sample) * 0.8
    return guess_encoding(sample) if is_wide else None


def _read_bytes(stream: BinaryIO) -> Iterator[bytes]:
    reader = stream if isinstance(stream, io.BufferedReader) else io.BufferedReader(stream)  # type: ignore[type-var]
    while not _has_data(reader):
        yield b""
    if (head := reader.peek()).startswith(_GZIP):
        yield from _gunzip(reader, head)
        return
    moment = PATIENCE  # The format is learnt from the first block, so that gets longer to fill.
    while block := _read_block(reader, moment):
        yield block
        moment = FILLING
        while not _has_data(reader):
            yield b""


def _read_block(reader: "io.BufferedReader[Any]", moment: float) -> bytes:
    """A pipe holds less than a block, so it gets a moment to give more."""
    pieces, deadline = [reader.read1(BLOCK_BYTES)], time.monotonic() + moment
    while pieces[-1] and (room := BLOCK_BYTES - sum(map(len, pieces))) > 0:
        left = deadline - time.monotonic()
        if left <= 0 or not _has_data(reader, left):
            break
        pieces.append(reader.read1(room))
    return b"".join(pieces)


def _gunzip(reader: BinaryIO, head: bytes) -> Iterator[bytes]:
    import gzip
    import zlib

    try:
        sample = head[: 1 << 14]
        expanded = len(zlib.decompressobj(wbits=31).decompress(sample))
        if expanded > max(HIGHEST_COMPRESSION * len(sample), 1 << 20):
            raise InputError(
                f"This archive expands over {HIGHEST_COMPRESSION} times, which no log does. "
                "If it is one, pipe it through zcat."
            )
        archive = gzip.GzipFile(fileobj=reader)
        yield from iter(lambda: archive.read1(BLOCK_BYTES), b"")
    except (EOFError, gzip.BadGzipFile, zlib.error) as error:
        raise InputError(f"The gzip archive is damaged or cut short: {error}.") from None


def _has_data(reader: BinaryIO, wait: float = PATIENCE) -> bool:
    if isinstance(reader, _Followed):
        return reader.has_data(wait)
    try:
        return bool(select.select([reader], [], [], wait)[0])
    except (OSError, ValueError):  # not a file at all, or Windows, where only sockets can be asked
        return True
