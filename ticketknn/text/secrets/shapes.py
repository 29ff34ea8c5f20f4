"""Find the secrets that have no name, but stand in a known place."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from ticketknn.text.regex import Regex
from ticketknn.text.secrets.looks import NAME, SENTENCE_WORDS, Look, look_of
from ticketknn.text.secrets.spans import MARKERS, Span

SHORTEST_PIN = 4


def _looks(least: Look) -> Callable[[str], bool]:
    return lambda value: look_of(value) >= least


def _is_credential(value: str) -> bool:
    """Tell `Basic RkFLRQ` and `Bearer tok-123` from `token expired` and `Bearer token-based`."""
    last = value.rpartition(" ")[2]
    is_word = NAME.fullmatch(last.rstrip(".:,")) and not any(map(str.isdigit, last))
    return "=" in value or not (is_word or look_of(last) <= Look.DIAGNOSIS)


def _is_argument(value: str) -> bool:
    """Tell `enable secret cisco` from `enable secret is missing`."""
    return look_of(value) >= Look.WORD and value.lower() not in SENTENCE_WORDS


def _is_pin(value: str) -> bool:
    """Tell `pin=4821` and `pin=heron4lake` from `pin=17`, `pin=GPIO17` and `pin: numpy`."""
    if value.isdecimal():
        return len(value) >= SHORTEST_PIN
    return look_of(value) >= Look.MIXED and not value.isupper()


class Shape(NamedTuple):
    """The last group that `regex` captures is a secret, if `confirm` agrees."""

    regex: Regex
    confirm: Callable[[str], bool] = _looks(Look.DIAGNOSIS)
    is_sure: bool = True

    def find(self, text: str) -> Iterator[Span]:
        for match in self.regex.finditer(text):
            start, end = match.span(match.lastindex or 0)
            if not text.startswith(MARKERS, start) and self.confirm(text[start:end]):
                yield Span(start, end, self.is_sure)


_ARGUMENT = r"""(?:"([^"\n]{1,256}+)"|'([^'\n]{1,256}+)'|(?!-)([^\s"'`]{1,256}+))"""
_OTHER_ARGUMENTS = r"(?: [^\s|;&]{1,200}+(?<!:)){0,24}?"
_QUOTE = r"""\\{0,7}+["']"""

