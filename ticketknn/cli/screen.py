"""The screen for one error: did it happen before, and what fixed it?"""

from collections.abc import Iterator

import click

from ticketknn.cli import phrases
from ticketknn.cli.layout import clip, pad, screen_size, width, wrap
from ticketknn.history.evidence import find_evidence
from ticketknn.results import Match, Result

COLOURS = {"SAME": "green", "LIKELY": "cyan", "RELATED": "yellow", "RUNBOOK": "blue"}
INDENT = " " * 9
MOST_LINES = 5
MOST_LISTED = 5


def coloured(label: str) -> str:
    return click.style(label, fg=COLOURS.get(label.strip(), "red"), bold=True)


def match_screen(result: Result, *, explain: bool) -> Iterator[str]:
    if result.generic:
        yield phrases.GENERIC
    if result.differing_fixes:
        yield f"Seen {phrases.fixes_differ(result)}:"
        yield from differing_fixes(result, "  ")
    id_columns = max((width(clip(m.ticket.id, 60)) for m in result.similar), default=0)
    for match in result.similar:
        yield from _match(match, result, id_columns, explain)
    if seen := phrases.sightings(result):
        yield seen if result.similar else f"{coloured('NO MATCH')}  {seen}"
    if result.owner:
        yield phrases.likely_owner(result.owner)


def differing_fixes(result: Result, indent: str) -> Iterator[str]:
    for ticket in result.differing_fixes[:MOST_LISTED]:
        fix = f"{phrases.dated(ticket)}: {ticket.resolution}"
        yield indent + clip(fix, screen_size()[0] - len(indent))
    if len(result.differing_fixes) > MOST_LISTED:
        yield f"{indent}and {len(result.differing_fixes) - MOST_LISTED} earlier"


def _match(match: Match, result: Result, id_columns: int, explain: bool) -> Iterator[str]:
    ticket, facts = match.ticket, phrases.facts(match)
    room = max(screen_size()[0] - len(INDENT) - id_columns - width(facts) - 4, 30)
    title = pad(clip(phrases.headline(ticket), room), min(room, 46))
    name = click.style(pad(phrases.one_line(ticket.id), id_columns), bold=True)
    label = coloured(pad(phrases.label(match), len(INDENT)))
    yield f"{label}{name}  {title}  {click.style(facts, dim=True)}"
    evidence = find_evidence(result.query.text, ticket)
    if evidence.line and phrases.one_line(evidence.line) != title.strip():
        yield from _field("error", evidence.line, 2)
    yield from _field(*phrases.remedy(match), MOST_LINES)
    if others := [t for t in phrases.incidents(match) if t.key != ticket.key]:
        yield from _field("also", ", ".join(map(phrases.dated, others)), 1)
    if ticket.url:
        yield INDENT + phrases.one_line(ticket.url)
    if match.differences:
        yield f"{INDENT}differs: {phrases.one_line('; '.join(match.differences))}"
    if explain:
        shares = sorted(match.blocks.items(), key=lambda item: -item[1])
        blocks = ", ".join(f"{name} {share:.0%}" for name, share in shares)
        why = f"similarity {match.similarity:.2f}; distance {match.distance:.2f}: {blocks}"
        yield from _field("why", why, 2)
        yield from _field("words", " ".join(evidence.words) or "none in common", 2)


def _field(name: str, text: str, most_lines: int) -> Iterator[str]:
    lead = f"{name:<5}  " if name else ""
    columns = screen_size()[0] - len(INDENT) - len(lead)
    for number, line in enumerate(wrap(text, columns, most_lines)):
        yield INDENT + (" " * len(lead) if number else click.style(lead, dim=True)) + line
