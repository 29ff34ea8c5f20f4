import math
from dataclasses import replace

import pytest
from scipy.stats import binomtest
from support import CERTIFICATE, DISK, POOL, day, many_tickets, run, run_json

from ticketknn import Ticket
from ticketknn.learning import Estimate, Score, evaluate
from ticketknn.learning.replay import rank_of, replay, whole_of
from ticketknn.search.profile import shipped
from ticketknn.search.question import ask

SHIPPED = shipped("default")
LINKED = [
    Ticket("A", "Checkout is down", POOL, created=day(-2)),
    Ticket("B", "Orders cannot be saved", DISK, created=day(-1)),
    Ticket("A2", "No connections", POOL, created=day(50), duplicate_of="A"),
    Ticket("B2", "Cannot load invoice", "ERROR lease lost", created=day(51), duplicate_of="B"),
]


@pytest.mark.parametrize("hits", [0, 3, 20])
def test_the_interval_is_wilsons(hits):
    expected = binomtest(hits, 20).proportion_ci(method="wilson")
    assert Estimate.of([1.0] * hits + [0.0] * (20 - hits)) == pytest.approx((hits / 20, *expected))


def test_scores_from_ranks():
    assert [estimate.value for estimate in Score.of([1, 2, 8, math.inf])] == [0.25, 0.5, 13 / 32]


def test_links_are_the_answers(history):
    history.save([*many_tickets(40), *LINKED])
    report = evaluate(history.engine.snapshot(), SHIPPED, ablation=True)
    task = report.tasks["whole ticket"]
    assert (report.judged_by, report.votes, task.queries) == ("duplicate links", None, 2)
    assert task.scores["ticketknn"].top1.value == 0.5
    assert {"keywords alone", "embedding alone", "without title"} < task.scores.keys()


def test_without_links_teams_are_the_answers(history):
    errors = {"database": POOL, "storage": DISK, "edge": CERTIFICATE}
    history.save(
        Ticket(f"{team}{n}", f"{error} {word}", team=team, created=day(3 * n + offset))
        for n, word in enumerate(("again", "today", "overnight", "twice"))
        for offset, (team, error) in enumerate(errors.items())
    )
    report = evaluate(history.engine.snapshot(), SHIPPED, ablation=True)
    assert (report.judged_by, report.votes.queries) == ("teams", 9)
    assert report.votes.by_k[1].accuracy.value == 1
    assert report.votes.most_common.value < 0.5


def replayed(snapshot, ticket, k):
    (moment,) = replay(snapshot, [ticket.created])
    return moment.matches(ask(snapshot, whole_of(ticket)), k, SHIPPED)


def test_later_tickets_teach_the_replay_nothing(history):
    def distances():
        snapshot = history.engine.snapshot()
        return [[m.distance for m in replayed(snapshot, ticket, 5)] for ticket in LINKED]

    history.save([*many_tickets(40), *LINKED])
    before = distances()
    history.save(replace(t, body=POOL, created=day(99)) for t in many_tickets(60, "later"))
    assert distances() == before


def test_evaluate_ranks_as_similar_did_on_the_day(history):
    repeats = [Ticket(f"R{n}", "Checkout is down", POOL, created=day(10 + n)) for n in range(3)]
    history.save([*many_tickets(40), *LINKED[:2], *repeats])
    ticket = LINKED[2]
    shown = history.similar(f"{ticket.title}\n{ticket.body}", k=10)
    history.save([ticket])
    snapshot = history.engine.snapshot()
    again = replayed(snapshot, ticket, 10)
    assert [(m.ticket, m.repeats, m.verdict) for m in again] == [
        (m.ticket, m.repeats, m.verdict) for m in shown
    ]
    assert [m.distance for m in again] == pytest.approx([m.distance for m in shown], abs=1e-4)
    scores = evaluate(snapshot, SHIPPED).tasks["whole ticket"].scores
    assert scores["ticketknn"].mrr.value == 1 / rank_of(shown, {"A"})
    assert "without title" not in scores


def test_the_command(tmp_path):
    text = run("evaluate", "--demo", "--plot", "out").stdout
    assert max(map(len, text.splitlines())) <= 80
    assert all(part in text for part in ("top-5", "MRR", "keywords alone", "most common team"))
    assert (tmp_path / "out" / "ablation.png").read_bytes().startswith(b"\x89PNG")
    (report,) = run_json("evaluate", "--demo")
    assert report["votes"]["validated"]["low"] > report["votes"]["most_common"]["high"]
    assert "nothing to measure" in run("evaluate", status=2).stderr
