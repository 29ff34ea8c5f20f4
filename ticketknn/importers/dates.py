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
EXCEL_EPOCH = datetime.fromisoformat("1899-12-30")
YEARS = range(1970, 2200)
CLOCKS = (" %I:%M %p", " %H:%M", " %H:%M:%S", " %I:%M:%S %p", "")

# 03/04/2025, 3-4-25. With dots (03.04.2025) the day comes first in every country.
DAY_AND_MONTH = re.compile(r"(?<![\d:/-])(\d\d?)[/-](\d\d?)[/-](?:\d{4}|\d\d)(?!\d)")
# 2025/4/3, 2025年4月3日, and Korea's "25. 4. 3. 오후 3:04"
YEAR_FIRST = re.compile(r"\d{4}\D|[\d. ]{6,12}오")
# 45750.5, which is how a spreadsheet shows a date in a cell formatted as a number
EXCEL_SERIAL = re.compile(r"\d{5}(?:[.,]\d+)?")
# 3:04 p. m., in Spanish
SPACED_MERIDIEM = re.compile(r"\b([ap])\.\s?m\.")
# 1743681600, 1743681600000
UNIX_TIME = re.compile(r"(\d{10})(?:\d{3}|\.\d+)?")
# CST is China's time or Chicago's, and IST India's, Ireland's or Israel's.
AMBIGUOUS_ZONE = re.compile(r" ?\(?(?<![A-Za-z])(CST|IST|AST|GST|AMT|ECT|SST)\b\)?")

LAYOUTS = {
    order: [f"{day}{clock}" for day in days for clock in CLOCKS]
    for order, days in {
        "DMY": ("%d/%b/%y", "%d/%m/%Y", "%d-%m-%Y", "%d.%m.%Y", "%d/%m/%y"),
        "MDY": ("%m/%d/%Y", "%m-%d-%Y", "%m/%d/%y"),
        "YMD": ("%Y/%m/%d", "%Y年%m月%d日"),
    }.items()
}
"""Common layouts, which `strptime` reads a hundred times as fast as dateparser does."""
NUMBER, WORD = re.compile(r"\d\d?"), re.compile(r"[A-Za-z]+")  # 14, Mar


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
    """Reads the dates of one file.

    `column` gives the place and text of every date in the file. It is called only if a date's
    order of day and month is ambiguous.
    """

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
        self._layouts: dict[tuple[Order, str], str | None] = {}
        self._order_unknown: InputError | None = None

    def read(self, text: str) -> datetime | None:
        """Return an aware time, or None if the text is no date. Refuse an ambiguous one."""
        if not 0 < len(text) <= LONGEST_DATE:
            return None
        zone = AMBIGUOUS_ZONE.search(text)
        time = self._parse(text.replace(zone[0], "") if zone else text)
        if time is None or time.year not in YEARS:
            return None
        if time.tzinfo is None:
            if zone and self._timezone is None:
                raise InputError(
                    f"the date {quoted(text)} is in {zone[1]}, which names several zones; say "
                    "which with --timezone, such as Asia/Shanghai or America/Chicago"
                )
            self.assumed_utc |= self._timezone is None
            time = time.replace(tzinfo=self._timezone or UTC)
        return time

    def _order(self, text: str) -> Order:
        if YEAR_FIRST.match(text):
            return "YMD"
        numbers = _day_and_month(text)
        if numbers is None or numbers[0] == numbers[1] or numbers[0] > 12:
            return "DMY"
        if numbers[1] > 12:
            return "MDY"
        if self._order_unknown:
            raise self._order_unknown.with_traceback(None)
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
            return self._parse_spelled(SPACED_MERIDIEM.sub(r"\1m", text))

    def _parse_spelled(self, text: str) -> datetime | None:
        """Trying every layout is slow, so it is done once for each shape, such as `0/a/0 0:0`."""
        order = self._order(text)
        shape = order, NUMBER.sub("0", WORD.sub("a", text))
        if shape not in self._layouts:
            self._layouts[shape] = next((x for x in LAYOUTS[order] if _in_layout(text, x)), None)
        layout = self._layouts[shape]
        return (layout and _in_layout(text, layout)) or _parser(order).get_date_data(text).date_obj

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
        self._order_unknown = InputError(
            f"the date {examples.get(None)} may have its day or its month first, and {cause}; "
            "pass --day-first or --month-first"
        )
        raise self._order_unknown


def _in_layout(text: str, layout: str) -> datetime | None:
    try:
        return datetime.strptime(text, layout)  # noqa: DTZ007 - the caller adds the zone
    except ValueError:
        return None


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
