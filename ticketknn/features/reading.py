"""What a text says, read in the same way for a ticket and for a query."""

import unicodedata
from collections.abc import Iterator
from functools import cached_property, lru_cache
from itertools import chain

from ticketknn.text.alerts import read_alerts
from ticketknn.text.failures import reads_like_failure
from ticketknn.text.frames import is_frame
from ticketknn.text.levels import severity
from ticketknn.text.margins import split_margin
from ticketknn.text.masks import mask
from ticketknn.text.reader import read_line
from ticketknn.text.regex import Regex
from ticketknn.text.traces import Trace, find_traces
from ticketknn.text.words import find_values, split_words, without_placeholders

MOST_CHARACTERS = 1_000_000
LONGEST_CACHED_LINE = 500
PASSAGE_WORDS = 130
"""The embedding sees about this many words. The word blocks see all."""

MARKUP = Regex(
    r"\{(?:code|noformat|html|quote|panel|color)[^}\n]{0,80}+\}|```\w{0,20}|h(?<![^\n]h)\d\. "
    r"|</?(?:div|p|pre|code|br|li|ul|ol|a|b|i|strong|em|span|h\d|blockquote|img)"
    r"(?: [^<>\n]{0,400}+)?/?>",
    example="{code:java}",
)
QUOTED = Regex(r"`([^`\n]{12,1000}+)`", example="`connection refused`")
CODE_STARTS = ("}", "]", ")", "<", "//", "/*")
CODE_ENDS = (";", "{", "}")
ASSIGNMENT = Regex(r" = (?<=\w = )\S|:(?<=\w:) ?\S{1,80}+,$", example="total = f(items)")
LINK_OR_RULE = Regex(r"https?://\S+|\.[.-]+|-[.-]+", example="-->")
SIGNS_TO_SPACES = dict.fromkeys(map(ord, '!"#$%&()*+/:;<=>?@[\\]^`{|}~'), " ")
TYPOGRAPHY = str.maketrans("‘’“”–—", "''\"\"--")
EDGES = " .。!,;:`'\"*>-"


class TextLine:
    """One line, without its header. What few callers ask for is worked out when they do."""

    def __init__(self, raw: str) -> None:
        _, line = split_margin(read_line(raw))  # A log's events have lost their "npm ERR!" too.
        self.message = line.message
        self.level = line.level
        self.service = line.service
        self.status = line.status
        self.pattern = mask(line.message)
        self.words, self.pairs = split_words(self.pattern)
        self.key = _key(self.pattern) if self.words else ""
        """Equal for two lines that are the same error, and empty if it has no words."""

    @cached_property
    def values(self) -> list[str]:
        return find_values(self.message)

    @cached_property
    def is_frame(self) -> bool:
        return is_frame(self.message)

    @cached_property
    def is_error(self) -> bool:
        is_serious = severity(self.level) >= severity("warn") or (self.status or 0) >= 400
        return (is_serious or reads_like_failure(self.message)) and not self.is_frame


