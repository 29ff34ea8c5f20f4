"""Choose the source under which each imported ticket is stored.

A ticket is identified by its source and its id, but many files do not say whose tickets they hold.
Two teams' files may then use the same ids, and one tracker may arrive under two names. So a file's
tickets are compared with the stored ones that have the same ids, and the file goes to the source
whose tickets it agrees with. In doubt it gets a source of its own, such as `spreadsheet-2`, because
a ticket that is stored twice can be removed, and one that is overwritten is lost.
"""

import re
from collections import Counter, defaultdict, deque
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import chain, count

from ticketknn.importers import Export
from ticketknn.ingest.likeness import SURE, likeness
from ticketknn.store.tables import PAGE, Tables, batches
from ticketknn.ticket import Key, TeamRecord, Ticket, microseconds

UNNAMED = "file"
"""Stands for the missing source in `file-2`."""

NUMBER = re.compile(r"-\d+\Z")  # the end of "spreadsheet-2"


class Sources:
    """Places the tickets of one import, file by file."""

    def __init__(self, tables: Tables) -> None:
        self._tables = tables
        self._recent: deque[Ticket] = deque(maxlen=4 * PAGE)
        """The latest tickets of this import, which may still be waiting to be saved."""
        self._placed: set[int] = set()
        """The hash of each key that an earlier file of this import was given by --source."""

    def place(
        self, export: Export, name: str | None = None, *, is_reread: bool = False
    ) -> Iterator[Ticket]:
        """Give the export's tickets, each with the source that it belongs under.

        `name` is the source that the user asked for. `is_reread` says that a file at this path was
        imported before.
        """
        placer = _Placer(export, name, is_reread, self._placed)
        is_settled = export.naming == "stated" and not name
        for batch in map(_newest_versions, batches(export.tickets)):
            placed = batch
            if not is_settled:
                placed = placer.place(batch, self._rivals(batch), self._removed(batch))
            self._recent += placed
            yield from placed
        self._placed.update(placer.owners if name else ())

    def _rivals(self, batch: list[Ticket]) -> dict[str, dict[str, Ticket]]:
        """Return the known tickets that have the batch's ids, by id and then by source."""
        ids = {ticket.id for ticket in batch}
        stored = (ticket for _, ticket in self._tables.where_in("id", ids))
        rivals: dict[str, dict[str, Ticket]] = defaultdict(dict)
        for ticket in (*stored, *self._recent):
            if ticket.id in ids:
                rivals[ticket.id][ticket.key[0]] = ticket
        return rivals

    def _removed(self, batch: list[Ticket]) -> dict[str, list[str]]:
        """Map each of the batch's ids to the sources from which it has been removed."""
        removed = defaultdict(list)
        for removal in self._tables.removals({ticket.id for ticket in batch}):
            if removal.target and not removal.undone:
                removed[removal.target[1]].append(removal.target[0])
        return removed


@dataclass(slots=True)
class _Origin:
    """The tickets that one file gives the same source, and where they are going."""

    wanted: str
    home: str = ""
    votes: Counter[str] = field(default_factory=Counter)
    """For each source with some of the same ids, the evidence that it holds these tickets."""

    def unused(self) -> str:
        """Return the first of `name`, `name-2` and so on that has none of these tickets' ids."""
        numbered = (f"{self.wanted or UNNAMED}-{number}" for number in count(2))
        return next(source for source in chain([self.wanted], numbered) if source not in self.votes)


