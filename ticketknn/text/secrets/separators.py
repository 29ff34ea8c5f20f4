"""Read a name and what follows it, and judge how firmly that ties the next value to the name."""

from enum import Enum, auto
from string import ascii_letters, digits
from typing import NamedTuple, Self

from ticketknn.text.regex import Match, Regex
from ticketknn.text.secrets.looks import FAILURE_WORDS
from ticketknn.text.secrets.naming import NOUNS, Strength, strength_of, words_of


class Tie(Enum):
    """How firmly a separator ties a value to its name."""

    ASSIGNMENT = auto()
    """`password=X`, `"password": X`, `<password>X`, `name: password, value: X`"""
    LABEL = auto()
    """`db.password: X`, `--password X`, and `Password: X` where no sentence leads up to it"""
    CLAUSE = auto()
    """`wrong password: X` and `requirepass X`, where X may as well be the reason as the password"""
    MENTION = auto()
    """`password X`, `the password is X`, `setPassword("X")`, `cannot reset password: X`"""


LONGEST_NAME = 64

_NAME_CHARACTERS = ascii_letters + digits + "_.-"
QUOTE = r"""(?:\\{0,7}+["']|`|%2[27]|&quot;|[“”‘’])"""
_ATTRIBUTES = r'(?: [\w:]{1,40}+="[^"\n]{0,200}+"){0,4}?'
_VERB = r"(?: (?:is|was|has been|now|set|reset|changed|to|provided|given|used|generated|still)\b)"
_GAP = r"[ \t\xa0]{0,80}+"

_VALUE_FIELD = (
    rf"{_ATTRIBUTES}[,;]?\s{{0,80}}+{QUOTE}?(?:[A-Z][a-z]{{2,12}}|[a-z]{{1,12}}:)?[Vv]alue"
    rf"{QUOTE}? ?(?:=>|[=:])|(?:</\w{{1,20}}|{_ATTRIBUTES})>\s{{0,80}}+<(?:[Vv]alue|string)>"
)
_YAML_LEAD = (
    r"(?: [!&]{1,2}\w{1,20}+(?= ))?(?P<next_line>(?: ?[|>]-?)?\n(?=[ \t]|\S{1,256}+(?!.)))?"
)
_LINKING_WORDS = (
    rf"(?i:{_VERB}{{0,4}} (?:for|of|from)(?: \S{{1,64}}){{1,3}}?(?::| is| to| =) "
    rf"|{_VERB}{{1,4}}:? )"
    r"| ?已?(?:[修更]?改|重置|设置?)?[为是成][:：]?"
)
_DECORATION = (
    r"(?:[ \t|：*→【（]|:(?=\s)|,(?=\w)|-+>?(?= )|==(?= )|</?[a-z]{1,6}>|\([a-z ]{1,20}\)){1,80}+"
)

SEPARATOR = Regex(
    rf"(?:(?<=[a-zA-Z])[\w.-]{{1,{LONGEST_NAME}}}+)?+(?P<name_end>)(?: \d\b)?"
    rf"(?P<closed>{QUOTE}?+(?:\]|\*\*?+|\}}\}})?+)(?:"
    rf"(?P<field>{_VALUE_FIELD})"
    rf"|(?P<equals>(?:: \w{{1,12}} |{_GAP})(?:=>|[:?]?=(?!=)|%3[Dd]|＝))"
    rf"|(?P<colon>{_GAP}(?::(?!:)|：|%3[Aa])(?:\*\*?(?= )|</[a-z]{{1,6}}>)?{_YAML_LEAD})"
    rf"|(?P<tag>{_ATTRIBUTES}>\s{{0,80}}+(?:<!\[CDATA\[|(?=[^<]{{1,4096}}+</)))"
    rf"|(?P<comma>, ?(?={QUOTE}))"
    rf"|(?P<mention>\((?={QUOTE})|{_LINKING_WORDS})"
    r"|(?P<below>\n{1,2}(?=\S{1,256}+(?!.)))"
    rf"|(?P<gap>{_DECORATION}|(?<![ -~]))"
    rf"){_GAP}",
    example='password": ',
)
"""The rest of a name after its noun, and all that stands between the name and its value."""

