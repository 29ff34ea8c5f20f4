"""Reading a line's kind gives what reading the line itself gives."""

import io
import json
import math
import random
import re
from pathlib import Path

import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from ticketknn.logs import LogFormat, Summary, Totals, memory, read_events, scanner
from ticketknn.logs.layouts import LogReader

T = "2027-01-02T03:04:05Z"
DEFAULT_SHORT_LOG = scanner.SHORT_LOG
SAMPLES = sorted((Path(__file__).parents[2] / "sample_logs").glob("*.log"))
NUMBERS = {"INFO": (14, 30, 200), "ERROR": (11, 50, 503)}
FORMATS = {
    "text": lambda t, level, service, text: f"{t} {level} [{service}] {text}",
    "level last": lambda t, level, service, text: f"{t} [{service}] [main] {level} a.B - {text}",
    "compose": lambda t, level, service, text: f"{service}-1  | {t} {level} {text}",
    "logfmt": lambda t, level, service, text: f'ts={t} app={service} level={level} msg="{text}"',
    "pino": lambda t, level, service, text: json.dumps(
        {"began": T, "time": t, "level": NUMBERS[level][1], "app": service, "msg": text}
    ),
    "syslog": lambda t, level, service, text: (
        f"<{NUMBERS[level][0]}>1 {t} h {service} 1 - - {text}"
    ),
    "no level": lambda t, level, service, text: f"Jan  2 {t[11:19]} h {service}[{t[18]}]: {text}",
    "no header": lambda t, level, service, text: text,
    "access": lambda t, level, service, text: (
        f'::1 - - [02/Jan/2027:{t[11:19]} +0000] "GET /{service} HTTP/1.1" {NUMBERS[level][2]} 512'
    ),
    "unknown": lambda t, level, service, text: f"7;{service};{NUMBERS[level][2]};{t};x;{text}",
    "repeated cause": lambda t, level, service, text: json.dumps(
        {"ts": 1.8e9 + int(t[17:19]) / 7, "level": level, "msg": f"no: {text}", "error": text}
    ),
    "own cause": lambda t, level, service, text: json.dumps(
        {"time": t, "level": level, "msg": "job failed", "error": text, "upstream": service}
    ),
    "wide": lambda t, level, service, text: json.dumps(
        {"time": t, "level": NUMBERS[level][1], "name": service, "pid": 7, "msg": text}
        | {f"n{n}": len(text) * n % 9 / 2 for n in range(16)}
    ),
    "trace": lambda t, level, service, text: (
        f"{t} {level} [{service}] job failed\njava.io.IOException: {text}\n"
        f"\tat a.B.save(B.java:{t[18]})\n"
    ),
    "bytes": lambda t, level, service, text: json.dumps(
        {"PRIORITY": "6", "MESSAGE": list(f"{level} {text}".encode())}
    ),
}
MESSAGES = (
    *("call ended with status 999 after 999 ms", "999 Request finished", "GET /cart/99 999"),
    *("connect to db.example:99999 refused", "cache:9999 is gone", "sync ended with 9 errors"),
    *(
        "job ffffffff failed with exit code 999",
        "lease lost pod=cart-f9f9f9f9f-k9k9k",
        "node99 up",
    ),
    *("ORA-99999: order AB-99999", "open returned 0x89999999", "error ffffffff at 99.9.9.99:999"),
    *("token=Kf9f9Kf9f9Kf9f9 is stale", "订单99超时，返回 999", "Request failed:", "took 9.99s"),
    *("send to wwww.example failed with error 99999", "link eth9 is down"),
    *("user wwww opened /p/wwww", "KeyError: wwww", "at a.B.save(B.java:99)", "[999] wwww is slow"),
    *("ERROR wwww", "panic: wwww", "cannot open wwww", "Traceback (most recent call last):"),
)
FURTHER = ("java.io.IOException: disk full\n\tat a.B.save(B.java:7)", "", "  more", "HINT:  wait")


@pytest.fixture(autouse=True)
def from_the_first_line(monkeypatch):
    monkeypatch.setattr(scanner, "SHORT_LOG", 0)


