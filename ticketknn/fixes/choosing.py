"""Choose one fix for an incident that has several tickets."""

from collections.abc import Iterable

from ticketknn.fixes.finder import Remedy, find_remedy
from ticketknn.ticket import Ticket, microseconds

AS_GOOD = 0.15
"""A fix whose score is within this of the best one's is as good, so the newer one is chosen."""


def best_fixed(newest_first: Iterable[Ticket]) -> Ticket | None:
    """The newest of the tickets that state their fix most clearly, or None if none has a fix."""
    scored = [(ticket, fix.score) for ticket in newest_first if (fix := find_remedy(ticket))]
    best = max((score for _, score in scored), default=0)
    return next((ticket for ticket, score in scored if score >= best - AS_GOOD), None)


def best_remedy(ticket: Ticket, others: Iterable[Ticket]) -> Remedy | None:
    """The fix to show with a ticket: its own, unless a repeat or a duplicate has a clearer one."""
    fixed = best_fixed([ticket, *sorted(others, key=lambda other: -microseconds(other.created))])
    return find_remedy(fixed) if fixed else None
