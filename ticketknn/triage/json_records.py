"""A finding in JSON's types. Scripts depend on these records, so fields are only ever added."""

from datetime import datetime
from typing import Any

from ticketknn.fixes.choosing import best_remedy
from ticketknn.fixes.finder import Remedy
from ticketknn.results import Match, Result
from ticketknn.search.evidence import find_evidence
from ticketknn.ticket import Ticket
from ticketknn.triage.finding import Finding


def to_record(finding: Finding, *, explain: bool) -> dict[str, Any]:
    result, query, owner = finding.result, finding.result.query, finding.result.owner
    return {
        "query": {
            "text": query.text,
            "pattern": finding.pattern,
            "service": query.service,
            "status": query.status,
            "level": finding.level,
            "generic": result.generic,
        },
        "count": finding.count,
        "first_seen": _written(finding.first_seen),
        "last_seen": _written(finding.last_seen),
        "matches": [_match(match, query.text, explain) for match in result.similar],
        "nearest": _nearest(result.nearest),
        "vote": owner and {"team": owner.team, "count": owner.count, "voters": owner.voters},
        "generic": result.generic,
        "differing_fixes": [
            {
                "id": way.ticket.id,
                "resolution": way.ticket.resolution,
                "remedy": remedy_record(way.remedy),
                "count": way.count,
            }
            for way in result.alternatives
        ],
        "logged": _logged(result),
        **({"news": finding.news} if finding.news else {"row": finding.row}),
    }


def ticket_record(ticket: Ticket, duplicates: list[Ticket]) -> dict[str, Any]:
    """What `show --json` prints: the ticket, and the fix that is shown with it."""
    return ticket.to_record() | {"remedy": remedy_record(best_remedy(ticket, duplicates))}


def remedy_record(remedy: Remedy | None) -> dict[str, Any] | None:
    if remedy is None:
        return None
    return {"text": remedy.text, "ticket": remedy.ticket, "comment": remedy.comment}


def _nearest(match: Match | None) -> dict[str, Any] | None:
    if match is None:
        return None
    ticket = match.ticket
    return {"id": ticket.id, "title": ticket.title, "differences": list(match.differences)}


def _match(match: Match, query: str, explain: bool) -> dict[str, Any]:
    ticket = match.ticket
    record = {
        "id": ticket.id,
        "title": ticket.title,
        "verdict": match.verdict,
        "similarity": round(match.similarity, 4),
        "confidence": round(match.confidence, 3),
        "confirmed": match.confirmed,
        "resolution": match.resolution,
        "remedy": remedy_record(match.remedy),
        "url": ticket.url,
        "service": ticket.service,
        "status": ticket.status,
        "created": _written(ticket.created),
        "repeats": list(match.repeats),
        "differences": list(match.differences),
        "blocks": {name: round(share, 4) for name, share in match.blocks.items()},
        "kind": ticket.kind,
        "state": ticket.state,
        "team": ticket.team,
        "source": ticket.source,
        "summary": ticket.summary,
        "last_comment": ticket.comments[-1] if ticket.comments else None,
        "fixed_in": match.fixed_in and match.fixed_in.id,
        "occurrences": [{"id": t.id, "created": _written(t.created)} for t in match.occurrences],
    }
    return record | find_evidence(query, ticket)._asdict() if explain else record


def _logged(result: Result) -> dict[str, Any] | None:
    if result.sightings is None:
        return None
    days = sorted({sighting.first.date().isoformat() for sighting in result.sightings})
    return {
        "days": len(days),
        "events": sum(sighting.count for sighting in result.sightings),
        "first_day": days[0] if days else None,
        "last_day": days[-1] if days else None,
    }


def _written(time: datetime | None) -> str | None:
    return time.isoformat() if time else None
