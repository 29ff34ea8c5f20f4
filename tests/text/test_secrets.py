import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import seeded

from ticketknn.text.scrubbing import redact_below
from ticketknn.text.secrets import DOUBTED, REDACTED, names_secret, redact

KEY_BODY = "FAKEfakeFAKEfake0000" * 3 + "FAKE"


@pytest.mark.parametrize(
    ("template", "secret"),
    [
        ("amqp://app:{}@mq.example/", "FAKE-pw"),
        ("redis://:{}@cache:6379", "FAKE@p/w"),
        ("dial app:{}@tcp(db:3306)/shop", "FAKE-pw"),
        ("login token={} refused", "FAKE-pw"),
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
        ("run with password={} again", "ab&c=d"),
        ("DB_PASSWORD={}", "p@ss;w0rd=1,x:y"),
        ("password={}&user=app", "ab&c=d"),
        ("password={};Db=shop", "FAKE"),
        ("password={} again", "ab&user=d"),
        ("password={}&user=app", "heron4lake"),
        ("/login?password={}&user=d", "ab"),
        ("enable secret 0 {}", "cisco"),
        ("hostname core\nenable password {}", "cisco"),
        ("line vty 0 4\n password 0 {}\n login", "cisco"),
        ("username app privilege 15 secret 5 {}", "$1$mERr$FAKE5rVt7rPNoS4"),
        ("crypto isakmp key {} address 192.0.2.7", "cisco"),
        ("local-user app password simple {}", "huawei"),
        ("mc alias set store https://s3.example app {}", "minioadmin"),
        ("mc admin user add store app {} --json", "minioadmin"),
        ("ACL SETUSER app on >{} ~jobs:*", "changeme"),
        ("/login?password={}&n=2", "FAKE"),
        ("card refused: pin={} terminal=7", "4821"),
        ("pin={}", "heron4lake"),
        ('{{"userPin": "{}", "user": 7}}', "482913"),
        ("your verification code is {}", "482913"),
        ("OTP_CODE: {}", "482913"),
        ("验证码：{}，请勿外传", "482913"),
        ("sqlplus app/{}@shop", "FAKE@123"),
        ("https://open.feishu.cn/open-apis/bot/v2/hook/{}", "fake-fake-fake"),
        ("https://qyapi.weixin.qq.com/cgi-bin/webhook/send?key={}", "fake-fake-fake"),
    ],
)
def test_only_the_secret_is_replaced(template, secret):
    redacted = redact(template.format(secret))
    assert redacted == template.format("<redacted>")
    assert redact(redacted) == redacted
    assert redact(template.format(secret), sure_only=True) == redacted


