"""What `sync` fetches, and how far it has got. Both are notes of this machine's, and not shared."""

import json
import re
from dataclasses import asdict, dataclass, field
from datetime import datetime
from urllib.parse import urlsplit

from xxhash import xxh3_64_hexdigest

from ticketknn.errors import InputError
from ticketknn.history import History
from ticketknn.store.tables import Head, Tables

NOTE = "sync"
LOOPBACK = ("localhost", "127.0.0.1", "::1")

# What follows a site's own address in that of one of its pages: /browse/OPS-1, /secure/Dashboard
PAGE_PATH = re.compile(r"/(?:browse|secure|projects|issues|rest)(?:/.*)?\Z")
# A quoted string, in which "order by" is only text, or a closing ORDER BY clause
STRING_OR_ORDER = re.compile(
    r"""("(?:\\.|[^"\\])*+"|'(?:\\.|[^'\\])*+')|\border\s++by\b.*""", re.I | re.S
)


@dataclass(frozen=True, slots=True)
class Subscription:
    """The issues that a JQL finds on one Jira site."""

    site: str
    jql: str
    mapping: dict[str, str] = field(default_factory=dict)
    """Ticket field to the name of the Jira field that holds it, as in `import --map`."""

    def __post_init__(self) -> None:
        """Put the site and the JQL in the form that requests are made from."""
        jql = STRING_OR_ORDER.sub(lambda match: match[1] or "", self.jql).strip()
        if not jql:
            raise InputError("The JQL must say which issues to fetch, such as: project = OPS")
        object.__setattr__(self, "jql", jql)
        object.__setattr__(self, "site", _site_address(self.site))

    def save(self, tables: Tables) -> None:
        tables.note(NOTE, json.dumps(asdict(self)))

    def cursor(self, tables: Tables) -> datetime | None:
        """Return the time up to which every change has been stored, or None if none has.

        A cursor does not hold for a shared history that has been put back to an earlier state.
        """
        saved = json.loads(tables.notes().get(self._cursor_note, "null"))
        if saved and tables.passed_through(Head(*saved["head"])):
            return datetime.fromisoformat(saved["time"])
        return None

    def move_cursor(self, tables: Tables, time: datetime) -> None:
        saved = {"time": time.isoformat(), "head": tables.head()}
        tables.note(self._cursor_note, json.dumps(saved))

    @property
    def _cursor_note(self) -> str:
        """Each subscription has its own cursor, so a change to it fetches everything again."""
        return f"{NOTE} cursor {xxh3_64_hexdigest(json.dumps(asdict(self)).encode())}"


def saved_subscription(history: History) -> Subscription | None:
    """Return what this history was last synced with on this machine, if anything."""
    saved = history.store.local.notes().get(NOTE)
    return Subscription(**json.loads(saved)) if saved else None


def _site_address(written: str) -> str:
    """Find the address that the REST API is under, from a host name or any page's address."""
    try:
        url = urlsplit(written.strip() if "://" in written else f"https://{written.strip()}")
        is_address = bool(url.hostname) and url.port != 0 and url.scheme in ("http", "https")
    except ValueError:
        is_address = False
    if not is_address:
        raise InputError("The site must be an address such as https://acme.atlassian.net")
    if "@" in url.netloc:
        raise InputError("Leave the name and the token out of the site's address, which is stored.")
    if url.scheme == "http" and url.hostname not in LOOPBACK:
        raise InputError(f"The token is sent only over HTTPS. Write: https://{url.netloc}")
    path = "" if url.netloc.lower().endswith(".atlassian.net") else PAGE_PATH.sub("", url.path)
    return f"{url.scheme}://{url.netloc.lower()}{path.rstrip('/')}"
