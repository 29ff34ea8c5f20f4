"""Fit the confidence: which signs tell a true precedent from a look-alike."""

from collections.abc import Collection, Sequence
from typing import NamedTuple, get_args

import numpy as np
from sklearn.linear_model import LogisticRegression

from ticketknn.learning.rescaling import RUNNER_UP_WEIGHT
from ticketknn.results import Options, Query
from ticketknn.search.confidence import Calibration, Regression, Signs, Voice
from ticketknn.search.judging import MOST_READ, judge
from ticketknn.search.profile import Profile
from ticketknn.search.question import ask
from ticketknn.search.ranking import rank
from ticketknn.search.snapshot import Snapshot

VOICES: tuple[Voice, ...] = get_args(Voice)
OWN_SHARE = 0.6
"""Each voice's coefficients are shared ones plus its own. Scaling the signs for its own by this
makes those costlier, so that a voice with few examples stays near the others."""
INVERSE_PENALTY = 3.0


class Example(NamedTuple):
    """One candidate for one query, and whether it was a true precedent."""

    voice: Voice
    glanced: Signs
    signs: Signs
    confidence: float
    right: bool
    weight: float


def observe(
    snapshot: Snapshot, query: Query, options: Options, profile: Profile, right: Collection[int]
) -> list[Example]:
    """Judge a query's first candidates, reading all closely. `right` has the right families."""
    question, allowed = ask(snapshot, query), snapshot.allowed(options)
    ranking = rank(snapshot, question, allowed, profile, MOST_READ)
    thorough = profile.calibration._replace(worth_reading=0)
    return [
        Example(
            question.voice,
            j.glanced,
            j.signs,
            j.confidence,
            j.candidate.family in right,
            RUNNER_UP_WEIGHT if place else 1.0,
        )
        for place, j in enumerate(judge(snapshot, question, ranking, allowed, thorough, {}))
    ]


def fit_calibration(examples: Sequence[Example]) -> Calibration:
    return Calibration(
        _fit(examples, list(examples[0].glanced)), _fit(examples, list(examples[0].signs))
    )


def _fit(examples: Sequence[Example], names: list[str]) -> Regression:
    voices, _, signs, _, right, weights = zip(*examples, strict=True)
    names = [name for name in names if name != "size"]
    shared = np.array([[values[name] for name in names] for values in signs])
    growing = shared * np.array([[values["size"]] for values in signs])
    own = [OWN_SHARE * shared * (np.array(voices) == voice)[:, None] for voice in VOICES]
    model = LogisticRegression(C=INVERSE_PENALTY, fit_intercept=False, solver="newton-cholesky")
    model.fit(np.hstack([shared, growing, *own]), right, weights)
    common, growth, *parts = model.coef_.reshape(-1, len(names))
    fitted = {voice: common + OWN_SHARE * part for voice, part in zip(VOICES, parts, strict=True)}
    return {
        part: dict(zip(names, coefficients.round(2).tolist(), strict=True))
        for part, coefficients in (*fitted.items(), ("size", growth))
    }
