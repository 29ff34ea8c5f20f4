"""Choose the few lines of an event that tell it from others, and put the most telling first."""

from collections.abc import Sequence

from ticketknn.logs.gathering import Body
from ticketknn.text.chatter import own_words
from ticketknn.text.failures import EXCEPTION_NAME, names_fault, reports_failure
from ticketknn.text.traces import EXCEPTION, PYTHON_EXCEPTION, TRACEBACK, Trace

MOST_FURTHER_LINES = 3
ENOUGH_WORDS = 4
"""A line does not become more telling by having more words of its own than this."""
FAILURE_WORTH = 4
FAULT_WORTH = 3
LEAD_WORTH = 3
"""What it is worth, in words, that a line reports a failure, names a fault, or leads its event."""


def tell(body: Body, trace: Trace | None) -> list[str]:
    """The lines of an event's text. A condensed trace comes last, so that it can be read back."""
    lead = body.first if TRACEBACK in body.lead.text else body.lead
    message = lead.line.message.removesuffix(TRACEBACK).rstrip()
    if not trace:
        details = [line for line in body.first.line.detail.split("\n") if line.strip()]
        return _with_notes(body, message, details + body.notes)
    outer, *rest = trace.text.split("\n")
    is_outer = message.partition(" ---> ")[0] == outer or lead.is_in_trace or not message
    is_exception = _names_exception(outer)
    if trace.root != outer or not body.notes or (is_exception and (is_outer or lead.is_logged)):
        return [outer, *rest] if is_outer else [message, outer, *rest]
    if EXCEPTION_NAME.search(message) and not (lead.leads_on or lead.is_test):
        return [message, *rest]
    return [*_with_notes(body, message, body.notes + [outer] * is_exception), *rest]


def _names_exception(line: str) -> bool:
    is_named = PYTHON_EXCEPTION.match(line) or EXCEPTION.match(line) or EXCEPTION_NAME.search(line)
    return bool(is_named) and not line.endswith(":")


def _with_notes(body: Body, message: str, notes: Sequence[str]) -> list[str]:
    """A logger's own message stays first. Of a tool's lines, the cause or the best comes first."""
    if not (notes and (body.is_failure or body.lead.is_logged)):
        return [message]
    if body.lead.is_logged and own_words(message):
        return [message, *notes[:MOST_FURTHER_LINES]]
    notes = [note for note in dict.fromkeys(notes) if note not in (message, body.cause)]
    notes = [note for note in notes if own_words(note) or "/" in note]
    best = sorted(notes, key=_worth, reverse=True)[: MOST_FURTHER_LINES - bool(body.cause)]
    lines = [message, *(note for note in notes if note in best)]
    first = body.cause or _most_telling(lines, is_heading=body.lead.is_test or body.lead.leads_on)
    return [line.strip("_= ") for line in (first, *(line for line in lines if line != first))]


def _most_telling(lines: Sequence[str], *, is_heading: bool) -> str:
    """A lead that says something gives way only to a line that reports a failure more fully."""
    lead, *notes = lines
    if is_heading or len(own_words(lead)) < 2:
        return max(lines, key=_worth)
    rivals = [lead, *filter(reports_failure, notes)]
    return max(rivals, key=lambda line: _worth(line) + LEAD_WORTH * (line == lead))


def _worth(line: str) -> int:
    """How much a line tells of a failure, counted in words."""
    if not (words := min(len(own_words(line)), ENOUGH_WORDS)):
        return 0
    is_fault = names_fault(line) or bool(EXCEPTION_NAME.search(line))
    is_failure = reports_failure(line) and not line.endswith(":")
    return words + FAILURE_WORTH * is_failure + FAULT_WORTH * is_fault