class _Placer:
    """Places the tickets of one file."""

    def __init__(self, export: Export, name: str | None, is_reread: bool, placed: set[int]) -> None:
        self._export = export
        self._name = name
        self._is_reread = is_reread
        self._placed = placed
        self._origins: dict[str, _Origin] = {}
        self.owners: dict[int, str] = {}
        """For the hash of each key that the file has used, the origin that used it."""

    def place(
        self,
        batch: list[Ticket],
        rivals: dict[str, dict[str, Ticket]],
        removed: dict[str, list[str]],
    ) -> list[Ticket]:
        groups = defaultdict(list)
        for ticket in batch:
            groups[ticket.key[0]].append(ticket)
        sources = {}
        for own, tickets in groups.items():
            origin = self._origin(own)
            scores = [self._vote(origin, ticket, rivals[ticket.id]) for ticket in tickets]
            agreed = [source for source, votes in origin.votes.items() if votes > 0]
            origin.home = max(agreed, key=origin.votes.__getitem__, default=origin.unused())
            for ticket, likenesses in zip(tickets, scores, strict=True):
                source = sources[ticket.key] = self._choose(
                    origin, ticket, likenesses, removed[ticket.id]
                )
                self.owners[hash((source, ticket.id))] = own
                rivals[ticket.id].setdefault(source, ticket)
        return [self._moved(ticket, sources[ticket.key]) for ticket in batch]

    def _origin(self, own: str) -> _Origin:
        """With --source, the file's first source takes that name, and the others go under it."""
        if own not in self._origins:
            wanted = f"{self._name}/{own or UNNAMED}" if self._origins else self._name
            self._origins[own] = _Origin(wanted if self._name and wanted else own)
        return self._origins[own]

    def _vote(self, origin: _Origin, ticket: Ticket, rivals: dict[str, Ticket]) -> dict[str, int]:
        """Compare a ticket with each rival that it could replace, and count the evidence."""
        own, likenesses = ticket.key[0], {}
        rivals = {s: rival for s, rival in rivals.items() if self._could_hold(s, origin, own)}
        for source, rival in rivals.items():
            if self.owners.get(hash(rival.key), own) != own:
                score = -SURE  # this very file holds the rival, under another of its sources
            elif source == origin.wanted and self._is_certain(ticket, list(rivals.values())):
                score = 2 * SURE
            else:
                score = likeness(ticket, rival)
            likenesses[source] = score
            origin.votes[source] += self._weight(ticket, score)
        return likenesses

    def _could_hold(self, source: str, origin: _Origin, own: str) -> bool:
        """Whether an earlier import of these tickets could have gone to this source."""
        stems = {source, NUMBER.sub("", source)}
        if source == origin.wanted or (origin.wanted or UNNAMED) in stems:
            return True
        if self._name:
            return not stems.isdisjoint({self._name, f"{self._name}/{own or UNNAMED}"})
        # A tracker's JSON names its site, and its CSV does not.
        if self._export.naming == "site":
            return self._export.tracker in stems
        return bool(self._export.tracker) and _is_site(source)

    def _is_certain(self, ticket: Ticket, rivals: list[Ticket]) -> bool:
        """Whether the source that this ticket wants can hold no other ticket with its id."""
        own, naming = ticket.key[0], self._export.naming
        if ticket.kind == "log":  # its id is a digest of its error
            return True
        if self._name:
            # One name may be given to different files, so only a script's ids are taken on trust.
            is_shared = len(rivals) > 1 or hash(rivals[0].key) in self._placed
            return naming == "stated" and not own and not is_shared
        return naming == "site" or (naming == "history" and _is_site(own))

    def _weight(self, ticket: Ticket, score: int) -> int:
        """Return one ticket's vote. Every sheet has a row 1, so a bare number needs more proof."""
        is_key = not ticket.id.isdecimal() and self._export.naming != "history"
        if is_key or self._is_reread:
            return 1 if score >= 0 else -1
        return min(score, SURE) if score > 0 else -1 if score == 0 else -SURE

    def _choose(
        self, origin: _Origin, ticket: Ticket, likenesses: dict[str, int], removed_from: list[str]
    ) -> str:
        """A ticket follows its file, unless it would overwrite a plainly different ticket."""
        agreed = {s: score for s, score in likenesses.items() if origin.votes[s] > 0}
        best = max(agreed, key=agreed.__getitem__, default=None)
        least = 1 - SURE if best == origin.home else 0  # leaving the file's source takes more
        if best is not None and agreed[best] >= least:
            return best
        # A ticket that was removed does not come back under its tracker's other name.
        for source in removed_from if self._export.tracker and not ticket.id.isdecimal() else ():
            if source not in likenesses and self._could_hold(source, origin, ticket.key[0]):
                return source
        source = origin.unused() if origin.home in likenesses else origin.home
        note = f"kept apart under the source {source}, as other tickets have the same ids"
        if source != origin.wanted and likenesses and note not in self._export.notes:
            self._export.notes.append(note)
        return source

    def _moved(self, ticket: Ticket, source: str) -> Ticket:
        """Move a ticket to its source, and point its links at where their targets have gone."""
        link, tracked = self._moved_link(ticket.duplicate_of), ticket.tracker
        if (source, link, ticket.records) == (ticket.key[0], ticket.duplicate_of, ()):
            return ticket
        return replace(
            ticket,
            source=source or None,
            duplicate_of=link,
            records=tuple(map(self._moved_record, ticket.records)),
            tracker=tracked
            and replace(tracked, duplicate_of=self._moved_link(tracked.duplicate_of)),
        )

    def _moved_record(self, record: TeamRecord) -> TeamRecord:
        if record.kind not in ("link", "unlink"):
            return record
        target = record.target and (self._home(record.target[0]), record.target[1])
        return replace(record, text=self._moved_link(record.text) or "", target=target)

    def _moved_link(self, link: str | None) -> str | None:
        source, sign, id_ = (link or "").rpartition("#")
        return f"{self._home(source)}#{id_}" if sign else link

    def _home(self, source: str) -> str:
        return self._origins[source].home if source in self._origins else source


def _is_site(source: str) -> bool:
    """Whether a source is named after a host, as `acme.atlassian.net` and `github.com/a/b` are."""
    return "." in source.partition("/")[0]


def _newest_versions(batch: list[Ticket]) -> list[Ticket]:
    newest: dict[Key, Ticket] = {}
    for ticket in batch:
        if microseconds(ticket.updated) >= microseconds(newest.get(ticket.key, ticket).updated):
            newest[ticket.key] = ticket
    return list(newest.values())
