"""Measure the signs that an error is the one to start from. Each is a number from 0 to 1."""

import math
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple, TypeAlias

from ticketknn.logs import Event
from ticketknn.text.chatter import is_closing, own_words
from ticketknn.text.failures import FAILED_TEST, names_fault, reports_failure
from ticketknn.text.regex import Regex

Signs: TypeAlias = dict[str, float]

USUAL_MISSED = 3
"""By chance, a steady error may be absent from a log's start for this many of its intervals."""
MANY_EVENTS = 20
MANY_WORDS = 10
MANY_LINES = 10
ADJACENT_LINES = 3
NEAR_LINES = 30
"""Two places in a run's output are near each other if they are about this many lines apart."""
SOON = 0.15
"""One error follows another soon if it begins within about this share of the log's span."""
AT_ONCE = 0.05
"""One error follows right on another if it begins within about this share of the span."""
LONGEST_SPAN = 3600
"""No span counts as more seconds than this, so that in a day's log "soon" still means minutes."""
NEW = 0.5
"""An error is new, rather than background, if its novelty is above this."""

SYMPTOM = Regex(
    r"upstream|circuit ?breaker|\b50[0234]\b|unavailable|timed? ?out|deadline|retr(?:y|ies)"
    r"|connection (?:refused|reset)|econn|broken pipe|unreachable"
    r"|health ?check|probe|unhealthy|back-?off|超时|重试|不可用|上游|熔断",
    example="upstream timed out",
)
"""What a service says when another one is in trouble."""
SHARED_RESOURCE = Regex(
    r"memory|\boom|heap|disk|space|volume|file ?system|quota|limit|\bmax|\bfull\b|exhaust"
    r"|too many|\block|deadlock|\blease|certificate|x509|credential|secret|\bdns|config|schema"
    r"|migration|leader|replica|partition|内存|磁盘|空间|配额|上限|锁|证书|配置|主从",
    example="disk is 98% full",
)
"""What many requests depend on, so that trouble with it spreads."""
ONE_CALLER = Regex(
    r"\b(?:user|client|customer|request|invalid|validation|malformed)\b|用户|客户|请求|参数",
    example="user 7 sent an invalid date",
)
"""Trouble with one caller's request seldom spreads."""
HARMLESS = Regex(
    r"deprecat|warning|\bslow\b|\bignor|\bskipp|\boptional|\bretrying|will retry",
    example="deprecated",
)
TEST_REPORT = Regex(
    r"(?im:^\d{1,4}\)(?: |$)|assert|\bexpect(?:ed:|\()|expected,? but|(?:#|::)test_)",
    example="AssertionError: 3 != 4",
)


class Row(NamedTuple):
    """A distinct error, with where it first and last occurs: in lines, or in seconds."""

    event: Event
    events: int
    first: float
    last: float


def is_verdict(event: Event) -> bool:
    """Whether an event is, or ends in, the chatter that says that a run has failed."""
    return event.ends_run or is_closing(event.text)


def signs_in_run(rows: Sequence[Row], end: float) -> list[Signs]:
    """The signs in the output of a build or a command, whose places are counted in lines.

    What ended a run stands near its end, or shortly before the chatter that says that it failed.
    """
    verdicts = sorted(row.last + row.event.lines for row in rows if is_verdict(row.event))
    series = _series(rows)
    stops = sorted({stop for row, (_, stop) in zip(rows, series, strict=True) if _is_error(row)})
    found = []
    for row, (is_first, stop) in zip(rows, series, strict=True):
        event, lines = row.event, row.event.text.split("\n")
        verdict = verdicts[i] if (i := bisect_left(verdicts, stop)) < len(verdicts) else end
        between = bisect_right(stops, verdict) - bisect_right(stops, stop)
        signs = {
            "just before a verdict": math.exp(-max(verdict - stop, 0) / NEAR_LINES),
            "last before a verdict": 1 / (1 + max(between, 0)),
            "after every verdict": bool(verdicts) and stop > verdicts[-1],
            "before the first verdict": bool(verdicts) and row.first < verdicts[0],
            "late": 1 - _up_to(end - stop, end),
            "first of a series": is_first,
            "fault": names_fault(event.text),
            "failure": bool(event.level) or any(map(reports_failure, lines)),
            "long": _up_to(event.lines - 1, MANY_LINES),
            "test": bool(TEST_REPORT.search(event.text)) or any(map(FAILED_TEST.match, lines)),
            "error": event.level in ("error", "fatal"),
            "warning": event.level == "warn",
            "logged": bool(event.time),
        }
        found.append(_of_any_row(row) | signs)
    return found


