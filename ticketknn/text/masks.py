"""Turn a message into its pattern: mask what varies, and keep what tells errors apart."""

from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple
from unicodedata import normalize

from ticketknn.text.codes import is_code, is_vendor_code
from ticketknn.text.regex import Match, Regex
from ticketknn.text.services import POD_SUFFIX
from ticketknn.text.sieve import Sieve
from ticketknn.text.times import CLOCK, NAMED_DATE, NAMED_TIME, NUMERIC_DATE, NUMERIC_TIME

FIRST_CLIENT_PORT = 10_000
HIGH_SERVICE_PORTS = frozenset({10250, 11211, 15672, 26257, 26379, 27017, 50051, 61616})
WELL_KNOWN_PORTS = HIGH_SERVICE_PORTS | {
    *(22, 25, 53, 80, 389, 443, 587, 636, 1433, 1521, 2181, 2379, 3000, 3306, 4222, 5000, 5432),
    *(5672, 6379, 6443, 8000, 8080, 8443, 8500, 9000, 9042, 9090, 9092, 9200),
}
DURATION_UNITS = (
    r"(?:[mnuµμ]?s|m?secs?|mins?|hrs?|(?:milli|micro|nano)?seconds?|millis|minutes?|hours?|days?)"
)
SIZE_UNITS = r"(?:[kKMGT]i?[Bb]|[KMG]i|[kmg]b|[Bb]ytes?|B)"
SOURCE_SUFFIXES = (
    "c|cc|cpp|cs|ex|go|h|hpp|java|js|jsx|kt|lua|m|mjs|mm|php|py|rb|rs|scala|sh|swift|ts|tsx"
)
_AMOUNT = r"\d{1,20}+(?:[.,]\d{1,12}+){0,4}"
_NOT_A_NAME = (
    r"(?:not|is|was|has|had|does|did|can|cannot|could|with|without|and|or|to|in|on|from|for|the"
    r"|that|who|id|name|input|data|account|session|profile|record|[a-z]{2,20}(?:ed|ing|tion))\b"
)
_NUMBERED_NAMES = ("aes", "sha", "x", "i", "h", "p", "cp", "int", "uint", "u", "rsa", "ssl")
_SIGNS_OF_A_HOST = (".", "//", "<ip>", "localhost", "port")

DIGIT = Regex(r"\d", example="7")
DIGITS = Regex(r"\d+", example="42")
LONG_NUMBER = Regex(r"\d{5}", example="20417")
HEXADECIMAL = Regex(r"[0-9a-f]{6,}|[0-9A-F]{6,}", example="ab91f3c2")
SYLLABLE = Regex(r"[A-Z][a-z]{2}|[a-z]{4}", example="Log4j2")
HUMP = Regex(r"[A-Z]?[a-z]++|[A-Z]++(?![a-z])|[A-Z]|\d++", example="User")
SPELLING = Regex(
    r"[A-Z]{3,5}|(?=[A-Za-z]{0,30}?[AEIOUaeiouy])[A-Za-z](?:[a-z]{2,}|[dfnsty]|(?<=[A-Z])[aeiou])",
    example="User",
)
"""A part of a name in camel case that could be a word or an abbreviation."""


def _port(match: Match) -> str:
    """Keep a service's port, which names a dependency, and mask a client's, which is random.

    A number after a colon that follows no host, as in `retries:3`, is masked as any other number.
    """
    port = int(match[0])
    if port in WELL_KNOWN_PORTS:
        return match[0]
    before = match.string[max(match.start() - 80, 0) : match.start()].rstrip().rpartition(" ")[2]
    if any(sign in before for sign in _SIGNS_OF_A_HOST):
        return match[0] if port < FIRST_CLIENT_PORT else "<port>"
    return _unless_code(match, "<num>")


def _unless_code(match: Match, masked: str) -> str:
    return match[0] if len(match[0]) <= 11 and is_code(match.string, *match.span()) else masked


def looks_random(word: str) -> bool:
    """Tell `ab91f3c2` and `KqZrTbWx` from `Log4j2` and `getUserById`."""
    if not (word.isalnum() and word.isascii()):
        return False
    numbers = len(DIGITS.findall(word))
    if numbers > 2 or (numbers and HEXADECIMAL.fullmatch(word)):
        return True
    if numbers == 2 and (len(word) >= 16 or (len(word) >= 5 and not SYLLABLE.search(word))):
        return True
    humps = HUMP.findall(word)
    spelled = sum(len(hump) for hump in humps if len(hump) > 1 and SPELLING.fullmatch(hump))
    return len(word) >= 8 and len(humps) >= 4 and spelled < len(word) / 2


def _if_random(match: Match) -> str:
    return "<id>" if looks_random(match[0]) else match[0]


