"""Requests to one Jira site: signed in, patient with rate limits, and never redirected."""

import os
from contextlib import suppress
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from functools import partial
from http import HTTPStatus
from time import sleep
from typing import Any

import httpx2

from ticketknn.errors import InputError, TicketknnError
from ticketknn.importers.export import quoted
from ticketknn.importers.responses import LONGEST_MESSAGE, error_message
from ticketknn.retries import patiently

TOKEN_VARIABLE = "JIRA_API_TOKEN"
EMAIL_VARIABLE = "JIRA_EMAIL"
TIMEOUT = httpx2.Timeout(60, connect=10)
MOST_ATTEMPTS = 5
REFUSED_LOGINS = ("AUTHENTICATED_FAILED", "AUTHENTICATION_DENIED")
"""Jira answers a search with a bad token as it would answer a stranger, with status 200. Only
these values of the header X-Seraph-LoginReason show it."""


class SyncError(TicketknnError):
    """Jira cannot be reached, or refuses a request. What was fetched before has been stored."""

    def __init__(self, message: str, status: int | None = None) -> None:
        super().__init__(message)
        self.status = status


class Connection:
    """Signs in with the token in the environment, which is sent to this site alone."""

    def __init__(self, site: str) -> None:
        self.site = site
        self.server_time = datetime.now(UTC)
        """The time on Jira's own clock at its latest reply."""
        self._token = os.environ.get(TOKEN_VARIABLE, "").strip()
        if not self._token:
            raise InputError(
                f"Set {TOKEN_VARIABLE} to your Jira token, and for Jira Cloud set {EMAIL_VARIABLE} "
                "to your account's address."
            )
        if not (self._token.isascii() and self._token.isprintable()):
            raise InputError(f"{TOKEN_VARIABLE} has a character that no token has. Copy it again.")
        email = os.environ.get(EMAIL_VARIABLE, "").strip()
        bearer = {} if email else {"Authorization": f"Bearer {self._token}"}
        self._client = httpx2.Client(
            auth=(email, self._token) if email else None,
            headers={"Accept": "application/json", **bearer},
            timeout=TIMEOUT,
            follow_redirects=False,
            trust_env=site.startswith("https:"),  # a proxy could read a plain HTTP request
        )

    def close(self) -> None:
        self._client.close()

    def get(self, path: str, **parameters: str | int) -> Any:
        """Fetch the JSON at a path under /rest/api/."""
        send = partial(self._client.get, f"{self.site}/rest/api/{path}", params=parameters)
        try:
            response = patiently(send, attempts=MOST_ATTEMPTS, sleep=sleep)
        except (httpx2.RequestError, httpx2.InvalidURL) as error:
            cause = self._quoted(str(error) or type(error).__name__)
            raise SyncError(f"Cannot reach {self.site}: {cause}") from None
        with suppress(ValueError):
            sent = parsedate_to_datetime(response.headers.get("Date", ""))
            self.server_time = sent.astimezone(UTC)
        self._check(response)
        try:
            return response.json()
        except ValueError:
            raise SyncError(f"{self.site} answers with a web page, not with Jira's API.") from None

    def _check(self, response: httpx2.Response) -> None:
        status, headers = response.status_code, response.headers
        login = headers.get("X-Seraph-LoginReason", "")
        if status == HTTPStatus.UNAUTHORIZED or any(word in login for word in REFUSED_LOGINS):
            raise SyncError(
                f"{self.site} does not accept the token in {TOKEN_VARIABLE}, which may have "
                f"expired. Jira Cloud also needs {EMAIL_VARIABLE}, and Data Center needs it unset."
            )
        if response.is_success:
            return
        if response.is_redirect:
            target = self._quoted(headers.get("Location", "").partition("?")[0])
            raise SyncError(
                f"{self.site} redirects to {target}, and the token is not sent there. If Jira has "
                "moved, name its new address. If that is a login page, the token was not accepted."
            )
        raise SyncError(f"{self.site} answered {status}: {self._explanation(response)}", status)

    def _explanation(self, response: httpx2.Response) -> str:
        try:
            reply = response.json()
        except ValueError:
            reply = None
        said = error_message(reply) if isinstance(reply, dict) else None
        return self._quoted(said or response.reason_phrase)

    def _quoted(self, text: str) -> str:
        return quoted(text.replace(self._token, TOKEN_VARIABLE), LONGEST_MESSAGE)
