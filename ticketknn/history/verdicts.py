"""How far to trust a match that is not the very same error. `benchmarks/fit.py` fits it."""

from typing import NamedTuple

from ticketknn.features.weights import Shape
from ticketknn.results import Verdict

MOST_INCIDENTS = 4
"""An error that more different incidents hold than this is generic."""


class Calibration(NamedTuple):
    """A high similarity alone is no confidence, as generic text is near to many tickets. So a
    match is `likely` by its similarity and its lead over the best other match."""

    lead_weight: float
    likely: float
    meaning_weight: float
    related: float
    """A paraphrase shares few words, so here the embedding counts for more than in the ranking."""

    def verdict(self, similarity: float, lead: float, meaning: float) -> Verdict:
        if similarity + self.meaning_weight * (meaning - similarity) < self.related:
            if similarity < self.related:
                return "weak"
        return "likely" if similarity + self.lead_weight * lead >= self.likely else "related"


CALIBRATION: dict[Shape, Calibration] = {
    "line": Calibration(lead_weight=1.0, likely=0.95, meaning_weight=0.5, related=0.3),
    "prose": Calibration(lead_weight=1.0, likely=0.7, meaning_weight=0.5, related=0.3),
}