def filled(template, pick):
    """Nines become a number, often a notable or a longer one, ffffffff an id, and wwww any word."""
    notable = {1: "0", 3: "503", 4: "6379", 5: "50051"}

    def number(match):
        if pick.random() < 0.2 and len(match[0]) in notable:
            return notable[len(match[0])]
        length = len(match[0]) if pick.random() < 0.6 else pick.randint(1, 9)
        return str(pick.randrange(10 ** (length - 1), 10**length))

    text = re.sub("9+", number, template)
    text = re.sub("w{4}", lambda _: "".join(pick.choices("bdeiklmnoprstu", k=6)), text)
    return re.sub("f{8}", lambda _: f"{pick.getrandbits(32):08x}", text)


def synthetic_log(write, messages, pick, count):
    for _ in range(count):
        time = f"2027-01-02T03:{pick.randrange(60):02}:{pick.randrange(60):02}Z"
        level, service = pick.choice(list(NUMBERS)), pick.choice(["s3", "s4", "app123", "app456"])
        yield write(time, level, service, filled(pick.choice(messages), pick)) + "\n"
        if pick.random() < 0.05:
            yield pick.choice(FURTHER) + "\n"


def outcome(log, log_format):
    summary, totals = Summary(log_format), Totals()
    summary.read(io.BytesIO(log))
    rows = [(e.event, e.count, e.last_line, e.last_seen, e.days) for e in summary.errors]
    return list(read_events(io.BytesIO(log), log_format, totals)), totals, rows


def assert_paths_agree(log, level="warn", **settings):
    with pytest.MonkeyPatch.context() as patch:
        quick = outcome(log, LogFormat(level, **settings))
        patch.setattr(scanner, "SHORT_LOG", math.inf)
        assert quick == outcome(log, LogFormat(level, **settings))


@pytest.mark.parametrize("name", FORMATS)
@settings(derandomize=True, deadline=None, database=None, phases=[Phase.generate], max_examples=4)
@given(
    messages=st.lists(st.sampled_from(MESSAGES), min_size=1, max_size=3),
    level=st.sampled_from(["warn", "all"]),
    seed=st.integers(0, 999),
)
def test_generated_logs(name, messages, level, seed):
    log = synthetic_log(FORMATS[name], messages, random.Random(seed), 130)
    assert_paths_agree("".join(log).encode(), level)


@pytest.mark.parametrize("path", SAMPLES, ids=lambda path: path.name)
def test_the_sample_logs(path):
    assert_paths_agree(path.read_bytes() * 2, "all")


def test_a_windows_error_is_told_from_an_address():
    log = f"{T} ERROR fault at 0x12345678\n" * 700 + f"{T} ERROR fault at 0x80070005\n"
    *_, address, code = read_events(io.BytesIO(log.encode()))
    assert (address.pattern, code.pattern) == ("fault at <id>", "fault at 0x80070005")


def test_a_failed_status_is_seen_after_any_number_of_good_ones():
    log = f"{T} INFO [checkout] 200 Request finished\n" * 700
    (event,) = read_events(io.BytesIO((log + log[:53].replace("200", "503")).encode()))
    assert (event.line, event.status) == (701, 503)


@pytest.fixture
def readings(monkeypatch):
    """The lines and stand-ins that the plain reader is given."""
    seen, read = [], LogReader.read
    monkeypatch.setattr(LogReader, "read", lambda self, raw: seen.append(raw) or read(self, raw))
    return seen


@pytest.mark.parametrize(
    "name", ["text", "compose", "logfmt", "pino", "access", "no level", "syslog", "own cause"]
)
def test_few_lines_are_read_whatever_the_lengths_of_their_numbers(name, readings):
    pick = random.Random(0)

    def line():
        a, b, c, d = (pick.randrange(10 ** pick.randint(1, 8)) for _ in range(4))
        text = f"lost {a}ms, {b}ms and {c}ms of {pick.getrandbits(64):016x} on #{d}x"
        return FORMATS[name](T, pick.choice(list(NUMBERS)), "cart", text) + "\n"

    list(read_events(io.BytesIO("".join(line() for _ in range(3000)).encode())))
    assert len(readings) < 500


