"""The screen for one error: did it happen before, and what fixed it?"""

from collections.abc import Iterator

import click

from ticketknn.results import Match, Result
from ticketknn.search.evidence import find_evidence
from ticketknn.triage import phrases
from ticketknn.triage.answer import Answer
from ticketknn.triage.layout import clip, one_line, pad, screen_size, width, wrap, wrap_steps

COLOURS = {"SAME": "green", "LIKELY": "cyan", "RELATED": "yellow", "RUNBOOK": "blue"}
LABEL_COLUMNS = 9
LEAST_TITLE = 32
"""If a title would be cut shorter than this, the facts beside it move to the next line."""
FIX_LINES = 6
RUNBOOK_LINES = 12
"""A runbook's diagnosis and its fix share this many lines."""
MOST_ALTERNATIVES = 3
SPARE_LINES = 3
"""Lines kept free for the note on what is left out, and for the shell's prompts."""


class Panel:
    """Draws the answer for one error: a margin, a column of labels, and the text beside them."""

    def __init__(self, result: Result, margin: int = 0) -> None:
        self.result = result
        self._margin = " " * margin
        self._columns = screen_size()[0] - margin - LABEL_COLUMNS

    def note(self, text: str | None, label: str = "") -> Iterator[str]:
        for number, line in enumerate(wrap(text or "", self._columns, 3)):
            yield self._line(line, "" if number else label)

    def field(self, name: str, text: str, most_lines: int, aside: str = "") -> Iterator[str]:
        """A named paragraph. The `aside` follows in brackets, even if the text is cut."""
        lead = f"{name:<5}  " if name else ""
        columns = self._columns - len(lead)
        lines = (wrap if name == "summary" else wrap_steps)(text, columns, most_lines)
        if aside and lines and width(ended := f"{lines[-1]} ({aside})") <= columns:
            lines[-1] = ended
        elif aside:
            lines += wrap(f"({aside})", columns, 2)
        for number, line in enumerate(lines):
            yield self._line((" " * len(lead) if number else _dim(lead)) + line)

    def head(self, match: Match) -> list[str]:
        """SAME     OPS-212  Checkout fails under sale traffic  checkout · 500 · 5 weeks ago"""
        name, label = clip(match.ticket.id, self._columns // 2), phrases.label(match)
        title, facts = phrases.title_after_id(match.ticket), phrases.facts(match)
        room = self._columns - width(name) - 2
        beside = room - width(facts) - 2
        lead = f"{click.style(name, bold=True)}  "
        if beside >= min(width(title), LEAST_TITLE):
            title = pad(clip(title, beside), min(beside, LEAST_TITLE))
            return [self._line(f"{lead}{title}  {_dim(facts)}", label)]
        below = (self._line(_dim(line)) for line in wrap(facts, self._columns, 2))
        return [self._line(lead + clip(title, room), label), *below]

    def advice(self, match: Match, most_lines: int) -> Iterator[str]:
        """The fix and where it was written, or else what the ticket has instead."""
        kind, text = phrases.advice(match)
        aside = phrases.source_of_advice(match)
        if not kind and match.ticket.comments:
            aside = f"ticketknn show {one_line(match.ticket.id)}"
        return self.field(kind, text, most_lines, aside)

    def in_full(self, match: Match, *, explain: bool) -> Iterator[str]:
        ticket, head = match.ticket, self.head(match)
        yield from head
        evidence = find_evidence(self.result.query.text, ticket)
        if evidence.line and evidence.line not in head[0]:
            yield from self.field("error", evidence.line, 2)
        if phrases.advice(match)[0] == "diagnosis" and match.remedy:
            fix = list(self.field("fix", match.remedy.text, RUNBOOK_LINES // 2))
            yield from (*self.advice(match, RUNBOOK_LINES - len(fix)), *fix)
        else:
            yield from self.advice(match, RUNBOOK_LINES if ticket.kind == "runbook" else FIX_LINES)
        if others := [other for other in phrases.incidents(match) if other.key != ticket.key]:
            yield from self.field("also", ", ".join(map(phrases.dated, others[:20])), 1)
        if url := one_line(ticket.url or ""):  # A link is never cut, so that it can be clicked.
            yield self._line(url) if width(url) <= self._columns else url
        if match.differences:
            yield from self.field("", f"differs: {'; '.join(match.differences)}", 1)
        if explain:
            yield from self.field("why", _why(match), 3)
            yield from self.field("words", " ".join(evidence.words) or "none in common", 2)

    def alternatives(self) -> Iterator[str]:
        """The different ways in which the error was fixed, under its best match."""
        ways = self.result.alternatives
        if ways:
            yield from self.note(f"Seen {phrases.fixes_differ(self.result)}:")
        for way in ways[:MOST_ALTERNATIVES]:
            text = phrases.other_fix(way, self.result)
            lines = wrap(f"{phrases.alternative(way)}: {text}", self._columns - 3, 2)
            yield from (self._line(f"   {line}" if at else line) for at, line in enumerate(lines))
        if len(ways) > MOST_ALTERNATIVES:
            yield from self.note(f"and {len(ways) - MOST_ALTERNATIVES} more, which --json lists")

    def unmatched(self, text: str | None) -> Iterator[str]:
        """NEW, and the nearest ticket without its fix."""
        label = phrases.unmatched(self.result)
        yield from self.note(text, label) if text else [self._line("", label)]
        if self.result.nearest:
            yield from self.note(phrases.nearest(self.result.nearest))

    def _line(self, text: str, label: str = "") -> str:
        styled = click.style(label, fg=COLOURS.get(label, "red"), bold=True) if label else ""
        return f"{self._margin}{styled}{' ' * (LABEL_COLUMNS - len(label))}{text}".rstrip()


def match_screen(answer: Answer, *, explain: bool, everything: bool) -> Iterator[str]:
    """The best match in full, and as many of the others as the screen has room for."""
    result = answer.findings[0].result
    panel, (columns, height) = Panel(result), screen_size()
    if not result.similar:
        yield from panel.unmatched(phrases.not_seen(result, answer.searched, answer.options))
        yield from panel.note(phrases.sightings(result))
        return
    best, *others = result.similar
    lines = [phrases.GENERIC] if result.generic else []
    lines += [*panel.in_full(best, explain=explain), *panel.alternatives()]
    notes = (phrases.sightings(result), result.owner and phrases.likely_owner(result.owner))
    ending = [clip(note, columns) for note in notes if note]
    listed = {way.ticket.key for way in result.alternatives[:MOST_ALTERNATIVES]}
    others = [match for match in others if everything or match.ticket.key not in listed]
    for shown, match in enumerate(others):
        more = list(panel.in_full(match, explain=explain))
        if not everything and len(lines) + len(more) + len(ending) > height - SPARE_LINES:
            lines.append(f"{len(others) - shown} more left out. Add --all to see them.")
            break
        lines += more
    yield from lines + ending


def _why(match: Match) -> str:
    shares = sorted(match.blocks.items(), key=lambda item: -item[1])
    blocks = ", ".join(f"{name} {share:.0%}" for name, share in shares)
    blocks = blocks if match.distance else "it holds all of the query"
    figures = f"confidence {match.confidence:.2f}; similarity {match.similarity:.2f}"
    return f"{figures}; distance {match.distance:.2f}: {blocks}"


def _dim(text: str) -> str:
    return click.style(text, dim=True) if text else ""
