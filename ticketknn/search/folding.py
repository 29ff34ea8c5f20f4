"""Fold repeats and linked duplicates into one match, and choose the ticket that stands for it."""

from collections.abc import Iterable, Iterator

from ticketknn.features.featurizer import Subject
from ticketknn.features.reading import Reading
from ticketknn.fixes.choosing import best_fixed
from ticketknn.knn.blocks import Indices, Mask
from ticketknn.results import Match, Options
from ticketknn.search.judging import Judged
from ticketknn.search.snapshot import Snapshot
from ticketknn.store.links import incidents
from ticketknn.store.tables import batches
from ticketknn.text.services import service_name
from ticketknn.ticket import Key, Ticket, microseconds


def fold(
    snapshot: Snapshot, query: Subject, judged: list[Judged], allowed: Mask | None, options: Options
) -> Iterator[Match]:
    """One match for each incident, in the order given. Tickets are fetched only as needed."""
    folded: set[Key] = set()
    for batch in batches(judged, options.k):
        members = [_members(snapshot, j, allowed).tolist() for j in batch]
        tickets = snapshot.tickets(row for rows in members for row in rows)
        groups = incidents(snapshot.tables, tickets.values())
        for j, rows in zip(batch, members, strict=True):
            family = newest_first(tickets[row] for row in rows if row in tickets)
            if not family or any(ticket.key in folded for ticket in family):
                continue
            linked = {t.key: t for group in _distinct(groups, family) for t in group}
            occurrences = newest_first(t for t in linked.values() if _is_before(t, options))
            folded |= linked.keys()
            ticket = (len(family) > 1 and best_fixed(family)) or family[0]
            yield Match(
                ticket,
                j.verdict,
                j.candidate.similarity,
                j.candidate.distance,
                j.blocks,
                _differences(query, ticket, j),
                repeats=tuple(t.id for t in occurrences if t.key != ticket.key),
                occurrences=tuple(occurrences),
                confidence=j.confidence,
                confirmed=j.confirmed,
            )


def newest_first(tickets: Iterable[Ticket]) -> list[Ticket]:
    return sorted(tickets, key=lambda ticket: microseconds(ticket.created))[::-1]


def _differences(query: Subject, ticket: Ticket, judged: Judged) -> tuple[str, ...]:
    reading, parts = Reading(ticket.title, ticket.text), judged.candidate.parts
    others = []
    if parts.get("service") == 1:
        own = service_name(ticket.service) if ticket.service else reading.service
        others.append(f"{own}, not {query.service}")
    if parts.get("status") == 1:
        others.append(f"{ticket.status or reading.status}, not {query.status}")
    return (*(found for found in judged.differences if found not in others), *others)


def _members(snapshot: Snapshot, judged: Judged, allowed: Mask | None) -> Indices:
    """The repeats that share the candidate's verdict."""
    rows = snapshot.holders(judged.candidate.family) if judged.rows is None else judged.rows
    return rows if allowed is None else rows[allowed[rows]]


def _distinct(groups: dict[Key, list[Ticket]], family: list[Ticket]) -> Iterable[list[Ticket]]:
    return {id(groups[ticket.key]): groups[ticket.key] for ticket in family}.values()


def _is_before(ticket: Ticket, options: Options) -> bool:
    return not options.before or bool(ticket.created and ticket.created < options.before)
