"""What is known of an event's lines so far, in a size that does not grow with them."""

from ticketknn.logs.parts import LONGEST_HELD, Part
from ticketknn.text.frames import GO_CALL
from ticketknn.text.levels import Level, severity
from ticketknn.text.regex import Regex
from ticketknn.text.traces import TRACEBACK, TraceReader, with_detail

MOST_NOTES = 24
LONGEST_SECTION = 300
"""How many lines a test's heading gathers that are not indented under it."""

CAUSE_HEADING = Regex(r"Caused by:$|\*\* Reason\b|what\(\): ", example="Caused by:")
CAUSE_MARK = Regex(
    r"(?P<number>\d{1,2}: )|> |what\(\): |\*\* (?:Reason ==? )?", example="1: disk full"
)
"""What stands before each link in a chain of causes."""
POINTER = Regex(r"\|[ |_-]{0,300}+\^[\^~]{0,300}+ (?=\w)", example="|     ^^^ expected `u32`")
"""What stands before a compiler's remark on the code that it quotes."""


class Body:
    """From this, `joining` decides whether a line belongs, and `telling` makes the text."""

    def __init__(self, first: Part) -> None:
        self.first = self.last = first
        self.lead = first
        """The first line that says something of its own, unlike a heading such as "Failures:"."""
        self.lines = 1
        self.notes: list[str] = []
        """The lines after the lead that may tell what went wrong."""
        self.cause = ""
        """The innermost cause, where causes are listed outside of a trace."""
        self.trace: TraceReader | None = None
        self.item: Part | None = None
        """The first failure in a list under the lead."""
        self.asides = 0
        """How many lines were taken in passing, although they say nothing about the event."""
        self.has_failed = False
        """Whether a line other than the lead has shown that this is a failure."""
        self.is_paused = False
        """Whether a blank line has come since the last line."""
        self.is_closed = False
        """Whether closing chatter has come since the lead."""
        self.in_summary = False
        """Whether a test runner has begun to list the failures that it reported before."""
        self.in_causes = False
        """Whether the lines are under a heading such as "Caused by:"."""
        self.in_key = _opens_key(first.line.message)
        """Whether a private key has begun and not ended."""
        if first.line.detail or first.is_in_trace or TRACEBACK in first.text:
            self._start_trace()

    @property
    def level(self) -> Level | None:
        return max(self.first.line.level, self.lead.line.level, key=severity)

    @property
    def is_failure(self) -> bool:
        return self.has_failed or self.lead.is_failure or bool(self.trace)

    @property
    def lacks_lead(self) -> bool:
        """Whether the lines so far are only chatter or decoration."""
        lead = self.lead
        return not (lead.is_logged or self.trace) and (lead.is_closing or lead.is_empty)

    @property
    def leads_on(self) -> bool:
        """Whether the last line left its point to the next."""
        return self.last.leads_on and (self.last is self.lead or not self.last.is_empty)

    @property
    def awaits_exception(self) -> bool:
        return bool(self.trace and (self.trace.awaits_exception or TRACEBACK in self.last.text))

    def is_subtest(self, part: Part) -> bool:
        """Whether the line names a failed test inside the file or suite that the lead names."""
        return self.lines == 1 and part.is_test and part.depth > self.lead.depth

    def is_verdict_on_lead(self, part: Part) -> bool:
        """Whether the line says that a test has failed, whose name and output came before it."""
        name = self.lead.text.rpartition(" ")[2]
        return (
            part.is_test and not self.is_failure and bool(self.notes) and name in part.text.split()
        )

    def in_section(self, part: Part) -> bool:
        """A test's report runs to the next rule if it is under one, or else to a blank line."""
        lead = self.lead
        if not lead.is_test or self.lines > LONGEST_SECTION or part.is_rule:
            return False
        return lead.is_rule or (lead.is_item and not self.is_paused and part.depth >= lead.depth)

    def add(self, part: Part) -> None:
        """Take a line that continues the event. It may become the lead, a note, or neither."""
        if self.lead.is_logged:
            self._note(part)
        elif part.is_summary or self.in_summary:
            self.is_closed = self.in_summary = True
            self.asides += not (part.is_failure or part.is_empty)
        elif part.is_closing:
            self.is_closed |= not (part.leads_on or part.is_exception or part.margin == "E")
        elif (self.lacks_lead and not part.is_empty) or self.is_subtest(part):
            self.has_failed, self.lead, self.is_closed = self.is_failure, part, False
        elif self.is_verdict_on_lead(part):
            self.lead = part
        elif not self.is_closed or part.is_remark or part.margin:
            self._note(part)
        self._add_to_trace(part)
        self.lines += 1
        self.in_key = _opens_key(part.line.message) or (self.in_key and "-----END" not in part.text)
        self.last, self.is_paused = part, False

    def _note(self, part: Part) -> None:
        """Hold on to a line if it may tell what went wrong. Nothing after a trace's frames does."""
        if part.is_logged or (self.trace and self.trace.in_frames):
            return
        if not (text := self._point_of(part)):
            return
        if part.is_item and part.is_failure:
            self.item = self.item or part
        self.has_failed |= self.lead.is_test and part.is_failure
        is_marked = part.is_remark or part.margin or text == self.cause or POINTER.match(part.text)
        is_below = part.depth > self.lead.depth and not self.lead.is_logged
        is_led_to = self.leads_on or self.last.is_numbered
        starts_section = self.in_section(part) and len(self.notes) < 2
        if not (part.is_failure or is_marked or is_below or is_led_to or starts_section):
            self.asides += not self.in_section(part)
        elif len(self.notes) < MOST_NOTES or (part.is_failure and part.margin):
            self.notes[MOST_NOTES:] = [text]

    def _point_of(self, part: Part) -> str:
        """What a line says, without the marks before it. A cause is also kept as the cause."""
        text = part.line.message[:LONGEST_HELD]
        if pointer := POINTER.match(text):
            return text[pointer.end() :]
        if part.margin == "E" and not (self.cause or part.is_empty):
            self.cause = text
        self.in_causes |= bool(CAUSE_HEADING.match(text))
        if self.in_causes and part.leads_on:
            return ""
        if self.in_causes or (text.startswith("> ") and part.is_failure and not part.is_empty):
            mark = CAUSE_MARK.match(text)
            self.cause = text[mark.end() :].strip() if mark else text
            self.in_causes &= bool(mark and mark["number"])
            return self.cause
        is_frame = part.is_in_trace or TRACEBACK in text or (self.trace and GO_CALL.match(text))
        return "" if is_frame or part.is_empty or part.is_numbered else text

    def _add_to_trace(self, part: Part) -> None:
        is_exception = part.is_exception or (part.line.level == "error" and self.lead.is_logged)
        if not self.trace and (is_exception or part.is_in_trace or TRACEBACK in part.text):
            trace = self._start_trace()
            if part is self.lead:
                return
            if self.last not in (self.lead, self.first):
                trace.add(self.last.line)
        if self.trace:
            self.trace.add(part.line)

    def _start_trace(self) -> TraceReader:
        self.trace = TraceReader()
        for line in with_detail(self.lead.line):
            self.trace.add(line)
        return self.trace


def _opens_key(message: str) -> bool:
    return "PRIVATE KEY" in message and "-----BEGIN" in message and "-----END" not in message