def test_a_trace_that_comes_again_is_not_read_again(readings):
    log = "".join(FORMATS["trace"](T, "ERROR", "cart", f"lost {n}ms") + "\n" for n in range(1000))
    totals = Totals()
    *_, last = read_events(io.BytesIO(log.encode()), totals=totals)
    assert last.text == "job failed\njava.io.IOException: lost 999ms\n  at a.B.save (B.java)"
    assert (totals.events, totals.continuation, totals.blank) == (1000, 2000, 1000)
    assert len(readings) < 400


@pytest.mark.parametrize("fields", [20, 50, 90])
def test_a_record_is_known_whatever_its_other_numeric_fields_hold(fields, readings):
    pick = random.Random(0)

    def line():
        numbers = {
            f"n{n}": pick.choice([0, 503, -7, 1.5, pick.randrange(10**5)]) for n in range(fields)
        }
        return json.dumps({"level": 50, "status": pick.choice([502, 503]), "msg": "no"} | numbers)

    summary = Summary()
    summary.read(io.BytesIO("\n".join(line() for _ in range(3000)).encode()))
    assert sorted(error.event.status for error in summary.errors) == [502, 503]
    assert len(readings) < 900


@pytest.mark.parametrize("level", [r"\d{2}", "[0-9]+", r"5\d"])
def test_a_pattern_gives_the_same_events(level):
    write = lambda t, level, service, text: f"{service}#{NUMBERS[level][1]}#{text}"  # noqa: E731
    log = "".join(synthetic_log(write, MESSAGES[:3], random.Random(0), 200)).encode()
    assert_paths_agree(log, pattern=rf"^(?P<service>\w+)#(?P<level>{level})#(?P<message>.*)")


def test_a_secret_is_redacted_where_ids_have_stood():
    log = f"{T} ERROR upload as QK1A2B3C4D5E6F7G8H9J failed\n" * 700
    *_, event = read_events(io.BytesIO((log + log[:64].replace("QK1A", "AKIA")).encode()))
    assert "2B3C" not in event.text


def test_codes_that_never_repeat_stop_being_read(readings):
    log = "".join(f"{T} ERROR send failed with error {n}\n" for n in range(10_000, 13_000))
    assert_paths_agree(log.encode()[: 300 * 56])
    readings.clear()
    assert len({event.pattern for event in read_events(io.BytesIO(log.encode()))}) == 1
    assert len(readings) < 400


def test_lines_that_are_never_alike_stop_being_looked_up(monkeypatch):
    monkeypatch.setattr(memory, "TRIAL_LINES", 100)
    monkeypatch.setattr("ticketknn.logs.streams.BLOCK_BYTES", 4000)
    looked_up, recall = [], memory.Memory.recall
    monkeypatch.setattr(memory.Memory, "recall", lambda *x: looked_up.extend(x[2]) or recall(*x))
    pick = random.Random(0)
    log = "".join(f"{T} ERROR {filled('wwww is wwww', pick)}\n" for _ in range(1500))
    assert len(list(read_events(io.BytesIO(log.encode())))) == 1500
    assert 100 <= len(looked_up) < 300


def test_a_long_log_is_read_quickly_by_default(monkeypatch, readings):
    monkeypatch.setattr(scanner, "SHORT_LOG", DEFAULT_SHORT_LOG)
    log = "".join(f"{T} ERROR [cart] lease lost after {n}ms\n" for n in range(8000))
    assert len(list(read_events(io.BytesIO(log.encode())))) == 8000
    assert len(readings) < 400


def test_forgetting_changes_nothing(monkeypatch):
    monkeypatch.setattr(memory, "MOST_CHARACTERS", 5000)
    monkeypatch.setattr(memory, "MOST_COUNTED", 20)
    monkeypatch.setattr("ticketknn.logs.streams.BLOCK_BYTES", 4000)
    log = synthetic_log(FORMATS["text"], MESSAGES, random.Random(0), 400)
    assert_paths_agree("".join(log).encode())
