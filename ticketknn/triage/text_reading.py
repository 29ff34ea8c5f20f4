"""Triage a text that someone typed or pasted: an error, a description, alerts or part of a log."""

from io import StringIO

from ticketknn.results import Query
from ticketknn.text.alerts import read_alerts
from ticketknn.text.reader import read_line
from ticketknn.ticket import Status
from ticketknn.triage.answer import Answer, Search
from ticketknn.triage.finding import Finding
from ticketknn.triage.sharing import in_rows

MOST_ALERTS = 50
LINES_TRIED = 200


def triage_text(search: Search, text: str, service: str | None, status: Status | None) -> Answer:
    """Each different alert of a group is an error of its own. Those that still fire come first."""
    alerts = sorted(read_alerts(text), key=lambda alert: not alert.firing)
    if not alerts and _is_log(text):
        from ticketknn.triage.log_reading import LogTriage

        answer = LogTriage(search, None, service, status).answer([StringIO(text)], None)
        if answer.findings:
            return answer
    queries = dict.fromkeys(
        Query(a.text, service or a.service, status, logged=True) for a in alerts
    )
    results = search(list(queries)[:MOST_ALERTS] or [Query(text, service, status)])
    distinct = {(result.pattern, result.query.service): result for result in results}.values()
    return Answer(in_rows(list(map(Finding.of_text, distinct)), range(len(distinct))))


def _is_log(text: str) -> bool:
    """Whether the text starts with a timed line and has another, so that it has no title."""
    first, *others = text.strip().split("\n", LINES_TRIED)[:LINES_TRIED]
    return bool(others and read_line(first).stamp) and any(read_line(x).stamp for x in others)
