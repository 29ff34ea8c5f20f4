"""Group a history's tickets and remembered errors into problems."""

from collections.abc import Callable, Iterator
from functools import cache
from typing import NamedTuple, Self

import numpy as np
import pandas as pd
from scipy.cluster.hierarchy import DisjointSet  # type: ignore[import-untyped]

from ticketknn.features.identity import HAS_TRACE, trace_key
from ticketknn.knn import pairs as pairwise
from ticketknn.knn.blocks import Indices
from ticketknn.learning.labels import Labels
from ticketknn.learning.titles import Title, differ
from ticketknn.results import Query
from ticketknn.search.holding import find_holders
from ticketknn.search.question import ask
from ticketknn.search.snapshot import Snapshot
from ticketknn.text.regex import Regex
from ticketknn.text.traces import find_traces

LEAST_LIKENESS = 0.55
"""Two tickets are one problem from this likeness. `benchmarks/recurring.py` shows the trade."""
TITLE_BONUS = 0.15
"""Added to the likeness if one title has all the words of the other."""
KEY_WORDS = 6
REACH = 3
"""A ticket is compared with the last `REACH` others that have each of its strongest words."""
EXCEPTION = Regex(r"\b[A-Z]\w{1,80}+(?:(?<=\wError)|(?<=\wException))", example="KeyError")


class Traits(NamedTuple):
    """What a group is about. Groups whose traits clash are never joined, however alike."""

    services: frozenset[int]
    statuses: frozenset[int]
    exceptions: frozenset[str]
    traced: frozenset[int]
    """The rows that have traces. Reading those is slow, so it is left until it can decide."""
    title: Title
    """The longest title, so that a vague ticket cannot be a bridge between two problems."""

    def join(self, other: Self) -> "Traits":
        return Traits(
            self.services | other.services,
            self.statuses | other.statuses,
            self.exceptions | other.exceptions,
            self.traced | other.traced,
            max(self.title, other.title, key=lambda title: len(title.words)),
        )

    def clash(self, other: Self, traces_of: Callable[[int], set[str]]) -> bool:
        def traces(traits: Traits) -> set[str]:
            return set().union(*map(traces_of, traits.traced))

        return (
            differ(self.services, other.services)
            or differ(self.statuses, other.statuses)
            or differ(self.exceptions, other.exceptions)
            or self.title.clashes(other.title)
            or (bool(self.traced and other.traced) and differ(traces(self), traces(other)))
        )


def find_groups(
    snapshot: Snapshot, labels: Labels, least_likeness: float = LEAST_LIKENESS
) -> list[list[int]]:
    """Return the rows of each problem. Every ticket and remembered error is in exactly one."""
    titles = {row: Title.of(t) for row, t in labels.tickets.items() if t.kind != "runbook"}
    rows = np.array([row for row in titles if labels.tickets[row].kind == "ticket"], np.intp)
    groups, traits, traced = DisjointSet(titles), {}, set(snapshot.holders(HAS_TRACE).tolist())

    @cache
    def traces_of(row: int) -> set[str]:
        return set(map(trace_key, find_traces(labels.tickets[row].text)))

    def traits_of(row: int) -> Traits:
        if (root := groups[row]) not in traits:
            codes = (int(snapshot.column(name)[root]) for name in ("service", "status"))
            services, statuses = (frozenset({code} - {0}) for code in codes)
            exceptions = frozenset(EXCEPTION.compiled.findall(labels.tickets[root].body))
            own = frozenset({root} & traced)
            traits[root] = Traits(services, statuses, exceptions, own, titles[root])
        return traits[root]

    def join(one: int, other: int) -> None:
        joined = traits_of(one).join(traits_of(other))
        groups.merge(one, other)
        traits[groups[one]] = joined

    for repeats in pairwise.sharing(rows, snapshot.column("family")[rows]).tolist():
        groups.merge(*repeats)  # repeats have the same traits
    linked = rows[labels.incidents[rows] != 0]
    for one, other in pairwise.sharing(linked, labels.incidents[linked]).tolist():
        join(one, other)
    likely = _namesakes(snapshot, rows, titles), _alike(snapshot, rows, titles, least_likeness)
    for one, other in np.concatenate(likely).tolist():
        if not (
            groups.connected(one, other)
            or titles[one].clashes(titles[other])
            or traits_of(one).clash(traits_of(other), traces_of)
        ):
            join(one, other)
    for log, ticket in _quoted_logs(snapshot, labels, rows):
        groups.merge(log, ticket)
    return sorted(map(sorted, groups.subsets()))


def _namesakes(snapshot: Snapshot, rows: Indices, titles: dict[int, Title]) -> Indices:
    """Pair rows with the same title, such as an alert's tickets, whatever their bodies say."""
    rows = rows[[titles[row].is_telling for row in rows.tolist()]]
    codes, _ = pd.factorize(pd.Series([titles[row].words for row in rows.tolist()]))
    return _shortlist(snapshot, rows, codes)


def _alike(snapshot: Snapshot, rows: Indices, titles: dict[int, Title], least: float) -> Indices:
    """Return the pairs of rows that are alike enough, the most alike first.

    Likeness is the mean of two cosines: that of the meaning, and that of the words.
    """
    words = pairwise.sparse_directions(snapshot.index.postings)
    holders, strong = pairwise.strongest(words[rows], KEY_WORDS)
    pairs = _shortlist(snapshot, rows[holders], strong)
    likeness = pairwise.cosines(words, pairs) / 2
    likeness += pairwise.cosines(pairwise.dense_directions(snapshot.vectors), pairs) / 2
    for near in np.flatnonzero(likeness >= least - TITLE_BONUS):
        one, other = (titles[row] for row in pairs[near])
        likeness[near] += TITLE_BONUS * (one.is_part_of(other) or other.is_part_of(one))
    return pairs[np.argsort(-likeness, kind="stable")[: np.count_nonzero(likeness >= least)]]


def _shortlist(snapshot: Snapshot, rows: Indices, keys: Indices) -> Indices:
    """Pair rows that share a key: within a service, so that others cannot crowd it, and across."""
    with_service = snapshot.column("service")[rows].astype(np.int64) << 32 | keys
    pairs = np.concatenate([pairwise.sharing(rows, key, REACH) for key in (with_service, keys)])
    distinct: Indices = pd.DataFrame(pairs).drop_duplicates().to_numpy()
    return distinct


def _quoted_logs(snapshot: Snapshot, labels: Labels, rows: Indices) -> Iterator[tuple[int, int]]:
    """Pair each remembered error that identifies an incident with its newest ticket."""
    allowed, created = np.zeros(len(snapshot.index), bool), snapshot.column("created")
    allowed[rows] = True
    for row, log in labels.tickets.items():
        if log.kind == "log" and (text := f"{log.title}\n{log.body}".strip()):
            question = ask(None, Query(text, log.service, log.status, logged=True))
            holding = find_holders(snapshot, question, allowed)
            held = snapshot.compatible(holding.exact, "service", snapshot.column("service")[row])
            if len(held) and not holding.generic:
                yield row, int(held[created[held].argmax()])
