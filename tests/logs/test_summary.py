import io
import json
import os
import random
from datetime import UTC, datetime, timedelta

import pytest

from ticketknn.logs import Summary, summary
from ticketknn.logs.quiet import QuietLines
from ticketknn.logs.repeats import Repeats
from ticketknn.logs.scanner import Scanner

START = datetime(2027, 1, 2, 12, tzinfo=UTC)


def line(seconds, text):
    return f"{START + timedelta(seconds=seconds):%FT%TZ} {text}\n"


def summarize(*logs):
    result = Summary()
    for log in logs:
        result.read(io.BytesIO(log.encode()))
    return result


def counts(result):
    return [(error.event.pattern, error.count) for error in result.errors]


@pytest.fixture
def pipe():
    reading, writing = os.pipe()
    with os.fdopen(reading, "rb") as stream, os.fdopen(writing, "w", buffering=1) as writer:
        yield stream, writer


def test_errors_are_counted_across_logs_in_order_of_first_appearance():
    result = summarize(
        line(0, "INFO up")
        + line(1, "WARN [cart] lost 1 rows")
        + line(2, "ERROR [tax] lost 2 rows"),
        line(86_400, "FATAL [cart] lost 3 rows") + "\n" + line(86_401, "ERROR gone"),
    )
    assert counts(result) == [("lost <num> rows", 2), ("lost <num> rows", 1), ("gone", 1)]
    cart = result.errors[0]
    assert (cart.event.service, cart.event.level, cart.event.text) == (
        "cart",
        "fatal",
        "lost 1 rows",
    )
    times = [START + timedelta(seconds=1), START + timedelta(days=1)]
    assert [cart.first_seen, cart.last_seen] == times
    assert list(cart.days.values()) == [(time, 1) for time in times]
    totals = result.totals
    assert (totals.lines, totals.events, totals.below_level, totals.blank) == (6, 4, 1, 1)


def test_the_histogram_spans_the_whole_log():
    result = summarize(
        "".join(line(n, "ERROR no" if 400 <= n < 600 else "INFO up") for n in range(1001))
    )
    assert result.histogram(result.errors[0], 5) == [0, 0, 200, 0, 0]


def test_endless_warnings_leave_room_for_a_fatal_error(monkeypatch):
    monkeypatch.setattr(summary, "MOST_ERRORS", 3)
    result = summarize("".join(f"WARN no {'z' * n}\n" for n in range(1, 11)) + "FATAL gone\n")
    assert [error.event.text for error in result.errors] == ["no z", "no zz", "no zzz", "gone"]
    assert (result.totals.events, result.totals.overflow) == (11, 7)


FORMATS = {
    "text": lambda t, level, service, text: f"{t} {level} [{service}] {text}",
    "level last": lambda t, level, service, text: f"{t} [{service}] [main] {level} a.B - {text}",
    "compose": lambda t, level, service, text: f"{service}-1  | {t} {level} {text}",
    "logfmt": lambda t, level, service, text: f'ts={t} app={service} level={level} msg="{text}"',
    "pino": lambda t, level, service, text: json.dumps(
        {"time": t, "level": 30 if level == "INFO" else 50, "app": service, "msg": text}
    ),
    "syslog": lambda t, level, service, text: (
        f"<{14 if level == 'INFO' else 11}>1 {t} host {service} 1 - - {text}"
    ),
    "no level": lambda t, level, service, text: (
        f"Jan  2 {t[11:19]} host {service}[{len(text) % 3}]: "
        + (text if level == "INFO" else f"[{level}] {text}")
    ),
    "access": lambda t, level, service, text: (
        f'::1 - - [02/Jan/2027:{t[11:19]} +0000] "GET /{service}/{len(text)} HTTP/1.1" '
        f"{200 if level == 'INFO' else 500 + len(text) % 4} 512"
    ),
}
MESSAGES = (
    "call ended with status {code} after {number} ms",
    "GET /cart/{number} {code}",
    "connect to db.example:{port} refused",
    "cache:{port} is gone",
    "sync ended with {errors} errors",
    "job {word} failed for user={word} with exit code {small}",
    "lease lost pod=cart-6f9d7c5b8-{pod} req={hex}",
)


def synthetic_log(write):
    pick = random.Random(0)
    for second in range(3000):
        level, service = pick.choice(["INFO"] * 3 + ["ERROR"]), pick.choice(["s3", "s4"])
        text = pick.choice(MESSAGES).format(
            code=pick.choice([200] * 8 + [12, 404, 503]),
            number=pick.randrange(900),
            port=pick.choice([pick.randrange(32768, 60000)] * 8 + [5432, 6379, 50051]),
            word=pick.choice(["backup", "ab12cd34ef", "restore"]),
            errors=pick.choice([0, 0, 3, 20]),
            small=pick.choice([1, 137]),
            pod="".join(pick.choices("bcdfg2456", k=5)),
            hex=f"{pick.getrandbits(48):012x}",
        )
        yield write(f"{START + timedelta(seconds=second):%FT%TZ}", level, service, text)
        if pick.random() < 0.03:
            prefix = {
                FORMATS["compose"]: f"{service}-1  | ",
                FORMATS["no level"]: f"Jan  2 12:00:00 host {service}[{len(text) % 3}]: ",
            }.get(write, "")
            yield f"{prefix}java.io.IOException: disk full\n{prefix}\tat a.B.save(B.java:7)"


