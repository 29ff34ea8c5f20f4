import json
import math
from dataclasses import replace
from datetime import UTC, datetime

import numpy as np
import pytest
from scipy.special import expit
from support import day, many_tickets, run

from ticketknn import History, Options, Query, Ticket
from ticketknn.learning.cases import read_cases
from ticketknn.learning.labels import read_labels
from ticketknn.learning.lesson import wins
from ticketknn.learning.replay import replay
from ticketknn.learning.rescaling import Outcome, fit_scale
from ticketknn.learning.weighing import Pairs, fit_ranking
from ticketknn.search.learnt import Learnt, describe
from ticketknn.search.matching import search
from ticketknn.search.ordering import standings
from ticketknn.search.profile import WEIGHTS, Priors, shipped
from ticketknn.search.ranking import Candidate

SHIPPED = shipped("default")


def troubles(count):
    """For each trouble: a stale ticket in a reporter's very words, and the fresh one they mean."""
    for n, ticket in enumerate(many_tickets(count)):
        when, words = 20 * n - 2000, ticket.title.lower()
        old = Ticket(f"old{n}", words, f"{ticket.body}\nUsers complain.", created=day(when - 2000))
        new = Ticket(
            f"new{n}", f"{words} again", f"{ticket.body}\nUsers complain.", created=day(when)
        )
        report = words, f"{ticket.body}\nCustomers complain."
        yield old, new, Ticket(f"dup{n}", *report, created=day(when + 1), duplicate_of=new.id)


def first(history, ticket):
    matches = history.similar(f"{ticket.title}\n{ticket.body}", before=ticket.created)
    return matches[0].ticket.id


def test_a_team_that_means_the_recent_ticket_gets_it_and_shares_that(db):
    *known, (old, new, asked) = troubles(37)
    with History.open(db) as history, History.open(db) as colleague:
        history.save([*(ticket for trouble in known for ticket in trouble), old, new])
        assert first(colleague, asked) == old.id
        lesson = history.learn()
        trial = lesson.trials["whole ticket"]
        assert (lesson.earlier, lesson.later, trial.queries) == (23, 13, 13)
        assert trial.learnt.top1.value > trial.shipped.top1.value + 0.5
        assert colleague.learnt() == lesson.adopted
        assert first(colleague, asked) == new.id
        assert (history.reset_learning(), history.reset_learning()) == (True, False)
        assert (colleague.learnt(), first(colleague, asked)) == (None, old.id)


def test_corrections_teach_too(history):
    known = list(troubles(32))
    history.save(ticket for trouble in known for ticket in trouble[:2])
    for _, new, report in known:
        history.right(f"{report.title}\n{report.body}", new.id)
    history.wrong("the printer is on fire", "old0")
    lesson = history.learn()
    assert (lesson.answered, lesson.earlier + lesson.later) == (32, 33)
    trial = lesson.trials["correction"]
    assert trial.shipped.top1.value < 0.5 < trial.learnt.top1.value  # obeying would score 1


def test_only_the_last_correction_counts_and_a_replay_obeys_none(history):
    ((old, new, _),) = troubles(1)
    history.save([old, new])
    history.wrong(old.title, new.id)
    history.right(old.title, new.id)
    snapshot = history.engine.snapshot()
    (case,) = read_cases(snapshot, read_labels(snapshot), 10)
    assert (case.right, case.rows.tolist()) == (True, [1])
    ((_, past),) = replay(snapshot, [case.time])
    found = (search(s, Query(old.title), Options(), SHIPPED).matches[0] for s in (snapshot, past))
    assert [match.ticket.id for match in found] == [new.id, old.id]


def test_nothing_changes_if_the_shipped_profile_is_right_already(history):
    for old, new, repeat in troubles(31):
        history.save([old, new, replace(repeat, duplicate_of=old.id, created=day(-1))])
    head = history.store.local.head()
    lesson = history.learn()
    assert lesson.trials["whole ticket"].shipped.top1.value == 1
    assert (lesson.adopted, history.store.local.head()) == (None, head)


