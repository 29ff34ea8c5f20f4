"""Files into a history: tracker exports as tickets, and logs as the errors that they held."""

import json
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path

from ticketknn.errors import InputError
from ticketknn.fixes import find_remedy
from ticketknn.importers import (
    Export,
    ImportOptions,
    NoTicketsError,
    find_files,
    modified,
    read_export,
)
from ticketknn.ingest.log_tickets import LogTickets
from ticketknn.ingest.sources import Sources
from ticketknn.ingest.unnumbered import Unnumbered
from ticketknn.logs import LogFormat
from ticketknn.store.tables import Tables
from ticketknn.text.failures import reads_like_failure
from ticketknn.text.secrets import redact
from ticketknn.ticket import Ticket

NOTE = "import "


@dataclass(frozen=True, slots=True)
class Job:
    """A file or folder, and how to read it: as tickets, or as logs."""

    path: Path
    options: ImportOptions | LogFormat = field(default_factory=ImportOptions)


@dataclass(slots=True)
class FileReport:
    path: Path
    export: Export | None = None
    tickets: int = 0
    skipped: str | None = None
    """Why the file, though sound, gave no tickets."""
    error: str | None = None

    @property
    def failed(self) -> bool:
        return bool(self.error or (self.export and self.export.problems))


class Import:
    """The tickets of many files as one stream. A bad file is reported, and the rest go on."""

    def __init__(
        self,
        tables: Tables,
        jobs: Iterable[Job],
        on_open: Callable[[FileReport], object] = lambda _: None,
    ) -> None:
        self.jobs = list(jobs)
        self.files: list[FileReport] = []
        """A report on each file that has been reached so far."""
        self.having: Counter[str] = Counter()
        """How many tickets have a recorded fix, comments, an error line, a service and a link."""
        self._sources = Sources(tables)
        self._unnumbered = Unnumbered(tables)
        self._logs = LogTickets(tables)
        self._read_before = {job.path for job in remembered(tables)}
        self._on_open = on_open
        self.queue = self._find_files()
        """A job for each file. The oldest is first, so that the newest has the last word."""

    def __iter__(self) -> Iterator[Ticket]:
        for job in self.queue:
            self.files.append(report := FileReport(job.path))
            try:
                yield from self._read(report, job.options)
            except NoTicketsError as reason:
                report.skipped = str(reason)
            except (InputError, OSError) as error:
                report.error = str(error)

    def _find_files(self) -> list[Job]:
        queue: list[Job] = []
        for job in self.jobs:
            try:
                queue += (Job(path, job.options) for path in find_files(job.path))
            except InputError as error:
                self.files.append(FileReport(job.path, error=str(error)))
        return sorted(queue, key=lambda job: modified(job.path))

    def _read(self, report: FileReport, options: ImportOptions | LogFormat) -> Iterator[Ticket]:
        if isinstance(options, LogFormat):
            export = report.export = self._logs.read(report.path, options)
            tickets = export.tickets
        else:
            export = report.export = read_export(report.path, options)
            if export.naming != "history":  # a backup's ids stay as they are
                export.tickets = self._unnumbered.recognise(export.tickets)
            is_reread = report.path.resolve() in self._read_before
            tickets = self._sources.place(export, options.source, is_reread=is_reread)
        self._on_open(report)
        for ticket in tickets:
            report.tickets += 1
            self.having.update(_contents(ticket))
            yield ticket


def _contents(ticket: Ticket) -> dict[str, bool]:
    """Say what a ticket has. A resolution such as "Auto-resolved" is not a fix."""
    lines = f"{ticket.title}\n{ticket.text}".split("\n")
    return {
        "a recorded fix": bool(ticket.resolution and find_remedy(replace(ticket, comments=()))),
        "comments": bool(ticket.comments),
        "an error line": any(map(reads_like_failure, lines)),
        "a service": bool(ticket.service),
        "a link": bool(ticket.url),
    }


def remember(tables: Tables, jobs: Iterable[Job]) -> None:
    """Note what was imported, for `--again`."""
    for job in jobs:
        if job.path.is_file() or job.path.is_dir():
            options = asdict(job.options)
            if template := options.get("url_template"):
                options["url_template"] = redact(template)
            note = {"logs": isinstance(job.options, LogFormat), "options": options}
            tables.note(NOTE + json.dumps(str(job.path.resolve())), json.dumps(note))


def remembered(tables: Tables) -> list[Job]:
    """Return what was imported on this machine before."""
    jobs = []
    for name, value in tables.notes().items():
        if name.startswith(NOTE):
            saved = json.loads(value)
            options = (LogFormat if saved["logs"] else ImportOptions)(**saved["options"])
            jobs.append(Job(Path(json.loads(name.removeprefix(NOTE))), options))
    return jobs
