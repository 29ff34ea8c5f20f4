import gzip
import json
import re
import signal

import pytest
from support import CERTIFICATE, DISK, POOL, SAMPLES, run, run_json, start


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
    assert "         differs: billing, not checkout; 503, not 500" in lines
    assert lines[-1].startswith("Likely owner: database")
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
    assert said.startswith("Nothing similar in 113 tickets (last import on 20")
    assert "ticketknn import" in run("similar", POOL, status=1).stdout
    assert not (home / "data").exists()


def test_a_log_is_summed_up_worst_first_and_every_line_is_counted():
    text = log(*[f"WARN [checkout] {POOL}"] * 500, "INFO 0 errors", *[f"FATAL [db] {DISK}"] * 2)
    lines = run("similar", "--demo", stdin=text + "\n").stdout.splitlines()
    assert lines[:2] == [
        "504 lines, 502 errors and warnings, 2 distinct: 1 seen before, 1 not",
        "Other lines: 1 below the level, 1 blank",
    ]
    assert [line.split()[:3] for line in lines[2::2]] == [
        ["#1", "FATAL", "2×"],
        ["#2", "WARN", "500×"],
    ]
    assert [line.split()[:2] for line in lines[3::2]] == [["NO", "MATCH"], ["SAME", "OPS-212"]]
    assert [found["count"] for found in run_json("similar", "--demo", stdin=text)] == [500, 2]


def test_a_summary_fits_one_screen(tmp_path):
    text = log(*(f"ERROR [shop] {a}{b}ster is wedged" for a in "bcdfg" for b in "aeiouy"))
    (tmp_path / "a.log.gz").write_bytes(gzip.compress(text.encode()))
    lines = run("similar", "--demo", "--file", "a.log.gz", status=(0, 1)).stdout.splitlines()
    assert len(lines) < 30
    assert "18 more distinct (18 events) left out. Add --all to see them." in lines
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
    text = run("similar", "--demo", "--explain", "-k", "1", "wrong password for reporting").stdout
    assert re.search(r"why +similarity 0\.\d\d; distance \d\.\d\d: .*meaning \d+%", text)
    assert "words  password reporting" in text


def test_markdown():
    text = run("similar", "--demo", "--markdown", "--file", SAMPLES / "checkout.log").stdout
    assert "- **SAME** [OPS-212](https://tracker.example/OPS-212) Checkout fails" in text
    assert "- **NO MATCH**" in text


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
    answers = [x.strip() for x in run("similar", stdin=today, status=1).stdout.splitlines()[2::2]]
    assert answers == [
        "NO MATCH  no ticket, but seen on 10 days since March 2025 (10 events)",
        "NO MATCH  no ticket, but seen once, on 3 May 2025 (1 event)",
        "NO MATCH  NEW: in no remembered log",
    ]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["x", "--since", "soon"], "is no time"),
        (["x", "--file", "a.log"], "either TEXT"),
        (["--file", "missing.log"], "missing.log"),
        (["--pattern", "("], "pattern"),
        (["x", "--db", "."], "is a folder"),
        (["x", "--db", "mysql://localhost/a"], "postgresql://"),
    ],
)
def test_a_mistake_is_named(arguments, cause):
    assert cause in run("similar", *arguments, status=2).stderr
