"""An event, and the rules for which lines belong to one."""

from dataclasses import dataclass
from datetime import datetime
from hashlib import blake2b
from typing import Any

from ticketknn.text import Level, Line, mask, reads_like_failure, redact, severity
from ticketknn.text.frames import GO_CALL, is_go_location, read_frame
from ticketknn.text.regex import Regex
from ticketknn.text.traces import (
    ASIDES,
    CAUSE,
    EXCEPTION,
    FILLER,
    PYTHON_EXCEPTION,
    PYTHON_LINKS,
    TRACEBACK,
    TraceReader,
    with_detail,
)

LONGEST_MESSAGE = 2000
_REDACTED_LENGTH = 1 << 16
"""A message is redacted this far before it is cut, so that the cut exposes no half of a secret."""
_POSTGRES_DETAILS = ("DETAIL:", "HINT:", "STATEMENT:", "CONTEXT:", "QUERY:", "LOCATION:")

ROUTINE_VALUE = Regex(
    r"(?<![^\s=(\[\"',])(?:(?=[^\s=()\[\]\"',]{0,500}?(?:[/\\<\d]|\.[\w-]{1,60}\.\w))"
    r"[^\s=()\[\]\"',]++[ ,]{0,2})+|(?<=\()(?=\))",
    example="cdn.shop.example:443",
)


@dataclass(frozen=True, slots=True)
class Event:
    """One thing that a log reports, in one line or several. Its text is redacted."""

    line: int
    time: datetime | None
    level: Level | None
    service: str | None
    status: int | None
    text: str
    pattern: str
    group: str

    def to_record(self) -> dict[str, Any]:
        """The event in JSON's types, with its time in ISO 8601."""
        record = {name: getattr(self, name) for name in self.__slots__}
        return record | {"time": self.time and self.time.isoformat()}


def status_level(status: int | None) -> Level | None:
    """How bad an HTTP status is. None if it is no failure."""
    return None if not status or status < 400 else "warn" if status < 500 else "error"


class Draft:
    """An event that may yet get more lines."""

    __slots__ = ("_exception", "_in_key", "_last", "_traces", "head", "lines", "number", "raw")

    def __init__(self, number: int, raw: str, head: Line) -> None:
        self.number = number
        self.raw = raw
        self.head = head
        self.lines = 1
        self._traces: TraceReader | None = None
        self._exception = ""
        self._last = head.message
        self._in_key = _opens_key(head.message)
        if head.detail or _is_part_of_trace(head.message):
            self._reader()

    @property
    def awaits_exception(self) -> bool:
        return TRACEBACK in self._last or bool(self._traces and self._traces.awaits_exception)

    def takes(self, line: Line) -> bool:
        """Whether the next line from the same source continues this event."""
        message, head = line.message, self.head
        if line.headed and (line.level != head.level or line.detail):
            return not line.level and message.startswith(_POSTGRES_DETAILS)
        if _is_part_of_trace(message) or (self._in_key and " " not in message.strip("- ")[4:]):
            return True
        if message.startswith(TRACEBACK):
            return self._last.startswith(PYTHON_LINKS) or (self._is_loud() and not self._traces)
        if self.awaits_exception:
            return (
                line.indented or line.headed or bool(line.level or PYTHON_EXCEPTION.match(message))
            )
        if self._in_key and message.startswith("-----END"):
            return True
        if (
            line.headed
            or line.status
            and not line.indented
            and not self._traces
            and not EXCEPTION.match(message)
        ):
            return False
        if line.indented:
            return bool(self._traces) or not head.indented
        if self._traces and GO_CALL.match(message) and not EXCEPTION.match(message):
            return True
        if line.level or EXCEPTION.match(message):
            is_logged = "." in message.partition(":")[0] or self._is_loud()
            is_exception = line.level == "error" or not line.level
            return (
                head.headed and is_logged and is_exception and not self._traces and not line.stamp
            )
        if self._exception and not self._traces_found():
            return True
        is_text = head.headed and not self.raw.endswith("}") and not self._traces_found()
        return is_text and not reads_like_failure(message) or self._starts_go_stack(message)

    def add(self, line: Line) -> None:
        message = line.message
        self.lines += 1
        self._in_key = _opens_key(message) or (self._in_key and "-----END" not in message)
        is_exception = not self._traces and (line.level or EXCEPTION.match(message))
        if not self._exception and (is_exception or not self.head.message):
            self._exception = message
        if self._traces or is_exception or _is_part_of_trace(message) or TRACEBACK in message:
            self._reader(previous=self._last).add(line)
        self._last = message

    def weight(self) -> Level | None:
        """The level that decides whether the event is kept."""
        head = self.head
        level = head.level
        if not level and (self._traces_found() or self._fails()):
            level = "error"
        return max(level, status_level(head.status), key=severity)

    def finish(self) -> Event:
        head = self.head
        traces = self._traces.finish() if self._traces else []
        message = head.message.removesuffix(TRACEBACK).rstrip()
        if traces:
            outer = traces[0].outer
            is_part = message.split(" ---> ")[0] == outer or _is_part_of_trace(message)
            lines = [*([] if is_part else [message]), *traces[0].text.split("\n")]
        else:
            lines = [message, self._exception]
        shown = (redact(line[:_REDACTED_LENGTH])[:LONGEST_MESSAGE] for line in lines if line)
        text = "\n".join(shown) or head.message or head.level or ""
        level = head.level or ("error" if traces else status_level(head.status))
        service = head.service and redact(head.service[:200])
        pattern = mask(text)
        is_routine = severity(level) < severity("warn") and not self._fails()
        kind = ROUTINE_VALUE.sub("*", pattern) if is_routine else pattern
        group = blake2b(kind.encode(), digest_size=6).hexdigest()
        return Event(self.number, head.time, level, service, head.status, text, pattern, group)

    def _reader(self, previous: str | None = None) -> TraceReader:
        if not self._traces:
            self._traces = TraceReader()
            for line in with_detail(self.head):
                self._traces.add(line)
            if previous and self.lines > 2:
                self._traces.add(Line(previous))
        return self._traces

    def _traces_found(self) -> bool:
        return bool(self._traces and self._traces.has_frames)

    def _fails(self) -> bool:
        is_request = self.head.status and self.head.status < 400
        return not is_request and reads_like_failure(self.head.message[:LONGEST_MESSAGE])

    def _is_loud(self) -> bool:
        return severity(self.head.level) >= severity("warn")

    def _starts_go_stack(self, message: str) -> bool:
        return self._is_loud() and " " not in message and bool(GO_CALL.match(message))


def _is_part_of_trace(message: str) -> bool:
    """Whether a line could not be the first of a trace."""
    if message.startswith((*PYTHON_LINKS, *ASIDES)) or is_go_location(message):
        return True
    return bool(read_frame(message) or CAUSE.match(message) or FILLER.match(message))


def _opens_key(message: str) -> bool:
    return "PRIVATE KEY" in message and "-----BEGIN" in message and "-----END" not in message
