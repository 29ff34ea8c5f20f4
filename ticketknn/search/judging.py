"""Give each candidate a confidence and a verdict."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from ticketknn.features.reading import TextLine
from ticketknn.knn.blocks import Indices, Mask
from ticketknn.results import Verdict
from ticketknn.search.comparison import Comparer, Comparison
from ticketknn.search.confidence import LIKELY, Calibration, Signs, Voice, verdict_for
from ticketknn.search.glance import RIVALS, glance
from ticketknn.search.question import Question
from ticketknn.search.ranking import Candidate, Ranking
from ticketknn.search.snapshot import Snapshot
from ticketknn.text.secrets import DOUBTED
from ticketknn.ticket import Ticket

MOST_READ = RIVALS + 1
"""At most this many of the first candidates are read, besides those that hold the very error."""
CONFLICTS = ("another name", "another code", "other words", "another cause")
ANOTHER_FAILURE = 0.1
"""The most confidence in a ticket that has (AccessDenied) where the query has (SlowDown)."""
OTHER_CODES = ("another in its place", "another exception", "another code", "another status")
"""With any of these signs, a match is at most related."""


class Judged(NamedTuple):
    candidate: Candidate
    verdict: Verdict
    confidence: float
    glanced: Signs
    """The signs that the index gave."""
    signs: Signs
    """Those and, if the ticket was read, the signs that reading it gave."""
    blocks: dict[str, float]
    """Each block's share of the squared distance."""
    confirmed: bool = False
    differences: tuple[str, ...] = ()
    rows: Indices | None = None
    """The candidate's repeats that earned the verdict too, or None if all did."""


def judge(
    snapshot: Snapshot,
    question: Question,
    ranking: Ranking,
    allowed: Mask | None,
    calibration: Calibration,
    vouched: Mapping[int, bool],
) -> list[Judged]:
    """`vouched` has the rows that the team called right, and whether for this very error."""
    candidates, voice = ranking.candidates, question.voice
    glances = glance(question, ranking, snapshot.count(allowed))
    chances = [calibration.chance(calibration.glance, voice, signs) for signs in glances]
    to_read = [
        c.row
        for place, (c, chance) in enumerate(zip(candidates, chances, strict=True))
        if not place or c.holds_error or (place < MOST_READ and chance >= calibration.worth_reading)
    ]
    tickets = snapshot.tickets(to_read)
    comparer = Comparer(snapshot, question) if tickets else None
    judged = []
    for c, signs, chance in zip(candidates, glances, chances, strict=True):
        blocks = _shares({name: ranking.factors[name] * part for name, part in c.parts.items()})
        one = Judged(c, "weak", chance, signs, signs, blocks)
        if comparer and (ticket := tickets.get(c.row)):
            comparison = comparer.compare(ticket, c.row)
            one = _having_read(one, comparison, voice, calibration)
            rows = _earners(snapshot, ranking, c, ticket, comparison.line)
            one = one._replace(verdict=_verdict(question, ranking, one, comparison), rows=rows)
        judged.append(_vouched_for(one, vouched[c.row]) if c.row in vouched else one)
    return judged


def _having_read(
    judged: Judged, comparison: Comparison, voice: Voice, calibration: Calibration
) -> Judged:
    glanced, read = judged.glanced, comparison.signs
    signs = {**glanced, **read, **_likeness_in_vain(glanced, read)}
    chance = calibration.chance(calibration.reading, voice, signs)
    if judged.candidate.holds_error:
        return judged._replace(confidence=chance, signs=signs)
    chance = min(chance, ANOTHER_FAILURE) if comparison.is_another_failure else chance
    return judged._replace(confidence=chance, signs=signs, differences=(*comparison.differences,))


def _vouched_for(judged: Judged, for_this_error: bool) -> Judged:
    return judged._replace(
        verdict="same" if judged.verdict == "same" else "likely",
        confidence=1.0 if for_this_error else max(judged.confidence, LIKELY),
        confirmed=for_this_error,
        rows=np.array([judged.candidate.row]),
    )


def _likeness_in_vain(glanced: Signs, read: Signs) -> dict[str, float]:
    """A near miss is very similar and far ahead, so a conflict has to take those back."""
    conflict = max(read[name] for name in CONFLICTS)
    return {
        "similarity despite a conflict": glanced["similarity"] * conflict,
        "lead despite a conflict": glanced["lead"] * conflict,
        "similarity despite another failure": glanced["similarity"] * read["another in its place"],
    }


def _verdict(
    question: Question, ranking: Ranking, judged: Judged, comparison: Comparison
) -> Verdict:
    if question.says_nothing:
        return "weak"
    # What was redacted in doubt may be the very thing that tells two errors apart.
    is_vague = ranking.holding.generic or DOUBTED in question.text
    if judged.candidate.holds_error:
        return "related" if is_vague else "same"
    verdict, signs = verdict_for(judged.confidence, question.voice), judged.signs
    if verdict == "weak":
        return verdict
    has_other_cause = question.voice == "error" and signs["another cause"] == 1
    if is_vague or has_other_cause or any(signs[name] for name in OTHER_CODES):
        return "related"
    # An alert that fires often makes its own words common, which lowers the confidence.
    return "likely" if comparison.is_same_alert and not signs["another service"] else verdict


def _earners(
    snapshot: Snapshot, ranking: Ranking, candidate: Candidate, ticket: Ticket, line: TextLine
) -> Indices | None:
    """Repeats share a title and a body, but what matched may stand in one ticket's comments."""
    if candidate.holds_error:
        holders = ranking.holding.exact
    elif line.key and any(line.message in comment for comment in ticket.comments):
        holders = snapshot.line_holders(line.key)
    else:
        return None
    repeats = holders[snapshot.columns["family"][holders] == candidate.family]
    return np.array(sorted({*repeats.tolist(), candidate.row}))  # np.union1d imports numpy.ma


def _shares(parts: dict[str, float]) -> dict[str, float]:
    total = sum(parts.values()) or 1
    return {name: part / total for name, part in parts.items()}