@pytest.mark.parametrize("name", FORMATS)
def test_the_shortcuts_agree_with_reading_every_line(monkeypatch, name):
    log = "\n".join(synthetic_log(FORMATS[name]))
    reads = []
    take = Scanner._take_line
    monkeypatch.setattr(Scanner, "_take_line", lambda *given: reads.append(1) or take(*given))

    def outcome():
        reads.clear()
        result = summarize(log)
        errors = [(e.event, e.count, e.last_seen, e.days) for e in result.errors]
        return errors, result.totals

    quick, quick_reads = outcome(), len(reads)
    monkeypatch.setattr(QuietLines, "learn", lambda *_: None)
    monkeypatch.setattr(Repeats, "learn", lambda *_: None)
    assert quick == outcome()
    assert quick_reads < 0.9 * len(reads)


def test_a_silent_pipe_reports_progress_and_an_interrupt_loses_nothing(pipe):
    stream, writer = pipe
    writer.write(line(0, "ERROR gone") * 2)
    seen = []

    def on_progress(result):
        seen.append(result.totals.lines)
        if len(seen) == 2:
            raise KeyboardInterrupt

    result = Summary()
    with pytest.raises(KeyboardInterrupt):
        result.read(stream, on_progress)
    assert (seen, counts(result)) == ([2, 2], [("gone", 2)])


def test_follow_tells_of_new_errors_and_surges_while_the_pipe_is_open(pipe):
    stream, writer = pipe
    news = ((error.event.text, kind) for error, kind in Summary().follow(stream))
    writer.write(line(0, "ERROR gone"))
    assert next(news) == ("gone", "new")
    writer.write(line(70, "ERROR gone") * 100)
    assert next(news) == ("gone", "surge")
    writer.write(line(130, "ERROR gone") * 100 + line(131, "WARN slow"))
    writer.close()
    assert list(news) == [("slow", "new")]


PYTHON = 'ERROR failed\nTraceback (most recent call last):\n  File "/a.py", line 1, in f\n'


@pytest.mark.parametrize(
    "template",
    [
        "ERROR Request failed:\n    {} went wrong\n",
        "thread 'main' panicked at src/main.rs:2:5:\n{} out of bounds\n",
        line(0, "ERROR 1 --- [main] a.b.Reporter   : ")
        + "\n*****\nAPPLICATION FAILED TO START\n*****\n\nDescription:\n\nThe {} failed\n",
        PYTHON + "RpcError: <RPC that terminated with:\n\tstatus = {}\n",
        PYTHON + "ValidationError: 1 validation error for Order\n{}\n  Field required\n",
        "ERROR failed\n  + Exception Group Traceback (most recent call last):\n"
        '  |   File "/a.py", line 5, in main\n  | ExceptionGroup: unhandled errors\n'
        "  +-+--- 1 ---\n    | Traceback (most recent call last):\n"
        '    |   File "/a.py", line 2, in f\n    | KeyError: {}\n    +---\n',
        "TypeError: fetch failed\n    at main (/a.js:3:1) {{\n  cause: Error: {}\n"
        "      at connect (node:net:14:16)\n}}\n",
        "ERROR [cart] [{}Error] cannot reach the gateway\n",
        '{{"level": "error", "msg": "call ended", "grpc.code": "{}"}}\n',
        '{{"level": "error", "msg": "job died", "errors": ["{}"]}}\n',
    ],
)
def test_errors_that_differ_only_in_their_cause_stay_apart(template):
    result = summarize("".join(map(template.format, ("index", "offset", "index"))))
    assert [error.count for error in result.errors] == [2, 1]


def test_a_line_of_no_known_encoding_keeps_its_ending(monkeypatch):
    monkeypatch.setattr("ticketknn.logs.streams.guess_encoding", lambda _: "utf-16-le")
    result = Summary()
    result.read(io.BytesIO(b"ERROR caf\xe9 is closed\rERROR gone"))
    assert result.totals.lines == 2


def test_a_known_line_that_ends_in_a_colon_still_takes_the_next():
    known = "connection refused\n" * 100 + line(0, "ERROR Request failed:") * 100
    assert counts(summarize(known + "connection refused\n")) == [
        ("connection refused", 100),
        ("Request failed:", 99),
        ("Request failed: connection refused", 1),
    ]
