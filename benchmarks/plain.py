"""The script that one would otherwise write: sentence-transformers, and an exact search.

python benchmarks/plain.py embed TICKETS.jsonl VECTORS.npy
python benchmarks/plain.py faiss|sklearn VECTORS.npy < LINES
"""

import json
import sys
from collections.abc import Callable
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from sentence_transformers import SentenceTransformer

K = 5
LIBRARIES = ("faiss", "sklearn")


def load_model() -> SentenceTransformer:
    return SentenceTransformer("sentence-transformers/all-MiniLM-L6-v2", device="cpu")


def searcher(library: str, vectors: NDArray) -> Callable[[NDArray], NDArray]:
    if library == "faiss":
        import faiss

        return lambda queries: faiss.knn(queries, vectors, K, faiss.METRIC_INNER_PRODUCT)[1]
    from sklearn.neighbors import NearestNeighbors

    neighbours = NearestNeighbors(n_neighbors=K, algorithm="brute").fit(vectors)
    return lambda queries: neighbours.kneighbors(queries, return_distance=False)


def main(job: str, source: str, target: str = "") -> None:
    model = load_model()
    if job == "embed":
        tickets = map(json.loads, Path(source).read_bytes().splitlines())
        np.save(target, model.encode([f"{t['title']}\n{t['body']}" for t in tickets]))
    else:
        lines = list(dict.fromkeys(sys.stdin.read().splitlines()))
        print(searcher(job, np.load(source))(model.encode(lines)))


if __name__ == "__main__":
    main(*sys.argv[1:])
