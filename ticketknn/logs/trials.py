"""Have the plain reader read a stand-in, and find out which of its values count."""

from collections.abc import Iterator

from ticketknn.logs.calm import without_free_text
from ticketknn.logs.drafts import LINE_BREAK, Draft
from ticketknn.logs.kinds import Kind
from ticketknn.logs.layouts import LogReader
from ticketknn.logs.parts import LONGEST_MESSAGE
from ticketknn.logs.standins import StandIn
from ticketknn.logs.variables import LONG_CODE
from ticketknn.logs.wrapped import is_ordinary
from ticketknn.text.regex import Regex
from ticketknn.text.structured import meaning

LONGEST_UNCUT = LONGEST_MESSAGE * 3 // 4
"""A message this long might be cut short if its values were longer, so none is remembered."""
MANY_FIELDS = 4
"""With this many numeric fields, it pays to find out whether the reader ignores them."""

KEYED_NUMBER = Regex(
    r'(?:<|(?P<key>(?<![\w@-])(?!\d)[\w@-]{1,60}+)\\?"? ?[:=] ?\[?\\?"?)'
    r"(?P<number>-?\d[\w.+]{0,24}+)",
    example='"level": 50',
)
SMALL_NUMBER = Regex(r"(?<![\w.:/-])\d{1,3}(?:\.\d+)?(?![\w.:/-])", example=",50,")
SPELLED = Regex(r'\\u[\da-fA-F]{4}|"MESSAGE" ?: ?\[[\d, ]++', example=r"\u5931")
"""Digits that stand for text: an escape in JSON, or journald's list of bytes."""
ANY_VALUE = Regex(r"(?<![\w-])[A-Za-z_-]*+\d[\w-]*+(?:\.\d++)?", example="cart-6f9d7c5b8-kxvqz")


def read_kind(text: str, reader: LogReader) -> Kind | None:
    """The kind of a line or a paragraph. None unless it is read as exactly one whole event."""
    draft = None
    for raw in text.split(LINE_BREAK):
        line = reader.read(raw)
        if draft and not (raw or draft.head.source):
            draft.pause()
        elif not is_ordinary(raw, line) or len(line.message) > LONGEST_UNCUT:
            return None
        elif not draft:
            draft = Draft(0, text, line)
        elif line.source == draft.head.source and draft.takes(line):
            draft.add(line)
        else:
            return None
    if not draft or (draft.lines > 1 and draft.awaits_exception):
        return None
    return Kind(draft, draft.finish() if reader.log_format.keeps(draft.weight()) else None)


def gist_of(kind: Kind) -> tuple[object, ...]:
    """All that two lines must agree on to be of one kind."""
    draft, head, event = kind.draft, kind.draft.head, kind.event
    parts = f"{head.source}\n{head.stamp}\n{event.text if event else head.message}"
    shown = event and (event.pattern, event.level, event.service, event.ends_run)
    header = head.level, head.status, head.headed
    return shown, header, ANY_VALUE.sub("1", parts), draft.layout, kind.may_go_on


def telling_values(stand_in: StandIn, kind: Kind | None, reader: LogReader) -> list[int]:
    """The made-up values that count in full: by their place, or because the answer shows them."""
    message = kind.draft.head.message if kind else ""
    named = stand_in.made_up(_named_spans(stand_in.text, message, reader))
    if named or not kind:
        return named
    answer = _answer(kind)
    shown = stand_in.made_up_in(answer)
    if len(shown) > 1:  # Some may only look like one that is shown.
        others = ((n, read_kind(stand_in.with_others({n}), reader)) for n in shown)
        shown = [n for n, other in others if not other or _answer(other) != answer]
    # A long code parts the lines last and alone, so that they can be joined again.
    return [n for n in shown if not LONG_CODE.fullmatch(stand_in.values[n])] or shown[:1]


def ignored_values(line: StandIn, reader: LogReader) -> set[int]:
    """The values of a record's meaningless fields, if changing them all changes nothing."""
    fields = [x for x in KEYED_NUMBER.finditer(line.text) if not _meaning(x["key"], reader)]
    if len(fields) < MANY_FIELDS or LINE_BREAK in line.text:
        return set()
    head = reader.read(line.text)._replace(written="")
    read = "\n".join(filter(None, (head.message, head.stamp, head.source, head.detail)))
    numbers = set(line.made_up(x.span("number") for x in fields if x[0] not in read))
    other = reader.read(line.with_others(numbers))._replace(written="")
    return numbers if head == other else set()


def routine_values(line: StandIn, reader: LogReader) -> set[int]:
    """The values in a calm message under a mild level. Only a failed status among them counts."""
    ones = StandIn(line.outline, ["1"] * len(line.values))  # No value could be more alarming.
    if not reader.drops_routine or LINE_BREAK in line.text:
        return set()
    kind = without_free_text(ones.text, reader.keys) and read_kind(line.text, reader)
    if not (kind and kind.opens and kind.draft.head.level) or kind.event or kind.may_go_on:
        return set()
    start = line.text.find(message := kind.draft.head.message)
    is_level_fixed = not line.made_up(_named_spans(line.text, message, reader))
    return set(
        line.made_up([(start, start + len(message))]) if start >= 0 and is_level_fixed else ()
    )


def _answer(kind: Kind) -> str:
    """All that a user is shown of a kind, apart from each line's own text."""
    if event := kind.event:
        return f"{event.pattern} {event.service} {event.status}".lower()
    return str(kind.draft.head.status)


def _named_spans(text: str, message: str, reader: LogReader) -> Iterator[tuple[int, int]]:
    """Where digits spell text, or outside the message may give a level, a status or a code."""
    if "\\u" in text or "MESSAGE" in text:
        yield from (found.span() for found in SPELLED.finditer(text))
    header = text.partition(LINE_BREAK)[0].replace(message, " " * len(message), 1)
    if "=" in header or '":' in header or "<" in header:
        for found in KEYED_NUMBER.finditer(header):
            if _meaning(found["key"], reader) in ("level", "status", "code"):
                yield found.span("number")
    if reader.has_columns:
        yield from (found.span() for found in SMALL_NUMBER.finditer(header))


def _meaning(key: str | None, reader: LogReader) -> str | None:
    """The part of a line that a key holds. Syslog writes its level with no key, as `<11>`."""
    if not key:
        return "level"
    named = (part for part, name in reader.fields.items() if name.endswith(key))
    return next(named, None) or (meaning(key) or (None,))[0]
