"""The screen for a log: its distinct errors, each with its best match."""

from collections.abc import Iterator
from math import ceil

from ticketknn.cli.screen import SPARE_LINES, Panel
from ticketknn.triage import phrases
from ticketknn.triage.answer import Answer
from ticketknn.triage.finding import Finding
from ticketknn.triage.layout import clip, clip_error, pad, screen_size, table, width, wrap

BARS = "▁▂▃▄▅▆▇█"
MARGIN = 4
LEAST_ERROR = 44
"""Columns are dropped from the rows until this much of each error can be shown."""
FIRST_ERROR_LINES = 4
BRIEF_FIX_LINES = 2


def summary_screen(answer: Answer, *, everything: bool, explain: bool) -> Iterator[str]:
    """Row 1 in full, and as many of the other rows as the screen has room for."""
    rows, (columns, height) = answer.rows, screen_size()
    lines = [line for text in answer.heading() for line in wrap(text, columns, 3)]
    ending = []
    if answer.searched and answer.searched.counts and not answer.matched:
        searched = phrases.searched(answer.searched, answer.options)
        ending = wrap(f"Nothing similar in {searched}.", columns, 2)
    shown = rows if everything else rows[: height // 2]
    for finding, lead in zip(shown, leads(shown, [f"#{f.row}" for f in shown]), strict=True):
        in_full = explain or finding.row == 1
        more = [*_error(finding, lead, in_full), *_answer(finding, in_full, explain)]
        if not everything and finding.row > 1 and len(lines + more + ending) > height - SPARE_LINES:
            shown = shown[: finding.row - 1]
            break
        lines += more
    if left := rows[len(shown) :]:
        events = phrases.counted(sum(finding.count for finding in left), "event")
        lines.append(f"{len(left):,} more distinct ({events}) left out. Add --all to see them.")
    yield from lines + ending


def announcement(finding: Finding) -> Iterator[str]:
    """One error of a log that is being followed."""
    (lead,) = leads([finding], ["SURGE" if finding.news == "surge" else "first"])
    yield from _error(finding, lead, in_full=False)
    yield from _answer(finding, in_full=False, explain=False)


def leads(findings: list[Finding], names: list[str]) -> list[str]:
    """What stands before each error: "#2  ERROR  1,911×  ▁▁▂▇█  03:02–03:31  checkout 500"."""
    counts = [f"{finding.count:,}×" for finding in findings]
    cells = {
        "name": names,
        "level": [(finding.level or "").upper() for finding in findings],
        "count": [count.rjust(max(map(len, counts))) for count in counts],
        "sparkline": [sparkline(f.histogram) if f.count > 1 else "" for f in findings],
        "span": list(map(phrases.span, findings)),
        "origin": [clip(phrases.origin(finding), 24) for finding in findings],
    }
    for dropped in ("sparkline", "origin", "span", "level"):
        lines = list(table(list(zip(*cells.values(), strict=True))))
        columns = max(map(width, lines), default=0) + 2
        if screen_size()[0] - columns >= LEAST_ERROR:
            break
        del cells[dropped]
    return [pad(line, columns) for line in lines]


def sparkline(counts: list[int]) -> str:
    """Draw counts as bars. The lowest bar stands for zero alone, so that one event shows."""
    return "".join(BARS[ceil(count * (len(BARS) - 1) / (max(counts) or 1))] for count in counts)


def _error(finding: Finding, lead: str, in_full: bool) -> Iterator[str]:
    columns = screen_size()[0] - width(lead)
    parts = phrases.gist(finding)
    if in_full:
        most = FIRST_ERROR_LINES if len(parts) == 1 else FIRST_ERROR_LINES // 2
        lines = [line for part in parts for line in wrap(part, columns, most)][:FIRST_ERROR_LINES]
    elif parts[-1].startswith(phrases.CAUSE):  # Two traces may differ in their root causes alone.
        lines = [clip_error(part, columns) for part in parts]
    else:
        lines = [clip_error(" · ".join(parts), columns)]
    for number, line in enumerate(lines or [""]):
        yield (" " * width(lead) if number else lead) + line


def _answer(finding: Finding, in_full: bool, explain: bool) -> Iterator[str]:
    result, panel = finding.result, Panel(finding.result, MARGIN)
    remark = phrases.GENERIC if result.generic else phrases.sightings(result)
    if not result.similar:
        lines = list(panel.unmatched(remark))
        yield from lines if in_full else lines[:1]
        return
    best = result.similar[0]
    if finding.explained_in:
        reference = f"{best.ticket.id}, as for #{finding.explained_in}"
        yield from panel.note(reference, phrases.label(best))
    elif in_full:
        yield from panel.in_full(best, explain=explain)
        yield from panel.alternatives()
    else:
        yield from panel.head(best)
        if result.alternatives:
            names = ", ".join(way.ticket.id for way in result.alternatives)
            yield from panel.field("", f"seen {phrases.fixes_differ(result)}: {names}", 1)
        elif result.seen_before:
            yield from panel.advice(best, BRIEF_FIX_LINES)
    yield from panel.note(remark)
    if in_full and result.owner:
        yield from panel.note(phrases.likely_owner(result.owner))