class Reading:
    """A title and the text below it. Both have been cleaned and redacted."""

    def __init__(self, title: str, text: str) -> None:
        self.title = title
        self.text = text

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Reading) and (self.title, self.text) == (other.title, other.text)

    def __hash__(self) -> int:
        return hash((self.title, self.text))

    @cached_property
    def lines(self) -> list[TextLine]:
        """The lines that are not blank. The first is the headline."""
        return list(map(read_text_line, self._raw_lines()))

    def lines_of_part(self, text: str) -> list[TextLine]:
        """The lines of the title and a part of the text, which need not be read a second time."""
        known = dict(zip(self._raw_lines(), self.lines, strict=True))
        return [known.get(x) or read_text_line(x) for x in Reading(self.title, text)._raw_lines()]

    @cached_property
    def traces(self) -> list[Trace]:
        return find_traces(self._plain)

    @cached_property
    def condensed(self) -> list[TextLine]:
        """The first trace: its outer exception, its root cause and the root's top frames."""
        return [read_text_line(x) for trace in self.traces[:1] for x in trace.text.split("\n")]

    @cached_property
    def headlines(self) -> list[TextLine]:
        """The first line, and a trace's root cause, which may lie hundreds of frames below."""
        return self.lines[:1] + [read_text_line(trace.root) for trace in self.traces[:1]]

    @cached_property
    def error_lines(self) -> list[TextLine]:
        return self.condensed + [line for line in self.lines if line.is_error]

    @property
    def service(self) -> str | None:
        return next((x.service for x in self._telling_lines() if x.service), None)

    @property
    def status(self) -> int | None:
        return next((x.status for x in self._telling_lines() if x.status), None)

    def quoted_lines(self) -> Iterator[TextLine]:
        """The lines that stand in backquotes inside longer ones."""
        return (read_text_line(found[1]) for found in QUOTED.finditer(self._plain))

    def inner_lines(self) -> Iterator[TextLine]:
        """Errors that stand inside a longer line: in backquotes, or in a record's stack."""
        yield from self.quoted_lines()
        for trace in self.traces:
            yield from map(read_text_line, (trace.outer, trace.root))

    def passage(self) -> str:
        """What is embedded: the headline, a condensed trace and the prose, without variables."""
        words: list[str] = []
        seen = set()
        leading = [*self.lines[:1], *self.condensed]
        for place, line in enumerate(leading + self.lines[1:]):
            if len(words) >= PASSAGE_WORDS:
                break
            if line.key not in seen and (place < len(leading) or _is_prose(line)):
                seen.add(line.key)
                words += _prose_words(line.pattern[:2000])
        return " ".join(words[:PASSAGE_WORDS])

    def _raw_lines(self) -> list[str]:
        return [line for raw in self._plain.split("\n") if (line := raw.strip().lstrip("> "))]

    def _telling_lines(self) -> Iterator[TextLine]:
        """The lines that may give the whole text their service or status."""
        errors = (line for line in self.lines if (line.service or line.status) and line.is_error)
        return chain(self.lines[:1], self.condensed, errors)

    @cached_property
    def _plain(self) -> str:
        whole = f"{self.title}\n{self.text}"
        if len(whole) > MOST_CHARACTERS:
            whole = f"{whole[: MOST_CHARACTERS // 2]}\n{whole[-MOST_CHARACTERS // 2 :]}"
        plain = MARKUP.sub(" ", whole)
        if plain != whole and "&" in plain:
            import html

            plain = html.unescape(plain)
        # A ticket that an alert opened starts with that alert as a query would state it.
        return "\n".join((*(alert.text for alert in read_alerts(plain)[:1]), plain))


def read_text_line(raw: str) -> TextLine:
    """Read a line. Short ones are cached, as templates and stack frames come again and again."""
    return _read_cached(raw) if len(raw) <= LONGEST_CACHED_LINE else TextLine(raw)


def _is_prose(line: TextLine) -> bool:
    """Whether a line is worth embedding: it is an error, or else neither code nor a frame."""
    text = line.message
    is_code = text.startswith(CODE_STARTS) or text.endswith(CODE_ENDS) or ASSIGNMENT.search(text)
    return line.is_error if is_code else not line.is_frame


def _prose_words(pattern: str) -> list[str]:
    return LINK_OR_RULE.sub(" ", without_placeholders(pattern)).translate(SIGNS_TO_SPACES).split()


def _key(pattern: str) -> str:
    if not pattern.isascii():  # Undo what a word processor or a Chinese keyboard does to an error.
        pattern = unicodedata.normalize("NFKC", pattern).translate(TYPOGRAPHY)
    return pattern.removeprefix("<id> ").strip(EDGES).casefold()


_read_cached = lru_cache(maxsize=1 << 13)(TextLine)
