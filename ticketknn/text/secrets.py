"""Replace passwords, tokens and keys, and leave talk about them alone."""

from collections.abc import Callable
from typing import NamedTuple

from ticketknn.text.regex import Match, Regex

REDACTED = "<redacted>"

_PASSWORD = r"pass(?:word|wd|phrase)|(?<![a-z])pass|pwd|密码|口令"
_KEY = (
    rf"{_PASSWORD}|secret|token|credentials?|密钥|令牌|(?<![a-z])(?:auth|sig)|[-_]signature"
    r"|(?:api|access|account|app|encryption|license|master|private|secret|signing)[-_. ]?key"
    r"(?:[-_]base|[-_]data)?|(?:j|php)sess(?:ion)?id"
)
_QUALIFIER = (
    r"(?:\d{1,2}|[-_.]?(?:prod|dev|test|stag|old|new|hash|value|raw|plain|confirm)[a-z]{0,6})?"
)
_KEY_HINTS = ("pass", "pwd", "secret", "token", "credential", "key", "auth", "sig", "sess", "密")
_VALUE = (
    r"""(?:(?P<quote>\\?["'])(?P<quoted>(?:(?!(?P=quote))(?:\\.|[^\n]))++)"""
    r"""|(?P<bare>(?![=:{\[]|\\?["'])(?:[^\s"'&,;]|[&,;](?![\w.-]{1,40}=|[\s"']|$))++))"""
)
_WORDS = r"(?: [^\s|;&]{1,200}+){0,12}?"
_NO_SECRETS = {
    *("yes", "no", "true", "false", "null", "nil", "<nil", "none", "undefined", "empty", "unset"),
    *("missing", "required", "invalid", "incorrect", "expired", "wrong", "string", "str"),
}
_LETTER_AFTER_DIGIT = Regex(r"\d[A-Za-z]", example="8f")


def _is_a_value(match: Match) -> bool:
    """Tell `token: 8f3a…` from `bad token: signature mismatch`."""
    value = match["quoted"] or match["bare"]
    word = value.rstrip(".)]}>")
    if word.lower() in _NO_SECRETS or not any(map(str.isalnum, value)):
        return False
    if match[0].startswith("PWD=/"):  # the working directory
        return False
    if match["sign"].lstrip("* \t") not in (":", "：", "value:"):
        return True
    if match["password"]:
        ends_line = match.string[match.end() : match.end() + 1] in ("", "\n", ",", ";")
        is_plain_word = word.isalpha() and word[1:] == word[1:].lower()
        return bool(match["quoted"]) or not is_plain_word or (ends_line and word.isascii())
    if word.endswith((":", "Exception", "Error")):
        return False
    return len(word) >= 20 or (len(word) >= 6 and not word.replace("_", "").isalpha())


def _is_random(match: Match) -> bool:
    value = match["bare"]
    return not value.replace("-", "").isalpha() or value[1:] != value[1:].lower()


def _is_generated(match: Match) -> bool:
    """Tell `Zq8fXw3Lm2Ab` from `UserProfile2024`, `orders/2027` and a UUID."""
    value = match["bare"]
    return len(_LETTER_AFTER_DIGIT.compiled.findall(value)) >= 2 and not (
        value.islower() or value.isupper()
    )


def _is_base64(match: Match) -> bool:
    value = match["bare"]
    capitals = sum(map(str.isupper, value)) / len(value)
    return 0.25 < capitals < 0.75 and not value.isalpha()


class Secret(NamedTuple):
    """The group `quoted` or `bare` of `regex` is a secret, if `confirm` agrees."""

    hints: tuple[str, ...]
    """A text without any of these, in lower case, is not searched."""
    regex: Regex
    confirm: Callable[[Match], bool] = bool

    def hide(self, match: Match) -> str:
        group = "quoted" if match.groupdict().get("quoted") else "bare"
        if match[group].startswith(REDACTED) or not self.confirm(match):
            return match[0]
        start, end = match.span(group)
        return match.string[match.start() : start] + REDACTED + match.string[end : match.end()]


