import gzip
import io
import json
import os

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ticketknn.errors import InputError
from ticketknn.logs import LogFormat, Summary, Totals, open_log, read_events, streams
from ticketknn.logs.listing import read_batches
from ticketknn.text.traces import find_traces

T = "2027-01-02T03:04:05Z"
TRACEBACK = """\
Traceback (most recent call last):
  File "/srv/job.py", line 10, in run
    load()
KeyError: 'region'

During handling of the above exception, another exception occurred:

Traceback (most recent call last):
  File "/srv/main.py", line 2, in main
    run()
JobError: aborted
"""
JAVA = "java.io.IOException: disk full\n\tat com.example.Cart.save(Cart.java:7)\n\t... 3 more\n"
GO = (
    "panic: nil map\n\ngoroutine 1 [running]:\nmain.save()\n\t/srv/main.go:9 +0x6f\nexit status 2\n"
)
NODE = "Error: socket hang up\n    at pay (/srv/pay.js:7:3) {\n  code: 'ECONNRESET'\n}\n"


def events(log, totals=None, **settings):
    data = log.encode() if isinstance(log, str) else log
    return list(read_events(io.BytesIO(data), LogFormat(**settings), totals))


def texts(log, **settings):
    return [event.text for event in events(log, **settings)]


def test_warnings_failed_statuses_and_failures_are_kept():
    log = (
        f"connection refused\nlistening on :80\n{T} INFO 0 errors\n{T} INFO took 503 ms\n"
        f"{T} INFO GET /a 404\n{T} WARN slow\n{T} DEBUG retry failed\n"
    )
    assert texts(log) == ["connection refused", "GET /a 404", "slow"]
    assert texts(log, level="error") == ["connection refused"]
    assert len(texts(log, level="all")) == 7


def test_a_few_lines_without_a_level_are_all_kept():
    assert texts("violin string snapped\ndisk is full\n") == [
        "violin string snapped",
        "disk is full",
    ]
    assert texts("violin string snapped\n" * 6) == []
    assert texts(f"starting\n{T} INFO ready\n") == []


@pytest.mark.parametrize("trace", [TRACEBACK, JAVA, NODE])
def test_a_trace_joins_its_event_and_can_be_found_in_its_text(trace):
    first, second = events(f"{T} ERROR save failed\n{trace}{T} WARN slow\n")
    assert first.text.startswith("save failed\n")
    assert find_traces(first.text) == find_traces(trace) != []
    assert (second.line, second.text) == (trace.count("\n") + 2, "slow")


@pytest.mark.parametrize("trace", [TRACEBACK, GO, NODE, f'Exception in thread "main" {JAVA}'])
def test_a_crash_does_not_hide_under_an_info_line(trace):
    (event,) = events(f"{T} INFO served\n" * 50 + trace)
    assert (event.line, event.text) == (51, find_traces(trace)[0].text)
    assert event.level in ("error", "fatal")


@pytest.mark.parametrize("count", [1, 50])
def test_a_trace_counts_even_if_it_is_logged_at_info(count):
    assert [event.line for event in events(f"{T} INFO retrying\n" * count + JAVA)] == [count]


def test_containers_may_interleave():
    log = "".join(
        f"export-1  | {line}\nweb-1     | INFO served\n" for line in TRACEBACK.splitlines() * 9
    )
    found = [(event.service, event.text) for event in events(log)]
    assert found == [("export", find_traces(TRACEBACK)[0].text)] * 9


def test_database_details_continue_their_error():
    log = f"{T} [7] ERROR:  no such column\n{T} [7] STATEMENT:  select failed\n\tfrom jobs\n"
    assert texts(log, level="all") == ["no such column"]


def test_secrets_reach_no_event():
    key = "-----BEGIN PRIVATE KEY-----\nFAKEFAKE\nFAKE=\n-----END PRIVATE KEY-----"
    log = f"bad key {key}\n" + json.dumps({"msg": "x" * 1990 + " token=FAKE-token-that-is-cut"})
    assert "FAKE" not in repr(events(log, level="all"))


@pytest.mark.parametrize("level", ["INFO", "ERROR"])
@pytest.mark.parametrize(("hosts", "groups"), [("ab", 2), ("abcdef", 1)])
def test_every_level_is_grouped_as_the_rows_are(level, hosts, groups):
    log = "".join(f"{level} fetch from {host}.shop.example:443\n" for host in hosts)
    summary = Summary(LogFormat("all"))
    summary.read(io.BytesIO(log.encode()))
    rows = {(error.event.pattern, error.event.group) for error in summary.errors}
    assert {(event.pattern, event.group) for event in events(log, level="all")} == rows
    assert len(rows) == groups