PASSWORD_PLACES = r"""
postgres://app@server:{}@db/shop
mongodb+srv://app:{}@cluster0.example/?retryWrites=true
jdbc:sqlserver://db;user=sa;password={};encrypt=true
host=db user=app password={} sslmode=require
DB_PASSWORD:        {}
export MYSQL_PWD={}
SMTP_PASS={}
rootpw {}
requirepass {}
machine git.example login app password {}
spring.datasource.password: {}
ERROR spring.datasource.password = {}
-Djavax.net.ssl.trustStorePassword={} -Xmx1g
helm install --set auth.rootPassword={},replicas=2
run --db-password {} --verbose
run --password={}
run -password {}
run --pass '{}'
['--password', '{}']
["mysql", "--password={}"]
[password] => {}
'password' => '{}',
:password => "{}"
password := "{}"
password: str = "{}"
define('DB_PASSWORD', '{}');
props.put("password", "{}");
Config(user=app, password={}, port=5432)
Config(user=app, password={})
&Config[User:app Password:{} Port:5432]
password: Some("{}")
"password" : "{}"
\"password\":\"{}\"
&quot;password&quot;:&quot;{}&quot;
“password”: “{}”
<wsse:Password Type="text">{}</wsse:Password>
<password><![CDATA[{}]]></password>
<name>fs.password</name> <value>{}</value>
<key>Password</key><string>{}</string>
<input type="password" name="p" value="{}">
ParameterKey=DBPassword,ParameterValue={}
key=password value={}
| password | {} |
`password`: `{}`
Password - {}
the password is {}
The password for user admin is {}.
I reset the password to {} and it works
login failed, user: bob, password: {}
login failed with password {}
cannot connect with password "{}"
Passwort: {}
mot de passe : {}
Пароль: {}
パスワード：{}
数据库密码是{}，请勿外传
密码已改为 {}
账号admin密码{}登录失败
user=bob&pwd={}&next=%2F
openssl rsa -passin pass:{} -in a.pem
echo {} | docker login -u app --password-stdin
htpasswd -bc users app {}
rabbitmqctl add_user app {}
smbclient //files/a -U app%{}
influx -username app -p {}
mysqldump -h db -u app -p{} shop
mysql -p{}
curl -sSu "app:{}" https://a.example
CREATE USER app IDENTIFIED WITH caching_sha2_password BY '{}';
create role app with login password '{}';
CREATE LOGIN app WITH PASSWORD = N'{}'
requests.get(url, auth=("app", "{}"))
url=amqp%3A%2F%2Fapp%3A{}%40mq
AUTH default {}
net user app {} /add
useradd -p {} app
ssh-keygen -t ed25519 -N {} -f id
7z a -p{} backup.7z
alter user app identified by {};
DriverManager.getConnection(url, "app", "{}")
proxy=app:{}@proxy.example:3128
password: !secret {}
<entry key="password">{}</entry>
<property value="{}" name="db.password"/>
<b>Password:</b> {}
<td>Password</td><td>{}</td>
Password (temporary): {}
密码【{}】
A password was generated for app@db: {}
db:5432:shop:app:{}
creds are app:{} on staging
log in with admin / {}
stats auth admin:{}
etcdctl --user root:{} endpoint health
xfreerdp /u:app /p:{}
wpa_passphrase office {}
db.changeUserPassword("app", "{}")
""".strip().split("\n")

TOKEN_PLACES = """
SHOP_API_KEY={}
MAILGUN_KEY={}
jwt={}
vault login {}
routing_key={}
.dockercfg: {}
NPM_TOKEN_READONLY={}
apikey: {}
API key: {}
Your API key is {}
Incorrect API key provided: {}
invalid token {}
token refresh failed for refresh_token={}
Ocp-Apim-Subscription-Key: {}
X-Vault-Token: {}
X-Auth-Key: {}
Authorization: SSWS {}
Proxy-Authorization: Bearer {}
headers=map[Authorization:[Bearer {}]]
Set-Cookie: session={}; HttpOnly
https://maps.example/api?q=a&key={}
https://blob.example/a?sv=2022&sig={}
X-Amz-Signature={}
X-Hub-Signature-256: sha256={}
https://{}@git.example/shop.git
https://x-access-token:{}@git.example/
AccountName=a;AccountKey={};EndpointSuffix=b
aws configure set aws_secret_access_key {}
vault login -token={}
join --token {} --node a
"auth": "{}"
client-key-data: {}
Root Token: {}
客户端密钥：{}
https://api.telegram.org/bot123456:{}/sendMessage
""".strip().split("\n")

PASSWORDS = ["heron4lake", "Winter2031!", "x7#Kq$9vLp", "Tr0ub4dor", "98127364", "root@2031"]
TOKENS = ["Fa8kEq0Zt3XbN7cWu2LpR9dYv5Hs", "0fa1ce5d0fa2ce6b0fa3ce7d0fa4ce8b"]


@pytest.mark.parametrize(
    ("place", "secrets"),
    [(place, PASSWORDS + TOKENS) for place in PASSWORD_PLACES]
    + [(place, TOKENS) for place in TOKEN_PLACES],
)
def test_a_secret_is_hidden_wherever_it_stands(place, secrets):
    for secret in secrets:
        redacted = redact(place.format(secret))
        assert secret[:6] not in redacted and secret[-5:] not in redacted
        assert redacted.startswith(place[:2])


