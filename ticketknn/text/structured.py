"""Read a structured record (JSON, logfmt, a CSV row) by the usual names of its keys."""

import json
from collections.abc import Iterator, Mapping
from functools import lru_cache
from typing import Any

from ticketknn.text.controls import clean
from ticketknn.text.levels import LEVELS, Level, read_level
from ticketknn.text.line import Line
from ticketknn.text.regex import Regex

DEEPEST_NESTING = 6

KEYS = {
    "message": "message msg @message @m shortmessage renderedmessage @mt messagetemplate body log "
    "textpayload raw event text content line description 消息 内容 日志 日志内容",
    "level": "level loglevel lvl severity sev severitytext levelname @level @l priority "
    "severitynumber level.name levelno tags 级别 日志级别",
    "time": "@timestamp timestamp time ts t @t t.date datetime asctime timeunixnano "
    "observedtimeunixnano realtimetimestamp eventtime timemillis logtime timegenerated createdat "
    "starttime edgestarttimestamp date 时间",
    "service": "servicename service svc app appname application applicationname "
    "kubernetes.labels.app kubernetes.containername containername functionname syslogidentifier "
    "systemdunit container component name 服务 服务名 应用",
    "status": "status statuscode httpstatus httpstatuscode httpresponsestatuscode responsestatus "
    "responsestatuscode res.statuscode res.status httprequest.status responsecode scstatus "
    "edgeresponsestatus err.statuscode err.status error.status 状态码",
    "error": "error.message err.message exception.message status.message error.errmsg errormsg "
    "errmsg error err exception exc cause reason errors 错误 异常",
    "error type": "error.type err.type exception.type exception.class err.name error.name "
    "error.kind",
    "stack": "stack stacktrace error.stacktrace error.stack err.stack exception.stacktrace "
    "exception.stack excinfo traceback throwable @x errorverbose 堆栈",
    "code": "errorcode errcode err.code errno exitcode sqlstate grpc.code code 错误码",
    "dependency": "dependency upstream upstreamhost upstreamaddr backend peerservice dbhost",
    "method": "method httpmethod httprequestmethod requestmethod req.method csmethod "
    "httprequest.requestmethod clientrequestmethod",
    "target": "path url uri route httppath httproute urlpath urloriginal requesturi requestpath "
    "requesturl req.url csuristem httprequest.requesturl clientrequesturi request",
}
"""The keys for each part of a line, the likeliest first. Case and punctuation do not count."""
CONTAINERS = frozenset(
    {"attributes", "attr", "body", "data", "extra", "fields", "jsonpayload", "labels", "message"}
    | {"payload", "properties", "protopayload", "record", "resource", "result", "_source"}
)
"""Keys whose value is a record in its own right. What it holds ranks after the outer keys."""
WITHHELD = "(message left out by journalctl)"

FIELDS = ("time", "level", "service", "status", "message", "error", "stack")
"""The parts for which a user can name a key."""

PAIR = Regex(
    r'\s*+(?P<key>[\w.@/-]{1,100}+)=(?:"(?P<quoted>(?:[^"\\]|\\.)*+)"?|(?P<bare>\S*+))',
    example='msg="quota reached"',
)
WHOLE_NUMBER = Regex(r"\d{1,9}(?:\.0+)?|\d\.\d\d0*[eE]\+?0?2", example="503.0")
PUNCTUATION = Regex(r"[\s._$-]", example="log.level")
BACKSLASHED = Regex(r'\\([nt"\\])', example=r"\n")
_decode_json = json.JSONDecoder(strict=False).decode  # loggers write NaN, and bare tabs
_ESCAPED = {"n": "\n", "t": "\t"}
_RANKS = {
    key.replace(".", ""): (part, rank)
    for part, keys in KEYS.items()
    for rank, key in enumerate(keys.split())
}


@lru_cache(maxsize=4096)
def meaning(key: str) -> tuple[str, int] | None:
    """The part of a line that a key holds, and its rank among that part's keys."""
    name = PUNCTUATION.sub("", key.lower())
    if sense := _RANKS.get("loglevel" if name.endswith("loglevel") else name):
        return sense
    outer, _, inner = key.lower().partition(".")
    if outer in CONTAINERS and inner != "name" and (sense := meaning(inner)):
        return sense[0], sense[1] + len(_RANKS)
    return _RANKS["level"] if key.lower().endswith(("_severity", "_level")) else None


def parse_record(text: str) -> dict[str, Any] | None:
    """The keys and values of a line of JSON or logfmt."""
    if text.startswith("{") and text.endswith(("}", "},")):
        try:
            record: dict[str, Any] = _decode_json(text.removesuffix(","))
        except (ValueError, RecursionError):
            return None
        return record
    if "=" not in text.partition(" ")[0]:
        return None
    record, position = {}, 0
    while pair := PAIR.match(text, position):
        value, position = pair["bare"], pair.end()
        if value is None:
            value = BACKSLASHED.sub(lambda m: _ESCAPED.get(m[1], m[1]), pair["quoted"])
        record.setdefault(pair["key"], value)
    if rest := text[position:].strip():
        key = next((key for key in ("msg", "message") if key in record), "msg")
        parts = {(meaning(key) or ("",))[0] for key in record}
        is_header = "service" in parts and "" not in parts
        if not (is_header or read_level(record.get("level") or record.get("lvl"))):
            return None
        record[key] = f"{record.get(key, '')} {rest}"
    return record if len(record) > 1 else None


