"""Cut out of a line what cannot change how it is read, so that it is like more other lines.

User names, paths and counters give most routine lines an outline of their own. But the start of a
line settles its level, and under a mild level only a few signs make it count. A line without any
is read as its start alone. Likewise, a record is read without the numbers that mean nothing.
"""

from collections.abc import Collection
from functools import lru_cache
from typing import Any

import orjson

from ticketknn.text.codes import THREE_DIGITS, UNIT
from ticketknn.text.failures import FAULT, PLAIN_FAILURE
from ticketknn.text.regex import Regex
from ticketknn.text.sieve import Sieve
from ticketknn.text.structured import meaning
from ticketknn.text.traces import FRAME_HINT

CUT = "x"

MILD_LEVEL = Regex(
    r"(?:INFO?|Info|info|DEBUG|Debug|debug|DBG|TRACE|Notice|notice|NOTICE|LOG:)[\s\]|:;,\"]",
    example="INFO ",
)
GLOG_HEADER = Regex(r"[ID]\d{4} [^\]]{1,200}+\]", example="I0102 03:04:05 sync.go:42]")
GOOD_REQUEST = Regex(r'(?<=\] ")[A-Z]{3,7} /[^"]*+(?=" [123]\d\d )', example='] "GET /" 200 ')
FAILED_STATUS = Regex(THREE_DIGITS.source.replace("[1-5]", "[45]"), example="503")
SIGN = Regex(
    r"[✗✘✖✕×❌●]|FAIL|FATAL|ERR|WARN|CRIT|SEVERE|Error|Exception|Traceback|PRIVATE KEY"
    r"|not ok|\[-\]|___|----|\t\{",
    example="KeyError",
)
"""A line with a mild level can count only by this, `FAULT`, `PLAIN_FAILURE` or `FRAME_HINT`."""
_SIGNS = Sieve((regex.source, regex) for regex in (SIGN, FRAME_HINT))
_PHRASES = Sieve((regex.source, regex) for regex in (FAULT, PLAIN_FAILURE))
_HINTING_KEYS = ("CONTAINER_NAME", "pid")
"""These hold no part of a line, but show how to read other keys."""
_ANCHORED = ("failed", "error:", "error!", "fatal", "panic")
"""`PLAIN_FAILURE` finds these only at a message's start or end, and those are not known here."""


def without_free_text(raw: str, keys: Collection[str]) -> str | None:
    """A line that is read like this one if it turns out to have a mild level or a good status.

    None if the line has a sign of trouble. `keys` are those of a record that a user has named.
    """
    if raw.startswith('{"'):
        return _short_record(raw, keys)
    if '] "' in raw and (request := GOOD_REQUEST.search(raw, 0, 400)):
        return f"{raw[: request.start()]}GET /{CUT}{raw[request.end() : request.end() + 6]}"
    level = MILD_LEVEL.search(raw, 0, 300) or GLOG_HEADER.match(raw)
    return (
        f"{raw[: level.end()].rstrip()} {CUT}" if level and _is_calm(raw[level.end() :]) else None
    )


def _is_calm(text: str) -> bool:
    lowered = text.lower()
    if any(map(lowered.__contains__, _ANCHORED)):
        return False
    if any(sign.search(text) for sign in _SIGNS(text)):
        return False
    if any(phrases.search(lowered) for phrases in _PHRASES(lowered)):
        return False
    return all(UNIT.match(text, number.end()) for number in FAILED_STATUS.finditer(text))


_is_calm_again = lru_cache(maxsize=1024)(_is_calm)


def without_counters(raw: str, keys: Collection[str]) -> str:
    """A record that has a message is read the same without its numeric fields of no meaning."""
    record, meant, texts = _parsed(raw, keys)
    if not texts:
        return raw
    kept = {k: v for k, v in record.items() if type(v) not in (int, float) or k in meant}
    return orjson.dumps(kept).decode()


def _parsed(raw: str, keys: Collection[str]) -> tuple[dict[str, Any], list[str], dict[str, str]]:
    """A record, its keys that mean something, and its free text. That is empty if any is amiss."""
    try:
        record = orjson.loads(raw) if raw.startswith('{"') else {}
    except orjson.JSONDecodeError:
        record = {}
    meant, free = _sorted_keys(tuple(record), tuple(keys))
    texts = {key: record[key] for key in free}
    is_text = all(isinstance(text, str) and text.strip("- \t\n") for text in texts.values())
    return record, meant, texts if is_text else {}


def _short_record(raw: str, keys: Collection[str]) -> str | None:
    """A record is read by the keys that mean something, so the others are left out."""
    record, meant, texts = _parsed(raw, keys)
    if not texts or len(text := " ".join(texts.values())) > 2000 or not _is_calm_again(text):
        return None
    nested = record.items() if raw.find("{", 1) > 0 else ()
    short: dict[str, Any] = {k: v for k, v in nested if isinstance(v, dict)}
    short |= {key: record[key] for key in meant} | dict.fromkeys(texts, CUT)
    return orjson.dumps(short).decode()


@lru_cache(maxsize=1024)
def _sorted_keys(keys: tuple[str, ...], named: tuple[str, ...]) -> tuple[list[str], list[str]]:
    """The keys that mean something, and those that hold free text if the record has a message."""
    parts = {key: (meaning(key) or "-")[0] for key in keys}
    meant = [key for key in keys if parts[key] != "-" or key in named or key in _HINTING_KEYS]
    free = [key for key in meant if parts[key] in ("message", "target") and key not in named]
    return meant, free if "message" in parts.values() else []
