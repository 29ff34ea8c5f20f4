"""Find files, and open them as text that can be read more than once."""

import gzip
import io
import sys
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from datetime import UTC, datetime
from functools import cached_property, partial
from pathlib import Path
from typing import BinaryIO, cast

from ticketknn.errors import InputError
from ticketknn.importers.export import NoTicketsError
from ticketknn.text.encodings import guess_encoding

STDIN = Path("-")
MB = 1 << 20
MAX_PIPED = 512 * MB
MAX_RECORD = 16 * MB
TOO_LONG = f"it is longer than {MAX_RECORD // MB} MB"
MAX_EXPANSION = 100
"""Real exports compress about tenfold, so a file that expands more than this is refused."""
ALWAYS_EXPANDED = 16 * MB
GZIP_MAGIC = b"\x1f\x8b"


def find_files(path: Path) -> list[Path]:
    """Return the file at a path, or all the visible files under a folder."""
    if path != STDIN and path.is_dir():
        return list(_files_under(path))
    if path != STDIN and not path.exists():
        raise InputError("no such file or folder")
    return [path]


def _files_under(folder: Path) -> Iterator[Path]:
    with _reading():
        entries = sorted(folder.iterdir())
    for entry in entries:
        # "~$" marks the lock file that Excel keeps beside an open workbook.
        if entry.name.startswith((".", "~$")):
            continue
        if entry.is_file():
            yield entry
        elif entry.is_dir() and not entry.is_symlink():
            yield from _files_under(entry)


def modified(path: Path) -> datetime:
    """When a file was last written. A pipe, or a file that is missing, counts as written now."""
    now = datetime.now(UTC)
    if path == STDIN or not path.is_file():
        return now
    return min(now, datetime.fromtimestamp(max(path.stat().st_mtime, 0), UTC))


def check_expansion(packed: int, expanded: int) -> None:
    if expanded > max(ALWAYS_EXPANDED, packed * MAX_EXPANSION):
        raise InputError(
            f"it expands to more than {MAX_EXPANSION} times its size, which no real export does"
        )


class File:
    """A file or a pipe, gzipped or not.

    A pipe is kept in memory and never written to disk, because its text is not redacted yet.
    """

    def __init__(self, path: Path) -> None:
        self.path = path
        self.name = Path(path.name.removesuffix(".gz"))
        self.size = 0
        self.line_count = 0
        self.head = b""
        self._sample = b""
        with _reading():
            self.modified = modified(path)
            self._piped = None if path != STDIN and path.is_file() else _read_pipe(path)
            self._survey(path.stat().st_size if self._piped is None else len(self._piped))

    @property
    def is_piped(self) -> bool:
        return self._piped is not None

    @cached_property
    def encoding(self) -> str:
        if not (encoding := guess_encoding(self._sample or self.head)):
            raise NoTicketsError("it is binary data, not text")
        return encoding

    @contextmanager
    def open(self) -> Iterator[BinaryIO]:
        with (
            _reading(),
            self.path.open("rb") if self._piped is None else io.BytesIO(self._piped) as raw,
        ):
            packed = raw.read(len(GZIP_MAGIC)) == GZIP_MAGIC
            raw.seek(0)
            yield cast(BinaryIO, gzip.GzipFile(fileobj=raw)) if packed else raw

    def read_text(self, limit: int) -> str:
        """Read up to `limit` characters, with every kind of line ending as a newline."""
        with self.open() as stream, io.TextIOWrapper(stream, self.encoding, "replace") as text:
            return text.read(limit)

    def lines(self) -> Iterator[str | None]:
        """Yield each line with its own ending, or None for one that is too long to hold."""
        with self.open() as stream, io.TextIOWrapper(stream, self.encoding, "replace", "") as text:
            while line := text.readline(MAX_RECORD):
                whole = len(line) < MAX_RECORD
                while len(line) == MAX_RECORD and not line.endswith(("\n", "\r")):
                    line = text.readline(MAX_RECORD)
                # Files joined with `cat` have a byte-order mark at each seam.
                yield line.removeprefix("\ufeff") if whole else None

    def _survey(self, packed_size: int) -> None:
        """Read the file once, for its size, its lines and a sample that shows its encoding."""
        with self.open() as stream:
            for chunk in iter(partial(stream.read, MB), b""):
                self.head = self.head or chunk
                self.size += len(chunk)
                self.line_count += chunk.count(b"\n")
                check_expansion(packed_size, self.size)
                # Only text beyond ASCII shows the encoding, and it may come late in the file.
                if not self._sample and not chunk.isascii():
                    self._sample = _encoding_sample(chunk)


def _encoding_sample(chunk: bytes) -> bytes:
    """Return the lines of a chunk that have something to say about its encoding."""
    if b"\0" in chunk:  # the lines of UTF-16 do not end at a newline byte
        return chunk
    lines = [line for line in io.BytesIO(chunk) if not line.isascii()]
    # One damaged line must not turn the rest of a UTF-8 file into another encoding.
    intact = [line for line in lines if line.decode(errors="ignore").encode() == line]
    return b"".join(intact if 2 * len(intact) > len(lines) else lines)


def _read_pipe(path: Path) -> bytes:
    data = io.BytesIO()
    with nullcontext(sys.stdin.buffer) if path == STDIN else path.open("rb") as pipe:
        while chunk := pipe.read(MB):
            data.write(chunk)
            if data.tell() > MAX_PIPED:
                raise InputError(f"more than {MAX_PIPED // MB} MB was piped; import it from a file")
    return data.getvalue()


@contextmanager
def _reading() -> Iterator[None]:
    try:
        yield
    except (gzip.BadGzipFile, zlib.error, EOFError) as error:
        raise InputError("the gzip data is damaged or cut short") from error
    except UnicodeError as error:
        raise InputError("its text encoding is damaged; save it as UTF-8") from error
    except OSError as error:
        raise InputError(f"cannot read {error.filename or 'it'}: {error.strerror}") from error
