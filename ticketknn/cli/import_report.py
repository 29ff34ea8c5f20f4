"""What `import` and `sync` print: a few lines, with what went wrong last."""

import io
import os
import sys
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from pathlib import Path
from typing import TextIO

from ticketknn.cli.options import say
from ticketknn.importers import Export
from ticketknn.ingest.jobs import FileReport, Import
from ticketknn.results import Tally
from ticketknn.text.scrubbing import scrub_text
from ticketknn.triage.layout import clip, screen_size, width
from ticketknn.triage.phrases import counted

MOST_LISTED = 3
MOST_NOTES = 4
MOST_PROBLEMS = 10
"""A dry run lists every note and problem."""
MUCH_UNREADABLE = 0.2


def say_format(path: Path, export: Export) -> None:
    say(f"{_short(path)}: {export.format}")
    say_columns(export.columns)


def say_columns(columns: dict[str, str]) -> None:
    """Print which column became which field."""
    room = screen_size()[0] - len("  duplicate_of <- ")
    for field, column in columns.items():
        say(f"  {field:<12} <- {clip(column, room)}")


def say_formats(run: Import) -> None:
    """Print in one message what kinds of file were read."""
    formats = Counter(file.export.format for file in run.files if file.export)
    if formats:
        kinds = _listed([f"{count:,} {name}" for name, count in formats.most_common()])
        say(f"Read {counted(formats.total(), 'file')}: {kinds}. --dry-run shows their columns.")


def say_outcome(run: Import, tally: Tally, *, logs: bool, dry_run: bool) -> None:
    """Print the notes, the totals, and last of all what went wrong."""
    notes = list(_notes(run.files, in_full=dry_run))
    for note in _first(notes, None if dry_run else MOST_NOTES, "note"):
        say(note, err=True)
    read = counted(tally.read, "distinct error" if logs else "ticket")
    if dry_run:
        say(f"Would import {read}. Nothing was stored.")
    else:
        say_changes(f"Imported {read}", tally)
    if tally.read and not logs:
        say(", ".join(f"{count:,} with {what}" for what, count in run.having.items()) + ".")
    say_advice(tally)
    problems = list(_problems(run.files))
    for problem in _first(problems, None if dry_run else MOST_PROBLEMS, "problem"):
        say(problem, err=True)


def say_changes(what: str, tally: Tally) -> None:
    say(f"{what}: {tally.added:,} new, {tally.updated:,} updated, {tally.unchanged:,} unchanged.")


def say_advice(tally: Tally) -> None:
    """Print why some tickets were passed over, or cannot be searched by meaning."""
    if tally.older:
        say(f"Passed over {counted(tally.older, 'ticket')} of which a newer version is stored.")
    if tally.removed:
        say(f"Passed over {counted(tally.removed, 'removed ticket')}. To allow one back, run:")
        say("  ticketknn remove --undo ID")
    if tally.unreadable > MUCH_UNREADABLE * tally.read:
        say(
            f"The model cannot read much of {counted(tally.unreadable, 'ticket')}, which will be "
            "matched by their words alone. To match by meaning, and across languages, run:"
        )
        say("  ticketknn reindex --model multilingual")


@contextmanager
def surviving_closed_pipes() -> Iterator[None]:
    """Let the work go on after a reader such as `head` has left, and drop what is printed then."""
    with redirect_stdout(_Forgiving(sys.stdout)), redirect_stderr(_Forgiving(sys.stderr)):
        yield


class _Forgiving(io.TextIOBase):
    def __init__(self, stream: TextIO) -> None:
        self._stream = stream
        self.isatty, self.fileno = stream.isatty, stream.fileno  # type: ignore[method-assign]

    @property
    def encoding(self) -> str:  # type: ignore[override]
        return self._stream.encoding

    def write(self, text: str) -> int:
        try:
            self._stream.write(text)
            self._stream.flush()
        except BrokenPipeError:
            with Path(os.devnull).open("w") as nowhere:
                os.dup2(nowhere.fileno(), self.fileno())
        return len(text)


def _notes(files: list[FileReport], *, in_full: bool) -> Iterator[str]:
    """Yield each note once, with the files that it is about. Skipped files come first."""
    skipped = [file for file in files if file.skipped]
    if in_full or len(skipped) <= MOST_LISTED:
        yield from (f"{_short(file.path)}: skipped: {file.skipped}" for file in skipped)
    else:
        names = _listed([_short(file.path.name) for file in skipped])
        yield f"Skipped {len(skipped):,} files without tickets: {names}. --dry-run says why."
    about = defaultdict(list)
    for file in files:
        for note in file.export.notes if file.export else ():
            about[note].append(file.path)
    for note, paths in about.items():
        if in_full or len(paths) == 1:
            yield from (f"{_short(path)}: {note}" for path in paths)
        else:
            yield f"{_short(paths[0])} and {len(paths) - 1:,} more: {note}"


def _problems(files: list[FileReport]) -> Iterator[str]:
    """Files that failed come before bad rows, so that many bad rows do not hide them."""
    yield from (f"{_short(file.path)}: {file.error}" for file in files if file.error)
    for file in files:
        problems = file.export.problems if file.export else []
        yield from (f"{_short(file.path)}: {problem}" for problem in problems)


def _first(messages: list[str], most: int | None, noun: str) -> Iterable[str]:
    if most is None or len(messages) <= most + 1:
        return messages
    return [*messages[:most], f"And {len(messages) - most:,} more {noun}s. --dry-run lists them."]


def _listed(items: list[str]) -> str:
    others = " and others" if len(items) > MOST_LISTED else ""
    return ", ".join(items[:MOST_LISTED]) + others


def _short(path: Path | str) -> str:
    """Return the end of a path, in at most half the width of the screen."""
    parts, room = Path(scrub_text(str(path))).parts, screen_size()[0] // 2
    ends = (str(Path("…" if start else "", *parts[start:])) for start in range(len(parts)))
    return next((end for end in ends if width(end) <= room), clip(Path(*parts).name, room))