MESSAGE = "订单库连接池已耗尽，请稍后重试"
RECORD = {"time": T, "level": "error", "service": "cart", "status": 503, "message": MESSAGE}
QUIET = RECORD | {"level": "info", "status": 200}
TABLE = "\n".join(",".join(map(str, row)) for row in (RECORD, QUIET.values(), RECORD.values()))
PLAIN = f"{T} INFO [cart] 服务已启动\n{T} ERROR service=cart status=503 {MESSAGE}\n"
OTLP_RECORD = {
    "timeUnixNano": "1798859045000000000",
    "severityNumber": 17,
    "body": {"stringValue": MESSAGE},
    "attributes": [{"key": "http.status_code", "value": {"intValue": "503"}}],
}
OTLP_RESOURCE = {"attributes": [{"key": "service.name", "value": {"stringValue": "cart"}}]}
SAVED = {
    **{name: PLAIN.encode(name) for name in ("utf-8-sig", "utf-16", "utf-16-be", "utf-32", "gbk")},
    "CRLF": PLAIN.replace("\n", "\r\n"),
    "CR": PLAIN.replace("\n", "\r"),
    "a broken byte": b"INFO \xff\n" + PLAIN.encode(),
    "a hole": bytes(5000) + PLAIN.encode(),
    "gzip": gzip.compress(PLAIN.encode()),
    "JSON array": json.dumps([QUIET, RECORD]),
    "indented JSON": "```json\n" + json.dumps([QUIET, RECORD], indent=2) + "\n```",
    "indented records": json.dumps(QUIET, indent=2) + "\n" + json.dumps(RECORD, indent=2),
    "a wrapped record": json.dumps(QUIET) + "\n" + json.dumps(RECORD).replace(", ", ",\n") + "\n",
    "an envelope": json.dumps({"events": [QUIET, RECORD]}, indent=1),
    "OpenTelemetry": json.dumps(
        {
            "resourceLogs": [
                {"resource": OTLP_RESOURCE, "scopeLogs": [{"logRecords": [OTLP_RECORD]}]}
            ]
        }
    ),
    "CSV": TABLE,
    "TSV in UTF-16": TABLE.replace(",", "\t").encode("utf-16"),
    "semicolons and a BOM": TABLE.replace(",", ";").encode("utf-8-sig"),
    "a title and empty rows": f"Export of errors\n\n{TABLE.replace('level', 'LEVEL')}\n,,,,\n",
    "a cell of two lines": TABLE.replace(MESSAGE, f'"{MESSAGE}\nand, more"'),
    "a huge cell": TABLE.replace("\n", f",{'x' * 200_000}\n").replace(f",{'x' * 200_000}", ",x", 1),
    "W3C": "#Version: 1.0\n#Fields: " + TABLE.replace(",", " "),
}


@pytest.mark.parametrize("name", SAVED)
def test_a_log_is_read_however_it_was_saved(name):
    (event,) = events(SAVED[name])
    assert event.to_record().items() >= {"level": "error", "service": "cart", "status": 503}.items()
    assert (event.text.split("\n")[0], event.time.timestamp()) == (MESSAGE, 1798859045)


@pytest.mark.parametrize("indent", [None, 1])
def test_a_json_array_may_be_cut_anywhere(monkeypatch, indent):
    log = json.dumps([RECORD | {"message": f"no {n}"} for n in range(40)], indent=indent)
    monkeypatch.setattr(streams, "BLOCK_BYTES", 37)
    found = [(event.line, event.text) for event in events(log)]
    assert found == [(2 + 7 * n if indent else 1 + n, f"no {n}") for n in range(40)]


def test_a_private_pattern():
    pattern = r"^(?P<service>\w+)~(?P<level>\w)~(?P<status>\d+)~"
    first, second = events(f"Cart~E~7~lease lost\n{T} WARN usual\n", pattern=pattern)
    assert (first.service, first.level, first.status, first.text) == (
        "cart",
        "error",
        7,
        "lease lost",
    )
    assert second.text == "usual"


@pytest.mark.parametrize(
    ("settings", "complaint"),
    [
        ({"level": "loud"}, "'loud' is not a level"),
        ({"fields": {"colour": "c"}}, "'colour' is not a field"),
        ({"pattern": "("}, "not a regular expression"),
        ({"pattern": "(?P<msg>.*)"}, "needs named groups"),
    ],
)
def test_bad_settings_are_named(settings, complaint):
    with pytest.raises(InputError, match=complaint):
        LogFormat(**settings)


@pytest.mark.parametrize(
    ("data", "complaint"),
    [
        (bytes(range(256)) * 9, "binary data"),
        (gzip.compress(b"a\n" * 5_000_000), "expands over"),
        (gzip.compress(PLAIN.encode())[:-9], "damaged or cut short"),
    ],
    ids=["binary", "bomb", "cut"],
)
def test_what_is_no_log_is_refused(data, complaint):
    with pytest.raises(InputError, match=complaint):
        events(data)


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(InputError, match=r"absent\.log: No such file"):
        open_log(tmp_path / "absent.log")


@pytest.mark.parametrize(
    "bad",
    ['{"level":"info","msg":"cut sh', '{"a":' * 100_000, "x" * 20_000_000],
    ids=["cut", "nested", "long"],
)
def test_one_bad_line_is_counted_and_the_rest_go_on(bad):
    totals = Totals()
    assert [event.line for event in events(f"{bad}\n{T} ERROR lease lost", totals)] == [2]
    assert (totals.lines, totals.unreadable + totals.below_level) == (2, 1)


