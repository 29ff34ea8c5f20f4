"""Read a column of dates, in one order of day and month throughout."""

import re
from collections.abc import Callable, Iterable
from datetime import UTC, datetime, timedelta, tzinfo
from functools import cache
from typing import TYPE_CHECKING, Literal
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from ticketknn.errors import InputError
from ticketknn.importers.export import quoted

if TYPE_CHECKING:
    from dateparser.date import DateDataParser

Order = Literal["YMD", "DMY", "MDY"]

LANGUAGES = ["en", "zh", "de", "fr", "es", "pt", "it", "nl", "ru", "ja", "ko"]
LONGEST_DATE = 80
EXCEL_EPOCH = datetime(1899, 12, 30, tzinfo=UTC).replace(tzinfo=None)
YEARS = range(1970, 2200)

# 03/04/2025, 3-4-25. With dots (03.04.2025) the day comes first in every country.
DAY_AND_MONTH = re.compile(r"(?<![\d:/-])(\d\d?)[/-](\d\d?)[/-](?:\d{4}|\d\d)(?!\d)")
# 2025/4/3, 2025年4月3日
YEAR_FIRST = re.compile(r"\d{4}\D")
# 45750.5, which is how a spreadsheet shows a date in a cell formatted as a number
EXCEL_SERIAL = re.compile(r"\d{5}(?:[.,]\d+)?")
# 3:04 p. m., in Spanish
SPACED_MERIDIEM = re.compile(r"\b([ap])\.\s?m\.")
# 1743681600, 1743681600000
UNIX_TIME = re.compile(r"(\d{10})(?:\d{3}|\.\d+)?")


def _read_timezone(name: str) -> tzinfo:
    try:
        if name.startswith(("+", "-")):
            return datetime.fromisoformat(f"2000-01-01T00:00{name}").tzinfo or UTC
        return ZoneInfo(name)
    except (ValueError, OSError, ZoneInfoNotFoundError) as error:
        raise InputError(
            f"--timezone: {quoted(name)} is not a zone such as Europe/Berlin or +08:00"
        ) from error


class DateReader:
    """`column` gives the place and text of every date. It is read only if one is ambiguous."""

    def __init__(
        self,
        day_first: bool | None,
        timezone: str | None,
        column: Callable[[], Iterable[tuple[str, str]]],
    ) -> None:
        self.assumed_utc = False
        self._day_first = day_first
        self._timezone = _read_timezone(timezone) if timezone else None
        self._column = column

    def read(self, text: str) -> datetime | None:
        """An aware time, or None if the text is not a date."""
        time = self._parse(text) if 0 < len(text) <= LONGEST_DATE else None
        if time is None or time.year not in YEARS:
            return None
        if time.tzinfo is None:
            self.assumed_utc |= self._timezone is None
            time = time.replace(tzinfo=self._timezone or UTC)
        return time

    def order(self, text: str) -> Order:
        if YEAR_FIRST.match(text):
            return "YMD"
        numbers = _day_and_month(text)
        if numbers is None or numbers[0] == numbers[1] or numbers[0] > 12:
            return "DMY"
        if numbers[1] > 12:
            return "MDY"
        if self._day_first is None:
            self._day_first = self._infer_day_first()
        return "DMY" if self._day_first else "MDY"

    def _parse(self, text: str) -> datetime | None:
        if unix := UNIX_TIME.fullmatch(text):
            return datetime.fromtimestamp(int(unix[1]), UTC)
        if EXCEL_SERIAL.fullmatch(text):
            return EXCEL_EPOCH + timedelta(seconds=round(float(text.replace(",", ".")) * 86400))
        try:
            return datetime.fromisoformat(text)
        except ValueError:
            text = SPACED_MERIDIEM.sub(r"\1m", text)
            return _parser(self.order(text)).get_date_data(text).date_obj

    def _infer_day_first(self) -> bool:
        examples: dict[bool | None, str] = {}
        for place, text in self._column():
            first, second = _day_and_month(text) or (0, 0)
            if first != second:
                day_first = True if first > 12 else False if second > 12 else None
                if day_first not in examples:
                    examples[day_first] = f"{quoted(text)} ({place})"
        if (True in examples) != (False in examples):
            return True in examples
        cause = (
            f"the file has both {examples[True]} and {examples[False]}"
            if True in examples
            else "no other date in the file shows which"
        )
        raise InputError(
            f"the date {examples.get(None)} may have its day or its month first, and {cause}; "
            "pass --day-first or --month-first"
        )


def _day_and_month(text: str) -> tuple[int, int] | None:
    match = DAY_AND_MONTH.search(text[:LONGEST_DATE])
    return (int(match[1]), int(match[2])) if match else None


@cache
def _parser(order: Order) -> "DateDataParser":
    from dateparser.date import DateDataParser

    return DateDataParser(
        languages=LANGUAGES,
        settings={"DATE_ORDER": order, "STRICT_PARSING": True, "PARSERS": ["absolute-time"]},
    )
