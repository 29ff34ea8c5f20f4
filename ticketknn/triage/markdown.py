"""A summary to paste into the incident channel. Nothing in users' text acts as markup."""

import re
from collections.abc import Iterator
from urllib.parse import quote

from ticketknn.results import Match
from ticketknn.ticket import Ticket
from ticketknn.triage import phrases
from ticketknn.triage.finding import Finding
from ticketknn.triage.layout import clip, clip_error, width

SPECIAL = re.compile(r"[\\`*_\[\]<>&~|#!]")  # *
LIVE = re.compile(r"@(?=\w)|:(?=//)|(?<=www)(?=\.)")  # @channel; a bare link
BACKQUOTES = re.compile(r"`+")  # ``

MOST_CHARACTERS = 2000
"""The longest message that all of the usual chat services accept."""
NOTE_CHARACTERS = 100
"""Room that is kept for the note on what is left out."""
LONGEST_ERROR = 200
LONGEST_FIX = 600
LONGEST_BRIEF_TEXT = 120


def markdown(heading: list[str], rows: list[Finding], *, everything: bool) -> str:
    """Row 1 in full, and as many of the other rows as a chat message has room for."""
    parts = ["\n".join(escaped(line, LONGEST_ERROR) for line in heading)] if heading else []
    room = MOST_CHARACTERS - sum(map(len, parts)) - NOTE_CHARACTERS
    for finding in rows:
        lines = list(_finding(finding, alone=len(rows) == 1, is_log=bool(heading)))
        while not everything and finding.row == 1 and len(lines) > 3 and _size(lines) > room:
            lines.pop()
        room -= _size(lines)
        if room < 0 and finding.row > 1 and not everything:
            left = len(rows) - finding.row + 1
            errors = "error is" if left == 1 else "errors are"
            parts.append(f"{left:,} more distinct {errors} left out.")
            break
        parts.append("\n".join(lines))
    return "\n\n".join(parts) + "\n"


def link_of(ticket: Ticket) -> str | None:
    """The ticket's web address, quoted so that nothing in it can end a link."""
    if not (ticket.url and ticket.url.startswith(("https://", "http://"))):
        return None
    return quote(ticket.url, safe=":/?#&=%+,;@~")


def linked(ticket: Ticket) -> str:
    """The ticket's id, as a link if it has a web address."""
    link = link_of(ticket)
    return f"[{escaped(ticket.id)}]({link})" if link else escaped(ticket.id)


def _finding(finding: Finding, *, alone: bool, is_log: bool) -> Iterator[str]:
    result, in_full = finding.result, finding.row == 1
    level, count = (finding.level or "").upper(), f"{finding.count:,}×"
    facts = " · ".join(filter(None, (level, count, phrases.span(finding), phrases.origin(finding))))
    error = _code(phrases.gist(finding), LONGEST_ERROR if in_full else LONGEST_BRIEF_TEXT)
    yield error if alone and not is_log else f"**{finding.row}. {escaped(facts)}** {error}"
    yield ""
    if not result.similar:
        nearest = phrases.nearest(result.nearest) if result.nearest and in_full else ""
        yield f"- **{phrases.unmatched(result)}** {escaped(nearest, LONGEST_ERROR)}".rstrip()
    elif finding.explained_in:
        label, name = phrases.label(result.similar[0]), escaped(result.similar[0].ticket.id)
        yield f"- **{label}** {name}, as for row {finding.explained_in}"
    else:
        yield _match(result.similar[0], LONGEST_FIX if in_full else LONGEST_BRIEF_TEXT)
    if result.generic:
        yield f"- {phrases.GENERIC}"
    if result.alternatives and not finding.explained_in:
        yield f"- Seen {phrases.fixes_differ(result)}."
        for way in result.alternatives if in_full else ():
            fix = phrases.other_fix(way, result)
            yield f"  - {escaped(phrases.alternative(way))}: {escaped(fix)}"
    yield from (_match(match, LONGEST_BRIEF_TEXT) for match in result.similar[1:] if alone)
    notes = (phrases.sightings(result), result.owner and phrases.likely_owner(result.owner))
    yield from (f"- {escaped(note)}" for note in notes if note)


def _match(match: Match, longest_fix: int) -> str:
    ticket = match.ticket
    kind, advice = phrases.advice(match)
    about = escaped(phrases.title_after_id(ticket)) + _bracketed(phrases.facts(match))
    said = escaped(advice, longest_fix) + _bracketed(phrases.source_of_advice(match))
    lead = f"**{kind}:** " if kind else ""
    return f"- **{phrases.label(match)}** {linked(ticket)} {about.strip()}. {lead}{said}"


def _bracketed(text: str) -> str:
    return f" ({escaped(text)})" if text else ""


def _size(lines: list[str]) -> int:
    return sum(len(line) + 1 for line in lines) + 1


def escaped(text: str, longest: int = LONGEST_BRIEF_TEXT) -> str:
    """Cut a text, escape its markup, and break its mentions and links with a zero-width space."""
    return LIVE.sub("\\g<0>\u200b", SPECIAL.sub(r"\\\g<0>", clip(text, longest)))


def _code(lines: list[str], longest: int) -> str:
    """An error as inline code. Its first line leaves at least half of the room to the others."""
    first, rest = lines[0], " · ".join(lines[1:])
    first = clip_error(first, max(longest // 2, longest - width(rest) - 3) if rest else longest)
    text = f"{first} · {clip_error(rest, longest - width(first) - 3)}" if rest else first
    fence = "`" * (max(map(len, BACKQUOTES.findall(text)), default=0) + 1)
    return f"{fence} {text} {fence}" if "`" in text else f"`{text}`"
