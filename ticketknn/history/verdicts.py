"""How far to trust a match. `benchmarks/fit_verdicts.py` fits it."""

from typing import NamedTuple

from ticketknn.features.weights import Shape
from ticketknn.history.space import Candidate, Question
from ticketknn.results import Verdict

MOST_INCIDENTS = 3
MOST_INCIDENTS_OF_A_LONG_ERROR = 6
LONG_ERROR_WORDS = 7


class Calibration(NamedTuple):
    """A high similarity alone is no confidence, as generic text is near to many tickets. So a
    match is `likely` by its similarity and its lead over the best other match."""

    lead_weight: float
    likely: float
    meaning_weight: float
    related: float
    """A paraphrase shares few words, so here the embedding counts for more than in the ranking."""

    def verdict(self, similarity: float, lead: float, meaning: float) -> Verdict:
        if similarity + self.meaning_weight * max(meaning - similarity, 0) < self.related:
            return "weak"
        return "likely" if similarity + self.lead_weight * lead >= self.likely else "related"


CALIBRATION: dict[Shape, Calibration] = {
    "line": Calibration(lead_weight=1.0, likely=0.95, meaning_weight=0.5, related=0.3),
    "prose": Calibration(lead_weight=1.0, likely=0.7, meaning_weight=0.5, related=0.3),
}


def most_incidents(question: Question) -> int:
    """An error that more different incidents hold than this is generic."""
    is_long = len(question.row.get("words", ())) >= LONG_ERROR_WORDS
    return MOST_INCIDENTS_OF_A_LONG_ERROR if is_long else MOST_INCIDENTS


def meaning(question: Question, candidate: Candidate) -> float:
    return question.readable * (1 - candidate.parts.get("meaning", 1))


def judge(
    question: Question, candidates: list[Candidate], doubted: set[int], *, generic: bool
) -> dict[int, Verdict]:
    """The verdict on each candidate's row. A `doubted` row is at most related."""
    calibration = CALIBRATION[question.shape]
    best = [*sorted((c.similarity for c in candidates), reverse=True)[:2], 0.0, 0.0]
    settled = generic or any(c.holds_error for c in candidates)
    verdicts: dict[int, Verdict] = {}
    for c in candidates:
        lead = c.similarity - best[c.similarity == best[0]]
        verdict = calibration.verdict(c.similarity, lead, meaning(question, c))
        if c.holds_error:
            verdict = "related" if generic else "same"
        elif verdict == "likely" and (settled or c.row in doubted):
            verdict = "related"
        verdicts[c.row] = verdict
    return verdicts
