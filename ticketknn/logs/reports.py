"""Rewrite reports of a state as JSON Lines: alerts, and what kubectl and systemctl print.

A report is not a log. Its findings are spread over fields and columns, so each becomes one record,
on the line where it begins.
"""

import json
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from ticketknn.logs.conditions import (
    Findings,
    read_description,
    read_row,
    read_unit_status,
)
from ticketknn.text.alerts import HEADLINE, is_alert_line, read_alerts
from ticketknn.text.reader import read_line
from ticketknn.text.regex import Regex
from ticketknn.text.traces import TRACEBACK

LATEST_REPORT = 100
"""After this many lines without a report, the input is a log, and passes on untouched."""
LONGEST_REPORT = 200_000
"""A report is cut off after this many lines."""
LATEST_ALERT_NAME = 80
"""JSON that has named no alert within this many lines is not held back any longer."""

ALERT_KEY = Regex(r'"(?:alertname|ruleName|evalMatches)"', example='"alertname"')
JSON_START = Regex(r'(?:\[ ?)?(?:\{\s*+(?:"|$)|$)(?<=[\[{"])', example='{"alerts": [')
ALERT_MESSAGE = Regex(
    r"(?!.{0,60}\d\d:\d\d:\d\d)[^\"]{0,60}?"
    f"{HEADLINE.source}"
    r"|\*{0,2}Firing\*{0,2}$|\[\d{1,6}\] Firing$|[ •-]{0,9}+alertname ?=",
    example=":fire: [FIRING:1] QueueBacklog",
)
DESCRIPTION = Regex(
    r"Name: {2,60}+\S{1,253} *+$| {2,8}+(?:Last )?State: {2,60}+[A-Z]", example="Name:    cart-0"
)
DESCRIBED = Regex(r"$|\s|[A-Z][\w /-]{0,40}+:(?:\s|$)", example="Node:  worker-4")
UNIT = Regex(
    r"(?:[●×○↻*x] )?[\w@:.\\-]{1,200}\.(?:service|mount|socket|timer|scope|target)(?: - | *+$)",
    example="× cart.service - Shopping cart",
)


class Report(NamedTuple):
    start: Regex
    takes: Callable[[list[str], str], bool]
    """Whether a line continues the report that has these lines so far."""
    read: Callable[[list[str]], Findings | None]
    """None means that the lines are no such report after all."""


def _takes_json(lines: list[str], line: str) -> bool:
    if len(lines) == LATEST_ALERT_NAME and not any(map(ALERT_KEY.search, lines)):
        return False
    return line.startswith((" ", "\t", '"', "}", "]"))


def _takes_message(lines: list[str], line: str) -> bool:
    """A message ends at a log line, a trace, or a later paragraph that is not in its form."""
    if (read := read_line(line)).level and read.headed and read.stamp:
        return False
    is_later_paragraph = line.strip() and not lines[-1].strip() and len(lines) > 2
    return TRACEBACK not in line and (not is_later_paragraph or is_alert_line(line))


def _read_alerts(lines: list[str]) -> Findings | None:
    records = [
        {"time": a.stamp, "level": a.level, "service": a.service, "message": a.text}
        for a in read_alerts("\n".join(lines))
    ]
    return {0: records} if records else None


REPORTS = (
    Report(JSON_START, _takes_json, _read_alerts),
    Report(ALERT_MESSAGE, _takes_message, _read_alerts),
    Report(
        DESCRIPTION,
        lambda _, line: bool(DESCRIBED.match(line)) and not line.startswith(("Name:", "Error")),
        read_description,
    ),
    Report(UNIT, lambda _, line: line.startswith(" "), read_unit_status),
)


def reports_as_json_lines(blocks: Iterable[str]) -> Iterator[str]:
    """Replace each report in blocks of whole lines by its records. Other text passes as it is."""
    blocks = iter(blocks)
    rewriter = _Rewriter()
    for block in blocks:
        yield rewriter.convert(block)
        if rewriter.lines_since_report > LATEST_REPORT:
            yield from blocks
    yield rewriter.release()


class _Rewriter:
    """Holds a report's lines back until it ends, and passes other lines on."""

    def __init__(self) -> None:
        self.lines_since_report = 0
        self._report: Report | None = None
        self._held: list[str] = []

    def convert(self, block: str) -> str:
        done, position = [], 0
        while position < len(block) and self.lines_since_report <= LATEST_REPORT:
            end = block.index("\n", position)
            done.append(self._take(block[position:end]))
            position = end + 1
        if self.lines_since_report > LATEST_REPORT:
            done.append(self.release())
        return "".join(done) + block[position:]

    def release(self) -> str:
        """The records of the report that is held, with as many lines as it had."""
        report, lines = self._report, self._held
        self._report, self._held = None, []
        if not report or (findings := report.read(lines)) is None:
            self.lines_since_report += len(lines)
            return "".join(f"{line}\n" for line in lines)
        self.lines_since_report = 0
        return "".join(_as_line(findings.get(number, [])) for number in range(len(lines)))

    def _take(self, line: str) -> str:
        done = ""
        if not (self._report and self._report.takes(self._held, line)):
            done = self.release()
            self._report = next((report for report in REPORTS if report.start.match(line)), None)
        if self._report:
            self._held.append(line)
            ends_json = self._report is REPORTS[0] and line.endswith(("}", "]"))
            is_over = (ends_json and line[0] in "{[]}") or len(self._held) >= LONGEST_REPORT
            return done + (self.release() if is_over else "")
        if (records := read_row(line)) is not None:
            self.lines_since_report = 0
            return done + _as_line(records)
        self.lines_since_report += 1
        return f"{done}{line}\n"


def _as_line(records: list[dict[str, str | None]]) -> str:
    document = records[0] if len(records) == 1 else {"events": records}
    return f"{json.dumps(document, ensure_ascii=False)}\n" if records else "\n"
