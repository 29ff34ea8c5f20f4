"""The answer to a page: everything that the command, Python and the servers show."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, Literal, Self

from ticketknn.results import Info, Options, Query, Result
from ticketknn.text.levels import severity
from ticketknn.triage import phrases
from ticketknn.triage.finding import Finding
from ticketknn.triage.json_records import to_record
from ticketknn.triage.sharing import in_rows

if TYPE_CHECKING:
    from ticketknn.logs import Totals
    from ticketknn.search.learnt import Learnt
    from ticketknn.store.local import Outage

Search = Callable[[Sequence[Query]], list[Result]]
"""Searches a history, with options that have been chosen already."""

SORTS: dict[str, Callable[[Finding], Any]] = {
    "level": lambda finding: (-severity(finding.level or "error"), -finding.count),
    "count": lambda finding: -finding.count,
    "first": lambda finding: finding.first_seen.timestamp() if finding.first_seen else math.inf,
}
"""The other orders that rows can be put in. Ties stay in order of first appearance."""


@dataclass(frozen=True, slots=True)
class Answer:
    findings: list[Finding]
    """One for each distinct error, in order of first appearance."""
    totals: "Totals | None" = None
    """What became of each line, if a log was read."""
    reason: str | None = None
    """Why row 1 is suggested as the place to start."""
    searched: Info | None = None
    """What the history holds. It is looked up only if some error has no match."""
    outage: "Outage | None" = None
    """Set if a shared history could not be reached, and this machine's copy was searched."""
    learnt: "Learnt | None" = None
    """The history's own profile, or None if it was searched with the shipped one."""
    options: Options = field(default_factory=Options)
    """The filters and limits of the search."""

    @property
    def rows(self) -> list[Finding]:
        """The findings as the screen numbers them. The first is where to start."""
        return sorted(self.findings, key=lambda finding: finding.row)

    @property
    def matched(self) -> bool:
        return any(finding.result.similar for finding in self.findings)

    def sorted_by(self, order: Literal["level", "count", "first"]) -> Self:
        """The same answer with its rows in another order, and no suggestion where to start."""
        positions = sorted(range(len(self.findings)), key=lambda i: SORTS[order](self.findings[i]))
        return replace(self, findings=in_rows(self.findings, positions), reason=None)

    def heading(self) -> list[str]:
        """The sentences above a log's rows: what was read, and where to start."""
        lines = [*phrases.totals_lines(self.findings, self.totals)] if self.totals else []
        return lines + ([f"Start here: {self.reason}."] if self.reason else [])

    def records(self, *, explain: bool = False) -> list[dict[str, Any]]:
        """What `ticketknn similar --json` prints: one dict for each finding."""
        profile = {"profile": self.learnt and self.learnt.to_record()} if explain else {}
        return [to_record(finding, explain=explain) | profile for finding in self.findings]

    def markdown(self, *, everything: bool = False) -> str:
        """What `ticketknn similar --markdown` prints: a summary for the incident channel."""
        from ticketknn.triage.markdown import markdown

        return markdown(self.heading(), self.rows, everything=everything)
