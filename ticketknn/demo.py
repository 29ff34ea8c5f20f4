"""The synthetic history that `--demo` searches. It lives in the cache, apart from the user's."""

from pathlib import Path

from xxhash import xxh3_64_hexdigest

from ticketknn.features.models import cache_folder
from ticketknn.history import History

_PACKAGE = Path(__file__).parent
_PLACES = (_PACKAGE / "sample_logs", _PACKAGE.parent / "sample_logs")
"""Where the samples are in a wheel, and where they are in a clone."""


def open_demo() -> History:
    """The file is named by the samples' hash, so that changed samples are imported again."""
    incidents = next(place for place in _PLACES if place.is_dir()) / "incidents.jsonl"
    history = History.open(cache_folder() / f"demo-{xxh3_64_hexdigest(incidents.read_bytes())}.db")
    if not history.info().imported:
        history.import_files(incidents)
    return history
