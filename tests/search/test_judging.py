"""Is it new, and which ticket and fix are shown if it is not?"""

import pytest
from support import DISK, POOL, day, many_tickets

from ticketknn import Options, Query, Ticket

FIX = "The model outgrew the pod. Raised the memory limit to 4Gi."


def search(history, text, service=None, **options):
    return history.search([Query(text, service)], Options(**options))[0]


def shown(history, text, service=None):
    return [(match.ticket.id, match.verdict) for match in search(history, text, service).similar]


def alert(pod, lag):
    return (
        "[FIRING:1] ConsumerLagHigh (mailer critical)\nLabels:\n - alertname = ConsumerLagHigh\n"
        f" - service = mailer\n - pod = {pod}\nAnnotations:\n - summary = Lag is {lag} messages"
    )


@pytest.fixture
def filled(history):
    history.save(many_tickets(40))
    return history


@pytest.mark.parametrize(
    ("stored", "asked", "difference"),
    [
        (
            "An error occurred (AccessDenied) when calling the PutObject operation: Access Denied",
            "An error occurred (SlowDown) when calling the PutObject operation: Reduce your rate",
            "AccessDenied, not SlowDown",
        ),
        ("worker stopped with exit code 137", "worker stopped with exit code 2", "137, not 2"),
    ],
)
def test_a_near_miss_is_new_and_says_how_it_differs(filled, stored, asked, difference):
    filled.add("Things fail", id="A", body=stored)
    result = search(filled, asked)
    assert (result.similar, result.nearest.ticket.id) == ([], "A")
    assert result.nearest.differences == (difference,)


@pytest.mark.parametrize(
    "asked",
    [
        f"flush of shard failed: storage layer: {DISK}",
        f"ERROR {DISK}, client: 10.0.0.7, request: POST /orders",
    ],
)
def test_an_error_in_another_wrapper_is_likely(filled, asked):
    filled.add("Orders are lost", id="A", body=f"psycopg.errors.DiskFull: {DISK}")
    assert shown(filled, asked) == [("A", "likely")]


def test_another_cause_in_the_same_wrapper_is_not_likely_and_is_named(filled):
    filled.add("Things fail", body="cannot send receipt: smtp relay: mailbox is full")
    best = filled.similar("cannot send receipt: smtp relay: sender address rejected")[0]
    assert best.verdict in ("related", "weak")
    assert best.differences == ('"mailbox is full", not "sender address rejected"',)


def test_an_error_deep_in_a_long_ticket_is_read(filled):
    story = "\n".join(ticket.title for ticket in many_tickets(400))
    filled.add("Retro", id="A", body=f"{story}\npsycopg.errors.DiskFull: {DISK}\n{story.upper()}")
    assert shown(filled, f"flush of shard failed: {DISK}") == [("A", "likely")]


def test_a_bare_exception_matches_nothing(filled):
    filled.add("Kerberos login fails", body="Exception:\nClock skew too great")
    result = search(filled, "Exception:")
    assert (result.generic, result.similar) == (True, [])


def test_the_ticket_shown_is_the_repeat_whose_comment_holds_the_error(filled):
    filled.save(
        Ticket(name, "Checkout is down", comments=(error,), resolution=fix, created=day(number))
        for number, (name, error, fix) in enumerate(
            [("old", DISK, "Grew the volume."), ("new", POOL, "Moved reports to the replica.")]
        )
    )
    for text in (DISK, f"could not save order: {DISK}"):
        best = filled.similar(text)[0]
        assert (best.ticket.id, best.repeats, best.remedy.text) == ("old", (), "Grew the volume.")


def test_among_many_alerts_the_one_with_the_fix_is_shown(filled):
    filled.save(
        Ticket(
            f"A-{n}",
            *alert(f"mailer-{n}", 1000 + n).split("\n", 1),
            created=day(n),
            resolution="Auto-resolved by monitor",
            comments=("Acknowledged.", FIX, "Thanks!") if n == 17 else ("Acknowledged.",),
        )
        for n in range(200)
    )
    best = filled.similar(alert("mailer-7f9c6b5d4-x2k8p", 98765))[0]
    assert (best.ticket.id, best.verdict, len(best.occurrences)) == ("A-17", "same", 200)
    assert (best.remedy.text, best.remedy.comment) == (FIX, 2)


def test_differing_fixes_are_listed_once_each_and_the_commonest_first(filled):
    fixes = ["Killed report 4411.", "Grew the pool.", "Killed report 5290", "Added an index."]
    filled.save(
        Ticket(f"R-{n}", "Down", POOL, created=day(n), resolution=fix)
        for n, fix in enumerate(fixes)
    )
    ways = search(filled, POOL).alternatives
    assert [(way.ticket.id, way.count) for way in ways] == [("R-2", 2), ("R-3", 1), ("R-1", 1)]


