"""Read a ticket beside a query, and measure what it explains and what it contradicts."""

import math
from collections.abc import Iterable
from collections.abc import Set as AbstractSet
from functools import lru_cache
from itertools import compress, product
from typing import NamedTuple

from ticketknn.features.clauses import MACHINE_MARK, Anatomy, Clause, Mark, dissect
from ticketknn.features.featurizer import Field, term
from ticketknn.features.reading import Reading, TextLine
from ticketknn.search.excerpts import excerpt
from ticketknn.search.question import Question
from ticketknn.search.snapshot import Snapshot
from ticketknn.text.alerts import read_alerts
from ticketknn.ticket import Ticket

MOST_QUERY_LINES = 4
MOST_MARKS = 8
EXPLAINED = 0.6
"""A clause is explained if the other side has this share of its words, weighted by rarity."""
NEXT_CLAUSES = 2
"""How many clauses after the last shared one are searched for each side's own cause."""


class Comparison(NamedTuple):
    signs: dict[str, float]
    line: TextLine
    """The ticket's line that is most like the query."""
    differences: list[str]
    """Such as "AccessDenied, not SlowDown": what the ticket has, and what the query has."""
    is_another_failure: bool
    """The ticket has the query's message, with another failure's name or code filled in."""
    is_same_alert: bool
    """The ticket was opened by an alerting rule that the query names."""


class Side(NamedTuple):
    """All that a query or a ticket says."""

    lines: list[TextLine]
    words: frozenset[str]
    text: str

    def lacks(self, marks: Iterable[Mark]) -> list[Mark]:
        return [mark for mark in marks if not self._has(mark.text.casefold().lstrip("-"))]

    def _has(self, text: str) -> bool:
        return text in self.words or (not text.isdecimal() and text in self.text)


