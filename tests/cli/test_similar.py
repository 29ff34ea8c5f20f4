import gzip
import json
import re
import signal

import pytest
from support import CERTIFICATE, DISK, POOL, SAMPLES, run, run_json, start
from wcwidth import wcswidth

from ticketknn import Ticket


def log(*entries):
    return "".join(
        f"2027-01-02T03:{n // 60 % 60:02}:{n % 60:02}Z {x}\n" for n, x in enumerate(entries)
    )


def test_the_screen_and_the_demo_leaves_the_users_history_alone(home):
    lines = run("similar", "--demo", f"checkout 500 {POOL.replace('-1', '-2')}").stdout.splitlines()
    assert lines[0].split()[:2] == ["SAME", "OPS-212"]
    assert lines[0].endswith("seen 3 times")
    assert [line.split()[0] for line in lines[1:4]] == ["error", "fix", "also"]
    assert lines[4].strip() == "https://tracker.example/OPS-212"
    assert not home.exists()


def test_json_keeps_the_contract():
    (found,) = run_json("similar", "--demo", POOL, "--service", "checkout", "--status", "500")
    assert found.keys() >= {"query", "count", "first_seen", "last_seen", "matches", "vote"}
    assert found["query"].keys() >= {"text", "pattern", "service", "status", "level"}
    best = found["matches"][0]
    assert best.keys() >= {"title", "similarity", "resolution", "url", "created", "blocks"}
    assert [best[key] for key in ("id", "verdict", "status", "repeats", "differences")] == [
        *("OPS-212", "same", 500),
        *(["OPS-154", "OPS-98"], []),
    ]
    assert "weak" not in {match["verdict"] for match in found["matches"]}


def test_nothing_similar_and_an_empty_history_exit_with_1(sample, home):
    said = run("similar", "the cat sat on the mat", "--db", sample.store.name, status=1).stdout
    assert said.startswith("NEW      Not seen before in 118 tickets (last import ")
    assert said.splitlines()[1].split()[0] == "nearest:"
    assert "ticketknn import" in run("similar", POOL, status=1).stdout
    assert not (home / "data").exists()


def test_a_log_is_summed_up_and_every_line_is_counted():
    text = log(*[f"WARN [checkout] {POOL}"] * 500, "INFO 0 errors", *[f"FATAL [db] {DISK}"] * 2)
    lines = run("similar", "--demo", "--sort", "level", stdin=text + "\n").stdout.splitlines()
    assert lines[:2] == [
        "504 lines, 502 errors and warnings, 2 distinct: 1 seen before, 1 not",
        "Other lines: 1 below the level, 1 blank",
    ]
    assert [line.split()[:3] for line in lines if line.startswith("#")] == [
        ["#1", "FATAL", "2×"],
        ["#2", "WARN", "500×"],
    ]
    assert [line.split()[0] for line in lines if re.match(r" {4}\w", line)] == ["NEW", "SAME"]
    assert [found["count"] for found in run_json("similar", "--demo", stdin=text)] == [500, 2]


@pytest.mark.parametrize(
    "arguments",
    [
        ["similar", "checkout 500 connection reset by peer"],
        ["similar", "优惠券核销失败：分布式锁获取超时"],
        ["similar", "--file", SAMPLES / "cascade.log"],
        ["similar", "--file", SAMPLES / "inventory.log"],
        ["list", "-n", "20"],
        ["show", "OPS-226"],
    ],
    ids=lambda arguments: str(arguments[-1])[-14:],
)
def test_nothing_overflows_a_small_terminal(sample, arguments):
    lines = run(*arguments, "--db", sample.store.name, COLUMNS=80, LINES=24).stdout.splitlines()
    assert len(lines) <= 24
    assert max(map(wcswidth, lines)) <= 80


def test_the_screen_markdown_and_show_give_the_same_fix():
    fix, text = "Raised the memory limit to 4Gi.", "recommender OOMKilled exit code 137"
    assert f"{fix} (comment 2 of 5)" in run("similar", "--demo", text).stdout
    assert fix in run("similar", "--demo", "--markdown", text).stdout
    assert fix in run("show", "--demo", "ALRT-301").stdout.partition("Fix, comment 2 of 5: ")[2]
    remedy = run_json("similar", "--demo", text)[0]["matches"][0]["remedy"]
    assert remedy == run_json("show", "--demo", "ALRT-301")[0]["remedy"]


def test_a_runbook_keeps_its_list(history):
    steps = "Check:\n1. the pool size\n2. slow queries"
    history.save([Ticket("pool", "Pool", POOL, kind="runbook", summary=steps)])
    lines = [line.strip() for line in run("similar", POOL).stdout.splitlines()]
    assert lines[-2:] == ["1. the pool size", "2. slow queries"]