def test_linked_duplicates_are_one_match_with_one_fix(filled):
    filled.add("Checkout is down", id="A", body=POOL)
    filled.add("Pods hang", id="B", body=f"Since 03:00.\n{POOL}", comments=("Looking.", FIX))
    filled.link("A", duplicate_of="B")
    (match,) = search(filled, POOL).similar
    assert {match.ticket.id, *match.repeats} == {"A", "B"}
    assert (match.remedy.ticket, match.resolution) == ("B", None)


def test_what_was_redacted_in_doubt_is_never_the_same(filled):
    text = "login to the ledger failed with password: <redacted?>"
    filled.add(text, id="A")
    assert shown(filled, text) == [("A", "related")]


def test_one_voter_is_no_vote(filled):
    filled.add("Checkout is down", body=POOL, team="database")
    assert search(filled, POOL).owner is None


def test_min_verdict_sets_what_is_shown(filled):
    filled.add("Orders are lost", id="A", body=DISK)
    result = search(filled, f"flush of shard failed: {DISK}", min_verdict="same")
    assert (result.similar, result.nearest.ticket.id) == ([], "A")
    assert len(search(filled, DISK, min_verdict="weak").similar) == 5


class TestCorrections:
    OTHER_IDS = POOL.replace("Pool-1", "Pool-9").replace("30000", "30417")

    def test_a_wrong_ticket_and_its_repeats_stay_away_until_that_is_undone(self, filled):
        filled.save(Ticket(name, "Checkout is down", POOL) for name in "AB")
        correction = filled.wrong(POOL, "A")
        assert shown(filled, self.OTHER_IDS) == []
        assert shown(filled, "Checkout is down")[0][1] == "same"
        filled.undo_correction(correction.id)
        assert shown(filled, self.OTHER_IDS)[0][1] == "same"

    def test_a_right_ticket_comes_first_however_unlike_it_is(self, filled):
        filled.save([Ticket("A", "Checkout is down", POOL), Ticket("B", "Reports run at noon")])
        filled.right(POOL, "B")
        best, second = search(filled, f"2027-01-02T03:04:05Z ERROR {self.OTHER_IDS}").similar
        assert (best.ticket.id, best.confirmed, best.confidence) == ("B", True, 1)
        assert (second.ticket.id, second.confirmed) == ("A", False)

    def test_the_same_cause_in_another_wrapper_benefits_but_is_not_confirmed(self, filled):
        filled.add("Reports run at noon", id="B")
        filled.right("cannot send receipt: mailbox quota was used up", "B")
        best = filled.similar("digest job died: mailbox quota was used up")[0]
        assert (best.ticket.id, best.verdict, best.confirmed) == ("B", "likely", False)
        assert shown(filled, "cannot send receipt: sender address was rejected") == []

    def test_wrong_in_one_service_is_not_wrong_in_another(self, filled):
        filled.add("Checkout is down", id="A", body=POOL)
        filled.wrong(POOL, "A", service="billing")
        assert shown(filled, POOL, "billing") == []
        assert shown(filled, POOL, "checkout") == [("A", "same")]


def test_another_cause_is_not_likely_even_without_any_rival(history):
    history.save(Ticket(f"A-{n}", *alert("mailer-1", n).split("\n", 1)) for n in range(300))
    history.add("Receipts fail", id="B", body="cannot send receipt: smtp relay: mailbox is full")
    best = history.similar("cannot send receipt: smtp relay: sender address rejected")[0]
    assert (best.ticket.id, best.verdict in ("related", "weak")) == ("B", True)
    again = "[FIRING:1] ConsumerLagHigh (mailer critical) Lag is 98765 messages"
    assert history.triage(again).rows[0].result.seen_before


@pytest.mark.parametrize(
    ("stored", "asked"),
    [
        (
            "ERROR: Deadlock found when trying to get lock; try restarting transaction",
            "ERROR: Lock wait timeout exceeded; try restarting transaction",
        ),
        ("下单失败：库存不足，请稍后重试或联系客服", "登录异常：验证码过期，请稍后重试或联系客服"),
        (
            "The transaction log for database 'HR' is full due to 'LOG_BACKUP'",
            "The transaction log for database 'HR' is full due to 'ACTIVE_TRANSACTION'",
        ),
    ],
)
def test_shared_advice_or_wording_does_not_make_another_cause_likely(filled, stored, asked):
    filled.add("Things fail", id="A", body=stored)
    best = filled.similar(asked)[0]
    assert (best.ticket.id, best.verdict in ("related", "weak")) == ("A", True)
