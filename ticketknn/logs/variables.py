"""Find a log's variables: the places in its patterns that take many values.

Masks know a value by its look. A user's name or a host's looks like any word, and only shows
itself by what else stands in its place.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable
from enum import IntEnum
from functools import lru_cache
from itertools import chain
from typing import NamedTuple

from ticketknn.text.failures import reads_like_failure
from ticketknn.text.masks import SOURCE_SUFFIXES, looks_random
from ticketknn.text.regex import Regex

VARIABLE = "<*>"
MANY_NAMES = 6
MANY_WORDS = 8
"""How many different names, or ordinary words, make their place a variable."""
FEWEST_FIXED_WORDS = 2
"""A pattern with fewer, such as `GET /cart`, says little without its names."""
COUNTLESS = 20
"""How many names make a variable even in such a pattern, and how many long codes do."""
MOST_TOKENS = 120
NEW_PATTERNS_PER_LESSON = 2500
"""A log's variables are learnt at its end, and whenever it has had this many new patterns."""

TOKEN = Regex(
    r"(?P<token>[\w<~$%@*/\\](?:[\w<>~$%@*/\\]|[.:?&+#-]{1,3}+(?=[\w</\\]))*+|[一-鿿]++"
    r"|(?<=\()(?=\))|(?<=\[)(?=\])|(?<=\w=)(?= |,|$))",  # a value may be empty
    example="cdn.shop.example:443",
)
PLACEHOLDER = Regex(r"<(?:[a-z]{2,10}\??|\*)>", example="<num>")
TELLING = Regex(
    r"-?\d++$|0x|[A-Z]{1,8}[-_]?\d{3,6}$|[A-Z][A-Z_]{2,60}$"  # codes and constants
    r"|[\w.$:]{0,200}(?:Error|Exception|Warning|Fault|Failure)\w{0,40}$"
    rf"|\S{{1,400}}\.(?:{SOURCE_SUFFIXES})(?::<num>)?$",  # a place in the code
    example="ECONNRESET",
)
"""A token that tells errors apart, however many others stand in its place."""
LONG_CODE = Regex(r"\d{5,}+|0x\w{5,}+", example="10061")
NAME = Regex(r"[/\\.@\d<]", example="/etc/hosts")
IDENTIFIER = Regex(r"(?:[a-z]++\.)?[a-z]*+[A-Z][A-Za-z.$]*+", example="Cart.total")
"""The name of a function counts as a word. A class with its whole package counts as a name."""
HOST = Regex(r"(?:[\w<>-]{1,80}+\.){1,12}[a-z]{2,12}(?::<port>)?", example="dsl.isp.example")
NUMBERED_MACHINE = Regex(r"[^.]{0,80}?[\d<][^.]{0,80}+(?=\.[^.]{1,80}+\.)", example="n7.dc.example")
SERIAL = Regex(
    r"(?<=[A-Za-z])(?<![vV])(?<!\b[a-z])(?<!utf|sha|tls|ssl|aes|int)(?<!http)\d++(?![A-Za-z])|<id>",
    example="eth0",
)
"""The number of one thing in a series, but not that of a version or a standard, such as utf8."""
GAP = Regex(r"[ ,-]{0,3}", example=", ")


class Sort(IntEnum):
    FIXED = 0
    """What tells errors apart however many there are: codes, exceptions and words of failure."""
    WORD = 1
    LONG_CODE = 2
    """A number such as 10061 after the word "error". It may be an id that looks like a code."""
    NAME = 3
    """A path, a host's name, a quoted word, or a key's value."""
    VALUE = 4
    """What is known to vary: a placeholder, or a random id."""


class Parted(NamedTuple):
    """A pattern is `gaps[0] + tokens[0] + gaps[1] + ...`. A run of names is one token."""

    gaps: tuple[str, ...]
    tokens: tuple[str, ...]
    sorts: tuple[Sort, ...]

    @property
    def text(self) -> str:
        return "".join(chain(*zip(self.gaps, self.tokens, strict=False))) + self.gaps[-1]

    def with_variables(self, places: Collection[int]) -> "Parted":
        tokens = (VARIABLE if n in places else token for n, token in enumerate(self.tokens))
        sorts = (Sort.VALUE if n in places else sort for n, sort in enumerate(self.sorts))
        return Parted(self.gaps, tuple(tokens), tuple(sorts))


def learn_variables(patterns: Iterable[str]) -> dict[str, str]:
    """Each pattern with `<*>` in place of its variables. The order given makes no difference."""
    members = {_part(pattern): [pattern] for pattern in set(patterns)}
    size = 0
    while size != len(members):
        size = len(members)
        members = _merged(members, _varying_names(members))
        members = _merged(members, _varying_words(members))
    return {pattern: parted.text for parted, group in members.items() for pattern in group}


def _merged(
    members: dict[Parted, list[str]], places: dict[Parted, set[int]]
) -> dict[Parted, list[str]]:
    merged: dict[Parted, list[str]] = defaultdict(list)
    for parted, patterns in members.items():
        merged[parted.with_variables(places[parted]) if parted in places else parted] += patterns
    return merged


