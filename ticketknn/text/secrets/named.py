"""Find the secrets that follow a name, by judging the name, the separator and the value."""

from ticketknn.text.regex import Match, Regex
from ticketknn.text.secrets.looks import SENTENCE_WORDS, SHORTEST_PASSWORD, Look, look_of
from ticketknn.text.secrets.naming import FOREIGN_NOUNS, NOUNS, Strength
from ticketknn.text.secrets.separators import QUOTE, SEPARATOR, Name, Tie, tie_of
from ticketknn.text.secrets.spans import Span
from ticketknn.text.sieve import Sieve

LEAST_LOOKS: dict[tuple[Strength, Tie], tuple[Look, Look | None]] = {
    (Strength.STRONG, Tie.ASSIGNMENT): (Look.DIAGNOSIS, Look.WORD),
    (Strength.STRONG, Tie.LABEL): (Look.WORD, Look.WORD),
    (Strength.STRONG, Tie.CLAUSE): (Look.WORD, Look.DIGEST),
    (Strength.STRONG, Tie.MENTION): (Look.MIXED, Look.DIGEST),
    (Strength.PLAIN, Tie.ASSIGNMENT): (Look.WORD, Look.MIXED),
    (Strength.PLAIN, Tie.LABEL): (Look.WORD, Look.MIXED),
    (Strength.PLAIN, Tie.CLAUSE): (Look.MIXED, Look.DIGEST),
    (Strength.PLAIN, Tie.MENTION): (Look.DIGEST, Look.RANDOM),
    (Strength.LIKELY, Tie.ASSIGNMENT): (Look.MIXED, Look.DIGEST),
    (Strength.LIKELY, Tie.LABEL): (Look.MIXED, Look.DIGEST),
    (Strength.LIKELY, Tie.CLAUSE): (Look.DIGEST, Look.RANDOM),
    (Strength.LIKELY, Tie.MENTION): (Look.RANDOM, None),
    (Strength.POSSIBLE, Tie.ASSIGNMENT): (Look.DIGEST, Look.DIGEST),
    (Strength.POSSIBLE, Tie.LABEL): (Look.DIGEST, Look.DIGEST),
    (Strength.POSSIBLE, Tie.CLAUSE): (Look.RANDOM, Look.RANDOM),
    (Strength.POSSIBLE, Tie.MENTION): (Look.RANDOM, None),
    (Strength.WEAK, Tie.ASSIGNMENT): (Look.RANDOM, Look.RANDOM),
    (Strength.WEAK, Tie.LABEL): (Look.RANDOM, Look.RANDOM),
    (Strength.WEAK, Tie.CLAUSE): (Look.RANDOM, None),
    (Strength.WEAK, Tie.MENTION): (Look.RANDOM, None),
}
"""For a name and a tie: the least look that is redacted in doubt, and the least that is sure."""

JUDGED_LENGTH = 256
"""A value is judged by this much of it, so that a line full of names is read in linear time."""

VALUE = Regex(
    rf"(?:(?:\[ ?|[bruN]|Some\()?(?P<quote>\"\"\"|{QUOTE})"
    r"(?P<quoted>(?:(?!(?P=quote)|[”’])(?:\\.|[^\n]))*+)"
    r"|[{\[](?P<bracketed>[^{}\[\]\s\"':]++)[}\]](?![\w!@#$%^*+=])"
    r"""|(?P<bare>(?![=:])(?:(?!</|\]\]>|%2[26]|\\++["']|\\n)"""
    r"""(?:[^\s"'`&,;]|[&,;](?![\w.-]{1,40}[=:]|[\s"']|$)|["'](?=[\w!@#$%]++(?:\s|$))))++))""",
    example='"FAKE pw"',
)
FALSE_FIELDS = Regex(
    r"""(?:[&,;](?!(?i:[a-z][a-z_.-]{2,40}+\d?|id|db|ip)[=:])[^\s"'`&,;]++)++""", example="&c=d"
)
"""The rest of a password that reads like further fields, whose names are no words."""
NEXT_FIELD = Regex(r"""&[^\s"'`&,;]++""", example="&user=d")
OPENS_A_FIELD = tuple("?&,;({[")
NEXT_NAME = Regex(r"-[A-Za-z]$|--?[a-z-]++(?:=|$)|\(?[A-Za-z_:.-]{3,40}+=", example="--verbose")
"""The next option or pair, which stands where a value was left out."""
NEXT_WORD = Regex(r"[ ,] ?([A-Za-z]{1,40}+)(?![\w.-]{0,40}+[=:])", example=" mismatch")
SENTENCE = Regex(r"[A-Z][a-z]++(?: [a-z]++){2}(?![\w=:])", example="Checking directory structure")
TRAILING = Regex(r"[)\]}>|]{1,8}+[.:]?$", example=").")
ANY_NOUN = f"(?i:{'|'.join(NOUNS)})(?:[^a-z]|$)|(?i:{'|'.join(FOREIGN_NOUNS)})"
"""A text without this names no secret. In English, the noun has to end a word."""
_NOUNS = Sieve((f"(?i){noun}", noun) for noun in NOUNS)


