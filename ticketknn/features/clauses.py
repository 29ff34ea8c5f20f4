"""Take an error apart into its clauses, and find the names and codes in it.

An error is usually a cause inside wrappers: "capture failed: cannot connect: timed out". Two
errors that share their wrappers and differ in the cause are different errors.
"""

from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from ticketknn.text.failures import reads_like_failure
from ticketknn.text.regex import Match, Regex
from ticketknn.text.words import IDEOGRAPHS, PART, PLACEHOLDER, split_words, without_placeholders

LONGEST_LINE = 1000
CONTEXT = 6
"""Two marks stand in the same place if this many characters before or after them agree."""
LEAST_PLAIN_WORDS = 2
"""A clause with fewer plain words than this is a label or a value, and states nothing."""

BOUNDARY = Regex(
    r"[:;,.!?](?: |$)| [-|~>]{1,3} |[()\[\]{}，。；：！（）【】]"
    r"|(?<=[=:] )[\"']|(?<=[=:])[\"']|[\"'],",
    example=": ",
)
FIELD = Regex(r"(?<![\w.-])[\w.-]{1,80}+=\S*+", example="attempt=4")
PLAIN_WORD = Regex(
    rf"(?<![^\s\"'`])[A-Za-z][a-z']{{0,24}}+(?![^\s\"'`])|[{IDEOGRAPHS}]{{2}}", example="refused"
)
NAME = Regex(
    r"(?<![\w<])(?:[A-Z]{0,9}[a-z]{1,30}+(?:[A-Z]{1,9}+[a-z\d]{0,30}+){1,12}+"  # AccessDenied
    r"|[A-Z]{2,9}[a-z]{2,30}+"  # OOMKilled
    r"|[A-Z]{2,30}+(?:_[A-Z\d]{1,30}+){1,9}+|(?:E|SIG)[A-Z]{3,20}+)(?!\w|\.\w|::)",  # NOT_FOUND
    example="AccessDenied",
)
CODE = Regex(
    r"(?<![\w./-])(?:[A-Z]{1,8}-?\d{3,6}+|0x[\da-fA-F]{1,16}+|-?\d{1,6}+[A-Z]?\d{0,3}+)(?![\w/-]|\.\d)",
    example="ORA-00942",
)
ERROR_CODE = Regex(r"(?:E|SIG)[A-Z]++|[A-Z]{3,8}-?\d++|0x\w++", example="ORA-00942")
QUOTED_WORD = Regex(r"\"[^\" ]{0,200}+\"|'[^' ]{0,200}+'", example="'orders'")
MACHINE_MARK = Regex(r"\S: |=|[\"`\[\]{}]|\w\.\w{1,80}+\.\w|::|\w_\w|[a-z][A-Z]", example="x=1")
"""Punctuation and spellings that programs write, and that people seldom type in a sentence."""
ADVICE = Regex(
    r"(?i:(?:please )?(?:re)?try|please (?:check|contact|see)|see|consider|make sure|did you mean) "
    r"|请(?:稍后|稍候|重试|重新|检查|联系|确认)",
    example="try again later",
)
"""A clause that starts like this states no cause, and many different errors end with it."""
LEVEL_NAMES = frozenset({"ERROR", "EMERG"})


class Clause(NamedTuple):
    text: str
    words: frozenset[str]
    """The stems of all its words, including the parts of identifiers."""
    plain: frozenset[str]
    """The stems of its ordinary words: no identifiers, paths or quoted names."""
    is_statement: bool
    is_advice: bool

    def quoted(self) -> str:
        return '"' + PLACEHOLDER.sub("…", self.text).replace('"', "'") + '"'


class Mark(NamedTuple):
    """A name or a code, and what stands just before and after it."""

    text: str
    before: str
    after: str

    @property
    def is_exception(self) -> bool:
        return self.text.endswith(("Error", "Exception"))

    @property
    def names_failure(self) -> bool:
        """True of 503, ERESOLVE and AccessDenied, but not of a table's or a class's name."""
        if self.text.lstrip("-").isdecimal() or ERROR_CODE.fullmatch(self.text):
            return True
        return reads_like_failure(" ".join(PART.findall(self.text)))

    def replaces(self, other: "Mark") -> bool:
        """Whether the two name different failures at the same place in a message."""
        if not (self.names_failure or other.names_failure):
            return False
        sides = (self.before, other.before), (self.after, other.after)
        return any(ours == theirs and any(map(str.isalpha, ours)) for ours, theirs in sides)

    def is_slot_of(self, other: "Mark") -> bool:
        """Whether the message is the same on both sides of the two."""
        return (self.before, self.after) == (other.before, other.after)


class Anatomy(NamedTuple):
    """The parts of one or more lines."""

    clauses: list[Clause]
    names: list[Mark]
    """Identifiers such as AccessDenied, ECONNRESET or an alert's name."""
    codes: list[Mark]
    """The numbers that masking keeps, such as exit codes, and vendors' codes."""

    @property
    def statements(self) -> list[Clause]:
        """The clauses that say something in words, or all of them if none does."""
        return [clause for clause in self.clauses if clause.is_statement] or self.clauses

    @property
    def plain(self) -> frozenset[str]:
        return frozenset().union(*(clause.plain for clause in self.clauses))


def reads_like_a_program(message: str) -> bool:
    """Whether a line has a program's punctuation, or its advice after the error."""
    return bool(MACHINE_MARK.search(message)) or any(
        ADVICE.match(clause.strip()) for clause in BOUNDARY.split(message[:LONGEST_LINE])[1:]
    )


def dissect(patterns: Iterable[str]) -> Anatomy:
    parts = [_dissect(pattern[:LONGEST_LINE]) for pattern in patterns]
    return Anatomy(
        [clause for part in parts for clause in part.clauses],
        [name for part in parts for name in part.names],
        [code for part in parts for code in part.codes],
    )


@lru_cache(maxsize=1 << 12)
def _dissect(pattern: str) -> Anatomy:
    clauses = (_clause(text) for text in BOUNDARY.split(pattern))
    return Anatomy(
        [clause for clause in clauses if clause.words],
        [name for name in map(_mark, NAME.finditer(pattern)) if name.text not in LEVEL_NAMES],
        list(map(_mark, CODE.finditer(pattern))),
    )


def _mark(found: Match) -> Mark:
    before, after = found.string[: found.start()], found.string[found.end() :]
    return Mark(found[0], before[-CONTEXT:].casefold(), after[:CONTEXT].casefold())


def _clause(text: str) -> Clause:
    text = (FIELD.sub(" ", text) if "=" in text else text).strip()
    bare = without_placeholders(text)
    plain = PLAIN_WORD.findall(QUOTED_WORD.sub(" ", bare))
    words, plain_words = (frozenset(split_words(part).words) for part in (bare, " ".join(plain)))
    is_advice = bool(ADVICE.match(text))
    is_statement = len(plain) >= LEAST_PLAIN_WORDS and not is_advice
    return Clause(text, words, plain_words, is_statement, is_advice)
