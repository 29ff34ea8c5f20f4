"""What part a line can play in an event, judged by its layout and by its words."""

from functools import cached_property, lru_cache

from ticketknn.logs.events import status_level
from ticketknn.text.chatter import EXCERPT, is_advice, is_closing
from ticketknn.text.failures import FAILED_TEST, reports_failure, states_failure
from ticketknn.text.levels import severity
from ticketknn.text.line import Line
from ticketknn.text.margins import split_margin
from ticketknn.text.regex import Regex
from ticketknn.text.traces import EXCEPTION, continues_trace

LONGEST_MESSAGE = 2000
LONGEST_HELD = 1 << 14
"""A message is redacted this far before it is cut, so that the cut exposes no half of a secret."""
LONGEST_HEADING = 80
RECENT_LINES = 2048
"""How many lines are remembered with what was found out about them."""

REMARK = Regex(
    r"(?i:(?:= )?(?:note|help|hint|reason|details?|message|error message|what\(\)|symbol|location"
    r"|expected|actual|got|received|left|right|because|原因|详情) {0,12}[:：])|\*\* |> |╰─> ",
    example="what():  std::bad_alloc",
)
"""The start of a line that explains the line before it."""
ITEM = Regex(r"[*•-] |(?P<number>\d{1,4}\))(?: |$)", example="1) totals add up")
NUMBERED = Regex(r"\d{1,7}: ", example="7: region = var.region")
LEADS_ON = Regex(r"^$|[:：]$| ==$|^=\w{1,12} REPORT=", example="Failures:")
TEST_CASE = Regex(r"test\w{0,200}+ \([\w.]{1,300}+\)", example="test_total (tests.CartTest)")
CLOCK = Regex(r"\d\d:\d\d:\d\d", example="03:04:05")
RESTATEMENT = Regex(
    r"Could not read from remote repository|No matching distribution found for "  # git, pip
    r"|An error occurred while installing \S{1,200} \(|(?:\*{3} )?extconf(?:\.rb)? failed"
    r"|Could not create Makefile ",  # bundler
    example="No matching distribution found for cart==2",
)
"""What a tool says after it has given the cause, whichever that was."""
RULE = Regex(r"([=_-])\1{2,200}+ .{1,300} \1{3}", example="=== short test summary ===")
WORD_WITH_DIGIT = Regex(r"(?<![A-Za-z])[A-Za-z]*+\d[A-Za-z\d]*+", example="E0308")


def outline_of(text: str) -> str:
    """The text with a 1 for each word that has a digit."""
    return WORD_WITH_DIGIT.sub("1", text)


class Part:
    """A line, with what has been found out about it. Nothing is worked out before it is needed."""

    def __init__(self, line: Line) -> None:
        self.opens_box = line.written.startswith("╷")
        self.margin, self.line = split_margin(line)
        self.text = self.line.message[:LONGEST_MESSAGE]

    @property
    def is_logged(self) -> bool:
        """Whether a logger wrote it, as a record or with a time. If not, a tool printed it.

        A time that CI puts before every line does not count.
        """
        line = self.line
        if not (line.headed and line.written and line.stamp):
            return line.headed and not line.written
        return bool(line.service or line.stamp in line.written or CLOCK.search(self.header))

    @property
    def is_journalled(self) -> bool:
        """Whether syslog or a journal gave it a time and a name. Such lines seldom run on."""
        return bool(self.line.stamp and self.line.service)

    @cached_property
    def header(self) -> str:
        """The header or the label before the message, with the spaces after it."""
        return self.line.written[: max(self.line.written.rfind(self.text), 0)]

    @cached_property
    def depth(self) -> int:
        """How far the line is indented, after its header if it has one."""
        header = self.header.expandtabs(4)
        if self.line.headed:
            return max(len(header) - len(header.rstrip()) - 1, 0)
        return len(header) - len(header.lstrip())

    @cached_property
    def is_loud(self) -> bool:
        return severity(self.line.level) >= severity("warn")

    @cached_property
    def is_failure(self) -> bool:
        """Whether its level, or else its words, say that something failed."""
        if self.is_loud or self.succeeded:
            return self.is_loud
        if self.line.level or self.line.default_level:
            return states_failure(self.text) and not self.is_closing
        return reports_failure(self.text) or self.is_exception

    @property
    def succeeded(self) -> bool:
        """Whether it tells of a request that went well, as "GET /errors 200" does."""
        return bool(self.line.status) and not status_level(self.line.status)

    @cached_property
    def is_exception(self) -> bool:
        return bool(EXCEPTION.match(self.text))

    @cached_property
    def is_in_trace(self) -> bool:
        return continues_trace(self.text)

    @cached_property
    def is_test(self) -> bool:
        """Whether it heads the report of one test: by a mark of failure, or by a number."""
        item = ITEM.match(self.text)
        is_case = self.is_loud and TEST_CASE.match(self.text)
        return bool(FAILED_TEST.match(self.text) or (item and item["number"]) or is_case)

    @property
    def is_item(self) -> bool:
        return bool(ITEM.match(self.text))

    @property
    def is_numbered(self) -> bool:
        """Whether it starts as a line of quoted code or a link in a chain of causes does."""
        return bool(NUMBERED.match(self.text))

    @property
    def is_rule(self) -> bool:
        return bool(RULE.match(self.text))

    @property
    def is_summary(self) -> bool:
        """Whether it heads a test runner's list of the failures that it has reported already."""
        return self.text == "Results:" or ("summary" in self.text and self.is_rule)

    @property
    def is_remark(self) -> bool:
        return bool(REMARK.match(self.text))

    @property
    def is_restatement(self) -> bool:
        return bool(RESTATEMENT.match(self.text))

    @property
    def is_note(self) -> bool:
        """Whether a compiler or a tool has labelled it as a note on the failure before it."""
        return self.header.rstrip().endswith(("note:", "hint:"))

    @cached_property
    def is_closing(self) -> bool:
        return is_closing(self.text)

    @cached_property
    def is_empty(self) -> bool:
        """Whether it says nothing about any failure: it is a rule, advice or quoted source code."""
        has_words = any(map(str.isalnum, self.text))
        return not has_words or is_advice(self.text) or bool(EXCERPT.match(self.text))

    @property
    def is_sure(self) -> bool:
        """Whether it is marked as an error, and does not merely read like one."""
        is_labelled = severity(self.line.level) > severity("warn") or "error:" in self.text.lower()
        return is_labelled or self.is_test or self.is_exception or self.is_remark

    @property
    def unit(self) -> str:
        """The unit of systemd that the line is about, if any."""
        unit, is_named, _ = self.text.partition(".service: ")
        return outline_of(unit) if is_named else ""

    @property
    def leads_on(self) -> bool:
        """Whether it leaves its point to the next line: it is empty, or ends in a colon."""
        return bool(LEADS_ON.search(self.text[-LONGEST_HEADING:]))


_remembered_part = lru_cache(maxsize=RECENT_LINES)(Part)


def part_of(line: Line) -> Part:
    """The frames of a trace come again and again, so recent short lines are judged only once."""
    is_short = len(line.message) + len(line.written) + len(line.detail) < LONGEST_MESSAGE
    return _remembered_part(line) if is_short else Part(line)