SECRETS = {
    "private key": Secret(
        ("private key",),
        Regex(
            r"(?P<bare>-----BEGIN [A-Z ]{0,20}PRIVATE KEY[A-Z ]{0,6}-----"
            r"(?:(?:[^-]|-(?!----))*+-----END [A-Z ]{1,40}-----"
            r"|(?:(?:\s|\\n)++(?:[A-Za-z0-9+/=]{16,}+|[\w-]{1,12}: \S++))*+))",
            example="-----BEGIN PRIVATE KEY-----\nFAKEFAKE\n-----END PRIVATE KEY-----",
        ),
    ),
    "password in a URL": Secret(
        ("://",),
        Regex(
            r"://[^\s:/@]{0,256}+:(?!\d{1,5}[/?,])(?P<bare>[^\s\"]{1,256})@(?=[\w\[])",
            example="amqp://app:FAKE-pw@mq.example/",
        ),
    ),
    "password in Go's MySQL address": Secret(
        ("@tcp(",),
        Regex(r"(?<=\w):(?P<bare>[^\s:]{1,256})@tcp\(", example="app:FAKE-pw@tcp(db:3306)/shop"),
    ),
    "authorization or cookie header": Secret(
        ("authorization", "cookie"),
        Regex(
            r"""(?i)(?:authorization|cookies?)\\?["']? ?(?:[:=]|(?<=["']),) ?\[?(?:\\?["'])?"""
            r"""(?P<bare>(?:basic|bearer|token|negotiate|ntlm|apikey) [^\s"'\\]++"""
            r"""|(?:digest|aws4-\S{1,20}) [^\n]++"""
            r"""|[\w.-]{1,80}+=[^\s"'\\;]*+(?:; ?[\w.-]{1,80}+(?:=[^\s"'\\;]*+)?)*+"""
            r"""|(?=[a-z_-]{0,40}\d)[\w.~+/=-]{8,}+)""",
            example="Authorization: Basic RkFLRTpGQUtF",
        ),
    ),
    "bearer token": Secret(
        ("bearer ",),
        Regex(r"(?i)\bbearer (?P<bare>[\w.~+/=-]{8,}+)", example="Bearer FAKE-tok-123"),
        _is_random,
    ),
    "named value": Secret(
        (*_KEY_HINTS, "口令", "令牌"),
        Regex(
            rf"(?i)(?:(?P<password>{_PASSWORD})|{_KEY}){_QUALIFIER}"
            r"""(?P<sign>(?:\\?["']\]?|\*\*)?(?:,?\s{1,40}\\?["']?value\\?["']?|,\\?"value\\?")?"""
            r"[ \t]{0,8}(?:=>|[=:：]|%3D))[ \t]{0,8}"
            rf"""(?:\*\* |[|>]-?\n[ \t]{{1,40}}|(?:\[|[bru])(?=\\?["']))?+{_VALUE}""",
            example='"db_password": "FAKE pw"',
        ),
        _is_a_value,
    ),
    "password in brackets": Secret(
        ("password=", "pwd="),
        Regex(
            r"(?i)(?:password|pwd)=[\[{](?P<bare>[^\]}\n\"']{1,256}+)[\]}]", example="Pwd={FA;KE}"
        ),
    ),
    "random value of any key": Secret(
        ("key=", "key:", 'key":', "key-data"),
        Regex(
            r"""(?i)key(?:-data)?["']? ?[=:] ?["']?(?P<bare>[\w+/=-]{12,}+)(?![.:]\w)""",
            example="SHOP_KEY=Fa8kEFa9kEfA",
        ),
        _is_generated,
    ),
    "password in Oracle's address": Secret(
        ("oracle:", "sqlplus "),
        Regex(
            r"(?:oracle:(?:thin|oci):|sqlplus (?:-\w )?)\w{1,64}/(?P<bare>[^\s@]{1,256}+)",
            example="jdbc:oracle:thin:app/FAKE-pw@db:1521/shop",
        ),
    ),
    "command-line option": Secret(
        (
            *("--pass", "--token", "--secret", "--api", "--client", "pass ", "curl ", "mysql"),
            *("redis-cli ", " login ", "mongo", "sqlcmd ", "ldap", "secret_access_key "),
        ),
        Regex(
            r"(?:--(?:password|token|secret|api-?key|client-secret) (?!-)"
            r"|-(?:store|key)pass |configure set aws_secret_access_key |\bsshpass -p ?"
            rf"|\b(?:redis-cli{_WORDS} -a|sqlcmd{_WORDS} -P|ldap[a-z]{{3,6}}{_WORDS} -w"
            rf"|(?:(?:docker|podman|az|oc) login|mongo[a-z]{{0,7}}){_WORDS} -p) (?!-)"
            r"|\bcurl [^\n]{0,200}?(?:-u|--user) ?[\w.@-]{1,64}:"
            rf"|\bmysql(?:dump|admin)? (?:[^\n]{{0,200}}? )?-p){_VALUE}",
            example="--password FAKE-pw",
        ),
    ),
    "password in SQL": Secret(
        ("identified by '", "password '"),
        Regex(
            r"(?i)(?:identified by|password) '(?P<bare>[^'\n]{1,256})'",
            example="ALTER ROLE app PASSWORD 'FAKE-pw'",
        ),
    ),
    "XML element": Secret(
        ("password>", "secret>", "token>", "key>"),
        Regex(
            r"(?i)(?:password|secret|token|apikey)>(?P<bare>[^<\n]{1,4096}+)</",
            example="<password>FAKE-pw</password>",
        ),
    ),
    "JSON web token": Secret(
        ("eyj",),
        Regex(
            r"(?<![\w-])(?P<bare>eyJ[\w-]{8,}+(?:\.[\w-]*+){2,4})",
            example="eyJGQUtFIjoxfQ.eyJGQUtFIjoxfQ.FAKE",
        ),
    ),
    "vendor's key": Secret(
        (
            *("akia", "asia", "aiza", "ltai", "ya29.", "xox", "sk-", "k_live_", "k_test_", "sg."),
            *("ghp_", "gho_", "ghs_", "ghu_", "ghr_", "_pat_", "glpat-", "npm_", "hf_", "hvs."),
        ),
        Regex(
            r"(?<![\w-])(?P<bare>A[KS]IA[A-Z0-9]{16}\b|LTAI[A-Za-z0-9]{12,}+|AIza[\w-]{30,}+"
            r"|(?:gh[posur]|npm|hf)_[A-Za-z0-9]{30,}+|[sr]k_(?:live|test)_\w{10,}+"
            r"|(?:github_pat_|glpat-|xox[a-z]-|sk-|ya29\.|hvs\.|SG\.)[\w.-]{20,}+)",
            example="AKIAFAKEFAKEFAKEFAKE",
        ),
    ),
    "webhook": Secret(
        ("hook",),
        Regex(
            r"(?:hooks\.slack\.com/services/|/api/webhooks/|/bot/v2/hook/|/webhook/send\?key=)"
            r"(?P<bare>[\w/-]{12,}+)",
            example="https://hooks.slack.com/services/TFAKE/BFAKE/FAKEFAKEFAKE",
        ),
    ),
}
KEY_MATERIAL = Secret(
    (),
    Regex(
        r"(?m)^[ \t]{0,16}(?P<bare>[A-Za-z0-9+/]{64,76})$",
        example="FAKEfake0" * 7 + "A",
    ),
    _is_base64,
)
"""A line from the middle of a key, whose first line was logged apart or cut off."""


def redact(text: str) -> str:
    """Replace each secret with `<redacted>`."""
    lowered = text.lower()
    for secret in SECRETS.values():
        for hint in secret.hints:
            if hint in lowered:
                text = secret.regex.sub(secret.hide, text)
                break
    return KEY_MATERIAL.regex.sub(KEY_MATERIAL.hide, text) if len(text) >= 64 else text
