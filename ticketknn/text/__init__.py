"""Pure functions on text, the same for tickets and for queries."""

from ticketknn.text.codes import find_status
from ticketknn.text.controls import clean
from ticketknn.text.failures import reads_like_failure
from ticketknn.text.frames import is_frame
from ticketknn.text.levels import LEVELS, Level, severity
from ticketknn.text.line import Line
from ticketknn.text.masks import mask
from ticketknn.text.reader import read_line
from ticketknn.text.secrets import redact
from ticketknn.text.services import service_name
from ticketknn.text.traces import Trace, find_traces

__all__ = [
    "LEVELS",
    "Level",
    "Line",
    "Trace",
    "clean",
    "find_status",
    "find_traces",
    "is_frame",
    "mask",
    "read_line",
    "reads_like_failure",
    "redact",
    "service_name",
    "severity",
]