class Comparer:
    """Compares one query with any number of tickets."""

    def __init__(self, snapshot: Snapshot, question: Question) -> None:
        self._terms = snapshot.terms
        self._rarities: dict[str, float] = {}
        self._rarest = float(self._terms.rarities([term(Field.WORD, "")])[0])
        self._query = _side(question.subject.reading)
        lines = _telling_lines(question.subject.reading)
        stems = [word for line in lines for word in line.words]
        self._words = set(stems)
        self._pairs = {pair for line in lines for pair in line.pairs}
        self._anatomy = dissect(line.pattern for line in lines)
        self._name = dissect(line.pattern.partition(":")[0][:60] for line in lines[:1]).names
        self._is_trace = bool(question.subject.reading.traces)
        self._is_verbatim = question.voice == "error"  # a person's own words always differ
        self._learn(self._words.union(*(clause.words for clause in self._anatomy.clauses)))
        self._weights = {stem: self._rarities[stem] for stem in stems}
        self._asked = {word: term(Field.WORD, word) for word in self._rarities}

    def compare(self, ticket: Ticket, row: int) -> Comparison:
        query, asked, held = self._query, self._anatomy, _side(excerpt(ticket, self._weights))
        # The index knows which of the query's words stand in the lines that were not read.
        anywhere = compress(self._asked, self._terms.held(list(self._asked.values()), row))
        held = held._replace(words=held.words.union(anywhere))
        line = max(held.lines or query.lines, key=self._overlap)
        errors = [x for x in held.lines if x.is_error and MACHINE_MARK.search(x.pattern)]
        best = dissect([line.pattern])
        # The likeliest line may be a vague title, while the ticket's own error is another one.
        error = dissect([max(errors, key=self._overlap).pattern] if errors else [])
        self._learn(w for part in (best, error) for c in part.clauses for w in c.words)
        # Two traces may share all their wrappers, so each line of one may name what differs.
        others = [dissect(line.pattern for line in errors)] if self._is_trace else []
        clashes = self._clashes([best, error, *others], held)
        parting, causes = self._part_ways(best, held)
        conflicts = {kind: float(bool(pairs)) for kind, pairs in clashes.items()} | parting
        explained = [self._share(clause.words, held.words) for clause in asked.statements] or [0]
        stated = {word for clause in asked.statements for word in clause.words}
        unknown = {word for word in stated if self._rarities[word] == self._rarest}
        unshared = min(len(asked.plain - held.words), len(error.plain - query.words))
        is_same_alert = self._names_alert_of(ticket)
        is_titled = any(name.text in ticket.title for name in self._name)
        signs = conflicts | {
            "evidence": math.log1p(self._mass(self._words & held.words) / self._rarest),
            "best clause": max(explained),
            "cause": max(explained[-1], self._share_of_cause(best)),
            "unknown words": self._share(stated, unknown),
            "has an error": float(bool(errors)),
            "its error's cause": self._share_of_cause(error),
            "another error": min(unshared, 3) / 3,
            "titled by name": float(is_same_alert or is_titled),
            "lacks the name": float(bool(held.lacks(self._name))),
        }
        marks = [(a.text, b.text) for pairs in clashes.values() for a, b in pairs[-1:]]
        pairs = marks[:1] or (causes if self._is_verbatim else [])
        differences = [f"{theirs}, not {ours}" for theirs, ours in pairs]
        is_another = any(a.is_slot_of(b) for a, b in clashes["another in its place"])
        return Comparison(signs, line, differences, is_another, is_same_alert)

    def _names_alert_of(self, ticket: Ticket) -> bool:
        rule = dissect(alert.name for alert in read_alerts(ticket.title)).names[:1]
        return bool(rule) and not self._query.lacks(rule)

    def _clashes(self, lines: list[Anatomy], held: Side) -> dict[str, list[tuple[Mark, Mark]]]:
        """Pairs of a name or code that only the ticket has, and one that only the query has."""

        def pairs(theirs: Iterable[Mark], ours: list[Mark]) -> list[tuple[Mark, Mark]]:
            only_theirs, only_ours = self._query.lacks(theirs), held.lacks(ours)
            return list(product(only_theirs[-MOST_MARKS:], only_ours[-MOST_MARKS:]))

        names = pairs((name for line in lines for name in line.names), self._anatomy.names)
        codes = pairs(lines[0].codes, self._anatomy.codes)
        codes += [(a, b) for a, b in names if a.before == b.before and (a.text + b.text).isupper()]
        return {
            "another in its place": [(a, b) for a, b in (*names, *codes) if a.replaces(b)],
            "another exception": [(a, b) for a, b in names if a.is_exception and b.is_exception],
            "another code": codes,
            "another name": names,
        }

    def _part_ways(
        self, best: Anatomy, held: Side
    ) -> tuple[dict[str, float], list[tuple[str, str]]]:
        """Line up the clauses that the two share, and see whether each then goes its own way.

        Also return the clauses in which they differ: the ticket's, and the query's.
        """
        ours, theirs, words = self._anatomy.clauses, best.clauses, self._query.words
        swapped, last, differing = 0, None, []
        for i, clause in enumerate(ours if theirs else []):
            j = max(range(len(theirs)), key=lambda j: len(clause.words & theirs[j].words))
            if len(clause.words & theirs[j].words) >= 2:
                own = min(len(clause.plain - held.words), len(theirs[j].plain - words))
                if own > swapped:
                    swapped, differing = own, [(theirs[j], clause)]
                if clause.is_advice:  # What the two say before it has to agree.
                    last = last or (max(i - 1, 0), max(j - 1, 0))
                elif clause.is_statement or theirs[j].is_statement or not last:
                    last = i + 1, j + 1
        our_rest = self._unexplained(ours[last[0] :], held.words) if last else []
        their_rest = self._unexplained(theirs[last[1] :], words) if last else []
        sizes = [sum(len(clause.words) for clause in rest) for rest in (our_rest, their_rest)]
        signs = {
            "other words": min(swapped, 2) / 2,
            "another cause": min(*sizes, 2) / 2,
            "a further cause": float(any(clause.is_statement for clause in our_rest)),
            "ends alike": float(bool(last) and not any(sizes)),
        }
        differing += zip(their_rest, our_rest, strict=False)
        return signs, [(a.quoted(), b.quoted()) for a, b in differing[:1]]

    def _unexplained(self, clauses: list[Clause], words: AbstractSet[str]) -> list[Clause]:
        return [c for c in clauses[:NEXT_CLAUSES] if self._share(c.words, words) < EXPLAINED]

    def _share_of_cause(self, anatomy: Anatomy) -> float:
        """How much of a line's last statement the query has."""
        last = anatomy.statements[-1:]
        return self._share(last[0].words, self._query.words) if last else 0

    def _overlap(self, line: TextLine) -> float:
        shared_pairs = len(self._pairs.intersection(line.pairs))
        return self._mass(self._words.intersection(line.words)) + 2 * shared_pairs

    def _share(self, words: AbstractSet[str], among: AbstractSet[str]) -> float:
        return self._mass(words & among) / (self._mass(words) or 1)

    def _mass(self, words: Iterable[str]) -> float:
        return math.fsum(map(self._rarities.__getitem__, words))  # exact, so a set's order is moot

    def _learn(self, words: Iterable[str]) -> None:
        if new := list(set(words) - self._rarities.keys()):
            rarities = self._terms.rarities([term(Field.WORD, word) for word in new])
            self._rarities.update(zip(new, rarities.tolist(), strict=True))


@lru_cache(maxsize=256)
def _side(reading: Reading) -> Side:
    lines = [*reading.lines, *reading.quoted_lines()]
    words = frozenset(word for line in lines for word in line.words)
    return Side(lines, words, " ".join(line.pattern for line in lines).casefold())


def _telling_lines(reading: Reading) -> list[TextLine]:
    """The lines of a query that say what went wrong: its first, and its root cause or errors."""
    lines = reading.headlines
    if not reading.traces:
        is_short = len(reading.lines) <= 2 * MOST_QUERY_LINES
        lines = [*lines, *reading.error_lines, *(reading.lines if is_short else ())]
    return list({line.key: line for line in lines}.values())[:MOST_QUERY_LINES]
