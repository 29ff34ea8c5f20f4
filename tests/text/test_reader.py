from datetime import UTC, datetime

import pytest

from ticketknn.text.reader import read_line
from ticketknn.text.times import read_time

T = "2027-01-02 03:04:05"
Z = "2027-01-02T03:04:05Z"
HEADERS = [
    (f"{Z} ERROR [cart] ", "error", "cart"),
    (f"{Z} ERROR [Cart] ", "error", "cart"),
    (f"{Z} ERROR [Main] ", "error", None),
    (f"{Z} cart WARN ", "warn", "cart"),
    (f"cart {Z} ERROR ", "error", "cart"),
    (f"{Z} ERROR cart-service: ", "error", "cart-service"),
    (f"{T},678 - cart - ERROR - ", "error", "cart"),
    (f"{T},678 [pool-1-thread-2] ERROR com.example.Cart - ", "error", None),
    (f"{T}.678 ERROR 17 --- [cart] [nio-80-exec-1] c.e.Cart   : ", "error", "cart"),
    (f"ERROR [Stage:1] {T},678 Cart.java:7 - ", "error", None),
    (f"{T}.678 | ERROR    | shop.cart:total:7 - ", "error", None),
    (f"[{T},678: WARNING/Worker-1] ", "warn", None),
    (f"[{T}] production.ERROR: ", "error", None),
    (f"{T} UTC [17] FATAL:  ", "fatal", None),
    (f"{Z} 0 [Warning] ", "warn", None),
    (f"{T} [错误] [订单服务] ", "error", "订单服务"),
    (f"{T}\xa0ERROR\xa0", "error", None),
    ("2027/01/02 03:04:05 [crit] 17#17: *4 ", "fatal", None),
    ("[Sat Jan 02 03:04:05.6 2027] [core:error] [pid 17] [client 192.0.2.7] ", "error", None),
    ("Jan  2 03:04:05 host sshd[17]: ", None, "sshd"),
    ("<11>Jan  2 03:04:05 host cart: ", "error", "cart"),
    (f"<12>1 {Z} host cart 17 - - ", "warn", "cart"),
    ("E0102 03:04:05.678901       1 sync.go:42] ", "error", None),
    ("W0102 03:04:05.678901 sync.cc:42] ", "warn", None),
    ("[E 270102 03:04:05 web:12] ", "error", None),
    (f"{T} UTC [17] ERREUR:  ", "error", None),
    ("[02-Jan-2027 03:04:05 Europe/Berlin] PHP Fatal error:  ", "fatal", None),
    ("2027-01-02T03:04:05.1234567Z ##[error]", "error", None),
    ("::warning file=a.js,line=1::", "warn", None),
    ("#8 1.204 error: ", "error", None),
    (f"{T} ~ ERROR ~ cart ~ ", "error", "cart"),
    (f"{T} ERROR cart :: ", "error", "cart"),
    (f"{T}|错误|存储|", "error", "存储"),
    ("1:M 02 Jan 2027 03:04:05.678 # ", "warn", None),
    ("01-02 03:04:05.678  123  456 E Camera: ", "error", None),
    ("E/Camera( 123): ", "error", None),
    ("fail: Shop.Cart[0] ", "error", None),
    ("ERROR:cart:", "error", "cart"),
    ("[ERROR] :  ", "error", None),
    ("src/main.c:7:4: fatal error: ", "fatal", None),
    (f"web-1  | {Z} WARN ", "warn", "web"),
    (f"[pod/cart-6f9d7c5b8-x2k4q/app] {Z} stderr F error: ", "error", "cart"),
]


@pytest.mark.parametrize(("header", "level", "service"), HEADERS)
@pytest.mark.parametrize("message", ["lease lost", "Pool-1 - Connection is not available"])
def test_a_header_is_taken_off_whole(header, level, service, message):
    line = read_line(header + message)
    assert (line.message, line.level, line.service) == (message, level, service)
    assert (line.time is not None) == ("03:04" in header)


@pytest.mark.parametrize(
    "message",
    [
        "[Errno 28] No space left",
        "java.io.IOException: disk full",
        "api.example.com: connection refused",
        "read: connection reset",
        "Timeout - no answer",
        "config.yaml not found",
    ],
)
def test_the_start_of_a_message_is_no_header(message):
    assert read_line(f"{T} ERROR {message}").message == message


