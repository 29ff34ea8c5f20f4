"""Measure what the shortlist loses, and what trees or fewer dimensions would do instead.

    python benchmarks/shortlist.py DATA WORK

The largest tracker is searched exactly, and then by shortlist. So is a synthetic history of a
million, made of the other trackers, where the shortlist is a far smaller share.
"""

import time
from collections.abc import Callable, Sequence
from datetime import UTC, datetime
from statistics import fmean
from typing import Any

import numpy as np
from sklearn.decomposition import PCA
from sklearn.neighbors import BallTree, KDTree
from synthetic import history_of, unit_vectors
from trackers import Tracker, arguments, read_trackers

from ticketknn import History, Options, Query, Ticket

K = 5
QUERIES = 100
"""Of each task, at most."""
WIDTHS = (16, 32, 64, 128, 192)


def timed(function: Callable[[Any], Any], items: Sequence[Any]) -> tuple[list[Any], str]:
    began = time.perf_counter()
    results = list(map(function, items))
    return results, f"{1000 * (time.perf_counter() - began) / len(items):.1f} ms"


def kept(exact: list[Any], found: list[Any]) -> float:
    return fmean(x in others for xs, others in zip(exact, found, strict=True) for x in xs)


def shortlist(history: History, tracker: Tracker) -> None:
    snapshot = history.engine.snapshot()
    print(f"{len(snapshot.index):,} tickets")

    def search(asked: tuple[Query, Options]) -> list[str]:
        return [match.ticket.id for match in history.search([asked[0]], asked[1])[0].matches]

    middle = datetime.fromtimestamp(np.median(snapshot.column("created")) / 1e6, UTC)
    filters: dict[str, Callable[[Ticket], Options]] = {
        "no filter": lambda _: Options(K),
        "--before": lambda _: Options(K, before=middle),
        "--only-service": lambda ticket: Options(K, only_service=ticket.service),
    }
    for task in ("line", "title", "ticket"):
        cases = [(tracker.tickets[c.row], c.query) for c in tracker.cases(task)[:QUERIES]]
        for name, options in filters.items():
            asked = [(query, options(ticket)) for ticket, query in cases]
            snapshot.most_exact_rows = len(snapshot.index)
            exact, slow = timed(search, asked)
            snapshot.most_exact_rows = 0
            found, quick = timed(search, asked)
            print(f"{task:7}{name:15} keeps {kept(exact, found):.4f}; {quick}, exact {slow}")


def alternatives(vectors: np.ndarray) -> None:
    """On the embeddings alone. The queries are rows that are held out."""
    rows = np.random.default_rng(0).permutation(len(vectors))
    queries, stored = vectors[rows[:200]], vectors[rows[200:]]
    exact, took = timed(lambda query: np.argpartition(stored @ -query, K)[:K], queries)
    print(f"Float32 scan of {len(stored):,} vectors: {took}")
    for kind in (KDTree, BallTree):
        tree = kind(stored)
        print(f"{kind.__name__}: {timed(lambda x, t=tree: t.query([x], K), queries)[1]}")
    for width in WIDTHS:
        pca = PCA(width, random_state=0).fit(stored)
        tree = KDTree(pca.transform(stored))
        found, took = timed(lambda x, t=tree: t.query([x], K)[1][0], pca.transform(queries))
        print(f"KDTree on {width} dimensions: {took}, keeps {kept(exact, found):.2f}")


def main() -> None:
    trackers = read_trackers(arguments(__doc__).parse_args())
    largest, second = sorted(trackers, key=lambda tracker: -len(tracker.tickets))[:2]
    shortlist(largest.history, largest)
    alternatives(unit_vectors(largest.history))
    others = [tracker for tracker in trackers if tracker is not largest]
    with History.open(history_of(1_000_000, others)) as history:
        shortlist(history, second)  # This tracker's services are in the history.


if __name__ == "__main__":
    main()
