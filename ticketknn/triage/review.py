"""How recurring problems are put into words, on the screen and in Markdown alike."""

from collections.abc import Iterator
from datetime import datetime

from ticketknn.triage import phrases
from ticketknn.triage.layout import one_line
from ticketknn.triage.markdown import escaped, linked
from ticketknn.triage.problem import Problem

MOST_NAMED = 5
LONGEST_FIX = 300


def heading(problems: list[Problem], since: datetime | None, *, no_fix: bool) -> str:
    """3 recurring problems since 5 December, seen 14 times in all."""
    scope = " with no fix" * no_fix + (f" since {phrases.day(since)}" if since else "")
    if not problems:
        return f"No recurring problems{scope}."
    times = phrases.counted(sum(problem.count for problem in problems), "time")
    return f"{phrases.counted(len(problems), 'recurring problem')}{scope}, seen {times} in all."


def name(problem: Problem) -> str:
    """The title, led by the service unless the title names it."""
    service, title = one_line(problem.service or ""), problem.title
    return title if service.casefold() in title.casefold() else f"{service}: {title}"


def last_seen(problem: Problem) -> str:
    return f"last {phrases.ago(problem.last)}" if problem.last else ""


def marks(problem: Problem) -> Iterator[str]:
    if problem.growing:
        yield "growing"
    if fix := problem.came_back_after:
        yield f"came back after the fix in {one_line(fix.ticket)}"


def sources(problem: Problem, *, with_links: bool = False) -> str:
    """OPS-9, OPS-7 and 3 more; 120 events in the logs"""
    tickets = [ticket for ticket in problem.tickets if ticket.kind == "ticket"]
    named = ", ".join(linked(t) if with_links else one_line(t.id) for t in tickets[:MOST_NAMED])
    more = f" and {len(tickets) - MOST_NAMED:,} more" if len(tickets) > MOST_NAMED else ""
    logged = problem.events and f"{phrases.counted(problem.events, 'event')} in the logs"
    earlier = sum(ticket.kind == "ticket" for ticket in problem.earlier)
    parts = named + more, logged, earlier and phrases.counted(earlier, "earlier ticket")
    return "; ".join(str(part) for part in parts if part)


def review_markdown(problems: list[Problem], title: str) -> str:
    """A table for the notes of the review. Nothing in users' text acts as markup."""
    header = ["Times", "Problem", "Last seen", "Trend", "Fix", "Where"]
    rows = [header, ["--:", *["---"] * (len(header) - 1)], *map(_cells, problems)]
    table = "".join(f"| {' | '.join(row)} |\n" for row in rows)
    return f"{title}\n\n{table}" if problems else f"{title}\n"


def _cells(problem: Problem) -> list[str]:
    fix = problem.remedy
    return [
        f"{problem.count:,}×",
        escaped(name(problem)),
        f"{problem.last:%Y-%m-%d}" if problem.last else "",
        escaped(", ".join(marks(problem))),
        escaped(f"{fix.ticket}: {fix.text}", LONGEST_FIX) if fix else "**no fix**",
        sources(problem, with_links=True),
    ]