def test_priors_change_no_distance_confidence_or_verdict(history):
    history.save(ticket for trouble in troubles(8) for ticket in trouble[:2])
    snapshot, query = (
        history.engine.snapshot(),
        Query("cannot load invoice on the primary, users say"),
    )
    usual, partial = (
        search(snapshot, query, Options(16), SHIPPED._replace(priors=priors)).matches
        for priors in (Priors(), Priors(9, 9))
    )
    assert usual != partial
    assert all(match in usual for match in partial)


def test_an_incidents_standing_comes_from_earlier_tickets_alone(history):
    history.save(
        [
            Ticket("A", "Checkout is down", created=day(0)),
            Ticket("B", "Disk is full", created=day(90)),
            Ticket("U", "No date on this one"),
            Ticket("A2", "Cannot pay", created=day(60), duplicate_of="A"),
            Ticket("A3", "Nobody can pay", created=day(200), duplicate_of="A"),
        ]
    )
    snapshot = history.engine.snapshot()
    rows = [Candidate(row, snapshot.column("family")[row], False, 0, 0, {}) for row in range(3)]
    found = standings(snapshot, rows, Options(before=day(100)))
    assert found == pytest.approx(np.log([[1 / 2, 2], [1, 1], [1 / 2, 1]]))


def test_few_examples_move_the_weights_less_than_many():
    def service_weight(count):
        random = np.random.default_rng(0)
        closeness = random.normal(0.1, 0.3, (count, 1, len(WEIGHTS["line"])))
        closeness[..., list(WEIGHTS["line"]).index("service")] += 0.5
        found = [Pairs("line", rows, np.zeros((1, 2)), np.ones(1)) for rows in closeness]
        fitted = fit_ranking(found, SHIPPED)
        assert (fitted.weights["prose"], fitted.priors) == (WEIGHTS["prose"], (0, 0))
        return fitted.weights["line"]["service"]

    assert WEIGHTS["line"]["service"] <= service_weight(10) < service_weight(2000) / 2


def test_the_scale_is_shrunk_toward_the_shipped_one():
    random = np.random.default_rng(0)
    odds = random.normal(0, 2, 20_000)
    outcomes = list(map(Outcome, odds, random.random(len(odds)) < expit(0.5 * odds - 1)))
    assert fit_scale([]) == (1, 0)
    assert fit_scale(outcomes[:10]) == pytest.approx((1, 0), abs=0.15)
    assert fit_scale(outcomes) == pytest.approx((0.5, -1), abs=0.05)


def test_a_win_must_be_clear_and_cost_no_task():
    better, worse, same = [(2, 1)], [(1, math.inf)], [(1, 1)]
    assert wins([better * 8 + same * 20])
    assert not wins([better * 8 + worse * 3 + same * 20])
    assert not wins([better * 80, worse * 5 + same * 5])
    assert not wins([same * 30])


def test_a_profile_is_plain_numbers_and_belongs_to_its_model():
    weights = WEIGHTS | {"line": WEIGHTS["line"] | {"service": 3.0}}
    noon = datetime(2026, 3, 1, 12).astimezone(UTC)
    learnt = Learnt(weights, Priors(2.5, 0), 0.9, -0.1, 1200, noon, "abc")
    settings = {"profile": learnt.to_setting(), "recipe": "2/abc"}
    assert json.loads(settings["profile"])["priors"] == {"recent": 2.5, "recurring": 0}
    assert Learnt.read(settings) == learnt
    assert Learnt.read(settings | {"recipe": "2/other"}) is None
    assert describe(learnt) == (
        "learnt on 2026-03-01 from 1,200 examples; prefers recent 2.5, recurring 0; "
        "service 1.2 → 3 for line"
    )


def test_the_command(history):
    assert "Too little to learn from" in run("learn").stdout
    history.save(ticket for trouble in troubles(36) for ticket in trouble)
    lines = run("learn", COLUMNS=80).stdout.splitlines()
    assert max(map(len, lines)) <= 80
    assert [line.split()[0] for line in lines[3:6]] == ["whole", "shipped", "learnt"]
    assert "from 36 examples" in lines[-2] + lines[-1]
    assert "profile      learnt on" in run("info").stdout
    assert "\nProfile: learnt on" in run("similar", "--explain", "lease lost", status=(0, 1)).stdout
    (record,) = history.triage("lease lost").records(explain=True)
    assert record["profile"]["examples"] == 36
    assert run("learn", "--reset").stdout == "The shipped profile is in use again.\n"
    assert history.learnt() is None
