"""An event while it is being read: whether it is kept, and what it becomes."""

from ticketknn.logs.events import Event, group_of, status_level
from ticketknn.logs.gathering import Body
from ticketknn.logs.joining import continues
from ticketknn.logs.parts import LONGEST_HELD, LONGEST_MESSAGE, part_of
from ticketknn.logs.telling import tell
from ticketknn.text.failures import names_fault
from ticketknn.text.levels import Level, severity
from ticketknn.text.line import Line
from ticketknn.text.masks import mask
from ticketknn.text.secrets import redact

LINE_BREAK = "\f"
"""Stands between the lines of a paragraph. Cleaned text has none of its own."""


class Draft:
    """An event that may yet get more lines. Its size does not grow with them."""

    __slots__ = ("_body", "_starts_trace", "head", "last", "number", "raw")

    def __init__(self, number: int, raw: str, head: Line) -> None:
        self.number = self.last = number
        """The numbers of its first and its last line."""
        self.raw = raw
        self.head = head
        self._body = Body(part_of(head))
        self._starts_trace = bool(self._body.trace)

    @property
    def lines(self) -> int:
        return self._body.lines

    @property
    def awaits_exception(self) -> bool:
        """Whether a Python traceback has begun, and its last line is still to come."""
        return self._body.awaits_exception

    @property
    def is_test(self) -> bool:
        return self._body.first.is_test

    @property
    def layout(self) -> tuple[object, ...]:
        """Those facts about its first line that decide joins, and depend on a number's length."""
        first = self._body.first
        if self.opens:
            return ()
        return first.depth, first.is_logged, first.is_empty, first.is_item, first.is_numbered

    @property
    def opens(self) -> bool:
        """Whether its first line starts an event, unless the event before it `may_go_on`."""
        is_rated = self.head.level or self.head.status
        return bool(is_rated) and self._body.first.is_logged and not self._starts_trace

    @property
    def may_go_on(self) -> bool:
        """Whether even a line that `opens` might continue this event."""
        return bool(self._body.trace) or self._body.in_key

    def takes(self, line: Line) -> bool:
        """Whether the next line from the same source continues this event."""
        return continues(self._body, part_of(line))

    def add(self, line: Line) -> None:
        self._body.add(part_of(line))

    def pause(self) -> None:
        """Take note of a blank line from the same source."""
        self._body.is_paused = True

    def weight(self) -> Level | None:
        """The level that decides whether the event is kept."""
        return max(self._weight_without_status(), status_level(self.head.status), key=severity)

    def _weight_without_status(self) -> Level | None:
        """Under a mild level, a trace counts as an error, and a plain failure as a warning."""
        body = self._body
        level = body.level or self.head.default_level
        if severity(level) >= severity("warn"):
            return level
        if body.trace and (body.trace.in_frames or body.trace.awaits_exception):
            return "error"
        is_probe = level in ("trace", "debug") and not names_fault(body.lead.text)
        if is_probe or not (body.has_failed or body.lead.is_failure):
            return level
        return "warn" if level else "error"

    def finish(self) -> Event:
        """The event, with its text condensed and redacted."""
        head, body = self.head, self._body
        traces = body.trace.finish() if body.trace else []
        lines = tell(body, traces[0] if traces else None)
        text = _safe(*filter(None, lines)) or head.message or head.level or ""
        level = body.level or ("error" if traces else status_level(head.status))
        pattern = mask(text)
        return Event(
            self.number,
            head.time,
            level or head.default_level,
            head.service and _safe(head.service),
            head.status,
            text,
            pattern,
            group_of(pattern),
            lines=body.lines,
            ends_run=body.is_closed or (body.lacks_lead and body.lead.is_closing),
        )


def _safe(*lines: str) -> str:
    """Join lines and cut each short. They are redacted together, as a secret may span them."""
    text = redact("\n".join(line[:LONGEST_HELD] for line in lines))
    return "\n".join(line[:LONGEST_MESSAGE] for line in text.split("\n"))
