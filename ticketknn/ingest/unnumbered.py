"""Recognise a row that has no id when it comes back with more in it.

Such a row's id is a digest of its text, service and date. It changes when somebody fills in the
root cause, and when one more column is read, through `--map` or by a newer release. The row would
then be stored twice. So a row takes the id of a stored one if it holds all that that one held.
"""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cached_property

from ticketknn.importers.records import MADE_ID
from ticketknn.ingest.redacting import scrub
from ticketknn.store.recorded import separate
from ticketknn.store.tables import Tables, batches
from ticketknn.ticket import Ticket


class Unnumbered:
    """The stored tickets whose ids were made from their rows."""

    def __init__(self, tables: Tables) -> None:
        self._tables = tables
        self._seen: set[str] = set()
        """The ids that rows of this import have. No other row may take one of them."""

    def recognise(self, tickets: Iterable[Ticket]) -> Iterator[Ticket]:
        """Yield a file's tickets. One that may take an id waits, in case its owner comes later."""
        waiting: list[tuple[Ticket, list[str]]] = []
        for ticket in tickets:
            if MADE_ID.fullmatch(ticket.id):
                if ticket.id in self._ids:
                    self._seen.add(ticket.id)
                elif earlier := self._earlier_ids(ticket):
                    waiting.append((ticket, earlier))
                    continue
            yield ticket
        for ticket, earlier in waiting:
            id_ = next((id_ for id_ in earlier if id_ not in self._seen), ticket.id)
            self._seen.add(id_)
            yield replace(ticket, id=id_)

    @cached_property
    def _ids(self) -> set[str]:
        return set(filter(MADE_ID.fullmatch, self._tables.ids()))

    @cached_property
    def _by_title(self) -> dict[str, list[Ticket]]:
        by_title: dict[str, list[Ticket]] = {}
        for batch in batches(sorted(self._ids)):
            for _, ticket in self._tables.where_in("id", batch):
                by_title.setdefault(ticket.title.partition("\n")[0], []).append(separate(ticket)[0])
        return by_title

    def _earlier_ids(self, ticket: Ticket) -> list[str]:
        """Return the ids of the stored tickets that this one may have grown from, fullest first."""
        if not self._ids:
            return []
        new = scrub(ticket)
        olds = [old for line in _lines(new.title, new.body) for old in self._by_title.get(line, ())]
        grown_from = [old for old in olds if _has_grown(new, old)]
        grown_from.sort(key=lambda old: (-len(old.title + old.body), old.id))
        return [old.id for old in grown_from]


def _has_grown(new: Ticket, old: Ticket) -> bool:
    """Whether `new` has lost nothing of `old`. If it has gained nothing, its fix may differ."""
    if old.service not in (None, new.service) or _clock(old) not in (None, _clock(new)):
        return False
    if _digested(new) == _digested(old):
        return True
    ours, theirs = (_lines(t.title, t.text, t.resolution or "") for t in (new, old))
    return theirs <= ours


def _digested(ticket: Ticket) -> tuple[object, ...]:
    return ticket.title, ticket.body, ticket.service, _clock(ticket)


def _clock(ticket: Ticket) -> object:
    """Return the time of creation without its zone, which `--timezone` may have changed."""
    return ticket.created and ticket.created.replace(tzinfo=None)


def _lines(*texts: str) -> set[str]:
    return {line for text in texts for line in text.split("\n") if line}
