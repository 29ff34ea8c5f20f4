import pytest

from ticketknn.text.masks import mask


@pytest.mark.parametrize(
    ("message", "pattern"),
    [
        ("lost pod=cart-6f9d7c5b8-x2k4q after 870ms", "lost pod=cart-<id> after <duration>"),
        ("took 1m30.5s, then  503 ms", "took <duration>, then <duration>"),
        ("wrote 1.5 GiB of 12,000 rows (95%)", "wrote <size> of <num> rows (<num>%)"),
        ("job 123e4567-e89b-12d3-a456-426614174000 ab91f3c2", "job <id> <id>"),
        ("request_id=qwhzk at 0x7ffe12", "request_id=<id> at <id>"),
        ("192.0.2.7:51234 to 192.0.2.8:5432", "<ip>:<port> to <ip>:5432"),
        ("from 2001:db8::7 and 02:00:5e:10:00:01", "from <ip> and <ip>"),
        ("db-1:5432 refused, retries:3", "db-<num>:5432 refused, retries:<num>"),
        ("GET /v2/orders/17?q=shoes&n=2", "GET /v2/orders/<num>?q=<value>&n=<value>"),
        ("in /home/someone/app/cart.py:42", "in <path>/cart.py:<num>"),
        (r"in C:\Users\someone\app\Cart.cs", r"in <path>\Cart.cs"),
        ('denied for user "billing"', 'denied for user "<user>"'),
        ("mail to someone@mail.example bounced", "mail to <email> bounced"),
        ("order ORD-20417 of user123", "order <id> of user<num>"),
        ("Msg 1205, Level 13", "Msg 1205, Level <num>"),
        ("delivery failed: 550 5.1.1 rejected", "delivery failed: 550 <num> rejected"),
        ("cannot move /tmp/phpKqZrTb", "cannot move <path>/<id>"),
        ("no customer cus_KqZrTbWxLmNpQv", "no customer cus_<id>"),
        ("#PID<0.2211.0> lived <1 sec", "#PID<num> lived <duration>"),
        ("lost shard20417Replica", "lost shard<num>Replica"),
        ("返回500条", "返回<num>条"),
        ("订单12345超时，耗时30秒", "订单<num>超时，耗时<duration>"),
    ],
)
def test_what_varies_is_masked(message, pattern):
    assert mask(message) == pattern


@pytest.mark.parametrize(
    "time",
    [
        "2027-01-02T03:04:05.678Z",
        "2027-01-02 03:04:05,678 +0800",
        "2027/01/02 03:04",
        "02/Jan/2027:03:04:05 +0000",
        "Sat Jan  2 03:04:05 UTC 2027",
        "Sat, 02 Jan 2027 03:04:05 GMT",
        "January 2, 2027 at 3:04 PM",
        "20270102T030405Z",
        "2027年1月2日 03:04:05",
        "02.01.2027",
        "03:04:05",
    ],
)
def test_every_spelling_of_a_time_is_one_placeholder(time):
    assert mask(f"expired on {time} for good") == "expired on <time> for good"


@pytest.mark.parametrize(
    "message",
    [
        "ended with status 503",
        "GET /cart 502",
        "exit code 137",
        "调用库存服务失败,返回 502",
        "网关报504错误",
        "FeignException: [503] during [GET]",
        "Operating system error number 28",
        "curl: (28) transfer failed",
        "websocket: close 1006 from peer",
        "429 from the gateway",
        "killed by signal 9",
        "[Errno 28] No space left",
        "connect() failed (111: Connection refused)",
        "1045 (28000): Access denied",
        "ORA-00942 E0308 TS2304 0x80070005",
        "s3 utf8 sha256 x509 Log4j2 Base64Encoder",
        "connect to cache.example:6379 refused",
        "cannot read /etc/shop/config.yaml",
        "on_getUserByIdOrName in __XMLHttpRequest",
        "user not found for user input",
    ],
)
def test_what_tells_errors_apart_is_kept(message):
    assert mask(message) == message