def find_named(text: str) -> list[Span]:
    # The dotted capital I is the one letter whose lower case is longer, and would shift offsets.
    lowered = text.replace("İ", "I").lower()
    places = [place for noun in _NOUNS(text) for place in _places(noun, lowered)]
    spans = []
    done = 0
    for start, end in sorted(places):
        if start >= done and (separator := SEPARATOR.match(text, end)):
            done = separator.start("name_end")
            if span := _judge(text, start, separator):
                spans.append(span)
                done = span.end
    return spans


def _places(noun: str, lowered: str) -> list[tuple[int, int]]:
    places = []
    start = lowered.find(noun)
    while start >= 0:
        places.append((start, start + len(noun)))
        start = lowered.find(noun, start + len(noun))
    return places


def _judge(text: str, noun: int, separator: Match) -> Span | None:
    """The span of the value after a separator, if it is to be redacted."""
    name = Name.around(noun, separator)
    strength = name.strength
    tie = tie_of(name, separator) if strength else None
    if tie is None:
        return None
    value = VALUE.match(text, separator.end(), separator.end() + JUDGED_LENGTH)
    if value is None:
        return None
    look = _look_in_place(value, strength, tie, separator)
    doubted, sure = LEAST_LOOKS[strength, tie]
    if look < doubted:
        return None
    start, end = _value_span(value)
    if end >= value.endpos - 1:  # The value goes on beyond what was judged.
        start, end = _value_span(VALUE.match(text, separator.end()) or value)
    if value["bare"] and strength is Strength.STRONG and not name.lead.endswith(OPENS_A_FIELD):
        end = _end_of_password(text, start, end)
    may_be_prose = look is Look.WORD and tie is Tie.LABEL and NEXT_WORD.match(text, end)
    return Span(start, end, sure is not None and look >= sure and not may_be_prose)


def _end_of_password(text: str, start: int, end: int) -> int:
    """Where an unquoted password ends, if no field precedes it to show that `&` parts fields.

    What follows is taken for a field only if it has a word for a name, and if what precedes it is
    long enough to be a whole password.
    """
    while end - start < SHORTEST_PASSWORD and (field := NEXT_FIELD.match(text, end)):
        end = field.end()
    tail = FALSE_FIELDS.match(text, end)
    return tail.end() if tail else end


def _look_in_place(value: Match, strength: Strength, tie: Tie, separator: Match) -> Look:
    """The value's own look, corrected by its quotes and by the word that follows it."""
    start, end = _value_span(value)
    word = value.string[start:end]
    look = look_of(word)
    if value["quote"]:
        is_set_apart = strength is Strength.STRONG and not separator["comma"]
        return Look.MIXED if look is Look.WORD and is_set_apart and word.isalnum() else look
    if tie is Tie.ASSIGNMENT:
        return look
    if look < Look.DIGEST and NEXT_NAME.match(word):
        return Look.NOTHING
    if look is Look.WORD and not any(map(str.isdigit, word)):
        if SENTENCE.match(value.string, start):
            return Look.DIAGNOSIS
        following = NEXT_WORD.match(value.string, end)
        words = {word.lower(), following[1].lower()} if following else {word.lower()}
        if (following and tie is Tie.CLAUSE) or not SENTENCE_WORDS.isdisjoint(words):
            return Look.DIAGNOSIS
    return look


def _value_span(value: Match) -> tuple[int, int]:
    """Where a value is, without its quotes, and without the punctuation of the text around it."""
    start, end = value.span(value.lastgroup or 0)
    if value.lastgroup != "bare":
        return start, end
    word = value["bare"]
    if not word.isascii() and word[0] < "\u2e80":  # Chinese goes on after a value with no space.
        word = word[: next((n for n, letter in enumerate(word) if letter >= "\u2e80"), None)]
    if not any(opening in word for opening in "([{<"):
        word = TRAILING.sub("", word) or word
    return start, start + len(word)
