"""Find what a log's messages start with: ids, loggers' names, and levels in unknown words."""

import re
from collections import Counter
from collections.abc import Sequence

from ticketknn.logs.prefixes import AGREEMENT, signs_in
from ticketknn.text.codes import METHODS, find_status
from ticketknn.text.failures import reads_like_failure
from ticketknn.text.line import Line
from ticketknn.text.regex import Regex
from ticketknn.text.secrets import names_secret

FEWEST_LINES = 20
MOST_TAGS = 6
USUAL_SHARE = 0.1
"""A word that this share of lines have in their level's place is taken to be routine."""

_TAG = (  # first what a tag is not, then one in brackets or a word with a digit or a mark
    r"(?![/{\"'<]|\S{0,300}(?:://|Error|Exception|Warning)|\S{1,200}:\d{2,5}:? "
    r"|[45]\d\d |\[?[A-Z][A-Z_-]{0,60}+\d{0,6}+[\]: ]|(?:status|code|err|msg)\w{0,9}=)"
    r"(?:\[[^\[\]]{1,200}+\]\S{0,9}+|(?=[A-Za-z]{0,80}+[!-@\[-`{-~](?<![:,.;](?= )))[!-~]{1,200}+)"
)
_GAP = r" ++(?:[-:|] ++)?(?=\S)"
TAG = Regex(f"({_TAG}){_GAP}", example="req-7f3a lease lost")
"""A logger's name or an id before a message, but not a code, an exception or an address."""
LAST_NAME = Regex(r"(?<![\w.-])([\w.-]{1,200}+)[^\w]{0,80}+$", example="db.password: ")
JOINT = Regex(r"[._]", example="payment.failed")
LABEL = Regex(r"[\s\d\[\]()<:|,-]{1,40}+([^\x00-@\[-~]{3,20}+)[\s\]:|>]", example=" [17] VIRHE: ")
"""The first word after a time, if it is in capitals."""


def learn_tags(lines: Sequence[Line]) -> re.Pattern[str] | None:
    """An expression for the ids and names that nearly every message starts with."""
    messages = [line.message for line in lines if line.stamp and line.written]
    enough = max(AGREEMENT * len(messages), FEWEST_LINES)
    pieces = []
    for _ in range(MOST_TAGS):
        tags = list(filter(None, map(TAG.match, messages)))
        messages = [tag.string[tag.end() :] for tag in tags]
        words = {next(filter(str.isalpha, message.split()), "") for message in messages}
        if len(tags) < enough or len(words) < 3:
            break
        signs = Counter(sign for tag in tags for sign in signs_in(tag[1]))
        shared = (rf"(?=\S{{0,200}}?{sign})" for sign, n in sorted(signs.items()) if n >= enough)
        pieces.append(f"(?:{''.join(shared)}{_TAG}{_GAP}")
    return re.compile("".join(pieces) + ")?" * len(pieces), re.ASCII) if pieces else None


def without_tags(line: Line, tags: re.Pattern[str]) -> Line:
    """Tags stay if they say something: a failure, a status or the name of a secret."""
    if not (line.stamp and (found := tags.match(line.message)) and found.end()):
        return line
    rest = line.message[found.end() :]
    is_telling = reads_like_failure(JOINT.sub(" ", found[0])) or find_status(found[0])
    return (
        line if is_telling or ends_in_secrets_name(found[0], rest) else line._replace(message=rest)
    )


def ends_in_secrets_name(header: str, message: str) -> bool:
    """Whether taking off the header would hide that the message starts with a secret."""
    name = LAST_NAME.search(header[-80:])
    return bool(name and names_secret(name[1], message))


def learn_routine_labels(lines: Sequence[Line]) -> frozenset[str] | None:
    """The usual words in a level's place, if nearly every line has one there in capitals."""
    stamped = [line for line in lines if line.stamp and line.headed and line.written]
    counts = Counter(filter(None, map(label_of, stamped)))
    if not counts or counts.total() < max(AGREEMENT * len(stamped), 5) or counts.keys() & METHODS:
        return None
    usual = frozenset(word for word, n in counts.items() if n >= max(USUAL_SHARE * len(stamped), 2))
    return usual if sum(counts[word] for word in usual) > 0.75 * len(stamped) else None


def label_of(line: Line) -> str | None:
    """The word in capitals that stands in a level's place, right after the time."""
    start = line.written.find(line.stamp or "\n")
    label = LABEL.match(line.written, start + len(line.stamp or "")) if start >= 0 else None
    return label[1] if label and label[1].isupper() else None
