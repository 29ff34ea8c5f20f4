"""Measure the ranking and the verdicts on public trackers.

    python benchmarks/accuracy.py DATA WORK [--shipped] [--prefer-recent] [--no-gists]

Each tracker is searched with weights that were fitted on the others, or with `--shipped`, with
those in the package. Only earlier tickets are searched. With `--no-gists`, tickets' whole passages
are embedded, into histories of their own.
"""

import math
from collections import defaultdict
from statistics import fmean
from typing import NamedTuple

from fit_weights import fit_weights
from trackers import Case, Tracker, arguments, read_trackers

from ticketknn.features import gist
from ticketknn.search.matching import search
from ticketknn.search.profile import Profile

SURE = ("same", "likely")


class Outcome(NamedTuple):
    rank: float
    verdict: str | None


def ask(tracker: Tracker, case: Case, profile: Profile, *, prefer_recent: bool) -> Outcome:
    options = tracker.options(case, 5, prefer_recent=prefer_recent)
    matches = search(tracker.snapshot, case.query, options, profile).matches
    return Outcome(tracker.rank(case, matches), matches[0].verdict if matches else None)


def recalls(outcomes: list[Outcome]) -> tuple[float, float]:
    return fmean(o.rank == 1 for o in outcomes), fmean(o.rank <= 5 for o in outcomes)


def verdicts(outcomes: list[Outcome]) -> str:
    sure = [outcome.rank == 1 for outcome in outcomes if outcome.verdict in SURE]
    right = f", right in {fmean(sure):.3f}" if sure else ""
    return f"same or likely for {len(sure) / len(outcomes):.3f}{right}"


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--shipped", action="store_true")
    parser.add_argument("--prefer-recent", action="store_true")
    parser.add_argument("--no-gists", action="store_true")
    options = parser.parse_args()
    if options.no_gists:
        gist.MOST_CHARACTERS, options.work = math.inf, options.work / "no-gists"
    trackers = read_trackers(options)
    by_task = defaultdict(list)
    for tracker in trackers:
        profile = tracker.history.engine.profile(tracker.snapshot)
        if not options.shipped:
            others = (other for other in trackers if other is not tracker)
            profile = profile._replace(weights=fit_weights(others))
        for task, cases in (*tracker.scored_tasks(), ("lone", tracker.cases("lone"))):
            outcomes = [
                ask(tracker, case, profile, prefer_recent=options.prefer_recent) for case in cases
            ]
            by_task[task].append(outcomes)
            top1, top5 = recalls(outcomes)
            print(f"{tracker.name:14}{task:7}{len(cases):5}  {top1:.3f} / {top5:.3f}  ", end="")
            print(verdicts(outcomes), flush=True)
    for task, sets in by_task.items():
        top1, top5 = map(fmean, zip(*map(recalls, sets), strict=True))
        pooled = [outcome for outcomes in sets for outcome in outcomes]
        print(f"{'mean; pooled':14}{task:12}  {top1:.3f} / {top5:.3f}  {verdicts(pooled)}")


if __name__ == "__main__":
    main()
