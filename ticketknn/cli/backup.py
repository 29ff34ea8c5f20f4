"""`ticketknn export`."""

import io
import os
import tempfile
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import IO

import click

from ticketknn.cli.options import db_option, open_history, warn
from ticketknn.errors import InputError


@click.command("export")
@click.option(
    "--format",
    "form",
    type=click.Choice(["jsonl", "csv"]),
    help="Default: by the file's name, else jsonl.",
)
@click.option(
    "-o",
    "--output",
    type=click.Path(dir_okay=False, allow_dash=True, path_type=Path),
    help="Default: standard output.",
)
@db_option
def export_command(form: str | None, output: Path | None, db: str | None) -> None:
    """Write a backup as JSON Lines or CSV.

    It holds every ticket and all that the team recorded, and import reads it back whole.

    \b
    Example:
      ticketknn export -o backup.jsonl
    """
    from ticketknn.backups import write_csv, write_jsonl

    output = None if output == Path("-") else output
    is_csv = form == "csv" or (not form and output and output.suffix.lower() == ".csv")
    with open_history(db) as history:
        if not history.info().counts:
            empty = f"The history {history.store.name} is empty."
            if output and output.is_file() and output.stat().st_size:  # --db may be mistyped
                raise InputError(f"{empty} {output} was left as it is.")
            warn(empty)
        if output and output.resolve() == Path(history.store.name):
            raise InputError(f"{output} is the history itself.")
        with _opened(output) as file:
            encoding = "utf-8-sig" if is_csv and output else "utf-8"  # Excel needs the mark
            stream = io.TextIOWrapper(file, encoding, newline="")
            (write_csv if is_csv else write_jsonl)(history.export(), stream)
            stream.detach()


def _opened(path: Path | None) -> AbstractContextManager[IO[bytes]]:
    """Standard output, a pipe or a device is written to as it is, and a file is replaced."""
    if path and (path.is_file() or not path.exists()):
        return _replacing(path)
    return click.open_file(path or "-", "wb")


@contextmanager
def _replacing(path: Path) -> Iterator[IO[bytes]]:
    """Open a file, readable by its owner alone, that replaces `path` only once it is whole.

    click's atomic files replace the old one even after an error, and keep its mode.
    """
    path = path.resolve()
    if not path.parent.is_dir():
        raise InputError(f"The folder {path.parent} is missing.")
    descriptor, draft = tempfile.mkstemp(".draft", f".{path.name}.", path.parent)
    try:
        with os.fdopen(descriptor, "wb") as file:
            yield file
            file.flush()
            os.fsync(descriptor)
        Path(draft).replace(path)
    finally:
        Path(draft).unlink(missing_ok=True)
