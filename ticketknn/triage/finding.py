"""One row of an answer."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Self

from ticketknn.results import Result
from ticketknn.text.levels import Level


@dataclass(frozen=True, slots=True)
class Finding:
    """One distinct error: what the search found, and what the log said of it."""

    result: Result
    pattern: str
    level: Level | None
    count: int = 1
    first_seen: datetime | None = None
    last_seen: datetime | None = None
    histogram: list[int] = field(default_factory=list)
    """How the error's events are spread over the log's time."""
    row: int = 1
    explained_in: int | None = None
    """The earlier row that has the same best match, if there is one."""
    news: str | None = None
    """While a log is followed: "new" or "surge"."""

    @classmethod
    def of_text(cls, result: Result) -> Self:
        return cls(result, result.pattern, result.level, 1, result.time, result.time)
