from dataclasses import replace
from datetime import UTC, datetime, timedelta

import pytest
from support import DISK, POOL, day, run, run_json
from wcwidth import wcswidth

from ticketknn import Ticket
from ticketknn.ticket import Sighting

FIX = "Raised the pool from 10 to 40 connections, and restarted the service."
OTHERS = [
    Ticket("O1", "Rotate the backup keys", "A yearly chore.", created=day(0)),
    Ticket("O2", "Typo on the pricing page", "It says dollers.", created=day(80)),
]


def alerts(title, days, service=None, prefix="A", **fields):
    bodies = ("value=12 on the first node", "threshold passed, paged twice", "went away by itself")
    return [
        Ticket(f"{prefix}{n}", title, bodies[n % 3], service, created=day(when), **fields)
        for n, when in enumerate(days)
    ]


def groups(history, **options):
    return sorted(sorted(t.id for t in p.tickets) for p in history.recurring(**options))


def test_an_alerts_tickets_are_one_problem_whatever_their_bodies_say(history):
    history.save([*OTHERS, *alerts("[FIRING:1] QueueBacklog mailer", (5, 15, 16, 45), "mailer")])
    (problem,) = history.recurring()
    assert (problem.count, problem.first, problem.last) == (4, day(5), day(45))
    assert problem.histogram == (1, 2, 0, 0, 1, 0, 0, 0)
    assert [ticket.id for ticket in problem.tickets] == ["A3", "A2", "A1", "A0"]
    assert (problem.remedy, problem.came_back_after, problem.growing) == (None, None, False)


def test_an_alerts_state_urgency_and_host_do_not_split_it(history):
    titles = (
        "[FIRING:1] DiskFull web03 api-7d9f8b6c5-x2k4z (critical)",
        "[RESOLVED] DiskFull web11 api-6c9d-m81q (warning)",
        "[P2] DiskFull web7 api-58dd-9hw2",
    )
    history.save(replace(t, title=titles[n]) for n, t in enumerate(alerts("", (1, 2, 3))))
    assert groups(history) == [["A0", "A1", "A2"]]


@pytest.mark.parametrize(
    ("one", "other"),
    [
        (("[FIRING] HighErrorRate", "search"), ("[FIRING] HighErrorRate", "billing")),
        (("[FIRING] HighErrorRate search", None), ("[FIRING] HighErrorRate billing", None)),
        (("[FIRING] HighErrorRate", "search"), ("[FIRING] SlowResponses", "search")),
        (("Worker died with exit code 137", None), ("Worker died with exit code 139", None)),
        (("S3 error rate is high", None), ("EC2 error rate is high", None)),
        (("Import stops with ORA-00942", None), ("Import stops with ORA-01555", None)),
        (("【告警】订单库磁盘空间不足", None), ("【告警】订单库连接数过多", None)),
    ],
)
def test_lookalikes_stay_apart_even_with_a_vague_ticket_between_them(history, one, other):
    vague = Ticket("V", "[FIRING] HighErrorRate", "value=12 on the first node", created=day(9))
    history.save([*alerts(one[0], (1, 3), one[1]), *alerts(other[0], (2, 4), other[1], "B"), vague])
    found = [[name for name in group if name != "V"] for group in groups(history)]
    assert found == [["A0", "A1"], ["B0", "B1"]]


def test_a_vague_title_joins_nothing_and_a_link_joins_anything(history):
    history.save(
        [
            Ticket("A", "Deploy failed", POOL, "shop", created=day(1)),
            Ticket("B", "Deploy failed", DISK, "shop", created=day(2)),
            Ticket("C", "客户无法下单", service="web", duplicate_of="A"),
            *(Ticket(name, "Deploy failed", POOL, kind="runbook") for name in "RS"),
        ]
    )
    assert groups(history) == [["A", "C"]]


def test_one_exception_with_two_causes_is_two_problems(history):
    places = {"A": "shop.cart.Basket.total(Basket", "B": "auth.ldap.Directory.bind(Directory"}
    title = "java.lang.NullPointerException"
    history.save(
        Ticket(f"{name}{n}", title, f"{title}\n\tat {place}.java:{n + 1})")
        for name, place in places.items()
        for n in range(2)
    )
    assert groups(history) == [["A0", "A1"], ["B0", "B1"]]