@pytest.mark.parametrize(
    ("raw", "read"),
    [
        (
            '{"level":50,"pid":1,"name":"tax","status":502.0,"msg":"no"}',
            ("no", "error", "tax", 502),
        ),
        (
            '{"log":{"level":"warn"},"service":{"name":"Tax"},"message":"a","error":{"message":"b"}}',
            ("a: b", "warn", "tax", None),
        ),
        ('{"PRIORITY":"3","SYSLOG_IDENTIFIER":"tax","MESSAGE":"no"}', ("no", "error", "tax", None)),
        ('{"severityNumber":13,"body":"no","ratio":NaN}', ("no", "warn", None, None)),
        ('{"log":"ERROR no\\n","stream":"stderr"}', ("no", "error", None, None)),
        (
            '{"level":"error","name":"x","msg":"\\u001b[1mno","errno":5}',
            ("no code=5", "error", None, None),
        ),
        ('{"status":"critical","message":"no"}', ("no", "fatal", None, None)),
        ('{"level":40,"levelname":"ERROR","message":"no"}', ("no", "error", None, None)),
        ('{"levelno":30,"message":"no"}', ("no", "warn", None, None)),
        ('{"level":"ERROR+4","msg":"no"}', ("no", "error", None, None)),
        ('{"error_severity":"FATAL","message":"no"}', ("no", "fatal", None, None)),
        ('{"battery_level":3,"message":"no"}', ("no", None, None, None)),
        ('{"msg":"a","attr":{"error":28,"message":"b"}}', ("a: b code=28", None, None, None)),
        (
            '{"PRIORITY":"3","CONTAINER_NAME":"tax","MESSAGE":"INFO up"}',
            ("up", "info", "tax", None),
        ),
        (f"{Z} INFO [api] request 503 to tax", ("request 503 to tax", "info", "api", None)),
        ('{"method":"GET","path":"/a","status":404}', ("GET /a", None, None, 404)),
        ('level=error svc=tax msg="say \\"no\\"" err=EOF', ('say "no": EOF', "error", "tax", None)),
        (f'{Z}\terror\tcart.go:7\tno\t{{"error": "EOF"}}', ("no: EOF", "error", None, None)),
        (f"{Z} ERROR service=tax status=504 no", ("no", "error", "tax", 504)),
        (f"{Z} ERROR [tax] 504 upstream timed out", ("upstream timed out", "error", "tax", 504)),
        (f"{Z} ERROR [tax] 504 rows lost", ("504 rows lost", "error", "tax", None)),
        ("tax 500 Connection lost", ("Connection lost", None, "tax", 500)),
        ("error[E0308]: mismatched types", ("E0308: mismatched types", "error", None, None)),
        (
            '::1 - - [02/Jan/2027:03:04:05 +0000] "GET /a HTTP/1.1" 502 17 "-" "curl/8"',
            ("GET /a", None, None, 502),
        ),
    ],
)
def test_records_and_requests(raw, read):
    assert read_line(raw)[:4] == read


@pytest.mark.parametrize(
    "text",
    [
        "Warning signs were ignored",
        "We saw an ERROR in the log",
        "I/O: none",
        "a | b",
        "x=1 y=2",
        '{"id": 7, "name": "chair"}',
        '{"a":' * 5000 + "1" + "}" * 5000,
    ],
)
def test_prose_and_code_come_back_whole(text):
    assert read_line(text)[:4] == (text, None, None, None)


def test_named_fields_come_before_the_usual_keys():
    raw = '{"app":{"name":"tax"},"service":"mesh","msg":"x","what":"no","sev":"E","rc":7}'
    fields = {"service": "app.name", "message": "what", "level": "sev", "status": "rc"}
    assert read_line(raw, fields)[:4] == ("no", "error", "tax", 7)


@pytest.mark.parametrize(
    "stamp",
    [
        Z,
        "2027-01-02T11:04:05+08:00",
        "2027-01-01 19:04:05.000 PST",
        "02/Jan/2027:04:04:05 +0100",
        "Sat, 02 Jan 2027 03:04:05 GMT",
        "02.01.2027 03:04:05 UTC",
        "01/02/2027 3:04:05 AM UTC",
        "2027年1月2日 03:04:05 UTC",
        "2027-01-02 06:04:05 +03",
        "01-Jan-2027 20:04:05 America/Denver",
        "1798859045",
        "1798859045000000000",
    ],
)
def test_times(stamp):
    assert read_time(stamp) == datetime(2027, 1, 2, 3, 4, 5, tzinfo=UTC)


@pytest.mark.parametrize(
    "stamp", ["soon", "2027-13-45 03:04:05", "0001-01-01T00:00:00Z", "9" * 400]
)
def test_a_bad_time_is_no_time(stamp):
    assert read_time(stamp) is None


@pytest.mark.parametrize("word", ["ERROR", "FEHLER", "BŁĄD", "ОШИБКА"])
def test_a_level_in_capitals_starts_a_header_in_any_script(word):
    assert read_line(f"{word}: lease lost")[:2] == ("lease lost", "error")