LINES = (TRACEBACK + JAVA + GO + NODE + PLAIN + f"{T} WARN slow\n" + json.dumps(RECORD)).split("\n")


@settings(derandomize=True, deadline=None, database=None, max_examples=150)
@given(st.lists(st.sampled_from(LINES) | st.text("aE1 :=[|\t", max_size=9), max_size=30))
def test_every_line_is_accounted_for(lines):
    totals = Totals()
    numbers = [event.line for event in events("".join(f"{x}\n" for x in ["-", *lines]), totals)]
    assert (totals.lines, totals.events) == (len(lines) + 1, len(numbers))
    assert numbers == sorted(set(numbers))


def journal(message):
    return json.dumps({"PRIORITY": "6", "SYSLOG_IDENTIFIER": "cart", "MESSAGE": message}) + "\n"


@pytest.mark.parametrize(
    "log",
    [
        journal(f"{T} ERROR lease lost"),
        journal('{"level": "error", "msg": "lease lost"}'),
        journal(list(b"\x1b[31mERROR\x1b[0m lease lost")),
        "<14>Jan  2 03:04:05 host cart[1]: ERROR lease lost\n",
        f'{T} {{env="prod", app="cart"}} level=error msg="lease lost"\n',
        f"{T} stderr P ERROR [cart] lea\n{T} stderr P se \n{T} stderr F lost\n",
        f"{T} ERROR [cart,abc123def4567890,abc123def4567890] 1 --- [main] a.B : lease lost\n",
        "270102  3:04:05 [ERROR] [cart] lease lost\n",
    ],
)
def test_an_error_is_found_inside_its_wrapping(log):
    (event,) = events(log)
    assert (event.level, event.service, event.text) == ("error", "cart", "lease lost")


def test_journalds_info_yields_to_a_level_or_a_trace_but_not_to_words():
    mild = (journal("retry after error succeeded") + journal(f"{T} INFO up")) * 300
    log = mild + journal(f"{T} WARN slow") + mild + "".join(map(journal, TRACEBACK.splitlines()))
    assert [text.split("\n")[0] for text in texts(log)] == ["slow", "JobError: aborted"]
    assert texts(journal("up")) == []
    assert events(journal("up"), level="all")[0].level == "info"


def test_a_cut_off_cell_swallows_no_rows():
    rows = ('INFO,"cut off', "FATAL,disk on fire", 'INFO,"ok, fine"')
    assert texts("time,level,message\n" + "".join(f"{T},{row}\n" for row in rows)) == [
        "disk on fire"
    ]


def test_a_pattern_applies_behind_a_prefix():
    pattern = r"^(?P<service>\w+)#(?P<level>\w+)#(?P<message>.*)"
    (event,) = events("web-1  | cart#E#lease lost", pattern=pattern)
    assert (event.level, event.service, event.text) == ("error", "cart", "lease lost")


def test_a_status_in_brackets_after_the_service():
    assert [(e.status, e.text) for e in events("ERROR [cart] [503] no route")] == [
        (503, "no route")
    ]


def test_one_date_shows_that_a_log_has_the_day_first():
    log = "25/03/2026 03:00:00 ERROR boom\n01/04/2026 03:00:00 ERROR boom\n"
    assert [f"{event.time:%F}" for event in events(log)] == ["2026-03-25", "2026-04-01"]
    assert f"{events('270102  3:04:05 [ERROR] boom')[0].time:%F %T}" == "2027-01-02 03:04:05"


def test_dates_that_fit_either_order_are_read_as_the_shorter_log():
    def days(*dates):
        return [
            f"{e.time:%F}" for e in events("".join(f"{x} 03:00:00 ERROR boom\n" for x in dates))
        ]

    assert days("01/04/2026", "02/04/2026") == ["2026-04-01", "2026-04-02"]
    assert days("04/01/2026", "04/02/2026") == ["2026-04-01", "2026-04-02"]
    assert days("01/04/2026") == ["2026-01-04"]


def test_the_parts_of_a_long_line_may_have_other_lines_between_them():
    log = f"{T} stderr P ERROR lease\n{T} stdout F INFO fine\n{T} stderr F  lost\n"
    assert texts(log) == ["lease lost"]


@pytest.mark.parametrize("size", [30, 1000])
def test_an_indented_record_is_read_in_the_middle_of_a_log(monkeypatch, size):
    monkeypatch.setattr(streams, "BLOCK_BYTES", size)
    log = f"{T} INFO up\n{json.dumps(RECORD, indent=2)}\n{T} WARN slow\n"
    assert [(event.line, event.text) for event in events(log)] == [(2, MESSAGE), (9, "slow")]


def test_without_reading_ahead_an_event_is_given_once_the_next_has_begun():
    reading, writing = os.pipe()
    with os.fdopen(reading, "rb") as stream, os.fdopen(writing, "w", buffering=1) as writer:
        writer.write(f"{T} ERROR gone\n" * 9)
        batches = read_batches(stream, LogFormat(), Totals(), read_ahead=False)
        assert len(next(filter(None, batches))) == 8