FAILED_TO = Regex(
    r"(?i)(?:(?:ed|able|ure) to|not|n't|error|while|failed)"
    r"(?: (?!with|using|[a-z]*ed )[a-z]{1,20}+){1,3} $",
    example="Failed to reset the ",
)
"""The start of a sentence that goes on, after its colon, with the cause of a failure."""


class Name(NamedTuple):
    text: str
    lead: str
    """Some of the text before the name."""
    before: str
    """The word before the name, if only a space stands between them."""

    @classmethod
    def around(cls, noun: int, separator: Match) -> Self:
        head = separator.string[max(noun - LONGEST_NAME, 0) : noun]
        lead = head.rstrip(_NAME_CHARACTERS)
        text = head[len(lead) :] + separator.string[noun : separator.start("name_end")]
        return cls(text, lead, _word_before(lead))

    @property
    def strength(self) -> Strength:
        if self.text.endswith(".") or "arn:" in self.lead.rpartition(" ")[2]:
            return Strength.NONE  # The name ends a sentence, or is part of an AWS address.
        strength = strength_of(self.text, self.before if self.text.isalpha() else "")
        if strength is Strength.WEAK and (self.lead.endswith(("?", "&")) or self.text.isupper()):
            return Strength.POSSIBLE  # In a URL or the environment, `key` and `sig` grant access.
        return strength


def tie_of(name: Name, separator: Match) -> Tie | None:
    if separator["field"] or separator["equals"]:
        return Tie.ASSIGNMENT
    if separator["tag"]:
        return Tie.ASSIGNMENT if "<" in name.lead.rpartition(">")[2] else None
    if separator["colon"]:
        return _tie_of_a_colon(name, separator)
    if separator["below"]:  # A heading or a table's cell has its value alone on the next line.
        return Tie.MENTION if name.lead[-1:] in ("", "\n") else None
    gap = separator["gap"] or ""
    if name.text.startswith("-") and (separator["comma"] or gap.isspace()):
        return Tie.LABEL
    is_column = gap.endswith(("\t", "  "))
    return Tie.CLAUSE if gap.isspace() and (is_column or _is_setting(name)) else Tie.MENTION


def _is_setting(name: Name) -> bool:
    """Whether a name stands as in a configuration file, where only a space precedes the value."""
    text, margin = name.text, name.lead.rpartition("\n")[2]
    if text.isupper():
        return "_" in text  # DB_PASSWORD
    if not text.islower():
        return False
    if text in NOUNS:  # A sentence can start with `password`, but is seldom indented.
        return margin.isspace()
    return text.isalpha() or not margin.strip()  # `requirepass` anywhere, `auth_pass` at the start


def _tie_of_a_colon(name: Name, separator: Match) -> Tie:
    """A colon follows a key in YAML or JSON, but also a logger's name or half of a sentence."""
    text, lead, before = name
    if text == "PASS" or (separator["next_line"] or "").startswith("\n"):
        return Tie.MENTION  # A test has passed, or a block or a prompt ends the line.
    if separator["closed"].strip("*]}"):  # The name is quoted.
        return Tie.CLAUSE if before or _word_before(lead[:-1]) else Tie.ASSIGNMENT
    is_one_word = text.isalpha() and (text[1:].islower() or text.isupper())
    if is_one_word and (before or lead[-1:].isalpha()):
        return Tie.MENTION if FAILED_TO.search(lead) else Tie.CLAUSE
    is_exception = not FAILURE_WORDS.isdisjoint(words_of(text))  # `InvalidToken: …`
    is_logger = name.strength <= Strength.LIKELY and not {"_", "-"} & set(text)  # `app.auth: …`
    return Tie.CLAUSE if is_exception or is_logger else Tie.LABEL


def _word_before(lead: str) -> str:
    return lead[len(lead[:-1].rstrip(ascii_letters)) : -1] if lead.endswith(" ") else ""