def test_a_problem_came_back_only_if_it_was_seen_after_the_fix(history):
    first, second = alerts("Connection pool is exhausted again", (1, 30))
    history.save([replace(first, resolution=FIX, updated=day(31)), second])
    (problem,) = history.recurring()
    assert (problem.remedy.text, problem.came_back_after) == (FIX, None)
    assert history.recurring(no_fix=True) == history.recurring(since=day(20)) == []
    history.save([replace(second, id="A2", created=day(60))])
    (problem,) = history.recurring(since=day(50))
    assert (problem.count, problem.came_back_after.ticket, len(problem.earlier)) == (1, "A0", 2)


def test_growth_is_not_a_steady_rate_or_a_burst_that_is_over(history):
    history.save(
        [
            *OTHERS,
            *alerts("[FIRING] QueueBacklog", (10, 65, 75, 78), "mailer"),
            *alerts("[FIRING] QueueBacklog", range(1, 80, 6), "steady", "B"),
            *alerts("[FIRING] QueueBacklog", (61, 62, 63), "burst", "C"),
        ]
    )
    found = [(problem.service, problem.growing) for problem in history.recurring()]
    assert found == [("steady", False), ("mailer", True), ("burst", False)]
    assert groups(history, only_service="Burst") == [["C0", "C1", "C2"]]


def test_remembered_errors_count_by_the_day_and_join_the_ticket_that_quotes_them(history):
    def log(name, text, *days):
        seen = tuple(Sighting(day(when), 10, str(when)) for when in days)
        return Ticket(name, text, created=seen[0].first, kind="log", sightings=seen)

    ticket = Ticket("T", "Checkout is down", POOL, created=day(1), resolution=FIX)
    logs = log("L1", POOL, 5, 5.5), log("L2", DISK, 2, 3, 4), log("L3", "a rare error", 2, 2.5)
    history.save([ticket, *logs])
    found = [(p.title, p.count, p.events, bool(p.came_back_after)) for p in history.recurring()]
    assert found == [(DISK, 3, 30, False), ("Checkout is down", 2, 20, True)]


def test_histories_with_little_in_them(history):
    assert history.recurring() == []
    history.save([Ticket("L", POOL, kind="log")])
    assert history.recurring() == []
    history.save([Ticket(name, "Checkout is down", POOL) for name in "AB"])
    (problem,) = history.recurring()
    assert (problem.count, problem.last, problem.period) == (3, None, None)
    assert history.recurring(since=day(0)) == []


def test_the_command(history, tmp_path):
    assert "history is empty" in run("recurring").stdout
    today = (datetime.now(UTC) - day(0)) / timedelta(days=1)
    title = "@all | *磁盘* $\\frac$ " + "is completely full " * 9
    for n in range(12):
        history.save(alerts(title, (today - 9, today - 5), f"s{n}", f"S{n}-", resolution=FIX * 3))
    lines = run("recurring", "--plot", "out", COLUMNS=80, LINES=24).stdout.splitlines()
    assert len(lines) < 24
    assert max(map(wcswidth, lines)) <= 80
    assert lines[0] == "12 recurring problems, seen 24 times in all."
    assert "last 5 days ago" in lines[1]
    assert "came back after the fix in" in lines[2]
    assert lines[-1] == "6 more left out. Add --all to see them."
    assert (tmp_path / "out" / "recurring.png").read_bytes().startswith(b"\x89PNG")
    (record,) = run_json("recurring", "--since", "30d", "--only-service", "s3")
    assert (record["count"], record["tickets"], record["came_back"]) == (2, ["S3-1", "S3-0"], True)
    assert "| 2× | s3: @\u200ball \\| \\*磁盘\\*" in run("recurring", "--markdown").stdout


def test_one_title_with_different_exceptions_is_two_problems(history):
    causes = ("BadHostKeyException: Host key does not match", "AuthenticationException: Refused")
    history.save(
        Ticket(f"{'AB'[n % 2]}{n}", "Bank file upload fails", f"{n} files late\n{causes[n % 2]}")
        for n in range(4)
    )
    assert groups(history) == [["A0", "A2"], ["B1", "B3"]]
