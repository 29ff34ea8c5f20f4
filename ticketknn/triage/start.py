"""Suggest which of a log's errors to look at first.

Each error's score is a weighted sum of its signs. `benchmarks/fit_start.py` fits the weights.
"""

import math
from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from ticketknn.logs import DistinctError, Summary
from ticketknn.text.levels import severity
from ticketknn.triage.phrases import counted
from ticketknn.triage.signs import (
    LONGEST_SPAN,
    NEAR_LINES,
    NEW,
    Row,
    Signs,
    is_verdict,
    signs_in_log,
    signs_in_run,
)

RUN_WEIGHTS = {
    "frequent": 0.1,
    "specific": 1.9,
    "fault": 1.0,
    "harmless": -1.1,
    "just before a verdict": 1.6,
    "last before a verdict": 0.5,
    "after every verdict": -1.0,
    "before the first verdict": 1.0,
    "late": 0.7,
    "first of a series": 1.0,
    "failure": 2.1,
    "long": 1.4,
    "test": 2.8,
    "error": 0.2,
    "warning": -2.4,
    "logged": -0.5,
}
LOG_WEIGHTS = {
    "frequent": -1.5,
    "specific": 2.5,
    "harmless": -1.7,
    "fault": 1.2,
    "shared resource": 1.9,
    "one caller": -1.0,
    "symptom": -0.9,
    "others follow": 3.1,
    "others follow soon": 3.0,
    "follows another": -0.4,
}
LEAST_FOLLOWING = 0.05
"""An error starts a cascade only if this share of the log's new trouble follows it soon."""
LEAST_FROM_SERVICES = 0.75
"""In a log of services, at least this share of the errors have a time or a service."""
REPEATED = 3
"""An error that comes this often is repeated, as is usual for services and rare for a command."""
ENDING = 0.2
"""The verdict on a run stands in this last share of its output."""
MOST_SERVICES_IN_RUN = 2
"""A command's output names at most the program and what started it."""
URGENCY_REASONS = (
    "the others are usual in remembered logs",
    "it is the most severe",
    "it is not part of the log's steady noise",
    "it is the most frequent",
)
"""Without a cascade, rows are sorted by these, in this order."""


class Start(NamedTuple):
    order: list[int]
    """The positions of all the errors, with the one to start from first."""
    reason: str | None
    """A few words that complete "Start here: ...". None if there is nothing to choose from."""


def suggest(
    errors: Sequence[DistinctError], summary: Summary, background: Collection[int]
) -> Start:
    """`background` has the positions of the errors that remembered logs held on several days.

    Fatal errors come right after the suggested one, so that none is buried.
    """
    if len(errors) < 2:
        return Start(list(range(len(errors))), None)
    rows, start, end = place(errors, summary)
    if is_run(errors, summary):
        (first, *rest), reason = _in_run(signs_in_run(rows, end), background)
    else:
        (first, *rest), reason = _in_log(errors, rows, signs_in_log(rows, start, end), background)
    return Start([first, *sorted(rest, key=lambda i: errors[i].event.level != "fatal")], reason)


def is_run(errors: Sequence[DistinctError], summary: Summary) -> bool:
    """Whether this is the output of a build or a command, and not a log of services.

    A run ends in a verdict. Without one, it is told by errors that are neither dated nor repeated.
    A service may end in a verdict too, but its errors are dated, and most of them repeat.
    """
    lines = summary.totals.lines
    ending = lines - max(NEAR_LINES, ENDING * lines)
    has_verdict = any(e.last_line + e.event.lines > ending and is_verdict(e.event) for e in errors)
    from_services = [error.event for error in errors if error.event.time or error.event.service]
    is_repeated = sum(error.count >= REPEATED for error in errors) > len(errors) / 2
    if len(from_services) >= LEAST_FROM_SERVICES * len(errors):
        services = {event.service for event in from_services}
        return has_verdict and not is_repeated and len(services) <= MOST_SERVICES_IN_RUN
    return has_verdict or not is_repeated


def place(errors: Sequence[DistinctError], summary: Summary) -> tuple[list[Row], float, float]:
    """Where each error stands, and where the log starts and ends: by time if possible."""
    timed = [
        Row(e.event, e.count, e.first_seen.timestamp(), e.last_seen.timestamp())
        for e in errors
        if e.first_seen and e.last_seen
    ]
    if summary.span and len(timed) == len(errors) and not is_run(errors, summary):
        return timed, summary.span[0].timestamp(), summary.span[1].timestamp()
    rows = [Row(e.event, e.count, e.event.line, e.last_line) for e in errors]
    return rows, 1, summary.totals.lines + 1


def _by_score(
    signs: Sequence[Signs], weights: Mapping[str, float], background: Collection[int]
) -> list[int]:
    """Whatever their scores, closing chatter comes last, and the usual noise just before it."""
    scores = [sum(weight * each[name] for name, weight in weights.items()) for each in signs]
    return sorted(
        range(len(signs)), key=lambda i: (signs[i]["chatter"], i in background, -scores[i])
    )


def _in_run(signs: Sequence[Signs], background: Collection[int]) -> Start:
    order = _by_score(signs, RUN_WEIGHTS, background)
    best = signs[order[0]]
    if best["test"]:
        return Start(order, "it looks like a test that failed")
    if best["just before a verdict"] > 0.5 and best["before the first verdict"]:
        return Start(order, "it looks like what ended the run")
    return Start(order, "it seems to say most about what went wrong")


def _in_log(
    errors: Sequence[DistinctError],
    rows: Sequence[Row],
    signs: Sequence[Signs],
    background: Collection[int],
) -> Start:
    """The root of a cascade if there seems to be one, and then the worst errors."""
    levels = [severity(error.event.level or "error") for error in errors]
    is_new = [each["new"] > NEW and i not in background for i, each in enumerate(signs)]

    def urgency(i: int) -> tuple[bool, int, bool, int]:
        return i not in background, levels[i], is_new[i], rows[i].events

    order = sorted(
        range(len(rows)), key=lambda i: (not signs[i]["chatter"], urgency(i)), reverse=True
    )
    likely = {i for i in order if is_new[i] and signs[i]["others follow soon"] >= LEAST_FOLLOWING}
    root = _by_score(signs, LOG_WEIGHTS, set(order) - likely)[0]
    latest = rows[root].first + (LONGEST_SPAN if all(row.event.time for row in rows) else math.inf)
    after = (i for i in order if (rows[i].first, i) > (rows[root].first, root))
    later = [i for i in after if is_new[i] and rows[i].first <= latest]
    least_harm = min(levels[root] + 1, severity("error"))
    if root in likely and any(levels[i] >= least_harm for i in later):
        reason = f"it began shortly before {counted(len(later), 'other new error')}"
        return Start([root, *(i for i in order if i != root)], reason)
    leads = zip(URGENCY_REASONS, urgency(order[0]), urgency(order[1]), strict=True)
    deciding = (why if first > second else None for why, first, second in leads if first != second)
    return Start(order, next(deciding, None))
