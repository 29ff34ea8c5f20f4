"""Decide once for a whole log whether 01/04/2027 is in January or in April."""

from collections.abc import Iterable
from datetime import datetime

from ticketknn.text.regex import Regex
from ticketknn.text.times import read_time

EITHER_WAY = Regex(r"(\d\d?)[/-](\d\d?)[/-](\d{4})\b", example="01/04/2027")
ONE_WAY = Regex(
    r"(?<![\d/-])(?:(?P<day>1[3-9]|[23]\d)[/-][01]?\d|[01]?\d[/-](?:1[3-9]|[23]\d))"
    r"[/-]\d{4},? \d\d?:",
    example="25/03/2027 03:04",
)


class DateOrder:
    """Watches a log's dates for one that can be read in only one way."""

    def __init__(self) -> None:
        self.day_first = False
        self._is_settled = False
        self._dates: set[tuple[int, ...]] = set()

    @property
    def is_open(self) -> bool:
        """Whether the log has dates that can be read in two ways, and no others so far."""
        return bool(self._dates) and not self._is_settled

    def read(self, stamp: str) -> datetime | None:
        return read_time(stamp, self.day_first) if stamp else None

    def see(self, stamps: Iterable[str], text: str = "") -> None:
        """Take note of some stamps, and of the text that they are from."""
        dates = [] if self._is_settled else list(filter(None, map(EITHER_WAY.match, stamps)))
        if dates:
            self._dates.update(tuple(map(int, date.groups())) for date in dates)
            if found := ONE_WAY.search("\n".join([*(date.string for date in dates), text])):
                self.day_first, self._is_settled = bool(found["day"]), True

    def settle(self) -> None:
        """Without a date that tells, take the order that makes the log shorter, or month first."""
        if self.is_open:
            # Months are counted as 31 days, which is near enough to compare two lengths.
            month_first = [372 * year + 31 * a + b for a, b, year in self._dates]
            day_first = [372 * year + 31 * b + a for a, b, year in self._dates]
            self.day_first = max(day_first) - min(day_first) < max(month_first) - min(month_first)
            self._is_settled = True
