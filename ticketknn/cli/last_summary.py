"""The numbered rows of the last summary, kept for `add --from-last`, `right` and `wrong`."""

import json
import os
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

import platformdirs

from ticketknn.errors import InputError

if TYPE_CHECKING:
    from ticketknn.triage.answer import Answer
    from ticketknn.triage.finding import Finding

Row = dict[str, Any]
"""A redacted error's `text`, `service`, `status` and `created`."""


def save(answer: "Answer") -> None:
    rows = list(map(_row, answer.rows))
    path = _path()
    draft = path.with_suffix(f".{os.getpid()}")
    with suppress(OSError):  # A full disk must not cost anyone their answer.
        path.unlink(missing_ok=True)  # If writing fails, no older summary may pass for this one.
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        draft.touch(0o600)
        draft.write_text(json.dumps(rows))
        draft.replace(path)


def load(number: int) -> Row:
    try:
        rows: list[Row] = json.loads(_path().read_bytes())
    except (OSError, ValueError):
        raise InputError("There is no last summary. Run ticketknn similar first.") from None
    if not 1 <= number <= len(rows):
        raise InputError(f"The last summary has no row {number}: it has {len(rows)}.")
    return rows[number - 1]


def forget() -> None:
    _path().unlink(missing_ok=True)


def _row(finding: "Finding") -> Row:
    query, created = finding.result.query, finding.first_seen and finding.first_seen.isoformat()
    return {
        "text": query.text,
        "service": query.service,
        "status": query.status,
        "created": created,
    }


def _path() -> Path:
    return platformdirs.user_state_path("ticketknn") / "last-summary.json"
