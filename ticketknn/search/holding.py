"""Which tickets hold a query's error word for word, and whether that identifies an incident."""

from typing import NamedTuple

import numpy as np

from ticketknn.features import identity
from ticketknn.features.featurizer import Field, Subject, category_code, term
from ticketknn.features.reading import read_text_line
from ticketknn.knn.blocks import Floats, Indices, Mask
from ticketknn.search.question import Question
from ticketknn.search.snapshot import Snapshot
from ticketknn.store.links import incidents

MOST_INCIDENTS = 3
"""An error that more different incidents hold than this is generic."""
MOST_INCIDENTS_OF_A_LONG_ERROR = 6
LONG_ERROR_WORDS = 7
MOST_LINKED_HOLDERS = 50
"""An error with more different holders than this is generic, however they are linked."""


class Holding(NamedTuple):
    exact: Indices
    """The rows that hold this very error: its trace if it has one, or else all its lines."""
    containing: Indices
    """The exact rows and, for a query of one line, the rows that hold it within a longer line."""
    lacking: Floats | None
    """For a query of one line, the share of its phrases that each row lacks."""
    generic: bool
    """Too many different incidents hold the error for it to identify one."""


NOTHING_HELD = Holding(np.empty(0, np.intp), np.empty(0, np.intp), None, False)


def find_holders(snapshot: Snapshot, question: Question, allowed: Mask | None) -> Holding:
    exact = _exact_holders(snapshot, question.subject)
    lacking, containing = None, exact
    if question.shape == "line":
        phrases = question.row.get("phrases")
        lacking = (
            snapshot.blocks["phrases"].squared_distances(phrases)
            if phrases
            else np.ones(len(snapshot.index), np.float32)
        )
        lacking[exact] = 0
        containing = np.flatnonzero(lacking == 0)
    if allowed is not None:
        exact, containing = exact[allowed[exact]], containing[allowed[containing]]
    return Holding(exact, containing, lacking, _is_generic(snapshot, question, containing))


def _exact_holders(snapshot: Snapshot, subject: Subject) -> Indices:
    reading = subject.reading
    if reading.traces:
        trace = reading.traces[0]
        rows = snapshot.holders(term(Field.TRACE, identity.trace_key(trace)))
        if identity.has_message(trace.root):  # a ticket may quote the cause without frames
            quoting = snapshot.line_holders(read_text_line(trace.root).key)
            traced = snapshot.holders(identity.HAS_TRACE)  # These include all of `rows`.
            rows = np.sort(np.append(rows, np.setdiff1d(quoting, traced, assume_unique=True)))
    else:
        keys = (line.key for line in reading.lines if line.key)
        rows = snapshot.line_holders(next(keys, ""))
        for key in keys:
            if not len(rows):
                break
            rows = np.intersect1d(rows, snapshot.line_holders(key), assume_unique=True)
    if any(str(subject.status).casefold() in line.key for line in reading.lines):
        return rows
    return snapshot.compatible(rows, "status", category_code(subject.status))


def _is_generic(snapshot: Snapshot, question: Question, rows: Indices) -> bool:
    if question.says_nothing:
        return True
    is_long = len(question.row.get("words", ())) >= LONG_ERROR_WORDS
    most = MOST_INCIDENTS_OF_A_LONG_ERROR if is_long else MOST_INCIDENTS
    families = dict(zip(snapshot.columns["family"][rows].tolist(), rows.tolist(), strict=True))
    if not most < len(families) <= MOST_LINKED_HOLDERS:
        return len(families) > most
    tickets = [t for t in snapshot.tickets(families.values()).values() if t.kind == "ticket"]
    groups = incidents(snapshot.tables, tickets)
    return len({id(groups[ticket.key]) for ticket in tickets}) > most
