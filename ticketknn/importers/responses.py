"""What an API's reply says beside tickets: that the request failed, or that more pages exist."""

from typing import Any

from ticketknn.importers.export import Record
from ticketknn.importers.fields import folded, match_columns, names

MESSAGE_KEYS = names(
    """error messages, error message, error msg, errmsg, message, msg, error, errors,
    error description, description, title, detail, details, info"""
)
"""The keys under which an API explains a failure, in the order that they are quoted."""
FAILURE_KEYS = frozenset(MESSAGE_KEYS) - set(names("description, title, details"))
"""A reply has one of these. A ticket may have the other message keys without any of these."""
TICKET_FIELDS = frozenset({"id", "title", "service", "resolution", "team"})
"""A reply that gives none of these fields describes no ticket."""
PROBLEM_KEYS = frozenset({"type", "title", "status", "detail", "instance", "errors", "traceId"})
"""The keys of RFC 9457's problem details, the one kind of error reply that has a title."""
ALL_IS_WELL = names("ok, success, succeeded, successful, 成功, 操作成功, 请求成功")
"""Some APIs have a message in every reply."""
DEEPEST_MESSAGE = 4
LONGEST_MESSAGE = 300


def error_message(reply: Record) -> str | None:
    """Return the API's own words if this object is an error reply, or None if it is not."""
    texts = {folded(key): value for key, value in reply.items() if value}
    if reply.keys() <= PROBLEM_KEYS and isinstance(reply.get("status"), int):
        is_error = reply["status"] >= 400 and not reply.keys().isdisjoint({"type", "detail"})
    elif FAILURE_KEYS.isdisjoint(texts) or "level" in texts or "body" in texts:
        is_error = False
    else:
        # Azure DevOps numbers the objects of any reply with "$id".
        keys = (key for key in reply if key != "$id")
        is_error = TICKET_FIELDS.isdisjoint(match_columns(keys, {}, {}))
    said = _said(reply) if is_error else ""
    return said if said and folded(said) not in ALL_IS_WELL else None


def partial_failure(page: Record) -> str | None:
    """Return the errors that GraphQL lists beside the tickets that it could fetch."""
    return _said(page.get("errors")) or None


def has_more_pages(page: Record) -> bool:
    """Whether an envelope of tickets says that another page follows it."""
    match page:
        case {"isLast": bool(last)} | {"end_of_stream": bool(last)}:
            return not last
        case (
            {"more": bool(more)}
            | {"has_more": bool(more)}
            | {"meta": {"has_more": bool(more)}}
            | {"pageInfo": {"hasNextPage": bool(more)}}
        ):
            return more
        case {"startAt": int(start), "total": int(total), "issues": list(issues)}:
            return start + len(issues) < total
        case {"offset": int(start), "total_count": int(total), "issues": list(issues)}:
            return start + len(issues) < total
        case {"nextPageToken": following} | {"next_page": following}:
            return bool(following)
        case {"paging": {"next": following}} | {"@odata.nextLink": following}:
            return bool(following)
    return False


def _said(value: Any, depth: int = 0) -> str:
    """Join all the messages in a value, leaving out repeats."""
    if isinstance(value, dict):
        by_name = {folded(key): item for key, item in value.items()}
        # Jira's `errors` maps a field's name to the complaint about it.
        value = [by_name[key] for key in MESSAGE_KEYS if key in by_name] or list(value.values())
    if isinstance(value, list) and depth <= DEEPEST_MESSAGE:
        return ": ".join(dict.fromkeys(filter(None, (_said(item, depth + 1) for item in value))))
    return value.strip() if isinstance(value, str) else ""
