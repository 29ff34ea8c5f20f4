import pytest

from ticketknn.text import redact

KEY_BODY = "FAKEfakeFAKEfake0000" * 3 + "FAKE"


@pytest.mark.parametrize(
    ("template", "secret"),
    [
        ("amqp://app:{}@mq.example/", "FAKE-pw"),
        ("redis://:{}@cache:6379", "FAKE@p/w"),
        ("dial app:{}@tcp(db:3306)/shop", "FAKE-pw"),
        ("login token={} refused", "FAKE"),
        ("GET /a?api_key={}&page=2", "FAKE"),
        ("Server=db;Pwd={};Timeout=5", "FAKE;pw"),
        ("AWS_SECRET_ACCESS_KEY={}", "FAKE/fake+1"),
        ('{{"db_password": "{}", "port": 5432}}', 'FAKE \\" pw'),
        ('{{\\"clientSecret\\":\\"{}\\"}}', "FAKE"),
        ("{{'password': '{}'}}", "FAKE pw"),
        ("password: {}\nuser: app", "fake"),
        ("密码：{}", "FAKE-pw"),
        ("Authorization: {}\nHost: a", "Basic RkFLRTpGQUtF"),
        ("Cookie: {}\nHost: a", "sid=FAKE; theme=dark"),
        ("sent bearer {} twice", "FAKE-tok-1"),
        ("X-Api-Key: {}", "FAKE-key-1"),
        ("psql --password {} -h db", "FAKE"),
        ("curl -s -u app:{} https://a.example", "FAKE"),
        ("mysql -u app -p{} shop", "FAKE"),
        ("ALTER ROLE app PASSWORD '{}'", "FAKE"),
        ("<password>{}</password>", "FAKE"),
        ("bad jwt {} seen", "eyJGQUtFIjoxfQ.eyJGQUtFIjoxfQ.FAKE"),
        ("key {} is unknown", "AKIA" + "FAKE" * 4),
        ("clone with {} failed", "ghp_" + "FAKE" * 9),
        ("https://hooks.slack.com/services/{}", "TFAKE/BFAKE/FAKEFAKEFAKE"),
        ("a\n{}\nb", f"-----BEGIN RSA PRIVATE KEY-----\n{KEY_BODY}\n-----END RSA PRIVATE KEY-----"),
        ("{}\nwas cut short", f"-----BEGIN PRIVATE KEY-----\n{KEY_BODY}"),
        ("{}", KEY_BODY),
    ],
)
def test_only_the_secret_is_replaced(template, secret):
    redacted = redact(template.format(secret))
    assert redacted == template.format("<redacted>")
    assert redact(redacted) == redacted


@pytest.mark.parametrize(
    "text",
    [
        'password authentication failed for user "billing"',
        "token expired",
        "invalid token: signature mismatch",
        "Unexpected token: }",
        "Access denied (using password: YES)",
        "authorization: denied by policy",
        "the bearer token is missing",
        "max_tokens=100 bypass=1 PWD=/srv/app",
        "if token == expected:",
        'secret "db-creds" not found',
        "https://a.example:8443/u/someone@mail.example",
        "sha256 " + "0123456789abcdef" * 4,
    ],
)
def test_ordinary_text_is_unharmed(text):
    assert redact(text) == text
