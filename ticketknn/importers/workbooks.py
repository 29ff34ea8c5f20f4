"""Load a workbook's cells, once it is known that they fit in memory."""

import io
import re
import zipfile
import zlib
from typing import Any

from ticketknn.errors import InputError
from ticketknn.importers.export import NoTicketsError
from ticketknn.importers.files import MB, File, check_expansion

MAX_CELLS = 30_000_000
MAX_WORKBOOK = 512 * MB
ZIP_MAGIC, XLS_MAGIC = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
ARCHIVE_ERRORS = (zipfile.BadZipFile, zlib.error, ValueError, RuntimeError, EOFError, OSError)

# <c r="AB12" t="s">; not <c r="AB12" s="3"/>, which only has a style
CELL_ADDRESS = re.compile(rb"""\sr=["']([A-Za-z]{1,9})(\d{1,12})["'][^<>]{0,200}+(?<!/)>""")
# <c r="A1" t="s"><v>17</v>
SHARED_STRING = re.compile(rb"""\st=["']s["'][^<>]{0,200}+>\s{0,99}<v>(\d{1,12})<""")


def is_workbook(file: File) -> bool:
    return file.head.startswith((ZIP_MAGIC, XLS_MAGIC))


def load_sheets(file: File) -> dict[str, list[list[Any]]]:
    import pandas as pd
    from python_calamine import CalamineError

    _check_limit(file.size, MAX_WORKBOOK, "bytes")
    with file.open() as stream:
        data = io.BytesIO(stream.read())
    try:
        if file.head.startswith(ZIP_MAGIC):
            _check_size(zipfile.ZipFile(data), file.size)
        data.seek(0)
        frames = pd.read_excel(
            data, sheet_name=None, header=None, dtype=object, na_filter=False, engine="calamine"
        )
    except (CalamineError, *ARCHIVE_ERRORS) as error:
        raise InputError("the workbook is damaged, or protected by a password") from error
    return {name: frame.to_numpy().tolist() for name, frame in frames.items() if not frame.empty}


def _check_size(archive: zipfile.ZipFile, packed: int) -> None:
    if "xl/workbook.xml" not in archive.namelist():
        raise NoTicketsError("it is a zip archive and not an XLSX workbook")
    expanded = sum(member.file_size for member in archive.infolist())
    check_expansion(packed, expanded)
    _check_limit(expanded, MAX_WORKBOOK, "bytes")

    # A sheet is loaded as a full grid, so one far-off cell can take all memory. So can one long
    # string, which is stored once and copied into every cell that refers to it.
    parts = {name: archive.read(name) for name in archive.namelist()}
    lengths = [len(item) for item in parts.get("xl/sharedStrings.xml", b"").split(b"</si>")]
    indexes = (int(cell[1]) for xml in parts.values() for cell in SHARED_STRING.finditer(xml))
    _check_limit(sum(lengths[i] for i in indexes if i < len(lengths)), MAX_WORKBOOK, "bytes")
    _check_limit(sum(map(_grid_size, parts.values())), MAX_CELLS, "cells")


def _check_limit(size: int, limit: int, unit: str) -> None:
    if size > limit:
        raise InputError(f"the workbook expands to more than {limit:,} {unit}; save it as CSV")


def _grid_size(xml: bytes) -> int:
    columns, height = {b"A"}, 0
    for address in CELL_ADDRESS.finditer(xml):
        columns.add(address[1])
        height = max(height, int(address[2]))
    return max(map(_column_number, columns)) * height


def _column_number(letters: bytes) -> int:
    return sum((letter - 64) * 26**place for place, letter in enumerate(reversed(letters.upper())))