SHAPES = {
    "private key": Shape(
        Regex(
            r"(-----BEGIN [A-Z ]{0,20}PRIVATE KEY[A-Z ]{0,6}-----"
            r"(?:(?:[^-]|-(?!----))*+-----END [A-Z ]{1,40}-----"
            r"|(?:(?:\s|\\n)++(?:[A-Za-z0-9+/=]{16,}+|[\w-]{1,12}: \S++))*+))",
            example="-----BEGIN PRIVATE KEY-----\nFAKEFAKE\n-----END PRIVATE KEY-----",
        ),
        bool,
    ),
    "password in a URL": Shape(
        Regex(
            r"://[^\s:/\"\[]{0,256}+:(?!\d{1,5}[/?,])((?:(?!://)[^\s\"]){1,256})@(?=[\w\[/$])"
            r"(?!sha256:)",
            example="amqp://app@server:FAKE-pw@mq.example/",
        ),
    ),
    "token as a URL's user": Shape(
        Regex(r"://([\w-]{16,256}+)(?::[\w-]{0,256}+)?@", example="https://9f86d081884c7d65@host"),
        _looks(Look.DIGEST),
    ),
    "password in an encoded URL": Shape(
        Regex(r"(?i)%3A%2F%2F[\w.-]{0,64}+%3A([^\s&]{1,256}?)%40", example="%3A%2F%2Fa%3Ab%40"),
    ),
    "password in Go's MySQL address": Shape(
        Regex(r":(?<=\w:)([^\s:]{1,256})@(?:tcp|unix)\(", example="app:FAKE-pw@tcp(db:3306)/shop"),
    ),
    "password in an address without a scheme": Shape(
        Regex(r":(?<=\w:)([^\s:/]{1,256})@[\w.-]{1,256}+:\d", example="app:FAKE-pw@db:5432"),
        _looks(Look.MIXED),
    ),
    "grant in a URL or a session's cookie": Shape(
        Regex(
            r"(?i)(?:[?&]code|\bsid|_pat|assertion)=([\w%.+/=-]{20,}+)", example="?code=" + "a" * 20
        ),
        _looks(Look.RANDOM),
    ),
    "value that stands before its name": Shape(
        Regex(
            r'value(?:=|": ?)"([^"\n]{1,256}+)",? ?"?(?:name|key)(?:=|": ?)'
            r'"(?i:[\w.-]{0,64}(?:password|secret|token|api_?key))"',
            example='value="FAKE-pw" name="password"',
        ),
    ),
    "password in Oracle's address": Shape(
        Regex(
            r"(?:oracle:(?:thin|oci):|sqlplus (?:-\w )?)\w{1,64}/"
            r"(\S{1,256}(?=@)|[^\s@]{1,256}+)",
            example="jdbc:oracle:thin:app/FAKE-pw@db:1521/shop",
        ),
    ),
    "authorization or cookie header": Shape(
        Regex(
            rf"(?i)(?:authorization|cookies?)(?:{_QUOTE})?\]? ?(?:=>|[:=]|(?<=[\"']),)"
            rf"[ \t]{{0,80}}+\[?(?:{_QUOTE})?"
            rf"((?:digest|oauth|aws4-\S{{1,20}}) \w{{1,20}}=[^\n]++"
            r"""|(?:basic|bearer|negotiate|ntlm|bot|ssws|splunk|[a-z-]{0,12}(?:key|token))"""
            r""" {1,8}(?!realm=)[^\s"'\\]++"""
            r"""|[\w.-]{1,80}+=[^\s"'\\;]*+(?:; ?[\w.-]{1,80}+(?:=[^\s"'\\;]*+)?)*+"""
            r"|(?:[a-z]{1,20} )?(?=[a-z_-]{0,40}\d)[\w.~+/=-]{8,}+)",
            example="Authorization: Basic RkFLRTpGQUtF",
        ),
        _is_credential,
    ),
    "bearer token": Shape(
        Regex(r"(?i)bearer(?::? {1,8}|%20)([\w.~+/=-]{8,}+)", example="Bearer FAKE-tok-123"),
        lambda value: _is_credential(value.rstrip("=").partition("=")[0]),
    ),
    "password option of a known command": Shape(
        Regex(
            rf"\b(?:sshpass -p ?|(?:redis-cli{_OTHER_ARGUMENTS} -a"
            rf"|(?:sqlcmd|bcp|ipmitool|mosquitto_[ps]ub|zip|unzip){_OTHER_ARGUMENTS} -P"
            rf"|ldap[a-z]{{3,6}}{_OTHER_ARGUMENTS} -w"
            rf"|ssh-keygen{_OTHER_ARGUMENTS} -[NP]|openssl enc{_OTHER_ARGUMENTS} -k"
            rf"|snmp[a-z]{{3,8}}{_OTHER_ARGUMENTS} -[cAX]"
            r"|(?:(?:docker|podman|registry|az|oc|cf) login|user(?:add|mod)"
            rf"|mongo(?:sh|dump|restore|export|import)?){_OTHER_ARGUMENTS} -p(?! \d{{1,5}}\b)) "
            rf"|(?:mysql(?:[a-z]{{2,6}})?|mariadb(?:-dump)?|7z)(?! -p[a-z]++$)"
            rf"{_OTHER_ARGUMENTS} -p(?!ort\b))"
            rf"{_ARGUMENT}",
            example="redis-cli -h cache -a FAKE-pw",
        ),
    ),
    "password option after a user option": Shape(
        Regex(
            rf" [-/](?:[uU]|-?user(?:name)?)[ :]?[\w.@\\-]{{1,64}}+ (?:-[pP] ?|/p:){_ARGUMENT}",
            example="tool -u app -p FAKE-pw",
        ),
        _looks(Look.MIXED),
    ),
    "user and password in one option": Shape(
        Regex(
            r"(?:curl|http|lftp|smbclient)(?: [^\n|]{1,400}?)??"
            r" (?:-[a-zA-Z]{0,4}[uU]|--(?:proxy-)?user"
            r"""|-a|--auth)[ =]?["']?[\w.@\\-]{0,64}+[:%,](?!//)([^\s"']{1,256}+)""",
            example="curl -u app:FAKE-pw",
        ),
    ),
    "password as a command's argument": Shape(
        Regex(
            r"(?:(?i:ConvertTo-SecureString(?: -String)?)"
            r"|mc (?:(?:alias set|config host add) \S++ https?://|admin user add )\S++ \S++"
            r"|rabbitmqctl \w{1,16}_(?:user|password) \S++"
            rf"|htpasswd -[a-zA-Z]{{0,4}}b[a-zA-Z]{{0,4}}(?: \S++){{1,2}}) {_ARGUMENT}",
            example="rabbitmqctl add_user app FAKE-pw",
        ),
    ),
    "password among a command's arguments": Shape(
        Regex(
            r"\b(?:net user \S++|net use(?: \S++){1,2}? /u\S++|vault (?:login|operator unseal)"
            rf"|wpa_passphrase \S++|[a-zA-Z]\d++ LOGIN \S++|snmp-server community) {_ARGUMENT}",
            example="net user app FAKE-pw /add",
        ),
        _looks(Look.MIXED),
    ),
    "random value of any option": Shape(
        Regex(
            r" --?(?![a-z-]{0,40}(?:id|name|hash|sum|digest|nonce|cursor|marker)[ =])[a-z][a-z-]*+"
            r"[ =]([A-Za-z\d][A-Za-z\d+/]{23,}+=*+)(?![\w.-])",
            example="agent -encrypt " + "Fa8kE" * 7,
        ),
        _looks(Look.RANDOM),
        is_sure=False,
    ),
    "password in a network device's configuration": Shape(
        Regex(
            r"\b(?:(?:(?:(?<=[\n#])enable|username \S++(?: (?:privilege|role) \S++)?)"
            r" (?:secret|password)|(?:tacacs|radius)-server(?: \S++){0,6}? key|isakmp key"
            r"|key-string)(?: \d\b)?+|enable (?:secret|password)(?: level \d++)? \d"
            r"|(?:secret|password|key) (?:0|simple|(?:irreversible-)?cipher)) "
            r"([^\s`]{1,256}+)(?= (?:address|role|privilege) | *+(?![^\n`]))",
            example="enable secret 0 FAKE-pw",
        ),
        _is_argument,
    ),
    "password in Redis's access list": Shape(
        Regex(
            r"\b(?:(?i:acl setuser)|user) \S++ (?:on|off)(?: \S++){0,12}? >([^\s>]{1,256}+)",
            example="ACL SETUSER app on >FAKE-pw",
        ),
    ),
    "password that is piped to a command": Shape(
        Regex(
            rf"echo (?:-n )?{_ARGUMENT} ?\|{_OTHER_ARGUMENTS} (?:--password-stdin|chpasswd|passwd"
            r"|sudo -S|kinit)\b",
            example="echo FAKE-pw | docker login --password-stdin",
        ),
    ),
    "password in SQL": Shape(
        Regex(
            rf"(?:(?i:identified (?:with \w{{1,40}} )?by(?= [\"'])"
            r"|(?:with|encrypted) password(?= '))"
            rf"|IDENTIFIED BY(?! PASSWORD)|user \S{{1,64}} identified by"
            rf"|PASSWORD(?= ')) {_ARGUMENT}",
            example="ALTER ROLE app PASSWORD 'FAKE-pw'",
        ),
    ),
    "password beside its user in a call": Shape(
        Regex(
            r"""(?:[Aa]uth(?: ?= ?)?|Credentials?|UserPassword|login|getConnection)"""
            r"""\((?:[^,\n]{1,200}+, ?)??["'][^"'\n]{1,64}+["'], ?"""
            r"""["']([^"'\n]{1,256}+)["']\)""",
            example='auth=("app", "FAKE-pw")',
        ),
    ),
    "user and password as a pair": Shape(
        Regex(
            r"(?i)(?:\b(?:cred(?:ential)?s(?::| are| is)?|log ?in (?:with|as)|auth)|--user) "
            r"""[a-z][\w.@-]{0,40}+(?:[:/]| / )(?!/)([^\s"'`]{1,256}+)""",
            example="creds are app:FAKE-pw",
        ),
        lambda value: look_of(value) >= Look.MIXED and not any(sign in value for sign in "/:"),
    ),
    "PIN or one-time code": Shape(
        Regex(
            r"(?:(?<![A-Za-z])(?i:pin|t?otp)|(?<=[a-z])(?:Pin|Otp)|验证码"
            r"|(?i:verification|one-time|[2m]fa)(?=.(?i:code)))(?i:[ _-]?code)?"
            rf"(?:{_QUOTE})?(?: ?[=:：是为]| is) ?(?:{_QUOTE})?"
            r"([\w!@#$%^*+]{1,64}+)(?![=/<>~-]|\.\w)",
            example="pin=4821",
        ),
        _is_pin,
    ),
    "AUTH command of Redis or SMTP": Shape(
        Regex(r'\bAUTH"?(?: "?[A-Za-z]{1,20}+"?)? "?([^\s"]{1,256}+)', example="AUTH app FAKE-pw"),
        _looks(Look.MIXED),
    ),
    "line of PostgreSQL's password file": Shape(
        Regex(r":5432:[\w*-]{1,64}+:[\w*-]{1,64}+:(\S{1,256}+)", example="db:5432:*:app:FAKE-pw"),
    ),
    "password's hash": Shape(
        Regex(
            r"(\$(?:2[aby]|6|apr1|argon2id?)\$[\w$./+=,]{20,}+)",
            example="$2b$12$FAKEFAKEFAKEFAKEFAKEFA",
        ),
        bool,
    ),
    "webhook": Shape(
        Regex(
            r"(?:hooks\.slack\.com/[a-z]{1,12}/|/api/webhooks/|/bot/v2/hook/|/webhook/send\?key="
            r"|/IncomingWebhook/|/hooks/catch/|pagerduty\.com/integration/|telegram\.org/bot"
            r"|/(?:web)?hooks/(?=[A-Za-z\d]{24}))([\w/:-]{12,}+)",
            example="https://hooks.slack.com/services/TFAKE/BFAKE/FAKEFAKEFAKE",
        ),
        bool,
    ),
}