def test_a_cascade_that_was_recorded_is_recognised():
    text = log(*[f"ERROR [api] {POOL}"] * 30, f"WARN [db] {DISK}", f"ERROR [edge] {CERTIFICATE}")
    run("similar", "--sort", "first", stdin=text, status=1)
    run("add", "--from-last", "2,1,3", "--id", "INC-1", "--fix", "Grew the volume.")
    screen = run("similar", stdin=text).stdout
    assert "Start here: INC-1 began with it, and has 3 of these errors." in screen
    assert re.search(r"#1 +WARN .*could not extend file", screen)
    assert (screen.count("Grew the volume."), screen.count("INC-1, as for #1")) == (1, 2)


def test_list_takes_since_and_no_fix(sample):
    db = ("--db", sample.store.name)
    listed = run_json("list", "--since", "2026-11-10", "--no-fix", *db)
    assert [ticket["id"] for ticket in listed] == ["ALRT-342"]


def test_a_summary_fits_one_screen(tmp_path):
    text = log(*(f"ERROR [shop] {a}{b}ster is wedged" for a in "bcdfg" for b in "aeiouy"))
    (tmp_path / "a.log.gz").write_bytes(gzip.compress(text.encode()))
    lines = run("similar", "--demo", "--file", "a.log.gz", status=(0, 1)).stdout.splitlines()
    assert len(lines) < 30
    assert any(re.match(r"(\d+) more distinct \(\1 events\) left out. Add --all", x) for x in lines)
    assert "#30" in run("similar", "--demo", "--all", stdin=text, status=(0, 1)).stdout


def test_differing_fixes_are_listed_for_a_line_and_in_a_summary():
    line = "read tcp 10.0.0.1:40000->10.0.0.2:443: read: connection reset by peer"
    for done in (
        run("similar", "--demo", line),
        run("similar", "--demo", stdin=log(f"ERROR {line}", f"ERROR {DISK}")),
    ):
        assert "in 3 incidents, fixes differ" in done.stdout
        assert all(id_ in done.stdout for id_ in ("OPS-11", "OPS-20", "OPS-160"))


def test_explain_names_the_blocks_and_the_words():
    text = run(
        "similar",
        "--demo",
        "--explain",
        "-k",
        "1",
        "wrong password for reporting",
        "--min-verdict",
        "weak",
    ).stdout
    assert re.search(
        r"why +confidence 0\.\d\d; similarity 0\.\d\d; distance \d\.\d\d: (?s:.)*meaning", text
    )
    assert "words  password reporting" in text


def test_markdown():
    text = run("similar", "--demo", "--markdown", "--file", SAMPLES / "checkout.log").stdout
    assert "- **SAME** [OPS-212](https://tracker.example/OPS-212) Checkout fails" in text
    assert "- **NEW**" in text


def test_follow_prints_at_once_and_sums_up_on_ctrl_c():
    with start("similar", "--demo", "--follow", "--json") as process:
        process.stdin.write(log(f"ERROR {POOL}", f"ERROR {POOL}", f"ERROR {CERTIFICATE}"))
        process.stdin.flush()
        assert [json.loads(process.stdout.readline())["news"] for _ in "12"] == ["new", "new"]
        process.send_signal(signal.SIGINT)
        assert [json.loads(line)["count"] for line in process.stdout] == [2, 1]
        assert process.wait() == 0


def test_an_endless_pipe_does_not_look_like_a_hang():
    with start("similar", "--demo") as process:
        process.stdin.write(log(f"ERROR {POOL}"))
        process.stdin.flush()
        assert "--follow" in process.stderr.readline()
        process.send_signal(signal.SIGINT)
        assert "OPS-212" in process.stdout.read()


def test_text_never_waits_for_standard_input():
    with start("similar", "--demo", POOL) as process:
        assert process.wait(60) == 0


def test_remembered_logs_tell_noise_from_an_old_outage_and_a_new_fault(tmp_path):
    daily = "".join(f"2025-03-{n:02}T01:00:00Z WARN [shop] {POOL}\n" for n in range(1, 11))
    (tmp_path / "old.log").write_text(f"{daily}2025-05-03T01:00:00Z ERROR [shop] {DISK}\n")
    for _ in "12":
        run("import", "--logs", "old.log")
    today = log(*(f"ERROR [shop] {error}" for error in (POOL, DISK, CERTIFICATE)))
    lines = run("similar", "--sort", "first", stdin=today, status=1).stdout.splitlines()
    assert [" ".join(line.split()) for line in lines[2::2]] == [
        "NO MATCH no ticket, but seen on 10 days since March 2025 (10 events)",
        "NO MATCH no ticket, but seen once, on 3 May 2025 (1 event)",
        "NEW in no remembered log",
    ]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["x", "--since", "soon"], "is no time"),
        (["x", "--file", "a.log"], "either TEXT"),
        ([SAMPLES / "cascade.log"], "put --file before it"),
        (["--file", "missing.log"], "missing.log"),
        (["--pattern", "("], "pattern"),
        (["x", "--db", "."], "is a folder"),
        (["x", "--db", "mysql://localhost/a"], "postgresql://"),
    ],
)
def test_a_mistake_is_named(arguments, cause):
    assert cause in run("similar", *arguments, status=2).stderr
