"""Page through the issues of Jira Cloud or Data Center, in the order that they last changed."""

from collections.abc import Iterator
from datetime import datetime, timedelta, timezone, tzinfo
from http import HTTPStatus
from typing import Any
from urllib.parse import quote
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from ticketknn.sync.connection import Connection, SyncError

Issue = dict[str, Any]

PAGE_SIZE = 100
"""What is asked for. Jira may give fewer, so a short page is not a sign of the last."""
FIELDS = "*all,-attachment,-worklog"
DEEPEST_OFFSET = 5000
"""Data Center may refuse to page past 10,000 results, so a long search is started anew."""
MOST_STALLS = 100
"""So many pages in a row without a new issue mean that the pages are going round in a circle."""
GATEWAY = "https://api.atlassian.com/"
"""Tokens with scopes work only through this host, which serves none of Jira's pages."""
WESTMOST_ZONE = timezone(timedelta(hours=-12))
CLOCK_CHANGE = timedelta(hours=3)
"""A wall-clock time is ambiguous only this close to a change of the clocks."""


class Jira:
    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        # A search with a bad token can come back empty and without an error. This request cannot.
        self._zone = _zone(connection.get("2/myself").get("timeZone"))
        server = connection.get("2/serverInfo")
        self._is_cloud = server.get("deploymentType") == "Cloud"
        self._version = 3 if self._is_cloud else 2
        is_gateway = connection.site.startswith(GATEWAY)
        self._home = server["baseUrl"] if is_gateway else connection.site
        fields = connection.get(f"{self._version}/field")
        self.field_names: dict[str, str] = {field["id"]: field["name"] for field in fields}

    def changed_since(self, jql: str, since: datetime | None) -> Iterator[list[Issue]]:
        """Yield pages of whole issues, without gaps, starting with the least recently changed."""
        seen: set[tuple[str, str]] = set()
        stalls = 0
        for page in self._by_token(jql, since) if self._is_cloud else self._by_offset(jql, since):
            fresh = [issue for issue in page if _version(issue) not in seen]
            seen.update(map(_version, fresh))
            stalls = 0 if fresh else stalls + 1
            if stalls > MOST_STALLS:
                raise SyncError(f"{self._connection.site} keeps sending the same pages.")
            yield [self._completed(issue) for issue in fresh]

    def _by_token(self, jql: str, since: datetime | None) -> Iterator[list[Issue]]:
        paging: dict[str, str] = {}
        while True:
            reply = self._search("3/search/jql", jql, since, **paging)
            yield reply["issues"]
            if reply.get("isLast") or not reply.get("nextPageToken"):
                return
            paging = {"nextPageToken": reply["nextPageToken"]}

    def _by_offset(self, jql: str, since: datetime | None) -> Iterator[list[Issue]]:
        """An issue that changes meanwhile moves to the end, and those after it move up by one.

        One of them would slip between two pages. So each page starts with the last issue of the
        one before, and if it starts with an unknown issue instead, the search steps back.
        """
        seen: set[tuple[str, str]] = set()
        start, overlaps = 0, False
        while True:
            reply = self._search("2/search", jql, since, startAt=start)
            page = reply["issues"]
            if overlaps and start and not (page and _version(page[0]) in seen):
                start = max(start - max(len(page), 1), 0) if page else start // 2
                yield []
                continue
            yield page
            seen.update(map(_version, page))
            if start + len(page) >= reply["total"]:
                return
            overlaps = len(page) > 1
            start += len(page) - overlaps
            if page and start > DEEPEST_OFFSET:
                reached = min(map(updated, page))
                if since is None or self._written(reached) > self._written(since):
                    since, start = reached, 0

    def _search(self, path: str, jql: str, since: datetime | None, **paging: str | int) -> Any:
        recent = f' AND updated >= "{self._written(since)}"' if since else ""
        query = f"({jql}){recent} ORDER BY updated ASC, key ASC"
        return self._connection.get(path, jql=query, fields=FIELDS, maxResults=PAGE_SIZE, **paging)

    def _written(self, time: datetime) -> str:
        """Write a time as JQL takes it: to the minute, and on the account's wall clock.

        Near a change of the clocks the lower offset is used, which can only widen the search.
        """
        nearby = (time - CLOCK_CHANGE, time + CLOCK_CHANGE)
        offset = min(moment.astimezone(self._zone).utcoffset() or timedelta() for moment in nearby)
        return f"{time.astimezone(timezone(offset)):%Y-%m-%d %H:%M}"

    def _completed(self, issue: Issue) -> Issue:
        """Return the issue with all its comments, of which a search may give only some."""
        fields = dict(issue["fields"])
        given = fields.get("comment") or {}
        if len(given.get("comments", ())) < given.get("total", 1):
            try:
                fields["comment"] = {"comments": list(self._comments(issue["id"]))}
            except SyncError as error:
                if error.status != HTTPStatus.NOT_FOUND:
                    raise
                fields.pop("comment", None)  # the issue has just been deleted or hidden
        # The importer takes the ticket's source and link from this address.
        address = f"{self._home}/rest/api/{self._version}/issue/{issue['id']}"
        return issue | {"fields": fields, "self": address}

    def _comments(self, issue_id: str) -> Iterator[Any]:
        path, start = f"{self._version}/issue/{quote(str(issue_id), safe='')}/comment", 0
        while True:
            reply = self._connection.get(path, startAt=start, maxResults=PAGE_SIZE)
            yield from reply["comments"]
            start += len(reply["comments"])
            if not reply["comments"] or start >= reply["total"]:
                return


def updated(issue: Issue) -> datetime:
    return datetime.fromisoformat(issue["fields"]["updated"])


def _version(issue: Issue) -> tuple[str, str]:
    return issue["id"], issue["fields"]["updated"]


def _zone(name: str | None) -> tzinfo:
    """An unknown zone is taken for the westmost, so that too much is fetched and not too little."""
    try:
        return ZoneInfo(name or "")
    except (ValueError, OSError, ZoneInfoNotFoundError):
        return WESTMOST_ZONE
