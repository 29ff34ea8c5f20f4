"""The problems that keep coming back, as `recurring` prints them."""

from collections.abc import Iterator

import click

from ticketknn.cli.screen import SPARE_LINES
from ticketknn.cli.summary_screen import sparkline
from ticketknn.triage import review
from ticketknn.triage.layout import clip, screen_size, table, width, wrap
from ticketknn.triage.problem import Problem


def review_screen(problems: list[Problem], heading: str, *, everything: bool) -> list[str]:
    """Return the lines of as many problems as the screen has room for."""
    columns, height = screen_size()
    shown = problems if everything else problems[: height // 2]
    lines, margin = wrap(heading, columns, 2), len(f"{shown[0].count:,}×  ") if shown else 0
    for place, (problem, row) in enumerate(zip(shown, _rows(shown, columns), strict=True)):
        more = [row, *(" " * margin + line for line in _details(problem, columns - margin))]
        if not everything and place and len(lines + more) > height - SPARE_LINES:
            return [*lines, f"{len(problems) - place:,} more left out. Add --all to see them."]
        lines += more
    return lines


def _rows(problems: list[Problem], columns: int) -> list[str]:
    """Align lines such as: 5×  image-resizer HighErrorRate  ▁▂▁▅█  last 5 days ago  no fix"""
    counts = [f"{problem.count:,}×" for problem in problems]
    counts = [count.rjust(len(counts[0])) for count in counts]
    facts = [
        (sparkline(list(p.histogram)), review.last_seen(p), "has fix" if p.remedy else "no fix")
        for p in problems
    ]
    others = [counts, *zip(*facts, strict=True)]
    taken = sum(max(map(width, cells), default=0) + 2 for cells in others)
    names = [clip(review.name(problem), columns - taken) for problem in problems]
    return list(table([(c, name, *f) for c, name, f in zip(counts, names, facts, strict=True)]))


def _details(problem: Problem, columns: int) -> Iterator[str]:
    marks = " · ".join(review.marks(problem))
    line = clip(" · ".join(filter(None, (marks, review.sources(problem)))), columns)
    yield line.replace(marks, click.style(marks, fg="red"), bool(marks))
    if fix := problem.remedy:
        yield clip(f"fix in {fix.ticket}: {fix.text}", columns)