def _varying_names(patterns: Iterable[Parted]) -> dict[Parted, set[int]]:
    """Among patterns that are equal but for their names and values, the places that vary."""
    families = defaultdict(list)
    for parted in patterns:
        pairs = zip(parted.tokens, parted.sorts, strict=True)
        words = (token if sort <= Sort.WORD else "" for token, sort in pairs)
        families[parted.gaps, *words].append(parted)
    places: dict[Parted, set[int]] = defaultdict(set)
    for family in (family for family in families.values() if len(family) > 1):
        many = MANY_NAMES if _has_context(family[0]) else COUNTLESS
        for place in (n for n, sort in enumerate(family[0].sorts) if sort > Sort.WORD):
            sorts = {parted.tokens[place]: parted.sorts[place] for parted in family}
            varying = _varying(sorts, many)
            for parted in family:
                if parted.tokens[place] in varying:
                    places[parted].add(place)
    return places


def _varying(sorts: dict[str, Sort], many: int) -> Collection[str]:
    """Which of the names in one place are values of a variable."""
    names = [token for token, sort in sorts.items() if sort is not Sort.LONG_CODE]
    if len(sorts) - len(names) >= COUNTLESS or VARIABLE in sorts:
        return sorts
    if len(names) >= many:
        return names
    values = [token for token, sort in sorts.items() if sort is Sort.VALUE or not token]
    if any(value.startswith("<ip>") for value in values):  # some clients have names
        values += filter(HOST.fullmatch, sorts)
    series = defaultdict(list)
    for name in names:
        series[_series(name)].append(name)
    alike = [members for key, members in series.items() if key and len(members) > 1]
    return max([values, *alike], key=len) if alike or len(values) > 1 else ()


def _series(name: str) -> str | None:
    """What `eth0` shares with `eth1`, and one numbered machine of a domain with another."""
    if HOST.fullmatch(name) and (machine := NUMBERED_MACHINE.match(name)):
        return name[machine.end() :].partition(":")[0]
    return SERIAL.sub("<num>", name) if "<" in name or SERIAL.search(name) else None


def _varying_words(patterns: Iterable[Parted]) -> dict[Parted, set[int]]:
    """Among patterns that differ in one word, that word's place if there are many of them."""
    alike = defaultdict(list)
    for parted in patterns:
        alike[parted.gaps].append(parted)
    places: dict[Parted, set[int]] = defaultdict(set)
    for group in (group for group in alike.values() if len(group) > 1):
        families = defaultdict(list)
        for parted in group:
            tokens = parted.tokens
            for place, sort in enumerate(parted.sorts):
                may_vary = sort >= Sort.NAME or (sort is Sort.WORD and place > 0)
                if may_vary and _has_context(parted, place):
                    families[place, tokens[:place], tokens[place + 1 :]].append(parted)
        for (place, _, _), family in families.items():
            for parted in family if len(family) >= MANY_WORDS else ():
                places[parted].add(place)
    return places


def _has_context(parted: Parted, without: int | None = None) -> bool:
    """Whether a pattern has enough fixed words, not counting the token at `without`."""
    is_word = without is not None and parted.sorts[without] < Sort.NAME
    fixed = parted.sorts.count(Sort.FIXED) + parted.sorts.count(Sort.WORD)
    return fixed - is_word >= FEWEST_FIXED_WORDS


def _part(pattern: str) -> Parted:
    pieces = TOKEN.compiled.split(pattern, MOST_TOKENS)
    gaps: list[str] = []
    tokens: list[str] = []
    sorts: list[Sort] = []
    for gap, token in zip(pieces[::2], pieces[1::2], strict=False):
        sort = _sort(token)
        if sort is Sort.WORD and gap.endswith(("=", '"', "'", "(", "[")) and gap != "'":
            sort = Sort.NAME
        if token and sort >= Sort.NAME and sorts and sorts[-1] >= Sort.NAME and GAP.fullmatch(gap):
            tokens[-1] += gap + token
            sorts[-1] = min(sorts[-1], sort)
        else:
            gaps.append(gap)
            tokens.append(token)
            sorts.append(sort)
    return Parted((*gaps, pieces[-1]), tuple(tokens), tuple(sorts))


@lru_cache(maxsize=1 << 14)
def _sort(token: str) -> Sort:
    rest, masked = PLACEHOLDER.compiled.subn("", token)
    if (masked and not any(map(str.isalnum, rest))) or (masked > 2 and "/" not in rest):
        return Sort.VALUE
    if LONG_CODE.fullmatch(token):
        return Sort.LONG_CODE
    if TELLING.match(token) or not token.isascii():
        return Sort.FIXED
    if looks_random(token.rpartition("_")[2]):
        return Sort.VALUE
    if not token or (NAME.search(token) and not IDENTIFIER.fullmatch(token)):
        return Sort.NAME
    return Sort.FIXED if reads_like_failure(token) else Sort.WORD
