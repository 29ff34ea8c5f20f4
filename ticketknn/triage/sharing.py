"""Treat a log as a whole: a ticket that explains several of its errors is the likelier one."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import replace

from ticketknn.results import Match
from ticketknn.ticket import Key
from ticketknn.triage.finding import Finding
from ticketknn.triage.layout import one_line

SYMPTOMS = "Symptoms:"
"""The line of a ticket's body under which `add --from-last` lists a root's symptoms."""
CUT_WORD = 20
"""A title that was cut short may end inside a word, so this many last characters are ignored."""


def in_rows(findings: list[Finding], order: Iterable[int]) -> list[Finding]:
    """Number the findings, given their positions from the first row to the last.

    In each row, the ticket that explains most rows comes first, and later rows refer back to it.
    But a confirmed match stays first, and a related one stays behind every likely one.
    """
    explained = _rows_explained(findings)

    def place(match: Match) -> tuple[bool, bool, bool, int]:
        is_weak, is_related = match.verdict == "weak", match.verdict == "related"
        rows = 0 if is_weak else explained[match.ticket.key]
        return not match.confirmed, is_weak, is_related, -rows

    first_rows: dict[Key, int] = {}
    numbered = list(findings)
    for row, position in enumerate(order, 1):
        result = findings[position].result
        if any(explained[match.ticket.key] > 1 for match in result.similar):
            result = replace(result, matches=sorted(result.matches, key=place))
        first = first_rows.setdefault(result.similar[0].ticket.key, row) if result.similar else row
        earlier = first if first < row else None
        numbered[position] = replace(
            findings[position], result=result, row=row, explained_in=earlier
        )
    return numbered


def recorded_root(findings: list[Finding]) -> tuple[int, str] | None:
    """The position of an error that a ticket records as the root of others here, and why.

    `add --from-last 1,2,3` makes such a ticket: its title is the root, and it holds the symptoms.
    """
    explained = _rows_explained(findings)
    for position, finding in enumerate(findings):
        for ticket in (match.ticket for match in finding.result.similar if match.verdict == "same"):
            count, name = explained[ticket.key], one_line(ticket.id)
            if count > 1 and SYMPTOMS in ticket.body and _is_title(finding, ticket.title):
                return position, f"{name} began with it, and has {count} of these errors"
    return None


def _is_title(finding: Finding, title: str) -> bool:
    from ticketknn.features.reading import read_text_line

    first = read_text_line(finding.result.query.text.partition("\n")[0]).key
    titled = read_text_line(title.removesuffix("…")).key
    return first == titled or (title.endswith("…") and first.startswith(titled[:-CUT_WORD]))


def _rows_explained(findings: list[Finding]) -> Counter[Key]:
    return Counter(match.ticket.key for finding in findings for match in finding.result.similar)
