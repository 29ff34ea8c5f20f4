import io
from pathlib import Path

import pytest

from ticketknn.logs import LogFormat, Summary, Totals, read_events

T = "2027-01-02T03:04:05Z"
START = "".join(f"fetching part {name}\n" for name in "abcdefgh")
OUTPUTS = dict(
    sample.split("\n", 1)
    for sample in Path(__file__).with_name("outputs.txt").read_text("utf-8").split("#### ")[1:]
)
ROWS = {
    "Terraform": ["Argument is deprecated", "Missing required argument"],
    "npm": ["deprecated request", "404 Not Found"],
    "npm script": ["Type 'string' is not assignable"],
    "Maven": ["cannot find symbol"],
    "Gradle": ["Could not find com.example:money"],
    "rustc": ["E0308: mismatched types", "E0425: cannot find value"],
    "Rust panic": ["ParseIntError"],
    "Rust causes": ["Permission denied"],
    "gcc": ["'total' was not declared"],
    "linker": ["undefined reference"],
    "C++ crash": ["_M_range_check"],
    "sanitizer": ["heap-use-after-free"],
    "Elixir": ["GenServer Shop.Cart terminating"],
    "Erlang": ["badmatch"],
    "Ruby": ["undefined method `round'"],
    "rake": ["PG::ConnectionBad"],
    "PHP": ["PDOException"],
    "pytest": ["assert 3 == 4"],
    "go test": ["TestTotal"],
    "mocha": ["expected 3 to equal 4", "ECONNREFUSED"],
    "jest": ["adds tax"],
    "two causes in a list": ["access denied", "quota exceeded"],
    "pip": ["Could not find a version"],
    "Maven test": ["expected: <4>"],
    "npm without permission": ["EACCES: permission denied"],
    "Node": ["DATABASE_URL is not set"],
    "unittest": ["Read-only file system", "3 != 4"],
    "RSpec": ["adds tax"],
    "cargo test": ["`left == right`"],
    "Ruby cause": ["could not load settings"],
    "Erlang crash report": ["eaddrinuse"],
    "pip build": ["pg_config"],
    "go build": ["undefined: money", "not used: tax"],
    "Docker": ["No matching distribution"],
    "pytest without a message": ["assert 90 == 100"],
    "Ansible": ["No package matching"],
    "Spark from Python": ["Py4JJavaError"],
    "MSBuild": ["CS0103"],
    "get nodes": ["NotReady"],
    "get deployments": ["not ready"],
    "docker ps": ["Exited (137)"],
    "CMake": ["Could not find a package"],
    "Terraform without boxes": ["BucketAlreadyExists", "Unsupported argument"],
    "a healthy unit": [],
    "describe pod": ["Last State: Terminated, Reason: OOMKilled, Exit Code: 137"],
    "describe node": ["DiskPressure is True"],
    "get events": ["Insufficient cpu"],
    "get pods": ["CrashLoopBackOff"],
    "systemctl status": ["status=1/FAILURE", "Address already in use", "process exited"],
    "alert in chat": ["QueueBacklog: Jobs wait for over 5 minutes"],
    "alerts as JSON": ["DiskFull: 3% is free"],
}


def texts(log, **settings):
    summary = Summary(LogFormat(**settings))
    summary.read(io.BytesIO(log.encode()))
    return [error.event.text for error in summary.errors]


@pytest.mark.parametrize("name", ROWS)
def test_each_failure_is_one_row_that_starts_with_its_point(name):
    first_lines = [text.split("\n")[0] for text in texts(START + OUTPUTS[name])]
    assert len(first_lines) == len(ROWS[name]), first_lines
    assert all(point in line for point, line in zip(ROWS[name], first_lines, strict=True))


@pytest.mark.parametrize("name", OUTPUTS)
def test_every_line_of_an_output_is_accounted_for(name):
    totals = Totals()
    events = list(read_events(io.BytesIO(OUTPUTS[name].encode()), totals=totals))
    assert totals.events == len(events)
    assert totals.lines >= OUTPUTS[name].count("\n")


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("Terraform", '"region" is required'),
        ("Maven", "class Money"),
        ("rustc", "expected `u32`"),
        ("Rust causes", "Permission denied"),
        ("Elixir", "key :tax not found"),
        ("Erlang", "badmatch"),
        ("go test", "total was 3"),
        ("go test -v", "got 2 parts"),
        ("Spark from Python", "does not exist"),
        ("a logged error with a margin", "role was not found"),
    ],
)
def test_two_causes_under_one_heading_are_two_rows(name, cause):
    other = OUTPUTS[name].replace(cause, cause.replace(cause.split()[0], "another"))
    once, twice = texts(START + OUTPUTS[name]), texts(f"{START}{OUTPUTS[name]}{START}{other}")
    assert len(twice) == len(once) + 1