def _word_with_digits(match: Match) -> str:
    word, kind = match[0], match.lastgroup
    if kind == "port":
        return _port(match)
    if kind == "code":
        return word if is_vendor_code(match.string, *match.span()) else "<id>"
    if kind == "number":
        return _unless_code(match, "<num>") if word.lstrip("-").isdecimal() else "<num>"
    masked = _mask_mixed_word(word)
    return word if masked == word else _unless_code(match, masked)


@lru_cache(maxsize=1 << 14)
def _mask_mixed_word(word: str) -> str:
    """Mask a word of letters and digits, unless it is a name such as `utf8` or an HRESULT."""
    if word.startswith("0x"):
        return word if len(word) == 10 and word[2:4].lower() in ("80", "c0") else "<id>"
    if looks_random(word):
        return "<id>"
    name = word.rstrip("0123456789")
    longest_number = 3 if name.lower() in _NUMBERED_NAMES else 2
    if word[0].isdigit() or len(word) - len(name) > longest_number or LONG_NUMBER.search(word):
        return DIGITS.sub("<num>", word)
    return word


class Mask(NamedTuple):
    regex: Regex
    replacement: str | Callable[[Match], str]
    needs: Regex | None = None
    """What the message has to hold besides, anywhere in it."""


MASKS = {
    "query value": Mask(
        Regex(r"([?&][\w.\[\]%-]{1,64}+=)[^\s&\"')]*[^\s&\"'),.:;]", example="/find?q=shoes"),
        r"\1<value>",
        needs=Regex(r"\?", example="?"),
    ),
    "e-mail address": Mask(
        Regex(
            r"(?<![\w.+>-])[\w.+-]{1,64}+@[\w-]{1,64}+(?:\.[\w-]{1,64}){0,5}\.[a-z]{2,12}\b(?![:/]\w)",
            example="someone@mail.example",
        ),
        "<email>",
    ),
    "temporary file": Mask(
        Regex(
            r"(?<=/tmp/)(?:(?:php|tmp\.?)(?=[a-z]{0,9}[A-Z\d_])\w{6,10}+|tmp[a-z]{8}"
            r"|[a-z]{1,20}+[.-]?(?=[a-z\d]{0,9}[A-Z])[A-Za-z\d]{6,10}+(?![.-]\w))(?![\w/])",
            example="/tmp/phpKqZrTb",
        ),
        "<id>",
    ),
    "id after its type": Mask(
        Regex(
            r"(?<=[a-z]_)(?!\d++(?![A-Za-z]))[A-Za-z\d]{12,64}+(?![\w(])",
            example="cus_KqZrTbWxLmNpQv",
        ),
        _if_random,
    ),
    "personal or temporary folder": Mask(
        Regex(
            r"(?:(?<![\w.>])(?<!GET )(?<!POST )(?:/private)?(?:/home|/Users|/tmp|/var/folders|~)"
            r"|\b[A-Z]:\\{1,2}(?:Users|Temp|Documents and Settings))"
            r"(?:[/\\]{1,2}[^\s/\\:\"'()<>,]{1,255}+(?: [A-Z]\w{1,30})?(?=[/\\])){0,64}(?=[/\\])",
            example="/home/someone/app/main.py",
        ),
        "<path>",
        needs=Regex(r"(?:/home|/Users|/tmp|/var/folders|~)/|:\\", example="/home/"),
    ),
    "user name": Mask(
        Regex(
            r"(\b(?:[Uu]ser(?:_?[Nn]ame)?|login)(?:=[\"']?|:? [\"'])|用户[ =:：]"
            rf"|\b(?:for|by|as|[Ii]nvalid|[Ii]llegal|[Uu]nknown) user (?!{_NOT_A_NAME})"
            rf"|\b[Uu]ser (?!{_NOT_A_NAME})(?=\S{{1,64}} (?:not found|does not|from|logged) ?))"
            r"\w(?:[\w.$-]{0,64}\w)?",
            example='login failed for user "billing"',
        ),
        r"\1<user>",
    ),
    "named id": Mask(
        Regex(
            r"((?:[_.-]id|[a-z]I[dD]|\b(?:id|req|trace|session))=\"?)(?!null\b|none\b)"
            r"\w(?:[\w-]{0,128}\w)?(?![\w<])",
            example="request_id=qwhzk",
        ),
        r"\1<id>",
    ),
    "client's host name": Mask(
        Regex(r"(\b(?:r|remote_?|client_?)host=)\w[\w.-]*+", example="rhost=dsl-7.isp.example"),
        r"\1<ip>",
    ),
    "pod suffix": Mask(
        Regex(rf"(?<=[a-z0-9]){POD_SUFFIX}(?![a-z0-9-])", example="cart-6f9d7c5b8-x2k4q"),
        "-<id>",
    ),
    "UUID": Mask(
        Regex(
            r"[0-9a-fA-F]{8}(?:-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}",
            example="123e4567-e89b-12d3-a456-426614174000",
        ),
        "<id>",
        needs=DIGIT,
    ),
    "time with a month's name": Mask(
        Regex(rf"\b(?:{NAMED_TIME}|{NAMED_DATE})(?!\d)", example="Sat Jan  2 03:04:05 2027"),
        "<time>",
    ),
    "hardware or IPv6 address": Mask(
        Regex(
            r"(?<![\w:])(?:(?:[0-9a-fA-F]{1,4}:){5,15}[0-9a-fA-F]{1,4}"
            r"|(?=[a-f:]{0,12}\d)(?:[0-9a-f]{1,4}(?::[0-9a-f]{1,4}){0,5})?::"
            r"(?:ffff:[\d.]{7,15}|[0-9a-f]{1,4}(?::[0-9a-f]{1,4}){0,5}))(?!\w)",
            example="2001:db8::7",
        ),
        "<ip>",
        needs=DIGIT,
    ),
    "IPv4 address": Mask(
        Regex(r"\d(?<![\d.].)\d{0,2}(?:\.\d{1,3}){3}(?!\d|\.\d)", example="192.0.2.7"),
        "<ip>",
    ),
    "who logged in from an address": Mask(
        Regex(
            r"((?:password|publickey|login) for )[\w.-]{1,64}+(?= from <ip>)",
            example="Failed password for root from <ip>",
        ),
        r"\1<user>",
    ),
    "source line": Mask(
        Regex(rf"(\.(?:{SOURCE_SUFFIXES}):)\d+(?::\d+)?", example="main.go:42:7"),
        r"\1<num>",
    ),
    "time": Mask(
        Regex(
            rf"(?=\d)(?<![\d.])(?:{NUMERIC_TIME}|"
            rf"(?<![A-Za-z])(?:{NUMERIC_DATE}|(?<![a-z]-){CLOCK}))(?!\d)",
            example="2027-01-02T03:04:05.678Z",
        ),
        "<time>",
    ),
    "duration": Mask(
        Regex(
            rf"(?=\d)(?<![\w.])(?:{_AMOUNT}(?: ?{DURATION_UNITS}|[hmd]| ?毫?秒)(?: (?=\d))?){{1,4}}"
            r"(?<! )(?!\w)(?!(?<=[a-z])=)",
            example="1m30.5s",
        ),
        "<duration>",
    ),
    "size": Mask(
        Regex(
            rf"(?=\d)(?<![\w.]){_AMOUNT} ?{SIZE_UNITS}\b(?!=)(?: \({_AMOUNT} ?{SIZE_UNITS}\))?",
            example="1.5 GiB",
        ),
        "<size>",
    ),
    "any other word with a digit": Mask(
        Regex(
            r"(?<![A-Za-z0-9])(?=[A-Za-z]*+[-_]?\d)"
            r"(?:(?P<code>[A-Z]{1,8}[-_]?\d{3,6}\b(?![-.]\d))"
            r"|(?P<port>(?:(?<=[a-z>\]]:)|(?<=[a-z-]\d:)|(?<=[a-z-]\d\d:)|(?<=\bport[ =]))"
            r"\d{1,5}\b(?![.:]\d))"
            r"|(?P<number>(?:(?<![>-])-)?\d++(?:\.\d++|,\d{3}\b)*+(?:e[-+]\d+)?(?![A-Za-z]))"
            r"|[A-Za-z]*+\d[A-Za-z0-9]*+)",
            example="ab91f3c2",
        ),
        _word_with_digits,
    ),
}
"""The order counts: each mask sees what those above it have left."""
DOUBLED = Regex(r"(?<!<)<{1,9}(<[a-z]{2,10}>)>*+", example="<<num>>")
_MASKS = Sieve((row.regex.source, (place, *row)) for place, row in enumerate(MASKS.values()))


def mask(message: str) -> str:
    """The message's pattern. Two messages are the same error when their patterns are equal."""
    pattern = _apply_masks(" ".join(normalize("NFC", message).split()))
    return DOUBLED.sub(r"\1", pattern) if "<<" in pattern else pattern


def _apply_masks(text: str, first: int = 0) -> str:
    """Apply the masks from the place `first` on. A text that one has changed is sifted again."""
    for place, regex, replacement, needs in _MASKS(text):
        if place >= first and (needs is None or needs.search(text)):
            masked = regex.sub(replacement, text)
            if masked != text:
                return _apply_masks(masked, place + 1) if place + 1 < len(MASKS) else masked
    return text
