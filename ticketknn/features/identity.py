"""Exact terms: which tickets hold this very error, and which are repeats of one another."""

from collections.abc import Iterator

from ticketknn.features.featurizer import Field, Subject, flags, term
from ticketknn.features.reading import Reading, TextLine, read_text_line
from ticketknn.text.alerts import read_alerts
from ticketknn.text.regex import Regex
from ticketknn.text.services import service_name
from ticketknn.text.traces import Trace
from ticketknn.ticket import Ticket

HAS_TRACE = term(Field.FLAG, "trace")
IS_LOG = term(Field.FLAG, "log")

LEAD = Regex(
    r"^\[?(?P<service>[^\s:\]]{1,80}+)\]?:? (?:(?P<status>[1-5]\d\d):? )?(?:- )?(?P<rest>.+)",
    example="checkout 500 pool exhausted",
)


def exact_terms(subject: Subject) -> dict[int, float]:
    """Return a term for each of a ticket's lines and traces, and one for its service."""
    reading = subject.reading
    terms = flags(Field.LINE, _line_keys(subject)) | flags(
        Field.TRACE, map(trace_key, reading.traces)
    )
    if reading.traces:
        terms[HAS_TRACE] = 1.0
    return terms | flags(Field.SERVICE, [subject.service] if subject.service else [])


def family(ticket: Ticket, subject: Subject) -> int:
    """Return a number that repeats share: the same patterns of title and body, service and status.

    Of an alert, only the name, the summary and the labels that say what went wrong count.
    """
    if alerts := read_alerts(f"{ticket.title}\n{ticket.body}"):
        lines = Reading(alerts[0].text, "").lines
    elif ticket.comments:
        lines = subject.reading.lines_of_part(ticket.body)
    else:
        lines = subject.reading.lines
    parts = (ticket.kind, subject.service, subject.status, *(x.key for x in lines if x.key))
    return term(Field.FAMILY, "\n".join(map(str, parts))) // 2  # Halved, it fits a signed column.


def log_term(reading: Reading) -> int:
    """Return a term that two log events share if they are the same error."""
    keys = map(trace_key, reading.traces[:1]) if reading.traces else (x.key for x in reading.lines)
    return term(Field.LOG, "\n".join(keys))


def trace_key(trace: Trace) -> str:
    """Identify a trace by its exceptions and the frame in which the root was raised.

    A root with no message, such as a bare NullPointerException, says so little that all its top
    frames are part of the key.
    """
    frames = trace.frames[:1] if has_message(trace.root) else trace.frames
    return "\n".join(read_text_line(part).key for part in (trace.outer, trace.root, *frames))


def has_message(exception: str) -> bool:
    return bool(exception.partition(":")[2].strip())


def split_lead(line: TextLine) -> tuple[str, int | None, str] | None:
    """Split a line as `service [status] message`. The caller checks that the service exists."""
    lead = LEAD.fullmatch(line.message)
    if not lead:
        return None
    status = int(lead["status"]) if lead["status"] else None
    return service_name(lead["service"]), status, lead["rest"]


def _line_keys(subject: Subject) -> Iterator[str]:
    for line in (*subject.reading.lines, *subject.reading.inner_lines()):
        if line.key:
            yield line.key
        if subject.service and subject.service in line.key[: len(subject.service) + 1]:
            lead = split_lead(line)
            if lead and lead[0] == subject.service:
                yield read_text_line(lead[2]).key
