"""How counts, times and tickets are put into words, on the screen and in Markdown alike."""

from collections.abc import Iterable, Iterator
from datetime import UTC, datetime
from typing import TYPE_CHECKING

from ticketknn.fixes import Remedy, find_remedy
from ticketknn.results import Alternative, Info, Match, Options, Owner, Result
from ticketknn.ticket import Ticket
from ticketknn.triage.finding import Finding
from ticketknn.triage.layout import clip, one_line

if TYPE_CHECKING:
    from ticketknn.logs import Totals

DAY = 86400
SECONDS_IN = {
    "year": 365 * DAY,
    "month": 30 * DAY,
    "week": 7 * DAY,
    "day": DAY,
    "hour": 3600,
    "minute": 60,
    "second": 1,
}
USUAL_STATES = ("resolved", "closed", "done", "fixed")
"""Most past tickets are in one of these states, so a match names only the others."""
CAUSE = "Caused by: "
FRAME = "\n  at "

GENERIC = "Too generic to identify an incident. Give more of the error."


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def ago(time: datetime) -> str:
    """How long ago, in the largest unit of which two have passed: "5 weeks ago"."""
    seconds = (datetime.now(UTC) - time).total_seconds()
    if seconds < -60:
        return f"on {day(time)}"
    if DAY <= seconds < 2 * DAY:
        return "yesterday"
    for unit, length in SECONDS_IN.items():
        if seconds >= 2 * length:
            return f"{counted(int(seconds // length), unit)} ago"
    return "just now"


def age(ticket: Ticket) -> str | None:
    return ago(ticket.created) if ticket.created else None


def day(time: datetime) -> str:
    """3 May, with the year if that was over ten months ago."""
    return f"{time.day} {time:%B}{_year(time)}"


def _year(time: datetime) -> str:
    return "" if 0 <= (datetime.now(UTC) - time).days + 1 < 300 else f" {time.year}"


def headline(ticket: Ticket) -> str:
    """A ticket's title. That of an alert loses its "[FIRING:1]", which is no longer true."""
    title = ticket.title or ticket.text.strip().partition("\n")[0]
    if title.startswith("["):
        from ticketknn.text.alerts import HEADLINE

        if (alert := HEADLINE.match(title)) and alert["title"]:
            title = alert["title"]
    return one_line(title)


def title_after_id(ticket: Ticket) -> str:
    """The title, or nothing if it only repeats the id, as that of a runbook often does."""
    title = headline(ticket)
    return "" if title == ticket.id else title


def label(match: Match) -> str:
    return "RUNBOOK" if match.ticket.kind == "runbook" else match.verdict.upper()


def facts(match: Match) -> str:
    """checkout · 500 · 5 weeks ago · seen 3 times"""
    ticket = match.ticket
    if ticket.kind == "runbook":
        return " · ".join(filter(None, (ticket.service, match.verdict)))
    times = len(incidents(match))
    parts = (
        ticket.service,
        ticket.status,
        age(ticket),
        None if (ticket.state or "").lower() in USUAL_STATES else ticket.state,
        f"seen {times:,} times" if times > 1 else None,
        "confirmed by the team" if match.confirmed else None,
    )
    return one_line(" · ".join(str(part) for part in parts if part is not None))


def incidents(match: Match) -> list[Ticket]:
    return [ticket for ticket in match.occurrences if ticket.kind == "ticket"]


def dated(ticket: Ticket) -> str:
    return f"{ticket.id} ({day(ticket.created)})" if ticket.created else ticket.id


def advice(match: Match) -> tuple[str, str]:
    """What kind of advice a match has, and its text. Only a fix is called one."""
    ticket = match.ticket
    if ticket.kind == "runbook" and ticket.summary:
        return "diagnosis", ticket.summary
    if match.remedy:
        return "fix", match.remedy.text
    if ticket.summary:
        return "summary", ticket.summary
    if ticket.comments:  # They may hold a fix that was not recognised as one.
        return "", f"no fix recorded, but see its {counted(len(ticket.comments), 'comment')}"
    return "", "no fix recorded"


def provenance(remedy: Remedy, shown: Ticket, others: Iterable[Ticket]) -> str:
    """Where a fix was written: "comment 2 of 5", with the ticket if that is not the one shown."""
    source = next(ticket for ticket in (shown, *others) if _states(ticket, remedy))
    place = f"comment {remedy.comment} of {len(source.comments)}" if remedy.comment else ""
    if source is shown:
        return place
    title = "" if headline(source) == headline(shown) else f" {clip(headline(source), 50)}"
    parts = f"from {source.id}{title}", age(source), place
    return ", ".join(filter(None, parts))


def _states(ticket: Ticket, remedy: Remedy) -> bool:
    """Two sources may share an id, so the id alone does not tell whose a fix is."""
    return ticket.id == remedy.ticket and find_remedy(ticket) == remedy


def source_of_advice(match: Match) -> str:
    if match.remedy and advice(match)[0] == "fix":
        return provenance(match.remedy, match.ticket, match.occurrences)
    return ""


def alternative(way: Alternative) -> str:
    """2× OPS-11 Uploads fail, 3 months ago"""
    ticket = way.ticket
    about = f"{ticket.id} {clip(headline(ticket), 40)}", age(ticket)
    return f"{way.count:,}× {', '.join(filter(None, about))}"


def other_fix(way: Alternative, result: Result) -> str:
    """The text of one of the differing fixes, unless the best match has just shown it."""
    is_shown = result.similar and way.remedy == result.similar[0].remedy
    return "the fix above" if is_shown else way.remedy.text


