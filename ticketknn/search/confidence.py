"""From a match's signs to the chance that it is a true precedent, and from that to a verdict."""

import math
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Literal, NamedTuple

import orjson

from ticketknn.features.models import DEFAULT
from ticketknn.results import Verdict

Signs = Mapping[str, float]
"""Named numbers that speak for or against a match."""
Voice = Literal["error", "typed", "report"]
"""Who wrote a query: a program, a person in one line, or a person at length.

A person's own words share little with the right ticket, and a program's share much with the
wrong one, so each voice has coefficients of its own.
"""

FITTED = Path(__file__).with_name("calibrations.json")
"""Each model's calibration. `benchmarks/fit_confidence.py` writes this file."""

LIKELY = 0.75
"""The least confidence for the verdict `likely`."""
RELATED: dict[Voice, float] = {"error": 0.35, "typed": 0.25, "report": 0.25}
"""The least confidence for a match to be shown. A person's own words prove less either way, so
they are given the benefit of the doubt."""

Regression = Mapping[str, Signs]
"""A coefficient for each sign in each voice, and under "size" what is added to it for each
tenfold growth of the history."""


class Calibration(NamedTuple):
    """Two logistic regressions."""

    glance: Regression
    """Over the signs that the index gives. It says which tickets are worth reading."""
    reading: Regression
    """Over those and the signs that come from reading the ticket."""
    worth_reading: float = 0.15
    """A ticket with a lower chance than this at a glance keeps that chance, and is not read."""
    slope: float = 1.0
    shift: float = 0.0
    """The log-odds are scaled and shifted by what `ticketknn learn` found in one history."""

    def chance(self, regression: Regression, voice: Voice, signs: Signs) -> float:
        own, growth, size = regression[voice], regression["size"], signs["size"]
        odds = sum((own[name] + size * growth[name]) * signs[name] for name in own)
        return 0.5 + 0.5 * math.tanh((self.slope * odds + self.shift) / 2)


@cache
def shipped_calibration(model: str) -> Calibration:
    """A model that has no calibration of its own gets that of the default model."""
    fitted = orjson.loads(FITTED.read_bytes())
    return Calibration(**fitted.get(model, fitted[DEFAULT]))


def verdict_for(confidence: float, voice: Voice) -> Verdict:
    if confidence >= LIKELY:
        return "likely"
    return "related" if confidence >= RELATED[voice] else "weak"


def log_odds(chance: float) -> float:
    chance = min(max(chance, 1e-6), 1 - 1e-6)
    return math.log(chance / (1 - chance))
