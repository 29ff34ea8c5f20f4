"""What tickets' titles say about whether they are one problem."""

from collections.abc import Set as AbstractSet
from typing import NamedTuple, Self

from ticketknn.features.clauses import dissect
from ticketknn.features.reading import read_text_line
from ticketknn.text.regex import Regex
from ticketknn.text.words import split_words
from ticketknn.ticket import Ticket
from ticketknn.triage.phrases import headline

LONGEST_TITLE = 300
LEAST_WORDS = 4
"""A shorter title, such as "deploy failed", could be about anything, unless it holds a name."""
TEMPLATE_SHARE = 0.5
"""Titles that share this much of their words are taken to come from one template."""
INCIDENTAL = Regex(
    r"\b(?i:firing|resolved|(?:re-)?triggered|recovered|critical|warn(?:ing)?|p[0-5]|sev-?[0-5])\b"
    r"|(?<=[a-z]{3})\d{1,4}+\b|-(?=[a-z\d]{0,9}(?:\d[a-z]|[a-z]\d|<num>[a-z]))[a-z\d<>]{4,40}+",
    example="critical",
)
"""What varies among one alert's titles: its state, its urgency, and a host's or a pod's number."""


class Title(NamedTuple):
    """A title's pattern and its words, without what is incidental."""

    pattern: str
    words: frozenset[str]
    is_telling: bool
    """Whether it says enough that two tickets which share it are likely one problem."""

    @classmethod
    def of(cls, ticket: Ticket) -> Self:
        line = read_text_line(headline(ticket)[:LONGEST_TITLE])
        pattern = INCIDENTAL.sub("", line.pattern)
        words = frozenset(line.words if pattern == line.pattern else split_words(pattern).words)
        is_long = len(set(line.words)) >= LEAST_WORDS
        return cls(pattern, words, bool(words and (is_long or dissect([pattern]).names)))

    def is_part_of(self, other: Self) -> bool:
        return self.is_telling and self.words <= other.words

    def clashes(self, other: Self) -> bool:
        """Whether two titles fill one template differently, or have different names or codes."""
        if self.words <= other.words or other.words <= self.words:
            return False
        shorter = min(len(self.words), len(other.words))
        if len(self.words & other.words) >= TEMPLATE_SHARE * shorter:
            return True
        ours, theirs = dissect([self.pattern]), dissect([other.pattern])
        return differ({*ours.names}, {*theirs.names}) or differ({*ours.codes}, {*theirs.codes})


def differ(ours: AbstractSet[object], theirs: AbstractSet[object]) -> bool:
    """Whether both sides name something, and nothing that they name is the same."""
    return bool(ours and theirs) and ours.isdisjoint(theirs)
