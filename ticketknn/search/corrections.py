"""Obey the team's corrections: tickets that are right or wrong for a query's error."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from ticketknn.features import identity
from ticketknn.features.clauses import dissect
from ticketknn.features.featurizer import Subject
from ticketknn.features.reading import Reading
from ticketknn.knn.blocks import Mask
from ticketknn.search.question import Question
from ticketknn.search.snapshot import Snapshot
from ticketknn.store.links import incidents
from ticketknn.text.services import service_name
from ticketknn.ticket import Correction, Key, Status

LEAST_CAUSE_WORDS = 4
"""A shorter cause, such as "connection refused", is too common to make two errors alike."""


class Error(NamedTuple):
    """What identifies an error, whatever ids and times it holds."""

    pattern: int
    cause: tuple[frozenset[str], ...] | None
    """The words of its last statement, and its names and codes."""
    service: str | None
    status: Status | None


def apply_corrections(
    snapshot: Snapshot, question: Question, allowed: Mask | None
) -> tuple[Mask | None, dict[int, bool]]:
    """The allowed rows without the wrong tickets, and the rows of the right ones.

    A right row maps to True if it was confirmed for this very error, and to False if that was
    for the same cause in another wrapper or another service.
    """
    said = _applicable(snapshot.corrections, question.subject) if snapshot.corrections else {}
    if not said:
        return allowed, {}
    kept = np.ones(len(snapshot.index), bool) if allowed is None else allowed.copy()
    rows = snapshot.rows(said)
    vouched = {row: said[key][1] for key, row in rows.items() if said[key][0] and kept[row]}
    wrong = snapshot.tickets(row for key, row in rows.items() if not said[key][0]).values()
    linked = snapshot.rows(incidents(snapshot.tables, wrong))
    families = snapshot.column("family")
    kept[np.isin(families, families[list(linked.values())])] = False
    kept[list(vouched)] = True
    return kept, vouched


def _applicable(corrections: list[Correction], subject: Subject) -> dict[Key, tuple[bool, bool]]:
    """For each ticket, whether it is right, and whether that was said of this very error.

    The latest word stands, but a word on this very error outweighs one on a similar error.
    """
    asked = _identify(subject)
    similar, same = {}, {}
    for correction in corrections:
        judged = _read(correction.text, correction.service, correction.status)
        if not _agree(asked.status, judged.status):
            continue
        is_alike = asked.pattern == judged.pattern or (asked.cause and asked.cause == judged.cause)
        if not _agree(asked.service, judged.service):
            if is_alike and correction.right:  # it may well be right here, though wrong there
                similar[correction.key] = True, False
        elif asked.pattern == judged.pattern:
            same[correction.key] = correction.right, True
        elif is_alike:
            similar[correction.key] = correction.right, False
    return similar | same


@lru_cache(maxsize=1 << 14)
def _read(text: str, service: str | None, status: Status | None) -> Error:
    return _identify(Subject.of(Reading(text, ""), service and service_name(service), status))


def _identify(subject: Subject) -> Error:
    reading = subject.reading
    is_one_error = len(reading.lines) == 1 or reading.traces
    anatomy = dissect(line.pattern for line in reading.headlines[-1:] if is_one_error)
    words = anatomy.statements[-1].words if anatomy.clauses else frozenset()
    cause = words, frozenset(mark.text for mark in (*anatomy.names, *anatomy.codes))
    is_telling = len(words) >= LEAST_CAUSE_WORDS
    return Error(identity.log_term(reading), cause if is_telling else None, *subject[1:])


def _agree(one: Status | None, other: Status | None) -> bool:
    return one is None or other is None or one == other
