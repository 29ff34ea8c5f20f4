"""Split a comment into sentences, and tell its steps, commands and pasted lines from its prose.

Importers take the fences off a block of code, and many people never type them. So each line is
known by its own form, and a fence is passed over.
"""

from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import NamedTuple

from ticketknn.text.regex import Regex

STEP, LOG, UNFILLED = "<step>", "<log>", "<unfilled>"

LINE = Regex(r"\S(?:[^\n]*\S)?", example="One line, without the spaces around it.")
SKIPPED_LINE = Regex(r"\A(?:>.*|```\w*|\{(?:code|noformat)[^}]*\})", example="{code:java}")
STEP_MARK = Regex(
    r"\A(?:(?:[-*#•]|\w\d?[.)]|[Ss]tep \d\W?) ++|\d\d?、|[(（]\d[)）]|[①-⑳] *+)", example="2. "
)
_LABEL = r"[^:：.!?。]{1,24}+(?::(?!\S)|：)"
BARE_LABEL = Regex(rf"\A{_LABEL}\Z", example="Workaround:")
_UNTIL_STOP = r"\S(?:[^.!?。！？]++|[.!?](?=\S))*+[.!?。！？]?"
SENTENCE = Regex(rf"\A{_LABEL}|{_UNTIL_STOP}", example="Raised it to 1.5 GB.")

_LEVEL = r"[\d\[][ -`]{0,40}\b(?:INFO|WARN|ERROR|DEBUG|FATAL)"  # no lower case before it
_SYSLOG = r".{15,60}\[\d+\]: "
_FRAME = r'at [\w.$]++\(|File "'
_NOTHING = r"(?i:n/a|none|unknown|pending|tbd|todo)|-|暂?无|待.{1,2}"
_PLACEHOLDER = rf"[<\[(（][^\d>\])）]*+.|{_NOTHING}"
_PROMPT = r"(?:\$|\[?\w++@[^$#]{1,60}[$#]|[\w:\\]{2,20}+(?:>|=#)) "
_OPTION_OR_PATH = r"[a-z.][\w./-]*+(?: [\w./:=-]++){0,4} (?:--?[A-Za-z]|~?/\w|&&|\| )"
_WELL_KNOWN = r"(?:sudo|[a-z]+ctl|git|docker|helm|npm|pip|[A-Z][a-z]++-[A-Z][a-z]\w++) "
_SQL = r"[A-Z]{4,}+ .*;"
FORMS = {
    LOG: Regex(rf"\A(?:{_LEVEL}|{_SYSLOG}|{_FRAME})", example="12:00:01 ERROR"),
    UNFILLED: Regex(rf"\A{_LABEL} *+(?:{_PLACEHOLDER})\.?\Z", example="Workaround: none"),
    "<command>": Regex(rf"\A(?:{_PROMPT}|{_OPTION_OR_PATH}|{_WELL_KNOWN}|{_SQL})", example="rm -r"),
    "<added>": Regex(r"\A\+(?!1)", example="+  retries: 3"),
    "<setting>": Regex(r"\A[a-z][\w.-]*+(?: ?= ?|: )\S++\Z", example="pool.size = 20"),
}
"""The forms of a line that is not prose. The first one that fits is taken."""

# These two are numbers of characters.
READ_AT_START = 1200
READ_AT_END = 600


class Sentence(NamedTuple):
    """A sentence of prose, a label such as "Workaround:", or a whole line of any other form."""

    start: int
    end: int
    words: str
    """Its text without the number or bullet of a step, and without backticks around a command."""
    forms: tuple[str, ...] = ()
    """Whether it is a step, and which of `FORMS` it has. Prose has none."""
    continues: bool = False
    """It belongs with the sentence before it, as the lines of a list do with their heading."""


def split_sentences(text: str) -> list[Sentence]:
    """Return the sentences of a comment, without fences and lines that quote another message."""
    sentences: list[Sentence] = []
    for line in LINE.finditer(text):
        if not _is_read(text, *line.span()) or SKIPPED_LINE.fullmatch(line[0]):
            continue
        for sentence in _split_line(line[0], line.start()):
            if _is_read(text, sentence.start, sentence.end):
                continues = bool(sentences) and _continues(sentences[-1], sentence, line.start())
                sentences.append(sentence._replace(continues=continues))
    while sentences and BARE_LABEL.match(sentences[-1].words):  # a template's empty fields
        sentences.pop()
    return sentences


def find_headings(sentences: Iterable[Sentence]) -> Iterator[Sentence]:
    """Yield each sentence of prose that introduces what follows it."""
    for sentence, following in pairwise(sentences):
        if following.continues and not (sentence.continues or sentence.forms):
            yield sentence


def _is_read(text: str, start: int, end: int) -> bool:
    """The middle of a very long text is left out, since it is nearly always a pasted log."""
    return start < READ_AT_START or end > len(text) - READ_AT_END


def _split_line(line: str, start: int) -> Iterator[Sentence]:
    step = STEP_MARK.match(line)
    words = line[step.end() if step else 0 :].strip("`")
    form = next((name for name, regex in FORMS.items() if regex.match(words)), None)
    if forms := tuple(filter(None, (step and STEP, form))):
        yield Sentence(start, start + len(line), words, forms)
    else:
        for found in SENTENCE.finditer(line):
            yield Sentence(start + found.start(), start + found.end(), found[0])


def _continues(previous: Sentence, sentence: Sentence, line_start: int) -> bool:
    if sentence.forms or previous.words.endswith((":", "：")):
        return True
    # Within a block, a line in lower case is probably a command of no known form.
    return previous.continues and sentence.start == line_start and sentence.words[0].islower()
