"""The event record, and which events are of one kind."""

from datetime import datetime
from hashlib import blake2b
from typing import Any, NamedTuple

from ticketknn.text.levels import Level


class Event(NamedTuple):
    """One thing that a log reports, in one line or several. Its text is redacted."""

    line: int
    time: datetime | None
    level: Level | None
    service: str | None
    status: int | None
    text: str
    pattern: str
    group: str
    lines: int = 1
    """How many lines the event took up."""
    ends_run: bool = False
    """Whether closing chatter, such as "Build failed", came right after it."""

    def to_record(self) -> dict[str, Any]:
        """The event in JSON's types, with its time in ISO 8601."""
        return {
            "line": self.line,
            "time": self.time and self.time.isoformat(),
            "level": self.level,
            "service": self.service,
            "status": self.status,
            "text": self.text,
            "pattern": self.pattern,
            "group": self.group,
        }


def group_of(pattern: str) -> str:
    """A short name for a pattern, the same in every run."""
    return blake2b(pattern.encode(), digest_size=6).hexdigest()


def status_level(status: int | None) -> Level | None:
    """How bad an HTTP status is. None if it is no failure."""
    return None if not status or status < 400 else "warn" if status < 500 else "error"
