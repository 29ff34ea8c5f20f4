"""Fit the thresholds of `likely` and `related`, which stand in ticketknn/history/verdicts.py.

    python benchmarks/fit_verdicts.py DATA WORK

A verdict must mean the same at every size. So beside the whole trackers, histories of 10, 100 and
1,000 tickets are drawn from them, in which half of the queries have a duplicate. Queries from the
other trackers stand for errors that have nothing to do with a history.
"""

from collections.abc import Iterator
from itertools import product

import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression
from trackers import Case, Tracker, arguments, read_trackers

from ticketknn import Options
from ticketknn.history.queries import scrub_query
from ticketknn.history.search import Searcher
from ticketknn.history.space import TicketSpace
from ticketknn.history.statistics import subset
from ticketknn.history.verdicts import Calibration, meaning

TASKS = ("ticket", "line", "title")
DRAWS = {10: 20, 100: 4, 1000: 1}
"""How many histories of each size are drawn from a tracker."""
FOREIGN_QUERIES = 120
LIKELY_CHANCE = 0.75
"""A match is `likely` from this chance of being a marked duplicate."""
FOREIGN_RELATED = 0.1
"""At most this share of foreign queries may find something `related` in a whole tracker."""

random = np.random.default_rng(0)


def first_match(searcher: Searcher, case: Case, options: Options, right: set[int]) -> dict | None:
    """None if thresholds do not decide its verdict."""
    space, question = searcher.space, searcher.ask(scrub_query(case.query))
    allowed = space.allowed(options)
    holding = space.holding(question, allowed)
    if not question.has_text or len(holding.exact):
        return None
    distances = space.measure(question, holding)
    found = space.candidates(distances, 2, allowed, holding.exact, generic=False)
    if len(found) < 2:
        return None
    return {
        "shape": question.shape,
        "similarity": found[0].similarity,
        "lead": found[0].similarity - found[1].similarity,
        "meaning": meaning(question, found[0]),
        "doubted": bool(space.lacking_codes(question, found[:1])),
        "right": found[0].family in right,
    }


def histories(tracker: Tracker, own: list[Case]) -> Iterator[tuple[str, Searcher, list[Case]]]:
    whole = tracker.searcher
    yield "all", whole, own + tracker.cases("lone")
    for size, draws in DRAWS.items():
        for _ in range(draws):
            asked = [own[i] for i in random.permutation(len(own))[: min(size, 600)]]
            keep = np.zeros(len(tracker.groups), bool)
            keep[[tracker.duplicates(case.row)[-1] for case in asked[::2]]] = True
            keep[[case.row for case in asked]] = False
            keep[random.permutation(np.flatnonzero(tracker.groups == 0))[: size - keep.sum()]] = (
                True
            )
            space = TicketSpace(subset(whole.space.index, keep, whole.tables))
            yield str(size), Searcher(whole.tables, space, whole.embedder), asked


def observe(trackers: list[Tracker]) -> pd.DataFrame:
    cases = {t: [case for task in TASKS for case in t.cases(task)] for t in trackers}
    rows = []
    for tracker in trackers:
        families = tracker.searcher.space.column("family")
        others = [case for other in trackers if other is not tracker for case in cases[other]]
        for size, searcher, asked in histories(tracker, cases[tracker]):
            for case in asked:
                group = tracker.groups[case.row]
                right = set(families[tracker.groups == group].tolist()) if group else set()
                options = tracker.options(case, 2) if size == "all" else Options()
                if match := first_match(searcher, case, options, right):
                    rows.append(match | {"size": size, "foreign": False})
            count = FOREIGN_QUERIES // DRAWS.get(int(size), 1) if size != "all" else FOREIGN_QUERIES
            for i in random.permutation(len(others))[:count]:
                if match := first_match(searcher, others[i], Options(), set()):
                    rows.append(match | {"size": size, "foreign": True})
    return pd.DataFrame(rows)


def fit(seen: pd.DataFrame) -> Calibration:
    own = seen[~seen.foreign & ~seen.doubted]
    evenly = len(own) / own.groupby("size")["size"].transform("count")
    model = LogisticRegression(C=100).fit(own[["similarity", "lead"]], own.right, evenly)
    (per_similarity, per_lead), (bias,) = model.coef_[0], model.intercept_
    likely = (np.log(LIKELY_CHANCE / (1 - LIKELY_CHANCE)) - bias) / per_similarity

    def related(weight: float) -> tuple[float, float, float]:
        score = seen.similarity + weight * (seen.meaning - seen.similarity).clip(lower=0)
        threshold = score[seen.foreign & (seen["size"] == "all")].quantile(1 - FOREIGN_RELATED)
        return (score[seen.right] >= threshold).mean(), weight, threshold

    _, weight, threshold = max(map(related, np.linspace(0, 1, 5)))
    numbers = (per_lead / per_similarity, likely, weight, threshold)
    return Calibration(*(round(float(number), 2) for number in numbers))


def main() -> None:
    seen = observe(read_trackers(arguments(__doc__).parse_args()))
    for shape, of_shape in seen.groupby("shape"):
        calibration = fit(of_shape)
        print(f"{shape}: {calibration}")
        verdicts = of_shape[["similarity", "lead", "meaning"]].apply(
            lambda row, judge=calibration.verdict: judge(*row), axis=1
        )
        verdicts[of_shape.doubted & (verdicts == "likely")] = "related"
        for size, verdict in product([*map(str, DRAWS), "all"], ("likely", "related")):
            here, given = of_shape[of_shape["size"] == size], verdicts == verdict
            print(
                f"  {size:>4} tickets, {verdict:7}: "
                f"{given[here.index][~here.foreign].mean():4.0%} of queries, "
                f"right in {here.right[given & ~here.foreign].mean():4.0%}; "
                f"{given[here.index][here.foreign].mean():4.0%} of foreign queries; "
                f"{given[here.index][here.right].mean():4.0%} of right matches"
            )


if __name__ == "__main__":
    main()
