"""Tell, in one pass over a text, which of many regular expressions are worth trying on it.

`re` tries one expression at a time, at every position. RE2 runs a whole set at once, but it has
no lookarounds, and a set captures nothing. So RE2 is given a looser form of each expression,
and `re` has the last word on those few that pass.
"""

import re
from collections.abc import Iterable
from functools import cache, cached_property
from typing import Generic, TypeVar

import re2

Row = TypeVar("Row")

SYNTAX = (
    r"(?:\\[^s]|[^\\\[()*+?{])++|\[\^?(?:\\.|[^\]\\])++\]|\((?:\?(?:P<\w++>|<?[=!]|[a-z]*+:))?"
    r"|(?:[*+?]|\{\d++,?\d*+\})[+?]?|\\?."
)
"""A run of plain characters, a class, the start of a group, a quantifier, or any other sign."""
LOOKAROUNDS = ("(?=", "(?!", "(?<=", "(?<!")


class Sieve(Generic[Row]):
    """The rows of a table, each with the expression that a text must match for it to apply."""

    def __init__(self, rows: Iterable[tuple[str, Row]], *, at_start: bool = False) -> None:
        self._sources, self._rows = zip(*rows, strict=True)
        self._at_start = at_start

    def __call__(self, text: str) -> list[Row]:
        """The rows whose expression may match, in order. None that does match is left out."""
        numbers = self._automaton.Match(text.encode("utf-8", "replace"))
        return [*map(self._rows.__getitem__, sorted(numbers))] if numbers else []

    @cached_property
    def _automaton(self) -> re2.Set:
        automaton = re2.Set.MatchSet() if self._at_start else re2.Set.SearchSet()
        for source in self._sources:
            automaton.Add(loosen(source))
        automaton.Compile()
        return automaton


def loosen(source: str) -> str:
    """Rewrite an expression for RE2, so that it matches all that it did, and perhaps more.

    Lookarounds are dropped, and quantifiers lose their upper limits and their possessiveness.
    """
    # What has to precede or follow the whole match can be matched along with it.
    if source.startswith("(?<="):
        source = source.replace("(?<=", "(?:", 1)
    if source.endswith(r"(?!\d)"):
        source = source.removesuffix(r"(?!\d)") + r"(?:\D|$)"
    pieces: list[str] = []
    open_groups: list[int] = []
    for token in map(_loosen_token, re.findall(SYNTAX, source, re.DOTALL)):
        if token[0] == "(":
            open_groups.append(len(pieces))
        pieces.append(token)
        if token == ")" and pieces[opening := open_groups.pop()] in LOOKAROUNDS:
            pieces[opening:] = ["(?:)"]
    return "(?m)" + "".join(pieces)  # In `re`, $ also matches before a final line feed.


@cache
def _loosen_token(token: str) -> str:
    if token[0] in "*+?":
        return token[0]
    if token[0] == "{":  # An automaton needs a state for each count up to a limit.
        least, comma, _ = token[1:].rstrip("}+?").partition(",")
        return f"{{{least}{comma}}}"
    if token[0] == "[" or token == r"\s":  # RE2's own \s lacks the vertical tab.
        return (token if token[0] == "[" else f"[{token}]").replace(r"\s", r"\s\v")
    return "(" if token.startswith("(?P<") else token
