"""What goes into an import, and what comes out of it."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from typing import Any, Literal
from urllib.parse import quote

from ticketknn.errors import InputError
from ticketknn.text.controls import clean
from ticketknn.text.secrets import redact
from ticketknn.ticket import Ticket

Record = dict[str, Any]
"""One row or JSON object, by column name. The cells of a repeated column are a list."""

Naming = Literal["stated", "site", "anonymous", "history"]
"""How far the sources in a file can be trusted to tell its tickets from others with the same ids.

stated: the user's own file gives them, or gives none on purpose.
site: the tickets' links name their tracker's site.
anonymous: nothing in the file says whose tickets these are.
history: they were exported from a history, and another history may use the same names.
"""

QUOTED_CHARS = 60


class NoTicketsError(InputError):
    """The file is sound but holds something other than tickets. The message says what."""


@dataclass(frozen=True, slots=True)
class ImportOptions:
    """What the user says about a file. Every value can be stored as JSON."""

    mapping: dict[str, str] = field(default_factory=dict)
    """Ticket field to column. An empty column name leaves the field out."""
    source: str | None = None
    """The name to store the tickets under, in place of the source that the file gives them."""
    url_template: str | None = None
    """The link of a ticket that has none, with `{id}` for its id."""
    day_first: bool | None = None
    """How to read 03/04/2025. None takes the order from the file's other dates."""
    timezone: str | None = None
    """The zone of times that have no offset: a name such as Asia/Shanghai, or +08:00."""

    def linked(self, ticket: Ticket) -> Ticket:
        """Give a ticket the link from `url_template`, unless it has one of its own."""
        if self.url_template and not ticket.url:
            ticket = replace(ticket, url=self.url_template.replace("{id}", quote(ticket.id)))
        return ticket


@dataclass(slots=True)
class Export:
    """A file being read. `problems` and `notes` are complete once `tickets` is exhausted."""

    format: str
    columns: dict[str, str]
    """Ticket field to the columns that it came from."""
    tickets: Iterator[Ticket]
    total: int | None = None
    """About how many rows there are."""
    naming: Naming = "stated"
    tracker: str = ""
    """The source of this tracker's tickets when a file does not name their site: `jira`."""
    problems: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


@dataclass(frozen=True, slots=True)
class Row:
    """A record and its place in the file, such as "row 12", or why there is no record there."""

    place: str
    record: Record
    problem: str | None = None
    is_footer: bool = False
    sheet: str | None = None
    """The name of its sheet, if that is not a workbook's first sheet of tickets."""


@dataclass(frozen=True, slots=True)
class Rows:
    """A file's rows. Each call of `read` starts again from the first.

    `notes` is complete once the rows have been read to the end.
    """

    container: str
    read: Callable[[], Iterator[Row]]
    total: int | None = None
    notes: list[str] = field(default_factory=list)

    @property
    def is_json(self) -> bool:
        return self.container.startswith("JSON")


def quoted(value: object, most: int = QUOTED_CHARS) -> str:
    """Make a value from a file short and safe enough for a message."""
    # Redacted before the last cut, which could leave half a secret unrecognised.
    text = " ".join(redact(clean(str(value)[:10_000])).split())
    return f'"{text}"' if len(text) <= most else f'"{text[:most]}…"'
