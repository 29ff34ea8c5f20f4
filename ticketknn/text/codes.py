"""The numbers and names that tell one error from another."""

from ticketknn.text.regex import Regex

METHODS = ("GET", "POST", "PUT", "PATCH", "DELETE", "HEAD", "OPTIONS", "CONNECT")
_STATUS_WORDS = (
    *("status", "statuscode", "status code", "status_code", "status-code", "status of", "http"),
    *("http error", "httperror", "http code", "http_code", "response", "response code", "状态码"),
    *("response_code", "responsecode", "responded", "responded with", "returned", "replied"),
    *("exception", "返回", "返回了", "响应"),
)
_NO_STATUS_WORDS = ("exit status", "exit_status", "exitstatus", "exited with status")
_CODE_WORDS = (
    *_NO_STATUS_WORDS,
    *("code", "errno", "error", "err", "exit", "exited", "exited with", "signal", "sqlstate"),
    *("hresult", " rc", " ret", "retval", "return value", "exit value", "failed with"),
    *(" got", "error number", "alert number", " curl", "码", "错误"),
)
_REASONS = (
    *("ok", "bad request", "unauthorized", "payment required", "forbidden", "not found", "gone"),
    *("method not", "not acceptable", "request time", "conflict", "precondition", "payload too"),
    *("request entity", "unsupported media", "unprocessable", "too many requests", "moved"),
    *("internal server", "not implemented", "bad gateway", "service unavailable", "gateway time"),
    *("service temporarily", "client error", "server error", "错误", "报错"),
)
_SEPARATORS = " \t=:：\"'\\[(#"
_REACH = 200

UNIT = Regex(
    r" ?(?:%|(?:[mnuµ]?s|sec(?:ond)?s?|[kKMG]i?[bB]|bytes?|rows?|items?|records?|results?|times"
    r"|entries)\b(?!=)|[条个行次秒]|毫秒|字节)",
    example=" ms",
)
THREE_DIGITS = Regex(r"[1-5]\d\d(?<![\w./-]...)(?<!:\d\d,...)(?![\w/]|[.,:-]\d)", example="503")
EXPECTED = Regex(r"(?i)\b(?:expect|want)(?:ed|ing)?\b[^\d,;]{0,20}$", example="expected status ")
CODE_BY_PLACE = Regex(
    r"(?<=\()\d{1,5}(?:: |\)[:A-Z])|(?<=\] \[)\d{4}\] |^\d{3,5}(?: \(|: )"
    r"|^[45]\d\d from |[45]\d\d[ -]\d\.\d\.\d|(?<=Msg )\d{1,5}, Level|(?<=close )1\d{3}\b",
    example="1045 (28000): Access denied",
)
_ID_PREFIXES = (
    *("ID", "ORD", "ORDER", "INV", "REQ", "TX", "TXN", "SKU", "USR", "USER", "CUST", "ACC"),
    *("ACCT", "JOB", "TASK", "PO", "REF"),
)
_ID_WORDS = (
    *("id", "order", "invoice", "user", "customer", "account", "job", "task", "sku", "item"),
    *("request", "transaction", "payment", "shipment", "product", "batch", "session", "订单"),
)


def _words_before(text: str, start: int) -> str:
    return text[max(start - _REACH, 0) : start].rstrip(_SEPARATORS)


def _is_status(text: str, start: int, end: int, before: str) -> bool:
    """Whether the words around the number at `text[start:end]` make it an HTTP status."""
    tail = before[-20:].lower()
    if tail.endswith(_STATUS_WORDS):
        return not (tail.endswith(_NO_STATUS_WORDS) or UNIT.match(text, end))
    if "/" in before and text[start - 1] in " \t":
        *words, target = before.removesuffix(" ->").removesuffix(" -").rsplit(" ", 2)
        after_request = words and words[-1].endswith(METHODS) and "/" in target
        if after_request or target.lstrip("\"'(").startswith("HTTP/"):
            return not UNIT.match(text, end)
    return text[end : end + 24].lstrip(" :(-").lower().startswith(_REASONS)


def is_code(text: str, start: int, end: int) -> bool:
    """Whether the number at `text[start:end]` is a status, an errno, an exit code or the like."""
    before = _words_before(text, start)
    if f" {before[-20:].lower()}".endswith(_CODE_WORDS):
        return not UNIT.match(text, end)
    return bool(CODE_BY_PLACE.match(text, start)) or _is_status(text, start, end, before)


def is_vendor_code(text: str, start: int, end: int) -> bool:
    """Tell `ORA-00942` from `order AB-20417`."""
    prefix = text[start:end].rstrip("0123456789-_")
    return prefix not in _ID_PREFIXES and not _words_before(text, start).lower().endswith(_ID_WORDS)


def find_status(message: str) -> int | None:
    """The first HTTP status that is written in a message."""
    for number in THREE_DIGITS.finditer(message):
        start, end = number.span()
        is_status = _is_status(message, start, end, _words_before(message, start))
        if is_status and not EXPECTED.search(message, max(start - 30, 0), start):
            return int(number[0])
    return None
