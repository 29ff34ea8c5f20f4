"""Find the secrets that their own text gives away: vendors' keys, JWTs and lines of a key."""

from collections.abc import Iterator

from ticketknn.text.regex import Match, Regex
from ticketknn.text.secrets.looks import Look, look_of
from ticketknn.text.secrets.spans import Span

TOKEN = Regex(
    r"(?<![\w-])(?:eyJ[\w-]{8,}+(?:\.[\w-]*+){2,4}|A[KS]IA[A-Z\d]{16}\b|(?:LTAI|AKID)[A-Za-z\d]{12,}+"
    r"|(?:AIza|ATATT|ATBB|AGE-SECRET-KEY-|GOCSPX-|LS0tLS1CRUdJTi[A-Za-z\d]{0,16}(?:UFJJVk|BSSVZB"
    r"|QUklWQ))[\w=+/-]{24,}+"
    r"|(?:gh[posur]|npm|hf|do[opr]_v1|shp(?:at|ss|ca|pa)|gl(?:sa|c)|lin_api|rubygems|sgp|gsk|sbp|ntn|pul|r8"
    r"|sntry[su])_[A-Za-z\d]{30}[\w=]*+|(?:[sr]k_(?:live|test)|whsec)_\w{10,}+"
    r"|sk-(?=[a-z\d_-]{0,100}?(?:[A-Z]|[a-z\d]{20}))[\w-]{20,}+|(?:dapi|key-|SK)[\da-f]{32}\b"
    r"|(?:[a-z]{2,10}_pat_|gl(?:pat|rt|dt|ptt|cbt)-|xox[a-z]-|xapp-|pypi-|NRAK-|PMAK-|sq0[a-z]{3}-"
    r"|xkeysib-|ya29\.|hv[sbr]\.|SG\.|dp\.(?:st|pt)\.)(?![a-z-]*+\d{0,4}+(?![\w-]))[\w.-]{20,}+)",
    example="AKIAFAKEFAKEFAKEFAKE",
)
"""A JSON web token, or a key that starts with its vendor's prefix."""

PREFIXED = Regex(
    r"(?<![\w.-])(?!req|trace|sha)[A-Za-z][A-Za-z\d]{0,9}+(?:[_.-][a-z\d]{1,8}+){0,2}[_.-]"
    r"([A-Za-z\d]{32,}+)(?![+/=])[\w.-]*+",
    example="shop_live_" + "Fa8kE" * 7,
)
"""What looks like the key of a vendor that is not known here, if its end is random."""
LONG_END = Regex(r"[_.-]([A-Za-z\d]{32,}+)", example=PREFIXED.example)

PLAIN_NAME = Regex(
    r"(?:[A-Z]?[a-z]{2,16}+(?![a-z\d])|[._/=-]++\d*+(?![a-z])|[._/=-]++)*+",
    example="org.app.OrderService",
)
"""A name or a path, which is no token even if it starts with a vendor's prefix."""

LONG_WORD = Regex(r"[\w.+/=-]{20,}+", example="AKIAFAKEFAKEFAKEFAKE")
KEY_LINE = Regex(r"(?m)^[^\S\n]*+([A-Za-z\d+/]{64,76})$", example="Fa8kE" * 13)
"""A line from the middle of a key, whose first line was logged apart or cut off."""


def find_tokens(text: str) -> Iterator[Span]:
    return (Span(*token.span(), True) for token in _in_long_words(TOKEN, text))


def find_unknown_tokens(text: str) -> Iterator[Span]:
    if all(look_of(end) is not Look.RANDOM for end in LONG_END.findall(text)):
        return  # Nearly all such ends are methods' names or hashes.
    for token in _in_long_words(PREFIXED, text):
        if look_of(token[1]) is Look.RANDOM:
            yield Span(*token.span(), False)


def find_key_lines(text: str) -> Iterator[Span]:
    for line in KEY_LINE.finditer(text):
        if 0.25 < sum(map(str.isupper, line[1])) / len(line[1]) < 0.75 and not line[1].isalpha():
            yield Span(*line.span(1), True)


def _in_long_words(regex: Regex, text: str) -> Iterator[Match]:
    for word in LONG_WORD.finditer(text):
        if not PLAIN_NAME.fullmatch(word[0]):
            yield from regex.finditer(text, *word.span())
