"""Decide what fixed a ticket: its recorded fix, one of its comments, or nothing."""

from dataclasses import dataclass
from functools import lru_cache

from ticketknn.fixes.comments import read_comment, thread_signs
from ticketknn.fixes.cues import all_cues
from ticketknn.fixes.quoting import quote
from ticketknn.fixes.scorers import FixModel, chance, load_model, score_cues, score_signs
from ticketknn.ticket import Fix, Ticket

LEAST_CHANCE = 0.4
"""A text that is less likely than this to be a fix is not quoted. At this value recall and
precision are about equal on real threads, as benchmarks/fit_fixes.py shows."""


@dataclass(frozen=True, slots=True)
class Remedy:
    """A quotation that says what fixed a problem, and where it is from."""

    text: str
    ticket: str
    """The id of the ticket that is quoted."""
    comment: int | None
    """Which comment is quoted, counting from 1. It is None for a recorded fix."""
    score: float
    """The estimated chance that the text is a real fix."""


def find_remedy(ticket: Ticket, model: FixModel | None = None) -> Remedy | None:
    """Return what fixed this ticket, or None if neither its resolution nor a comment says."""
    model = model or load_model()
    remedy = _recorded_remedy(ticket, model) or likeliest_comment(ticket, model)
    return remedy if remedy and remedy.score >= LEAST_CHANCE else None


def likeliest_comment(ticket: Ticket, model: FixModel) -> Remedy | None:
    """Quote the comment that is most likely to state the fix, however unlikely that is."""
    comments = [read_comment(text, model) for text in ticket.comments]
    rated = [
        (score_signs(model.thread, signs), at)
        for at, signs in enumerate(thread_signs(comments))
        if comments[at].sentences
    ]
    if not rated:
        return None
    log_odds, at = max(rated)
    text = quote(ticket.comments[at], comments[at])
    return Remedy(text, ticket.id, at + 1, chance(log_odds))


def _recorded_remedy(ticket: Ticket, model: FixModel) -> Remedy | None:
    """Return the latest recorded fix that says something.

    Only a tracker's resolution field is doubted. A runbook's steps and a fix that a person recorded
    here were written to be read as the fix.
    """
    for fix in reversed(ticket.fixes or (Fix(ticket.resolution or ""),)):
        trusted = fix.recorded or (fix.text and ticket.kind == "runbook")
        score = 1.0 if trusted else _chance_of_telling(fix.text, model)
        if score >= LEAST_CHANCE:
            return Remedy(fix.text, ticket.id, None, score)
    return None


@lru_cache(maxsize=1 << 10)
def _chance_of_telling(resolution: str, model: FixModel) -> float:
    cues = all_cues(resolution)
    if not cues or not any(map(str.isalnum, resolution)):
        return 0.0
    return 1 - chance(score_cues(model.empty, cues))
