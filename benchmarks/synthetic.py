"""Large synthetic histories, made of real tickets' text and vectors, recombined and perturbed.

    python benchmarks/synthetic.py DATA WORK SIZE

Embedding a million tickets would take hours. So each ticket here has the title and the start of
one real ticket, the end of another, and a made-up word. Its vector is a noisy mix of theirs. The
trackers have no comments, so it takes those of a ticket of the synthetic companies.
"""

from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from functools import cache
from itertools import islice
from pathlib import Path
from string import ascii_lowercase

import numpy as np
from companies import COMPANIES, Company
from trackers import Tracker, arguments, read_trackers

from ticketknn import History, Ticket
from ticketknn.features import featurizer, reading
from ticketknn.knn.blocks import Floats
from ticketknn.knn.vectors import quantize
from ticketknn.store.tables import Embedded, batches
from ticketknn.store.writer import writing

START = datetime(2015, 1, 1, tzinfo=UTC)


def unit_vectors(history: History) -> Floats:
    parts = history.engine.snapshot().index.vectors
    return np.concatenate([part.values * part.scales[:, None] for part in parts])


def recombined(trackers: list[Tracker]) -> Iterator[tuple[Ticket, bytes]]:
    tickets = [ticket for tracker in trackers for ticket in tracker.history.tickets()]
    vectors = np.concatenate([unit_vectors(tracker.history) for tracker in trackers])
    threads = [t.comments for path in COMPANIES for t in Company(path, Path()).tickets]
    random = np.random.default_rng(0)
    for number in range(10**9):
        a, b = random.integers(len(tickets), size=2)
        start, end = (tickets[i].body.split("\n") for i in (a, b))
        word = "".join(ascii_lowercase[i] for i in random.integers(26, size=5))
        body = "\n".join([word, *start[: len(start) // 2], *end[len(end) // 2 :]])
        created = START + timedelta(minutes=5 * number)
        title, service, thread = tickets[a].title, tickets[a].service, threads[b % len(threads)]
        ticket = Ticket(f"S-{number}", title, body, service, None, created, comments=thread)
        noise = random.normal(0, 0.02, vectors.shape[1])
        yield ticket, quantize(vectors[a] + 0.5 * vectors[b] + noise).tobytes()


def history_of(size: int, trackers: list[Tracker]) -> Path:
    """The name holds the featurizer's version, since an upgrade would embed every ticket."""
    path = trackers[0].work / f"synthetic-{size}-v{featurizer.VERSION}.db"
    with History.open(path) as history:
        if not history.info().counts:
            made, tables = recombined(trackers), history.store.primary()
            history.save([next(made)[0]])
            recipe = tables.settings()["recipe"]
            with writing(tables) as writer:
                for batch in batches(islice(made, size - 1)):
                    numbers = writer.insert(ticket for ticket, _ in batch)
                    embedded = (Embedded("", vector) for _, vector in batch)
                    writer.put_vectors(dict(zip(numbers, embedded, strict=True)), recipe)
        # Every line comes many times over, so a cache without bounds makes indexing quicker.
        usual, reading._read_cached = reading._read_cached, cache(reading.TextLine)
        history.engine.snapshot()
        reading._read_cached = usual
    return path


if __name__ == "__main__":
    parser = arguments(__doc__)
    parser.add_argument("size", type=int, help="the number of tickets")
    options = parser.parse_args()
    print(history_of(options.size, read_trackers(options)))