@pytest.mark.parametrize(
    ("line", "counts"),
    [
        ("INFO failed to reach the ledger", True),
        ("INFO worker 3 was killed by signal 9", True),
        ("INFO job 7 is still waiting for a lock", True),
        ("INFO child: panic: assignment to entry in nil map", True),
        ("INFO exited: api (exit status 1; not expected)", True),
        ("INFO exited: api (exit status 0; expected)", False),
        ("INFO job ended with java.lang.NullPointerException at step 3", True),
        ("INFO 调用库存服务超时", True),
        ("INFO 超时时间为 30 秒", False),
        ("INFO KeyError: 'region'", True),
        ("DEBUG write: no space left on device", True),
        ("DEBUG could not find a cached copy", False),
        ("INFO retry after connection refused succeeded", False),
        ("INFO 12 sent, 0 failed", False),
        ("INFO timeout is 30s, error budget is 2%", False),
        ("INFO GET /errors 200", False),
    ],
)
def test_a_plain_failure_counts_under_a_mild_level(line, counts):
    assert len(texts(f"{T} INFO ready\n" * 9 + f"{T} {line}\n")) == counts


def test_a_traceback_counts_with_a_mild_header_on_each_line():
    lines = ("Traceback (most recent call last):", '  File "/a.py", line 1, in run', "KeyError: 7")
    log = "".join(f"{T} INFO {line}\n" for line in ("ready", *lines, "ready"))
    assert texts(log, level="error") == ["KeyError: 7\n  at run (a.py)"]


def test_ordinary_lines_of_a_journal_stay_apart():
    lines = (
        "[Error] no key",
        "link is up",
        "RAM map:",
        " 0000 - 9fff (usable)",
        "Error: no disk",
        "up",
    )
    log = "".join(f"Jan  2 03:04:05 host kernel[0]: {line}\n" for line in lines)
    assert len(texts(log, level="all")) == len(lines)


def test_a_described_object_of_any_kind_tells_its_failure():
    described = "Name:  tls\nNamespace:  shop\nStatus:\n  Message:  secret was not found\n"
    assert texts(described) == ["secret was not found"]
    assert texts(described.replace("was not found", "is up to date")) == []


def test_an_alert_does_not_swallow_what_is_pasted_below_it():
    log = f"{OUTPUTS['alert in chat']}\nthe ledger refused us\n{T} ERROR lease lost\n"
    assert texts(log)[1:] == ["the ledger refused us", "lease lost"]


@pytest.mark.parametrize("name", ["Terraform", "npm", "Gradle", "rustc", "pytest", "PHP", "Maven"])
@pytest.mark.parametrize("prefix", ["web-1  | ", "build\tRun it\t2027-01-02T03:04:05.1234567Z "])
def test_a_prefix_on_every_line_changes_no_row(name, prefix):
    log = START + OUTPUTS[name]
    assert texts("".join(prefix + line for line in log.splitlines(keepends=True))) == texts(log)


def test_closing_chatter_alone_is_still_a_failure():
    assert texts(f"{T} INFO ready\nexit status 1\n") == ["exit status 1"]


def test_a_name_that_holds_a_failures_word_is_no_failure():
    lines = (
        "Setting up libgpg-error0\ncc -Werror a.c\ncopying src/errors.py\n✓ rejects invalid input\n"
    )
    assert texts(START + lines) == []


@pytest.mark.parametrize(
    ("cause", "restatement"),
    [
        (
            "ssh: connect to host git.example port 22: Connection timed out",
            "fatal: Could not read from remote repository.",
        ),
        (
            "ERROR: Could not find a version that satisfies the requirement cart",
            "ERROR: No matching distribution found for cart",
        ),
        (
            "Can't find the 'libpq-fe.h header",
            "*** extconf.rb failed ***\nextconf failed, exit code 1\n\n"
            "An error occurred while installing pg (1.5.4), and Bundler cannot continue.",
        ),
    ],
)
def test_what_a_tool_says_after_any_cause_joins_that_cause(cause, restatement):
    (event,) = read_events(io.BytesIO(f"$ make\n{cause}\n{restatement}\n".encode()))
    assert event.text.startswith(cause.removeprefix("ERROR: "))
