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
        ("password = b'{}'", "FAKE"),
        ("DB_PASSWORD_PROD={}", "FAKE"),
        ("password2={}", "FAKE"),
        ("STRIPE_KEY={}", "Fa8kEFa9kEfA"),
        ("- name: DB_PASSWORD\n  value: {}", "fake"),
        ('{{"name":"DB_PASSWORD","value":"{}"}}', "fake"),
        ('<add key="ApiKey" value="{}" />', "fake"),
        ("password: |\n  {}", "FAKE-pw"),
        ('"password": ["{}"]', "fake"),
        ("Password={{{}}};Timeout=5", "FAKE;pw"),
        ('os.environ["DB_PASSWORD"] = "{}"', "fake"),
        ("**Password:** {}", "FAKE-pw"),
        ("next=%2F%3Fpassword%3D{}", "FAKE"),
        ("('Authorization', '{}')", "Basic RkFLRTpGQUtF"),
        ("jdbc:oracle:thin:app/{}@db:1521/shop", "FAKE"),
        ("redis-cli -h cache -a {} ping", "FAKE"),
        ("sshpass -p {} ssh -p 22 host", "FAKE"),
        ("docker login -u app -p {} registry.example", "FAKE"),
        ("sqlcmd -S db -U sa -P {}", "FAKE"),
        ("keytool -storepass {}", "FAKE"),
        ("https://open.feishu.cn/open-apis/bot/v2/hook/{}", "fake-fake-fake"),
        ("https://qyapi.weixin.qq.com/cgi-bin/webhook/send?key={}", "fake-fake-fake"),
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
        "password_length=8 TOKEN_TTL=300 secret_name=db",
        "cache_key=UserProfile2024 key=123e4567-e89b-12d3-a456-426614174000",
        "docker run -p 8080:80 mongo; mkdir -p /data",
        "invalid token value: too short",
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
