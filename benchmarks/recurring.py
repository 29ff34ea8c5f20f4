"""Measure how `ticketknn recurring` groups tickets.

    python benchmarks/recurring.py DATA WORK [--companies FILE...]

On public trackers, whose links are hidden, the pairs of tickets that it groups are compared with
the pairs that are marked as duplicates, at several thresholds. In synthetic companies, an alert's
family is three or more tickets that share a title, and every other group is printed to be read.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable
from math import comb
from pathlib import Path

from companies import COMPANIES, LOOKALIKES, Company
from trackers import Tracker, arguments, read_trackers

from ticketknn.learning.grouping import LEAST_LIKENESS, find_groups
from ticketknn.learning.labels import read_labels
from ticketknn.text.masks import mask

THRESHOLDS = (0.45, LEAST_LIKENESS, 0.65)
LEAST_FAMILY = 3


def pairs_within(labels: Iterable[object]) -> int:
    return sum(comb(size, 2) for size in Counter(labels).values())


def score_tracker(tracker: Tracker) -> None:
    unlinked, marked = read_labels(tracker.snapshot), tracker.labels.incidents.tolist()
    for threshold in THRESHOLDS:
        groups = find_groups(tracker.snapshot, unlinked, threshold)
        found = {row: number for number, rows in enumerate(groups) for row in rows}
        known = [row for row in found if marked[row]]
        right = pairs_within((found[row], marked[row]) for row in known)
        grouped, among_known = pairs_within(found.values()), pairs_within(map(found.get, known))
        print(
            f"{tracker.name:14}{threshold:5}{grouped:7} pairs"
            f"  precision {right / (grouped or 1):.3f}"
            f", among marked tickets {right / (among_known or 1):.3f} of {among_known}"
            f"  recall {right / pairs_within(filter(None, marked)):.3f}",
            flush=True,
        )


def score_company(company: Company) -> None:
    by_title = defaultdict(set)
    for ticket in company.tickets:
        by_title[mask(ticket.title)].add(ticket.id)
    families = [ids for ids in by_title.values() if len(ids) >= LEAST_FAMILY]
    groups = [problem.tickets for problem in company.history.recurring()]
    others = [group for group in groups if {ticket.id for ticket in group} not in families]
    print(f"{company.path.stem}: {len(groups) - len(others)} of {len(families)} families exactly")
    for group in others:
        linked = sum(bool(ticket.duplicate_of) for ticket in group) == len(group) - 1
        print("  linked:" if linked else "  NOT LINKED:", *(repr(t.title) for t in group))


if __name__ == "__main__":
    parser = arguments(__doc__)
    parser.add_argument("--companies", type=Path, nargs="*", default=[*COMPANIES, *LOOKALIKES])
    options = parser.parse_args()
    for path in options.companies:
        score_company(Company(path, options.work))
    for tracker in read_trackers(options):
        score_tracker(tracker)
