import json
import math
from dataclasses import replace

import numpy as np
import pytest
from support import POOL, SAMPLES, day, many_tickets
from xxhash import xxh3_64_hexdigest

from ticketknn import History, Query, Ticket
from ticketknn.features import featurizer, identity
from ticketknn.features.featurizer import TEXT_BLOCKS, Subject
from ticketknn.features.reading import Reading
from ticketknn.knn.terms import PRIOR_ROWS
from ticketknn.search.profile import WEIGHTS
from ticketknn.search.question import ask


def subject(ticket):
    return Subject.of(Reading(ticket.title, ticket.text), ticket.service, ticket.status)


def test_moving_every_timestamp_changes_no_distance(tmp_path):
    def distances(shift):
        def stamped(text, number):
            time = day(number * shift + shift / 7)
            return f"{time:%F %T} {text} since {time.isoformat()}, {time:%a, %d %b %Y %T} GMT"

        tickets = [
            replace(t, body=stamped(t.body, n), created=day(-n * shift))
            for n, t in enumerate(many_tickets(30))
        ]
        with History.open(tmp_path / f"{shift}.db") as history:
            history.save(tickets)
            return [
                {m.ticket.id: m.distance for m in history.similar(stamped(text, 99), k=30)}
                for text in ("ERROR cannot save basket", "Baskets are lost\nERROR lease lost")
            ]

    assert distances(1) == distances(37.123)


@pytest.mark.parametrize("service", [None, "primary", "rare"])
def test_an_identical_error_under_a_rare_service_comes_first(history, service):
    history.save([*many_tickets(100), Ticket("R-1", "Outage", POOL, service="rare")])
    assert history.similar(POOL, service)[0].ticket.id == "R-1"
    assert history.similar("no connection available in the pool", service)[0].ticket.id == "R-1"


def test_a_status_is_nearer_to_one_of_its_class(history):
    history.save(Ticket(str(code), "Upstream call failed", status=code) for code in (404, 503, 502))
    matches = history.similar("upstream call failed", status=502)
    assert [match.ticket.id for match in matches] == ["502", "503", "404"]
    assert [match.verdict == "same" for match in matches] == [True, False, False]
    assert matches[1].differences == ("503, not 502",)


def test_a_service_and_status_are_picked_up_from_the_text(history):
    history.save([Ticket("A", "Outage", "2026-01-01 03:00:00 ERROR [cart-1] call got HTTP 503")])
    (result,) = history.search([Query("03:04:05 ERROR [Billing] call got HTTP 502")])
    assert (result.query.service, result.query.status) == ("billing", 502)
    assert result.matches[0].differences == ("cart, not billing", "503, not 502")


def plain_distances(history, text, service, status):
    """The same blocks with dicts and loops, and no index."""
    snapshot = history.engine.snapshot()
    index, embedder = snapshot.index, snapshot.embedder
    tickets = list(history.tickets())
    stored = [featurizer.stored_terms(subject(ticket)) for ticket in tickets]
    question = ask(snapshot, Query(text, service, status))

    def centred(vector):
        return vector / (np.linalg.norm(vector.astype(float)) or 1) - index.whitening.mean

    def squared(name, value, ticket, terms):
        if name == "meaning":
            (vector,) = embedder.embed(
                [embedder.shortened(embedder.passage(subject(ticket).reading))]
            )
            probe = index.whitening.metric @ centred(value)
            return 1 - np.clip(probe @ centred(vector) / (probe @ centred(value)), 0, 1)
        if name not in TEXT_BLOCKS:
            code = featurizer.one_hot_codes(subject(ticket))[name]
            return float(code != value) if code else 0.5
        rarity = {
            term: math.log((len(stored) + PRIOR_ROWS) / (sum(term in x for x in stored) + 0.5))
            for term in value
        }
        held = dict.fromkeys(terms, 1) if name in ("headline", "phrases") else terms
        shared = sum(rarity[term] * q * held.get(term, 0) for term, q in value.items())
        return max(1 - shared / sum(rarity[term] * q * q for term, q in value.items()), 0)

    weights = WEIGHTS[question.shape]
    for ticket, terms in zip(tickets, stored, strict=True):
        parts = {name: squared(name, value, ticket, terms) for name, value in question.row.items()}
        if question.shape == "line":
            parts |= {name: parts[name] * parts["phrases"] for name in TEXT_BLOCKS if name in parts}
        total = sum(weights[name] * part / index.variances[name] for name, part in parts.items())
        yield ticket.id, math.sqrt(total)


@pytest.mark.parametrize(
    "query",
    [
        ("connection timed out while reading from redis 7.2.4", None, None),
        ("certificate verify failed for the payment host", "payments", 502),
        ("Pods restart all night\nERROR worker was killed: out of memory", "search", None),
    ],
)
def test_the_ranking_is_that_of_a_plain_implementation(sample, query):
    expected = dict(plain_distances(sample, *query))
    matches = sample.similar(*query, k=len(expected))
    for match in matches:  # a match is as near as the nearest of the tickets that it folds
        nearest = min(expected[ticket.id] for ticket in match.occurrences)
        assert match.distance == pytest.approx(nearest, abs=0.02)  # a weight is stored in a byte
    assert {ticket.id for match in matches for ticket in match.occurrences} == expected.keys()
    weak = [match.distance for match in matches if match.verdict == "weak"]
    assert weak == sorted(weak)


def test_the_version_goes_up_with_any_change_to_what_is_stored():
    """Indexes on users' disks are trusted as long as the version stays."""
    records = map(json.loads, (SAMPLES / "incidents.jsonl").read_bytes().splitlines())
    subjects = [
        subject(Ticket("", r["title"], r["body"], r["service"], r["status"])) for r in records
    ]
    stored = [
        (
            [(term, round(weight, 4)) for term, weight in featurizer.stored_terms(s).items()],
            identity.exact_terms(s),
            featurizer.one_hot_codes(s),
            s.reading.passage(),
        )
        for s in subjects
    ]
    assert (featurizer.VERSION, xxh3_64_hexdigest(repr(stored).encode())) == (2, "976bd4029b7fa6cf")