@pytest.mark.parametrize(
    ("template", "value"),
    [
        ("Failed to reset password: {}", "heron4lake"),
        ("wrong password: {}", "letmein"),
        ("requirepass {}", "changeme"),
        ("CONFIG SET masterauth {}", "changeme"),
        ("vrrp {{\n  auth_pass {}\n}}", "changeme"),
        ("line vty 0 4\n password {}\n login", "cisco"),
        ("agent -encrypt {} -server", TOKENS[0]),
        ("run --password {} shop", "letmein"),
        ("sent {} twice", "shop_live_Fa8kEq0Zt3XbN7cWu2LpR9dYv5HsFa8kE"),
        ("login with password {} failed", "heron4lake"),
        ("mounting secret={}", "db-creds"),
        ("password={}", "ECONNREFUSED"),
        ("Password:\n{}", "heron4lake"),
        ("user\napp\npassword\n{}\nhost", "heron4lake"),
    ],
)
def test_what_is_in_doubt_gets_a_marker_of_its_own(template, value):
    text = template.format(value)
    assert redact(text) == template.format(DOUBTED)
    assert redact(text, sure_only=True) == text
    assert redact(redact(text)) == redact(text)


@pytest.mark.parametrize(
    "text",
    [
        "GPIO pin=17 is busy",
        "pin=GPIO17",
        "pin: numpy==1.26.4",
        "pin: 2031.1.4",
        "mapping=48213 ping: 12000",
        "otp: expired",
        "the credentials are vault/team2/db",
        "login as admin/operator fails",
    ],
)
def test_what_only_looks_like_a_pin_or_a_pair_is_kept(text):
    assert redact(text) == text


def test_a_sure_secret_inside_a_doubted_one_is_sure():
    assert redact("bad password: AKIA" + "FAKE" * 4) == f"bad password: {REDACTED}"


@pytest.mark.parametrize(
    ("name", "rest", "expected"),
    [
        ("spring.datasource.password", "heron4lake", True),
        ("app.auth", "Timeout(5s) talking to ldap", False),
        ("app.password", "cannot reach the directory", False),
        ("app.orders", "password=heron4lake", False),
    ],
)
def test_a_header_can_be_the_name_of_a_secret(name, rest, expected):
    assert names_secret(name, rest) is expected


@pytest.mark.parametrize("template", ["token={} x", 'token="{}" x', "令牌：{}，请勿外传"])
def test_a_long_value_is_replaced_to_its_end(template):
    assert redact(template.format(TOKENS[0] * 100)) == template.format(REDACTED)


def test_a_title_can_name_the_secret_in_its_body():
    assert redact_below("Login fails, password:", "heron4lake\nmore") == f"{REDACTED}\nmore"
    assert redact_below("DB_PASSWORD=", "heron4lake") == REDACTED
    assert redact_below("The admin password is", "heron4lake") == DOUBTED
    assert redact_below("Fails with DB_PASSWORD=", "Start it twice") == "Start it twice"
    assert redact_below("Login fails", "heron4lake") == "heron4lake"
    assert redact_below("Cannot reset password:", "It times out") == "It times out"


def test_a_letter_that_grows_in_lower_case_shifts_nothing():
    assert redact("İİİ password=heron4lake x") == f"İİİ password={REDACTED} x"


PIECES = [
    *("password", "token", "--secret", "api_key", "Cookie", "Bearer", "密码", "mysql -p", "a://b"),
    *("=", ":", ": ", " ", "\n", '"', "'", ",", ";", "@", "(", ")", "[", "]", "<", ">", "\\"),
    *("word", "heron4lake", *TOKENS, REDACTED, DOUBTED),
]


