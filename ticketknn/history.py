"""The public API: a history of tickets, which joins the store, the featurizer and the core."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from datetime import UTC, datetime
from itertools import islice
from pathlib import Path
from threading import Lock
from typing import TYPE_CHECKING, Any, Self

from ticketknn.errors import InputError
from ticketknn.results import Info, Match, Options, Progress, Query, Result, Tally, unwatched
from ticketknn.store.links import incidents
from ticketknn.store.local import LocalStore, Outage
from ticketknn.store.location import open_store
from ticketknn.text.scrubbing import scrub_text
from ticketknn.ticket import Correction, Status, Ticket

if TYPE_CHECKING:
    from ticketknn.engine import Engine
    from ticketknn.ingest.jobs import Import
    from ticketknn.ingest.recorder import Recorder
    from ticketknn.learning.lesson import Lesson
    from ticketknn.logs import LogFormat
    from ticketknn.search.learnt import Learnt
    from ticketknn.triage.answer import Answer, Search
    from ticketknn.triage.log_reading import Log, Watcher
    from ticketknn.triage.problem import Problem


class History:
    """Tickets, and the search over them. A change is on disk when its method returns.

    Many threads may use one History. Where two sources share an id, write it as `source#id`.
    """

    def __init__(self, store: LocalStore) -> None:
        self.store = store
        self._engine: Engine | None = None
        self._starting = Lock()

    @classmethod
    def open(cls, path: str | os.PathLike[str] | None = None, *, create: bool = True) -> Self:
        """Open a file or a postgresql:// URL: by default `TICKETKNN_DB`, or the user's own.

        Without `create`, a file that does not exist is read as an empty history.
        """
        return cls(open_store(path, create=create))

    def close(self) -> None:
        self.store.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    @property
    def engine(self) -> "Engine":
        from ticketknn.engine import Engine  # so that `get` and `resolve` need no numpy

        with self._starting:
            self._engine = self._engine or Engine(self.store)
            return self._engine

    @property
    def _recorder(self) -> "Recorder":
        from ticketknn.ingest.recorder import Recorder

        return Recorder(self.store)

    @property
    def outage(self) -> Outage | None:
        """Set if the last read of a shared history had to make do with this machine's copy."""
        return self.store.outage

    def similar(
        self,
        text: str,
        service: str | None = None,
        status: Status | None = None,
        k: int = 5,
        before: datetime | None = None,
        prefer_recent: bool = False,
        *,
        since: datetime | None = None,
        only_service: str | None = None,
    ) -> list[Match]:
        """The `k` best matches for an error or a description, weak ones included."""
        options = Options(k, since, before, only_service, prefer_recent)
        return self.search([Query(text, service, status)], options)[0].matches

    def search(self, queries: Sequence[Query], options: Options | None = None) -> list[Result]:
        """All that is known about each query: its matches, its likely owner, its sightings."""
        self.store.refresh()
        return self.engine.search(queries, options or Options())

    def triage(
        self, text: str, service: str | None = None, status: Status | None = None, **options: Any
    ) -> "Answer":
        """Answer an error line, a trace, an alert or a description. `options` are `Options`."""
        from ticketknn.triage.text_reading import triage_text

        return self._answer(lambda search: triage_text(search, text, service, status), options)

    def triage_log(
        self,
        *logs: "Log",
        service: str | None = None,
        status: Status | None = None,
        log_format: "LogFormat | None" = None,
        watcher: "Watcher | None" = None,
        **options: Any,
    ) -> "Answer":
        """Answer each distinct error of some logs, which are paths or open streams."""
        from ticketknn.triage.log_reading import LogTriage

        def triage(search: "Search") -> "Answer":
            return LogTriage(search, log_format, service, status).answer(logs, watcher)

        return self._answer(triage, options)

    def recurring(
        self,
        *,
        since: datetime | None = None,
        only_service: str | None = None,
        no_fix: bool = False,
    ) -> list["Problem"]:
        """The problems that keep coming back, the commonest first. By default, over all time."""
        from ticketknn.learning.recurrence import find_problems

        self.store.refresh()
        options = Options(since=since, only_service=only_service)
        problems = find_problems(self.engine.snapshot(), options)
        return [problem for problem in problems if not (no_fix and problem.remedy)]

    def learn(self, *, progress: Progress = unwatched) -> "Lesson":
        """Fit a profile to the duplicate links and corrections, and adopt it if it does better."""
        from ticketknn.learning.lesson import learn
        from ticketknn.search.learnt import SETTING

        self.store.sync()
        lesson = learn(self.engine.snapshot(), progress)
        if lesson.adopted:
            with self.store.writing() as writer:
                writer.set(**{SETTING: lesson.adopted.to_setting()})
        return lesson

    def learnt(self) -> "Learnt | None":
        """The profile that `learn` adopted, or None if the shipped one is in use."""
        from ticketknn.search.learnt import Learnt

        self.store.refresh()
        return Learnt.read(self.store.local.settings())

    def reset_learning(self) -> bool:
        """Go back to the shipped profile. Return whether another one was stored."""
        from ticketknn.search.learnt import SETTING

        self.store.sync()
        if is_stored := SETTING in self.store.local.settings():
            with self.store.writing() as writer:
                writer.unset(SETTING)
        return is_stored

    def save(
        self,
        tickets: Iterable[Ticket],
        *,
        model: str | None = None,
        progress: Progress = unwatched,
    ) -> Tally:
        """Add tickets, or update those with the same source and id.

        What the team recorded is kept, and removed tickets stay out.
        `model` becomes the history's model.
        """
        self.store.sync()
        return self.engine.upkeep.save(tickets, model, progress)

    def import_files(self, *paths: str | os.PathLike[str]) -> "Import":
        """Import exports, or folders of them. The result's `files` say what went wrong, if any."""
        from ticketknn.ingest.jobs import Import, Job

        run = Import(self.store.local, [Job(Path(path)) for path in paths])
        self.run_import(run)
        return run

    def run_import(
        self, run: "Import", *, model: str | None = None, progress: Progress = unwatched
    ) -> Tally:
        from ticketknn.ingest.jobs import remember

        tally = self.save(run, model=model, progress=progress)
        if tally.read:
            with self.store.writing() as writer:
                writer.set(imported=datetime.now(UTC).isoformat())
            remember(self.store.local, run.jobs)
        return tally

    def add(
        self, title: str, *, id: str | None = None, fix: str | None = None, **fields: Any
    ) -> Ticket:
        """Record a new incident. `fields` are those of `Ticket`."""
        from ticketknn.ingest.recorder import fix_record, with_records

        fields.setdefault("created", datetime.now(UTC))
        fields.setdefault("state", "open")
        ticket = Ticket(id or f"TK-{os.urandom(4).hex().upper()}", title, **fields)
        if not scrub_text(ticket.title + ticket.text).strip():
            raise InputError("A ticket needs a title or some text.")
        self.store.sync()
        if self.store.local.where_in("id", [ticket.id]):
            raise InputError(f"There is a ticket {ticket.id} already. To add a fix, resolve it.")
        if fix:
            ticket = with_records(ticket, [fix_record(ticket, fix)])
        if any(
            r.target == ticket.key and not r.undone for r in self.store.local.removals([ticket.id])
        ):
            self.allow("#".join(ticket.key))
        self.engine.upkeep.save([ticket], None, unwatched)
        return self.get(ticket.id)

    def resolve(self, id: str, fix: str | None = None, *, comment: int | None = None) -> Ticket:
        """Record what fixed a ticket: in words, or as one of its comments, counted from 1."""
        return self._recorder.resolve(id, fix, comment)

    def unresolve(self, id: str) -> Ticket:
        """Take back the last fix that was recorded for a ticket."""
        return self._recorder.unresolve(id)

    def link(self, id: str, *, duplicate_of: str) -> Ticket:
        return self._recorder.link(id, duplicate_of)

    def unlink(self, id: str) -> Ticket:
        """Take away the link that a ticket shows, whether it is the team's or its tracker's."""
        return self._recorder.unlink(id)

    def right(
        self, text: str, id: str, service: str | None = None, status: Status | None = None
    ) -> Correction:
        """Record that a ticket is the precedent for the error in `text`."""
        return self._recorder.correct("right", id, text, service, status)

    def wrong(
        self, text: str, id: str, service: str | None = None, status: Status | None = None
    ) -> Correction:
        """Record that a ticket is no precedent for the error in `text`."""
        return self._recorder.correct("wrong", id, text, service, status)

    def corrections(self) -> list[Correction]:
        """Return the corrections that stand, oldest first."""
        self.store.refresh()
        return self.store.local.corrections()

    def undo_correction(self, id: str) -> Correction:
        return self._recorder.undo_correction(id)

    def remove(self, *ids: str) -> None:
        """Delete tickets, all or none, overwrite their text, and keep them out of imports."""
        self.store.sync()
        self.engine.upkeep.remove(ids)

    def allow(self, *ids: str) -> None:
        """Let an import bring back tickets that were removed."""
        self._recorder.allow(*ids)

    def reindex(self, model: str | None = None, *, progress: Progress = unwatched) -> None:
        """Build the index anew, with another model if one is named."""
        self.store.sync()
        self.engine.upkeep.reindex(model, progress)

    def get(self, id: str) -> Ticket:
        from ticketknn.store.lookup import find

        self.store.refresh()
        return find(self.store.local, id).ticket

    def duplicates(self, ticket: Ticket) -> list[Ticket]:
        """The tickets that are linked with this one, in either direction."""
        return [t for t in incidents(self.store.local, [ticket])[ticket.key] if t.key != ticket.key]

    def tickets(self, *, newest_first: bool = False) -> Iterator[Ticket]:
        """All tickets, by default in the order that they were stored."""
        self.store.refresh()
        if newest_first:
            return self.store.local.newest_first()
        return (ticket for page in self.store.local.pages() for _, ticket in page)

    def export(self) -> Iterator[Ticket]:
        """Yield all that a backup must hold, which `save` takes back.

        Each line of a backup is a ticket, so the first one carries the records of removals.
        """
        tickets = self.tickets()
        for first in islice(tickets, 1):
            yield replace(first, records=(*first.records, *self.store.local.removals()))
        yield from tickets

    def info(self) -> Info:
        self.store.refresh()
        return self._info()

    def _info(self, total: int | None = None) -> Info:
        settings = self.store.local.settings()
        imported = datetime.fromisoformat(settings["imported"]) if "imported" in settings else None
        return Info(self.store.name, self.store.local.count(total), settings.get("model"), imported)

    def _answer(self, triage: Callable[["Search"], "Answer"], options: dict[str, Any]) -> "Answer":
        """Run a triage, and add to its answer what is known of the history that it searched."""
        from ticketknn.search.learnt import Learnt

        chosen, outage = Options(**options), None

        def search(queries: Sequence[Query]) -> list[Result]:
            nonlocal outage
            outage = self.store.refresh()
            return self.engine.search(queries, chosen)

        answer = triage(search)
        has_new = not all(finding.result.similar for finding in answer.findings)
        snapshot = self.engine.snapshot() if has_new else None
        searched = self._info(len(snapshot.index) if snapshot else None) if has_new else None
        learnt = Learnt.read(self.store.local.settings())
        return replace(answer, searched=searched, outage=outage, learnt=learnt, options=chosen)
