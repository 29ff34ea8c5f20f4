"""Decide whether a line continues the event before it.

A logger gives each event a header, so only a trace or a line without a header continues its event.
A tool lays a failure out for a reader, by indentation, margins, headings and blank lines.
"""

from ticketknn.logs.gathering import Body
from ticketknn.logs.parts import Part, outline_of
from ticketknn.logs.telling import MOST_FURTHER_LINES
from ticketknn.text.failures import DIAGNOSTIC, NO_NEWS, states_failure
from ticketknn.text.frames import GO_CALL, read_frame
from ticketknn.text.levels import severity
from ticketknn.text.regex import Regex
from ticketknn.text.traces import PYTHON_EXCEPTION, PYTHON_LINKS, RUBY_EXCEPTION, TRACEBACK

LONGEST_ASIDE = 2
"""How many lines that say nothing may stand between a failure and more of it."""
LONGEST_SUMMARY = 12
"""How many such lines a test runner's summary may have."""

DATABASE_DETAIL = Regex(
    r"(?:\S{1,200}?[: ])?(?:DETAIL|HINT|STATEMENT|CONTEXT|QUERY|LOCATION): ",
    example="HINT:  Perhaps you meant another column.",
)
KEY_LINE = Regex(r"[\w+/=]++$|-----END |(?:Proc-Type|DEK-Info): ", example="RkFLRUZBS0U=")
"""A line of a private key. It joins the key's first line, so that all are redacted together."""


def continues(body: Body, part: Part) -> bool:
    """Whether `part` belongs to the event whose lines so far are `body`."""
    line = part.line
    if body.in_key and KEY_LINE.match(line.message):
        return True
    if part.is_logged or (line.headed and body.awaits_exception):
        return _logged_line_continues(body, part)
    if _continues_trace(body, part):
        return True
    if body.awaits_exception or part.text.startswith(TRACEBACK):
        return False
    if part.margin:
        return _continues_margin(body, part)
    is_apart = part.is_journalled or (line.stamp and body.lead.is_logged)
    if is_apart and not (body.is_failure and _may_run_on(body, part)):
        return False
    if body.lead.is_logged:
        return not line.headed and _continues_logged_event(body, part)
    if body.is_failure or body.lead.is_test:
        return _continues_failure(body, part)
    is_below = not line.headed and line.indented and part.depth > body.lead.depth
    return (is_below and not (part.is_failure or part.is_test)) or body.is_verdict_on_lead(part)


def _logged_line_continues(body: Body, part: Part) -> bool:
    """Some loggers repeat their header on each line of a trace, and PostgreSQL on each detail."""
    line = part.line
    if line.level != body.first.line.level or line.detail:
        return not line.level and bool(DATABASE_DETAIL.match(part.text))
    if body.trace:
        return _continues_trace(body, part)
    return bool(read_frame(part.text)) or (part.text.startswith(TRACEBACK) and part.is_loud)


def _continues_trace(body: Body, part: Part) -> bool:
    """Whether the line starts a trace that the event announced, or is more of its trace."""
    line, trace = part.line, body.trace
    if part.text.startswith(TRACEBACK):
        is_announced = (body.lead.is_loud or body.lead.is_test) and not (trace or body.is_closed)
        return is_announced or body.last.text.startswith(PYTHON_LINKS)
    if part.is_in_trace and (body.is_failure or read_frame(part.text)):
        return True
    if body.awaits_exception:
        return bool(line.indented or line.headed or line.level or PYTHON_EXCEPTION.match(part.text))
    if not trace or line.headed or line.level:
        return False
    if all(map(RUBY_EXCEPTION.match, (body.lead.text, part.text))):  # a cause, below the frames
        return body.last.is_in_trace and not (body.is_paused or _is_again(body, part))
    return trace.awaits_detail or bool(GO_CALL.match(part.text) and not part.is_failure)


def _continues_margin(body: Body, part: Part) -> bool:
    """Lines with one margin are one failure, until a new box opens or a second error begins."""
    if part.margin == body.last.margin:
        is_second = part.margin == "│" and part.is_loud and body.lead.is_loud
        return not (part.opens_box or (is_second and not body.first.opens_box))
    if part.margin == "E":  # pytest marks the lines of an exception so
        return body.lead.is_test or body.lacks_lead
    return part.is_closing and not body.lead.is_logged and _closes(body, part)


def _continues_logged_event(body: Body, part: Part) -> bool:
    """A line without a header belongs to the event above, unless it is a failure of its own."""
    lead, line = body.lead, part.line
    has_room = len(body.notes) < MOST_FURTHER_LINES
    if line.indented:
        return body.is_failure or not (part.is_test or states_failure(part.text))
    if line.level or part.is_exception:
        # Java's loggers print exceptions under any level. Elsewhere, one under INFO is a crash.
        is_java = "." in part.text.partition(":")[0] and not lead.succeeded
        is_expected = (lead.is_loud or is_java) and line.level in (None, "error")
        return is_expected and not (body.trace or body.is_paused)
    if not lead.line.written:  # a structured record is complete in itself
        return False
    if body.trace:
        return not body.trace.in_frames
    if lead.is_loud and (part.is_remark or (body.leads_on and has_room)):
        return True
    if line.status or part.is_test:
        return False
    is_explanation = severity(lead.line.level) >= severity("error") and not body.is_paused
    return not part.is_failure or (is_explanation and has_room)


