"""An answer as a chat message, in which nothing of a ticket or an alert can act as markup.

Slack shows the message's block of rich text, whose elements it takes literally. Other servers
that accept Slack's format ignore blocks, and show the message's text as Markdown.
"""

import html
import re
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from ticketknn.results import Match
from ticketknn.server.cautions import warnings
from ticketknn.triage import phrases
from ticketknn.triage.answer import Answer
from ticketknn.triage.layout import clip
from ticketknn.triage.markdown import LIVE, LONGEST_BRIEF_TEXT, LONGEST_FIX, link_of

MARKUP = re.compile(r"[\\`*_\[\]~|#!$]")  # *
MOST_OTHER_FIXES = 2


class Span(NamedTuple):
    text: str
    bold: bool = False
    link: str | None = None


Line = list[Span]


def chat_message(answers: Sequence[Answer], left_out: int = 0) -> dict[str, Any]:
    """Return the body to post for the answers to some alerts."""
    longest_fix = LONGEST_FIX if len(answers) < 3 else 2 * LONGEST_BRIEF_TEXT
    paragraphs = [list(_answer(answer, longest_fix)) for answer in answers]
    notes = [f"Left out: {phrases.counted(left_out, 'more alert')}."] if left_out else []
    if notes := notes + warnings(answers[-1]):
        paragraphs.append([[Span(note)] for note in notes])
    spans = [span for lines in paragraphs for line in (*lines, []) for span in (*line, Span("\n"))]
    spans = [span for span in spans[:-2] if span.text]
    section = {"type": "rich_text_section", "elements": list(map(_as_element, spans))}
    return {
        "text": "".join(map(_as_text, spans)),
        "blocks": [{"type": "rich_text", "elements": [section]}],
        "unfurl_links": False,
    }


def _answer(answer: Answer, longest_fix: int) -> Iterator[Line]:
    finding = answer.rows[0]
    result = finding.result
    name_and_summary = result.query.text.partition("\n")[0]
    yield [Span(f"Alert: {_brief(name_and_summary)}{_aside(phrases.origin(finding))}")]
    if result.similar:
        yield from _match(result.similar[0], longest_fix)
    elif answer.searched:
        not_seen = phrases.not_seen(result, answer.searched, answer.options)
        yield [Span(phrases.unmatched(result), bold=True), Span(f" {not_seen}")]
    if result.nearest:
        yield [Span(phrases.nearest(result.nearest, LONGEST_BRIEF_TEXT))]
    if result.alternatives:
        yield [Span(f"Seen {phrases.fixes_differ(result)}.")]
        shown = result.similar[0].remedy if result.similar else None
        for way in [way for way in result.alternatives if way.remedy != shown][:MOST_OTHER_FIXES]:
            yield [Span(f"{_brief(phrases.alternative(way))}: {_brief(way.remedy.text)}")]
    if result.owner:
        yield [Span(_brief(phrases.likely_owner(result.owner)))]


def _match(match: Match, longest_fix: int) -> Iterator[Line]:
    ticket = match.ticket
    yield [
        Span(phrases.label(match), bold=True),
        Span(" "),
        Span(_brief(ticket.id), link=link_of(ticket)),
        Span(f" {_brief(phrases.headline(ticket))}{_aside(phrases.facts(match))}"),
    ]
    kind, advice = phrases.advice(match)
    said = clip(advice, longest_fix) + _aside(phrases.source_of_advice(match))
    yield [Span(f"{kind}:", bold=True), Span(f" {said}")] if kind else [Span(said)]


def _brief(text: str) -> str:
    return clip(text, LONGEST_BRIEF_TEXT)


def _aside(text: str) -> str:
    return f" ({_brief(text)})" if text else ""


def _as_element(span: Span) -> dict[str, Any]:
    if span.link:
        return {"type": "link", "url": span.link, "text": span.text}
    return {"type": "text", "text": span.text} | ({"style": {"bold": True}} if span.bold else {})


def _as_text(span: Span) -> str:
    """Slack and Markdown both read `&lt;`. A zero-width space breaks a mention or a bare link."""
    text = LIVE.sub("\\g<0>\u200b", html.escape(MARKUP.sub(r"\\\g<0>", span.text), quote=False))
    if span.link:
        return f"<{span.link}|{text}>"
    return f"**{text}**" if span.bold else text