def signs_in_log(rows: Sequence[Row], start: float, end: float) -> list[Signs]:
    """The signs in a log of services, which runs from `start` to `end`.

    The root of a cascade is rare, and begins just before errors that were not there all along.
    """
    is_timed = all(row.event.time for row in rows)
    span = min(max(end - start, 1), LONGEST_SPAN if is_timed else math.inf)
    novelty = [_novelty(row, start) for row in _pooled(rows)]
    weights = [new * math.log1p(row.events) ** 2 for row, new in zip(rows, novelty, strict=True)]
    total = sum(weights) or 1
    found: list[Signs] = [{} for _ in rows]
    after = soon_after = 0.0
    next_first = math.inf
    order = sorted(range(len(rows)), key=lambda i: rows[i].first)
    for i in reversed(order):
        row = rows[i]
        soon_after *= math.exp((row.first - next_first) / span / SOON)
        text = row.event.text.lower()
        is_symptom = _says(text, SYMPTOM)
        found[i] = _of_any_row(row) | {
            "fault": names_fault(SYMPTOM.sub("", text) if is_symptom else text),
            "shared resource": _says(text, SHARED_RESOURCE),
            "one caller": _says(text, ONE_CALLER),
            "symptom": is_symptom or (row.event.status or 0) >= 500,
            "new": novelty[i],
            "others follow": (after + weights[i]) / total,
            "others follow soon": soon_after / total,
        }
        after, soon_after, next_first = after + weights[i], soon_after + weights[i], row.first
    previous_first = -math.inf
    for i in order:
        found[i]["follows another"] = math.exp((previous_first - rows[i].first) / span / AT_ONCE)
        previous_first = rows[i].first if novelty[i] > NEW else previous_first
    return found


def _series(rows: Sequence[Row]) -> list[tuple[bool, float]]:
    """For each row, whether it starts a series of adjacent errors, and the line where that ends."""
    found = [(True, row.last + row.event.lines) for row in rows]
    errors = sorted(
        (i for i, row in enumerate(rows) if _is_error(row)), key=lambda i: -rows[i].last
    )
    for later, i in pairwise(errors):
        if rows[later].last - found[i][1] <= ADJACENT_LINES and not rows[i].event.ends_run:
            found[i], found[later] = (True, found[later][1]), (False, found[later][1])
    return found


def _of_any_row(row: Row) -> Signs:
    text = row.event.text
    return {
        "chatter": is_closing(text),
        "frequent": _up_to(row.events - 1, MANY_EVENTS),
        "specific": _up_to(len(set(own_words(text))), MANY_WORDS),
        "harmless": _says(text.partition("\n")[0].lower(), HARMLESS),
    }


def _says(lowered: str, words: Regex) -> bool:
    return bool(words.may_match(lowered) and words.search(lowered))


def _pooled(rows: Sequence[Row]) -> list[Row]:
    """The rows, each with the count and the extent of its message in all services together."""
    pools: dict[str, Row] = {}
    for row in rows:
        pool = pools.get(row.event.pattern, row._replace(events=0))
        first, last = min(pool.first, row.first), max(pool.last, row.last)
        pools[row.event.pattern] = Row(row.event, pool.events + row.events, first, last)
    return [pools[row.event.pattern] for row in rows]


def _novelty(row: Row, start: float) -> float:
    """How unlikely it is that an error of this pace was going on already when the log began.

    A few events say little about a pace, so a rare error gets the benefit of the doubt.
    """
    if row.last == row.first:
        return 1
    missed = (row.first - start) / (row.last - row.first) * (row.events - 1)
    novelty = 1 - math.exp(-((missed / USUAL_MISSED) ** 2))
    return novelty + (1 - novelty) / row.events


def _is_error(row: Row) -> bool:
    return row.event.level != "warn" and not is_closing(row.event.text)


def _up_to(amount: float, plenty: float) -> float:
    """A scale on which the first few count most, and which reaches 1 at `plenty`."""
    return min(math.log1p(max(amount, 0)) / math.log1p(max(plenty, 1)), 1)