def _may_run_on(body: Body, part: Part) -> bool:
    """Only a clear sign joins a line that has a time of its own to the failure before it."""
    is_below = part.line.indented and (body.lead.is_sure or bool(body.trace))
    is_logged_exception = body.lead.is_logged and (part.is_exception or part.line.level == "error")
    is_about_unit = bool(part.unit or body.lead.unit)
    return is_below or is_logged_exception or is_about_unit or body.leads_on or part.is_remark


def _continues_failure(body: Body, part: Part) -> bool:
    """Whether a line continues a failure that a tool has printed."""
    lead, last = body.lead, body.last
    is_error = part.is_exception or severity(part.line.level) > severity("warn")
    if is_error and not (part.text or part.line.headed):  # a bare "Error:" heads the next failure
        return body.lacks_lead or body.in_section(part)
    if is_error and lead.line.level == "warn" and not (lead.leads_on or part.line.indented):
        return False
    if part.is_restatement and lead.line.level != "warn" and not lead.is_restatement:
        return True
    if part.is_empty or (last.is_empty and last.text.endswith(":") and part.depth):
        return True
    if _is_again(body, part) or (part.unit and lead.unit and part.unit != lead.unit):
        return False
    if body.in_summary or (part.is_summary and lead.line.level != "warn"):
        return _continues_summary(body, part)
    if part.is_closing:
        return _closes(body, part)
    if body.lacks_lead or body.is_subtest(part):
        return _is_announced(body, part)
    if part.is_remark and not (body.is_paused or part.line.headed or part.is_test):
        return True
    if body.is_closed or part.is_test or _is_next_item(body, part):
        return False
    if part.line.headed:
        headers = {outline_of(x.header.rstrip(" -")) for x in (part, lead)}
        return part.is_note or (len(headers) == 1 and part.depth > lead.depth)
    return body.in_section(part) or _explains(body, part)


def _explains(body: Body, part: Part) -> bool:
    """Whether a bare line is indented under a failure, is led up to by it, or is a mere aside."""
    lead = body.lead
    if part.depth > lead.depth and (not body.asides or body.trace):
        return lead.is_sure or not part.is_loud or lead.leads_on or bool(body.trace)
    follows_excerpt = body.last.is_numbered and not (body.cause or body.trace)
    if follows_excerpt or (body.leads_on and not (body.last.is_in_trace and body.is_paused)):
        return not part.is_loud or lead.is_test
    if part.is_exception and lead.is_test and body.last is lead:
        return True
    if part.is_failure or part.line.level or NO_NEWS.match(part.text):
        return part.is_note
    is_aside = body.asides < LONGEST_ASIDE and not part.is_journalled
    return is_aside and (lead.is_sure or body.lines > 1)


def _continues_summary(body: Body, part: Part) -> bool:
    """After its reports, a test runner lists the same failures once more."""
    is_listed = part.text.startswith(("FAILED ", "ERROR ")) or (part.line.headed and part.depth)
    is_aside = part.line.headed and not part.is_loud and body.asides < LONGEST_SUMMARY
    return bool(part.is_summary or part.is_closing or is_listed or is_aside)


def _closes(body: Body, part: Part) -> bool:
    """Chatter ends an error, but not a mere warning. A heading like "Failures:" starts the next."""
    if part.leads_on and not (body.lacks_lead or body.in_section(part)):
        return False
    if part.line.headed and part.text.replace(" ", "").isalpha():  # "ERROR job failed" may be news
        return False
    is_error = body.is_failure and body.lead.line.level != "warn"
    return is_error and (part.is_failure or not part.line.level)


def _is_announced(body: Body, part: Part) -> bool:
    """Whether the line is the failure that a heading, such as "Failures:", stands for."""
    is_below = part.depth > body.lead.depth and body.lines == 1
    if part.is_test or (part.is_failure and not part.line.headed):
        return True
    if part.is_failure:
        return is_below or body.lead.leads_on or bool(DIAGNOSTIC.match(part.text))
    return not part.line.level and (is_below or body.leads_on or part.is_remark)


def _is_next_item(body: Body, part: Part) -> bool:
    """Whether the line is one more failure in a list under the lead, and so another event."""
    item = body.lead if body.lead.is_item else body.item
    return bool(item and part.depth == item.depth and part.is_item and part.is_failure)


def _is_again(body: Body, part: Part) -> bool:
    """Whether the line repeats the event's own message with other values, and so starts another."""
    return outline_of(part.text) in (outline_of(body.lead.text), outline_of(body.first.text))