def read_record(record: Mapping[str, Any], fields: Mapping[str, str] | None = None) -> Line | None:
    """What a record says, or None if it is no log record. `fields` names a part's key."""
    values = dict(flatten(record))
    parts, level = _parts(values, fields or {})
    is_request = "status" in parts and "target" in parts
    is_timed = "time" in parts and len(parts) > 1
    if not (level or is_request or is_timed or "message" in parts or "stack" in parts):
        return None
    message, detail = _compose(parts)
    if not message and "message" not in parts:
        message = " ".join(f"{key}={value}" for key, value in values.items() if not meaning(key))
        message = clean(message).replace("\n", " ")
    status = int(float(parts["status"])) if "status" in parts else None
    wraps = parts.keys() <= {"message", "time", "service"} and ("log" in values and not level)
    line = Line(
        message,
        level,
        parts.get("service"),
        status,
        parts.get("time"),
        "",
        detail,
        headed=not wraps,
    )
    # journald calls whatever a program prints "info", and a container's standard error "err".
    is_assumed = level == "info" or (level == "error" and "CONTAINER_NAME" in values)
    if is_assumed and "PRIORITY" in values:
        source = line.service or ""
        return line._replace(level=None, source=source, headed=False, default_level=level)
    return line


def flatten(
    record: Mapping[str, Any], prefix: str = "", depth: int = DEEPEST_NESTING
) -> Iterator[tuple[str, Any]]:
    """A record's values that are not empty, each with its dotted key."""
    for key, value in record.items():
        if isinstance(value, dict):
            if depth:
                yield from flatten(value, f"{prefix}{key}.", depth - 1)
        elif isinstance(value, list):
            if lines := [item for item in value if isinstance(item, str)]:
                yield prefix + key, lines
            elif key == "MESSAGE" and all(type(item) is int and 0 <= item < 256 for item in value):
                # journald writes a message that is not plain text as a list of bytes.
                yield key, bytes(value).decode(errors="replace")
        elif value is None and key == "MESSAGE":
            yield key, WITHHELD
        elif value not in (None, "", "-") and not isinstance(value, bool):
            yield prefix + key, value


def _parts(
    values: Mapping[str, Any], fields: Mapping[str, str]
) -> tuple[dict[str, str], Level | None]:
    """Pick each part's best key. A level that is a word wins over one that is a number."""
    found = [(*sense, key) for key in values if (sense := meaning(key))]
    if fields:
        named = [(part, -1, key) for part, key in fields.items() if key in values]
        found = named + [entry for entry in found if entry[2] not in fields.values()]
    parts: dict[str, str] = {}
    levels: list[tuple[bool, bool, bool, Level]] = []
    for part, rank, key in sorted(found, key=lambda entry: entry[1]):
        value = values[key]
        text = "\n".join(value) if isinstance(value, list) else str(value)
        is_word = not text.isdigit()
        if part == "level" or (part == "status" and text.isalpha() and len(text) > 1):  # Datadog
            if level := _level(key, value):
                levels.append((rank >= 0, part != "level", not is_word, level))
            continue
        if part == "error" and not is_word:
            part = "code"
        elif part == "message" and rank >= len(_RANKS) and key.endswith(("message", "msg")):
            part = "inner message" if part in parts else part
        if key == "name" and rank >= 0 and "pid" not in values:
            continue  # Only in Bunyan's records, which have a pid, is `name` the service.
        if part not in parts and _suits(part, text, named=rank < 0):
            parts[part] = clean(text)
    if "inner message" in parts:
        parts.setdefault("error", parts.pop("inner message"))
    level = min(levels, key=lambda entry: entry[:3])[3] if levels else None
    date = next((value for key, value in values.items() if key.lower() == "date"), None)
    if date and parts.get("time", "")[2:3] == ":":
        parts["time"] = f"{date} {parts['time']}"
    return parts, level


def _suits(part: str, text: str, *, named: bool) -> bool:
    if part == "status":
        return bool(WHOLE_NUMBER.fullmatch(text)) and (named or 100 <= float(text) < 600)
    is_class = "." in text and not text.islower()
    return named or part != "service" or not is_class


def _level(key: str, value: Any) -> Level | None:
    if isinstance(value, list):
        return next(filter(None, map(read_level, value)), None)
    if key.lower().endswith("number") and str(value) in map(str, range(1, 25)):
        return LEVELS[(int(value) - 1) // 4]  # OpenTelemetry has four steps to a level
    if key == "levelno" and isinstance(value, int) and 10 <= value <= 50:
        return LEVELS[value // 10]  # Python counts from debug, and pino from trace
    if key.endswith(("_severity", "_level")) and "log" not in key and not str(value)[1:].isalpha():
        return None  # A number under a key such as battery_level is no log level.
    return read_level(value)


def _compose(parts: Mapping[str, str]) -> tuple[str, str]:
    """One line from a record's message, error, request and code; and the lines beyond it."""
    message, _, more = parts.get("message", "").rstrip().lstrip("\n").partition("\n")
    error, stack = parts.get("error", "").strip(), parts.get("stack", "")
    if "\n" in error:
        stack, error = stack or error, "" if "Traceback" in error else error.partition("\n")[0]
    if error in ("<nil>", "null", "None"):
        error = ""
    if (kind := parts.get("error type", "Error")) != "Error" and kind not in error:
        error = f"{kind}: {error}" if error else kind
    if error and error not in message:
        message = error if message in error else f"{message}: {error}"
    if "target" in parts and ("method" in parts or not message) and parts["target"] not in message:
        target = parts["target"].partition(" HTTP/")[0]
        message = " ".join(filter(None, (message, parts.get("method"), target)))
    for part in ("code", "dependency"):
        if (value := parts.get(part, "0")) != "0" and value not in message:
            message = f"{message} {part}={value}".lstrip()
    message = message or stack.strip().partition("\n")[0]
    return message.replace("\n", " "), "\n".join(filter(None, (more, stack)))
