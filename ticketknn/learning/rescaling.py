"""Fit how far one history's confidences must be scaled and shifted to come true."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import expit  # type: ignore[import-untyped]
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss

from ticketknn.learning.cases import Case
from ticketknn.search.confidence import log_odds
from ticketknn.search.judging import MOST_READ, judge
from ticketknn.search.ordering import order
from ticketknn.search.profile import Profile
from ticketknn.search.question import Question
from ticketknn.search.ranking import rank
from ticketknn.search.snapshot import Snapshot

PRIOR_OUTCOMES = 200
"""The fit is made as if this many more outcomes had borne out the shipped confidence."""
PRIOR_ODDS = np.linspace(-3, 3, 13)
NEW_WEIGHT = 0.5
"""One error is taken to be new for every two that have a precedent."""
RUNNER_UP_WEIGHT = 0.4
"""Most answers hang on the first candidate, so the others count for less."""
UNCHANGED = 1.0, 0.0


class Outcome(NamedTuple):
    odds: float
    """The log-odds that the shipped calibration gave a candidate."""
    right: bool
    weight: float = 1.0


def find_outcomes(
    snapshot: Snapshot, case: Case, question: Question, profile: Profile
) -> Iterator[Outcome]:
    """Judge a query's first candidates, and again with its precedents hidden.

    Every linked ticket has a precedent, so without the second, the fit would learn that no error
    is ever new. A ticket that holds the very error is left out, as nobody links every repeat.
    """
    families = snapshot.column("family")
    known = np.isin(families, families[case.rows])
    options = case.options(MOST_READ)
    earlier = snapshot.allowed(options)
    assert earlier is not None, "a case has a time"
    thorough = profile.calibration._replace(worth_reading=0)
    views = [(earlier, 1.0), (earlier & ~known, NEW_WEIGHT)]
    for allowed, weight in views if case.right else views[:1]:
        ranking = rank(snapshot, question, allowed, profile, MOST_READ)
        judged = judge(snapshot, question, ranking, allowed, thorough, {})
        for place, j in enumerate(order(snapshot, judged, options, profile)):
            is_known = bool(known[j.candidate.row])
            if (case.right or is_known) and not j.candidate.holds_error:
                share = RUNNER_UP_WEIGHT if place else 1.0
                yield Outcome(log_odds(j.confidence), case.right and is_known, weight * share)


def fit_scale(outcomes: Sequence[Outcome]) -> tuple[float, float]:
    """Return the slope and the shift of the log-odds."""
    share = PRIOR_OUTCOMES / len(PRIOR_ODDS)
    prior = [Outcome(odds, True, share * expit(odds)) for odds in PRIOR_ODDS]
    prior += [Outcome(odds, False, share * expit(-odds)) for odds in PRIOR_ODDS]
    odds, right, weights = zip(*prior, *outcomes, strict=True)
    model = LogisticRegression(C=1e6).fit(np.reshape(odds, (-1, 1)), right, weights)
    return round(model.coef_.item(), 2), round(model.intercept_.item(), 2) + 0.0


def surprise(outcomes: Sequence[Outcome], slope: float, shift: float) -> float:
    """Return the log loss of the confidences, once they are scaled and shifted."""
    odds, right, weights = zip(*outcomes, strict=True)
    chances = expit(slope * np.array(odds) + shift)
    return float(log_loss(right, chances, sample_weight=weights, labels=[False, True]))
