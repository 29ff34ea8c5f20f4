"""Read a log as a stream: from bytes to lines, to events, to distinct errors.

| Step | Modules |
|---|---|
| Decode, and put each record on one line | `streams`, `envelopes`, `reports`, `columns` |
| Split a line into its header and message | `layouts`, with `prefixes`, `tags` and `keys` |
| Join lines into events | `scanner`, with `drafts`, `joining`, `gathering` and `telling` |
| Skip those two steps for a known kind of line | `memory`, with `branches` and `outlines` |
| Group the events, or list them | `summary` or `listing`, with `variables` |
"""

from ticketknn.logs.distinct import Day, DistinctError
from ticketknn.logs.events import Event
from ticketknn.logs.listing import read_events
from ticketknn.logs.settings import LogFormat
from ticketknn.logs.streams import open_log
from ticketknn.logs.summary import Summary
from ticketknn.logs.totals import Totals

__all__ = [
    "Day",
    "DistinctError",
    "Event",
    "LogFormat",
    "Summary",
    "Totals",
    "open_log",
    "read_events",
]
