"""Answers and tickets in brief, so that a tool's reply takes little of an assistant's context."""

import json
from collections.abc import Iterable
from typing import Any

from ticketknn.results import Match
from ticketknn.search.evidence import find_evidence
from ticketknn.server.cautions import warnings
from ticketknn.ticket import Ticket
from ticketknn.triage import phrases
from ticketknn.triage.answer import Answer
from ticketknn.triage.finding import Finding
from ticketknn.triage.json_records import ticket_record
from ticketknn.triage.problem import Problem

Brief = dict[str, Any]

MOST_CHARACTERS = 12_000
"""No reply is longer than this, once it is written as JSON."""
LONGEST_TEXT = 600
LONGEST_PASSAGE = 4000
"""This limit is for a ticket's body and for each of its comments."""
LONGEST_LIST = 5
EMPTY: tuple[object, ...] = (None, "", [])
PROBLEM_FIELDS = (
    *("count", "title", "service", "first", "last", "growing", "came_back", "remedy", "tickets"),
)
TICKET_FIELDS = (
    *("id", "source", "kind", "title", "service", "status", "state", "team", "created", "url"),
    *("summary", "remedy"),
)


def answer_brief(answer: Answer, most_matches: int) -> Brief:
    head = _short({"summary": answer.heading(), "warnings": warnings(answer)})
    rows = (_short(_finding(finding, answer, most_matches)) for finding in answer.rows)
    return _filled(head, "findings", rows, len(answer.findings))


def ticket_brief(ticket: Ticket, duplicates: list[Ticket], first_comment: int) -> Brief:
    """Give a ticket with as many comments as there is room for, starting at `first_comment`."""
    record = ticket_record(ticket, duplicates)
    head = _short(
        {name: record[name] for name in TICKET_FIELDS}
        | {"linked_with": [duplicate.id for duplicate in duplicates]}
    )
    if first_comment == 1:
        head["body"] = _short(ticket.body, LONGEST_PASSAGE)
    numbered = list(enumerate(ticket.comments, 1))[first_comment - 1 :]
    comments = ({"number": n, "text": _short(text, LONGEST_PASSAGE)} for n, text in numbered)
    return _filled(head, "comments", comments, len(numbered))


def problems_brief(problems: list[Problem]) -> Brief:
    records = (problem.to_record() for problem in problems)
    rows = (_short({name: record[name] for name in PROBLEM_FIELDS}) for record in records)
    return _filled({}, "problems", rows, len(problems))


def _filled(head: Brief, name: str, items: Iterable[Brief], count: int) -> Brief:
    """Add to `head` as many of the `count` items as fit, and say how many are left out.

    The first item is always given. If even that is too long, its texts are cut further.
    """
    reply: Brief = head | {name: [], "left_out": count}
    for item in items:
        longer = reply | {name: [*reply[name], item], "left_out": reply["left_out"] - 1}
        if reply[name] and _size(longer) > MOST_CHARACTERS:
            break
        reply = longer
    longest = LONGEST_PASSAGE
    while _size(reply) > MOST_CHARACTERS:
        longest //= 2
        reply = _short(reply, longest)
    return reply


def _finding(finding: Finding, answer: Answer, most_matches: int) -> Brief:
    result, query = finding.result, finding.result.query
    best = result.similar[0] if result.similar else None
    note = phrases.GENERIC if result.generic else None
    if answer.searched and not best:
        note = phrases.not_seen(result, answer.searched, answer.options)
    return {
        "row": finding.row,
        "error": query.text,
        "service": query.service,
        "status": query.status,
        "count": finding.count if answer.totals else None,
        "time": phrases.span(finding),
        "verdict": best.verdict if best else phrases.unmatched(result).lower(),
        "note": note,
        "matches": [_match(match, query.text) for match in result.similar[:most_matches]],
        "nearest": result.nearest and phrases.nearest(result.nearest, LONGEST_TEXT),
        "differing_fixes": [
            f"{phrases.alternative(way)}: {way.remedy.text}" for way in result.alternatives
        ],
        "likely_owner": result.owner and result.owner.team,
    }


def _match(match: Match, query: str) -> Brief:
    kind, advice = phrases.advice(match)
    return {
        "id": match.ticket.id,
        "title": phrases.headline(match.ticket),
        "verdict": match.verdict,
        "confidence": round(match.confidence, 2),
        "matched_line": find_evidence(query, match.ticket).line,
        "differences": list(match.differences),
        kind or "note": advice,
        "fix_source": phrases.source_of_advice(match),
        "about": phrases.facts(match),
        "url": match.ticket.url,
    }


def _short(value: Any, longest: int = LONGEST_TEXT) -> Any:
    """Cut each text and each list within a value, and leave out the fields that are empty."""
    match value:
        case str() if len(value) > longest:
            return f"{value[:longest]}…"
        case list():
            return [_short(item, longest) for item in value[:LONGEST_LIST]]
        case dict():
            return {key: _short(item, longest) for key, item in value.items() if item not in EMPTY}
    return value


def _size(reply: Brief) -> int:
    return len(json.dumps(reply, ensure_ascii=False))
