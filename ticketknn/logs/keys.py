"""Find which keys of a private record format hold the level, the message and the time."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from typing import Any

from ticketknn.logs.prefixes import AGREEMENT, TIME_CELL
from ticketknn.text.levels import read_level
from ticketknn.text.line import Line
from ticketknn.text.secrets import redact
from ticketknn.text.structured import flatten, meaning, read_record

_Record = dict[str, Any]


def learn_keys(sample: Iterable[_Record], known: Mapping[str, str]) -> dict[str, str]:
    """The key of each part that most records lack under its usual names, judged by its values."""
    records = [dict(flatten(record)) for record in sample]
    unlevelled = [x for x in records if not (read_record(x, known) or Line("")).level]
    keys = {"level": _likeliest(unlevelled, _is_level, AGREEMENT)}
    for part, suits, share in (("message", _is_sentence, 0.5), ("time", _is_time, AGREEMENT)):
        lacking = [x for x in records if part not in {(meaning(key) or "-")[0] for key in x}]
        keys[part] = _likeliest(lacking, suits, share) if len(lacking) > len(records) / 2 else None
    return {part: key for part, key in keys.items() if key}


def _likeliest(
    records: list[_Record], suits: Callable[[str, str], bool], share: float
) -> str | None:
    counts = Counter(
        key
        for record in records
        for key, value in record.items()
        if isinstance(value, str) and suits(key, value)
    )
    return next((key for key, n in counts.most_common(1) if n >= share * len(records)), None)


def _is_level(key: str, value: str) -> bool:
    is_word = len(value) > 1 and not value.isdigit()
    return value in ("D", "I", "W", "E", "F") or (is_word and bool(read_level(value)))


def _is_sentence(key: str, value: str) -> bool:
    has_words = sum(map(str.isalpha, value.split())) > 1 or (len(value) > 4 and min(value) > "~")
    if not has_words or meaning(key) or "agent" in key.lower():
        return False
    return redact(f"{key}={value}") == f"{key}={redact(value)}"  # a passphrase has words too


def _is_time(key: str, value: str) -> bool:
    return ":" in value and bool(TIME_CELL.fullmatch(value))