@seeded
@given(st.lists(st.sampled_from(PIECES), max_size=12).map("".join), st.booleans())
def test_redacting_twice_changes_nothing(text, sure_only):
    once = redact(text, sure_only=sure_only)
    assert redact(once, sure_only=sure_only) == once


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
        "child died sig=SIGSEGV; raise(sig=6)",
        "Failed to reset password: ECONNREFUSED",
        "Failed to change password: connection reset by peer",
        "Failed to update password: timeout",
        "Failed to check password: ORA-01017",
        "could not hash password: bcrypt: cost out of range",
        "cannot fetch token: 401 Unauthorized",
        "cannot fetch token: dial tcp 192.0.2.7:443: i/o timeout",
        "oauth2: cannot fetch token: Post https://login.example/token",
        "cannot read secret: projects/shop/secrets/db/versions/3",
        "no such secret: db-creds-2",
        "Error loading credentials: NoCredentialProviders",
        "ExpiredToken: The security token included in the request is expired",
        "BadCredentialsException: Bad credentials",
        "c.s.TokenService: refreshing in 30s",
        "Unexpected token: identifier2",
        "KeyError: 'password'",
        "the --user and --password options (both)",
        "-[Store record:key:atLOI:ofKind:isFaulty:] failed",
        "Failed to reset password: overloaded",
        "cannot check the password: x509: certificate expired",
        "at lexer::next_token::h4a4cc4ee99d8b928KFL",
        "arn:aws:secretsmanager:eu-west-1:1:secret:prod/db-Ab3dEf",
        "tenant_key=acme2027 s3_key=uploads/2027/a1b2c3d4.png",
        "ERR AUTH <password> called without any password configured",
        "pod sk-orders-api-7d9f8b6c5-x2k4q restarted",
        "request req_Fa8kEq0Zt3XbN7cWu2LpR9dYv5HsFa8kE failed",
        'WWW-Authenticate: Bearer realm="api", error="invalid_token"',
        "Bearer AccessFilter rejected the call",
        "oci://charts:v2@sha256:0fa1ce5d",
        "mysql said: bad flag -pretty",
        "var passwordRow = Ti.UI.createRow({",
        "PWD=/c/Users/app OLDPWD=D:/work",
        "routing_key=order.created.v2",
        "Password:\nSorry, try again.",
        "missing fields ['username', 'password', 'email']",
        '{"password": ["This field is required."]}',
        '{"password": "must be at least 8 characters"}',
        "password: ${DB_PASSWORD}",
        "PASSWORD=$DB_PASSWORD token={{ vault_token }} secret=****",
        "password = getpass()",
        'token = request.headers["X-Token"]',
        "password:\n  secretKeyRef:\n    name: db",
        "password_file=/run/secrets/db private_key=/etc/ssl/a.pem",
        "password_encryption=scram-sha-256 token_type=Bearer",
        "use the --password option, or --token <value>",
        "option --password requires an argument",
        "psql --password --host db",
        "DB_PASSWORD is not set",
        "DB_PASSWORD missing",
        "Failed password for root from 192.0.2.7 port 22 ssh2",
        "duplicate key: 0fa1ce5d0fa2ce6b0fa3ce7d",
        "idempotency_key=0fa1ce5d0fa2ce6b0fa3ce7d redis_key=cart:17",
        "session_id=0fa1ce5d0fa2ce6b0fa3ce7d key=0fa1ce5d0fa2ce6b0fa3ce7d",
        "Duplicate entry '7' for key 'users.PRIMARY'",
        "auth=failed auth: ldap2 unreachable",
        "proxy_pass http://backend:8080;",
        "tests: pass=17 fail=2",
        "PASS: test_login2",
        "passwd: Authentication token manipulation error",
        "requirepass directive was removed",
        "requirepass missing",
        "fastcgi_pass unix:/run/php8.2-fpm.sock;",
        "password rotation",
        "fix the reset_password endpoint",
        "enable secret is missing",
        "we should enable secret scanning for all repositories",
        "enable secret scanning",
        "password 0 days until expiry",
        "mc alias set store https://s3.example",
        "docker run --user 1000:1000 web",
        f"resume --upload-id {TOKENS[0]}",
        "prompt_tokens=1830 completion_tokens=20117 max_tokens: 128000",
        "AppWindowToken{407e0608 token=android.os.BinderProxy@4229b328}",
        "ssh://git@git.example:2222/shop.git",
        "密码错误，请重试",
        "密码：不能为空",
        "获取令牌失败：连接超时",
    ],
)
def test_ordinary_text_is_unharmed(text):
    assert redact(text) == text