def fixes_differ(result: Result) -> str:
    return f"in {sum(way.count for way in result.alternatives):,} incidents, fixes differ"


def nearest(match: Match, longest: int = 200) -> str:
    """nearest: OPS-1172 Uploads are refused (AccessDenied, not SlowDown)"""
    how = f" ({clip('; '.join(match.differences[:2]), 100)})" if match.differences else ""
    title = clip(title_after_id(match.ticket), 60)
    return clip(f"nearest: {match.ticket.id} {title}{how}", longest)


def unmatched(result: Result) -> str:
    """NEW, unless logs held the error before, a match is hidden, or the error is too generic."""
    return "NO MATCH" if _hidden_verdict(result) or result.generic or result.sightings else "NEW"


def _hidden_verdict(result: Result) -> str | None:
    """The verdict of a match that would be shown but for `--min-verdict`."""
    return result.nearest.verdict if result.nearest and result.nearest.verdict != "weak" else None


def likely_owner(owner: Owner) -> str:
    voters = counted(owner.voters, "neighbour")
    return f"Likely owner: {one_line(owner.team)} ({owner.count} of {voters})"


def sightings(result: Result) -> str | None:
    """What the remembered logs say of an error, if they say anything."""
    if result.sightings is None or (result.seen_before and not result.sightings):
        return None
    if not result.sightings:
        return "in no remembered log"
    first = result.sightings[0].first
    days = len({sighting.first.date() for sighting in result.sightings})
    events = sum(sighting.count for sighting in result.sightings)
    when = (
        f"on {days} days since {first:%B}{_year(first)}" if days > 1 else f"once, on {day(first)}"
    )
    lead = "in the logs," if result.similar else "no ticket, but"
    return f"{lead} seen {when} ({counted(events, 'event')})"


def history_size(info: Info) -> str:
    nouns = {"ticket": "ticket", "runbook": "runbook", "log": "logged error"}
    return ", ".join(counted(info.counts[k], noun) for k, noun in nouns.items() if k in info.counts)


def empty_history(info: Info) -> str:
    return (
        f"The history is empty: {info.location}\n"
        "Fill it with: ticketknn import EXPORT\nOr try the sample history, with --demo."
    )


def not_seen(result: Result, info: Info | None, options: Options) -> str:
    """Not seen before in 4,423 tickets (last import yesterday)."""
    if result.generic:
        return GENERIC
    if verdict := _hidden_verdict(result):
        return f"The best match is only {verdict}, which --min-verdict hides."
    if not (result.matches or result.sightings) and (scope := _scope(options)):
        return f"There are no tickets {scope}."
    lead = "No ticket for it among" if result.sightings else "Not seen before in"
    return f"{lead} {searched(info, options)}."


def searched(info: Info | None, options: Options) -> str:
    """Which tickets were searched, and how fresh they are."""
    if not (info and info.counts):
        return "an empty history"
    imported = f"last import {ago(info.imported)}" if info.imported else "no import yet"
    scope = _scope(options)
    tickets = f"the tickets {scope}" if scope else history_size(info)
    return f"{tickets} ({imported})"


def _scope(options: Options) -> str:
    """The filters in words: "of the service mailer since 6 October"."""
    parts = (
        options.only_service and f"of the service {one_line(options.only_service)}",
        f"since {day(options.since)}" if options.since else "",
        f"before {day(options.before)}" if options.before else "",
    )
    return " ".join(filter(None, parts))


def totals_lines(findings: list[Finding], totals: "Totals") -> Iterator[str]:
    """Account for every line of a log."""
    is_mild = any(finding.level in ("trace", "debug", "info") for finding in findings)
    kept = "errors and warnings" if totals.events != 1 else "error or warning"
    events = counted(totals.events, "event") if is_mild else f"{totals.events:,} {kept}"
    yield f"{counted(totals.lines, 'line')}, {events}{_how_many_seen(findings)}"
    others = {
        "below the level": totals.below_level,
        "continuing an event": totals.continuation,
        "blank": totals.blank,
        "unreadable": totals.unreadable,
    }
    if rest := ", ".join(f"{count:,} {name}" for name, count in others.items() if count):
        yield f"Other lines: {rest}"
    yield from totals.advice
    if totals.overflow:
        yield f"{totals.overflow:,} events were of too many kinds to tell apart, and not searched."


def _how_many_seen(findings: list[Finding]) -> str:
    """Count the rows by the labels that they are shown with."""
    if not findings:
        return ""
    matched = [finding.result for finding in findings if finding.result.similar]
    seen = sum(result.seen_before for result in matched)
    related = f"{len(matched) - seen:,} related, " if len(matched) > seen else ""
    new = len(findings) - len(matched)
    return f", {len(findings):,} distinct: {seen:,} seen before, {related}{new:,} not"


def gist(finding: Finding) -> list[str]:
    """An error's first line, and then its root cause or else its other lines, without frames."""
    text = finding.result.query.text
    first, *rest = text.partition(FRAME)[0].split("\n")
    causes = [line for line in text.split("\n")[1:] if line.startswith(CAUSE)]
    return [first, *(causes[-1:] or rest)]


def origin(finding: Finding) -> str:
    """An error's service and status: "checkout 500"."""
    query = finding.result.query
    return " ".join(str(part) for part in (query.service, query.status) if part is not None)


def span(finding: Finding) -> str:
    """When an error was first and last seen: "03:02–03:31"."""
    first, last = finding.first_seen, finding.last_seen
    if not (first and last):
        return ""
    form = "%H:%M" if first.date() == last.date() else "%b %d %H:%M"
    return "–".join(dict.fromkeys((f"{first:{form}}", f"{last:{form}}")))
