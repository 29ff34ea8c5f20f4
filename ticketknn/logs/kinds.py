"""What is known of a line without reading it, because another like it has been read."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple, TypeAlias

from ticketknn.logs.drafts import LINE_BREAK, Draft
from ticketknn.logs.events import Event

MOST_NEIGHBOURS = 256


class Kind:
    """What the plain reader makes of a line or a paragraph, if no further line joins it."""

    __slots__ = ("draft", "event", "has_source", "is_cut", "may_go_on", "opens", "span", "takes")

    def __init__(self, draft: Draft, event: Event | None, *, is_cut: bool = False) -> None:
        self.draft = draft
        self.event = event
        """None if it is below the level."""
        self.is_cut = is_cut
        """Whether only the start of the line was read."""
        self.has_source = bool(draft.head.source)
        self.may_go_on = draft.may_go_on
        self.opens = draft.opens
        self.span = draft.raw.count(LINE_BREAK)
        """How many lines it takes up after its first, blank ones included."""
        self.takes = _Neighbours(draft, is_cut)
        """For any other kind, whether such a line may continue this one."""

    @property
    def is_plain(self) -> bool:
        """Whether it has no source, and neither joins nor takes another line that is plain."""
        return self.opens and not self.may_go_on and not self.has_source

    def may_join(self, draft: Draft) -> bool:
        """Whether such a line may continue an event. If so, it is read in full to make sure."""
        if self.opens and not draft.may_go_on:
            return False
        return self.is_cut or self.draft.is_test or draft.takes(self.draft.head)


class _Neighbours(dict[Kind, bool]):
    def __init__(self, draft: Draft, is_cut: bool) -> None:
        self._draft, self._is_cut = draft, is_cut

    def __missing__(self, other: Kind) -> bool:
        is_taken = self._is_cut or other.may_join(self._draft)
        if len(self) < MOST_NEIGHBOURS:
            self[other] = is_taken
        return is_taken


Spell: TypeAlias = Callable[[str], tuple[str, str, str]]
"""Given a line of a known kind, it returns that line's own source, stamp and text."""
Known: TypeAlias = tuple[Kind, int, str, Spell]
"""A line's kind, its number, the line itself, and how to spell its parts."""
Found: TypeAlias = tuple[Kind, int, str, str, str, str]
"""The same for an event that is kept, with its source, stamp and text spelled out.

A log has very many of both, and named tuples would take five times as long to make.
"""


class Recalled(NamedTuple):
    """The lines of a block as the columns of `Known`. One without a kind is to be read in full."""

    kinds: list[Any]
    numbers: Sequence[int]
    raws: list[str]
    spells: list[Any]

    def rows(self, start: int, stop: int) -> Iterator[Known]:
        return zip(*(column[start:stop] for column in self), strict=True)
