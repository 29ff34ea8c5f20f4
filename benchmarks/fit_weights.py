"""Fit the blocks' weights on public trackers, and compare them with the shipped ones.

    python benchmarks/fit_weights.py DATA WORK

This is the fit of `ticketknn learn`, from even weights and without priors. The weights in
ticketknn/search/profile.py were fitted on the same trackers with another loss, so this fit does not
give the very same numbers. Blocks that overlap can trade weight without changing the ranking, which
is why the script also prints how each set ranks. Replace the shipped set if the fitted one is
clearly better, and then run fit_confidence.py.
"""

from collections.abc import Iterable, Mapping
from functools import cache

import numpy as np
from trackers import MOST_QUERIES, Tracker, arguments, read_trackers

from ticketknn.features.models import DEFAULT
from ticketknn.learning import Score
from ticketknn.learning.cases import read_cases
from ticketknn.learning.weighing import SHAPES, Pairs, find_pairs, fit_ranking
from ticketknn.search.profile import FITTED_BLOCKS, Shape, block_weights, shipped
from ticketknn.search.question import ask

SHIPPED = shipped(DEFAULT)
EVEN = SHIPPED._replace(weights=dict.fromkeys(SHAPES, block_weights(*[3.0] * len(FITTED_BLOCKS))))
INVERSE_PENALTY = 100.0
FEW = 100
EMPHASIS = {"whole ticket": 1, "error line": 3, "title": 1}
"""One line may be an error or a sentence, for which a title stands in. Errors are the main job."""


@cache
def examples(tracker: Tracker) -> list[Pairs]:
    """A tracker counts as the square root of its cases, so that no large one decides alone."""
    snapshot = tracker.snapshot
    cases = read_cases(snapshot, tracker.labels, MOST_QUERIES)
    share = (FEW / max(len(cases), FEW)) ** 0.5
    return [
        pairs._replace(standing=0 * pairs.standing, shares=share * EMPHASIS[task] * pairs.shares)
        for case in cases
        for task, query in case.queries.items()
        if (pairs := find_pairs(snapshot, case, ask(snapshot, query), SHIPPED))
    ]


def fit_weights(trackers: Iterable[Tracker]) -> dict[Shape, dict[str, float]]:
    """Only the ratios of weights matter, so each shape's are scaled to the shipped sum."""
    found = [pairs for tracker in trackers for pairs in examples(tracker)]
    fitted = {}
    for shape, weights in fit_ranking(found, EVEN, INVERSE_PENALTY).weights.items():
        own = [weights[block] for block in FITTED_BLOCKS]
        scale = sum(SHIPPED.weights[shape][block] for block in FITTED_BLOCKS) / sum(own)
        fitted[shape] = block_weights(*(round(scale * weight, 1) for weight in own))
    return fitted


def report(name: str, weights: Mapping[str, float], found: list[Pairs]) -> None:
    """Print how often the right candidate is nearer than all its rivals, and than all but four."""
    vector = np.array(list(weights.values()))
    top1, top5, _ = Score.of([1 + int((pairs.closeness @ vector < 0).sum()) for pairs in found])
    numbers = ", ".join(f"{block} {weights[block]}" for block in FITTED_BLOCKS)
    print(f"  {name:8}{top1.value:.3f} / {top5.value:.3f}  {numbers}")


def compare(trackers: list[Tracker]) -> None:
    for shape, fitted in fit_weights(trackers).items():
        found = [pairs for t in trackers for pairs in examples(t) if pairs.shape == shape]
        print(f"{shape}: top 1 / top 5 of the {len(found):,} queries that weights can decide")
        report("fitted", fitted, found)
        report("shipped", SHIPPED.weights[shape], found)


if __name__ == "__main__":
    compare(read_trackers(arguments(__doc__).parse_args()))
