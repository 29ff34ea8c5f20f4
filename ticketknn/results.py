"""What a search is asked, and what it answers."""

from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property
from typing import TYPE_CHECKING, Literal, get_args

from ticketknn.errors import InputError
from ticketknn.text.levels import Level
from ticketknn.ticket import Sighting, Status, Ticket

if TYPE_CHECKING:
    from ticketknn.fixes import Remedy

Verdict = Literal["same", "likely", "related", "weak"]
VERDICTS: tuple[Verdict, ...] = get_args(Verdict)
"""From the surest to the weakest."""
Progress = Callable[[int], object]
"""A function that is told how many more tickets are done."""


def unwatched(count: int) -> None:
    """The `Progress` that no one is shown."""


@dataclass(frozen=True, slots=True)
class Query:
    """`service` and `status` describe the error. They do not filter."""

    text: str
    service: str | None = None
    status: Status | None = None
    logged: bool = field(default=False, kw_only=True, compare=False)
    """The text is an event of a log or an alert, and no one's own words."""


@dataclass(frozen=True, slots=True)
class Options:
    """How many matches, and among which tickets. Times are aware; `before` is exclusive."""

    k: int = 5
    since: datetime | None = None
    before: datetime | None = None
    only_service: str | None = None
    prefer_recent: bool = False
    min_verdict: Verdict = "related"
    """The weakest verdict that is shown."""

    def __post_init__(self) -> None:
        if self.min_verdict not in VERDICTS:
            raise InputError(f"{self.min_verdict!r} is no verdict. Use {', '.join(VERDICTS)}.")
        if self.k < 1:
            raise InputError(f"k must be at least 1, not {self.k}.")
        for time in filter(None, (self.since, self.before)):
            if time.utcoffset() is None:
                raise InputError(f"The time {time} needs a time zone.")


@dataclass(frozen=True)
class Match:
    """One past incident: a ticket, with its repeats and linked duplicates folded in."""

    ticket: Ticket
    verdict: Verdict
    similarity: float
    """From 0 to 1, whatever else matched."""
    distance: float
    blocks: dict[str, float]
    """Each block's share of the squared distance."""
    differences: tuple[str, ...]
    repeats: tuple[str, ...]
    """The ids of the tickets that are folded into this one, newest first."""
    occurrences: tuple[Ticket, ...]
    """The ticket, its repeats and all that are linked to them as duplicates, newest first."""
    confidence: float
    """The estimated chance that this is a true precedent."""
    confirmed: bool
    """Someone on the team said that this ticket is right for this error."""

    @cached_property
    def remedy(self) -> "Remedy | None":
        """What fixed it, quoted from a recorded fix or a comment of any of the occurrences."""
        from ticketknn.fixes.choosing import best_remedy

        return best_remedy(self.ticket, self.occurrences)

    @property
    def fixed_in(self) -> Ticket | None:
        """The ticket itself if it has a recorded fix, or else the newest duplicate that has one."""
        return next((t for t in (self.ticket, *self.occurrences) if t.resolution), None)

    @property
    def resolution(self) -> str | None:
        return self.fixed_in.resolution if self.fixed_in else None


@dataclass(frozen=True, slots=True)
class Alternative:
    """One of several ways in which an error was fixed: how often, and the latest ticket."""

    ticket: Ticket
    remedy: "Remedy"
    count: int


@dataclass(frozen=True, slots=True)
class Owner:
    """The team of `count` of the `voters` nearest tickets that have one."""

    team: str
    count: int
    voters: int


@dataclass(frozen=True, slots=True)
class Result:
    query: Query
    """Redacted, without its log header, and with the service and status that it names."""
    pattern: str
    level: Level | None = None
    time: datetime | None = None
    """The level and the time are those in the query's log header."""
    matches: list[Match] = field(default_factory=list)
    """Weak ones included."""
    generic: bool = False
    """Too many different tickets hold this error for it to identify one."""
    alternatives: tuple[Alternative, ...] = ()
    """If this very error was fixed in different ways: each way once, the commonest first."""
    owner: Owner | None = None
    sightings: tuple[Sighting, ...] | None = None
    """When remembered logs held this error, oldest first. None if no log is remembered."""
    min_verdict: Verdict = "related"

    @property
    def similar(self) -> list[Match]:
        """The matches that are worth showing."""
        shown = VERDICTS[: VERDICTS.index(self.min_verdict) + 1]
        return [match for match in self.matches if match.verdict in shown]

    @property
    def nearest(self) -> Match | None:
        """The closest ticket, if none is worth showing."""
        return self.matches[0] if self.matches and not self.similar else None

    @property
    def differing_fixes(self) -> tuple[Ticket, ...]:
        return tuple(alternative.ticket for alternative in self.alternatives)

    @property
    def seen_before(self) -> bool:
        return bool(self.matches) and self.matches[0].verdict in ("same", "likely")


@dataclass(slots=True)
class Tally:
    """What became of the tickets that were saved."""

    read: int = 0
    added: int = 0
    updated: int = 0
    older: int = 0
    """Passed over, because a newer version is stored."""
    removed: int = 0
    """Passed over, because they were removed from this history."""
    embedded: int = 0
    unreadable: int = 0
    """Of those embedded, the ones that the model could mostly not read."""

    @property
    def unchanged(self) -> int:
        return self.read - self.added - self.updated - self.older - self.removed


@dataclass(frozen=True, slots=True)
class Info:
    location: str
    counts: dict[str, int]
    """Tickets by kind."""
    model: str | None
    imported: datetime | None
    """When the last import ended."""
