"""Pure functions on text, the same for tickets and for queries."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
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

_MODULES = {
    "find_status": "codes",
    "clean": "controls",
    "reads_like_failure": "failures",
    "is_frame": "frames",
    "LEVELS": "levels",
    "Level": "levels",
    "severity": "levels",
    "Line": "line",
    "mask": "masks",
    "read_line": "reader",
    "redact": "secrets",
    "service_name": "services",
    "Trace": "traces",
    "find_traces": "traces",
}


def __getattr__(name: str) -> Any:
    # Imported on first use, so that a command which reads no log line loads no reader.
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)
