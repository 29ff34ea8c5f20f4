"""Guess from its words whether a message without a level reports a failure."""

from ticketknn.text.regex import Regex

FAILURE = Regex(
    r"(?:error|exception)s?\b|\b(?:fail(?:s|ed|ing|ures?)?|fatal|panic(?:ked)?|crash\w{0,12}"
    r"|abort(?:ed|ing)?|refused|denied|rejected|forbidden|unauthori[sz]ed|timed? ?out(?![=_]|: ?\d)"
    r"|unable to|cannot|can't|could ?n[o']t|not (?:found|available|responding|permitted|allowed)"
    r"|no such|no space|no route|out of memory|oom\w{0,8}|killed|seg(?:mentation )?fault|deadlock"
    r"|unreachable|unavailable|unhealthy|unexpected(?:ly)?|invalid|illegal|corrupt(?:ed|ion)?"
    r"|exceeded|exhausted|expired|overflow|broken pipe|reset by peer|core dumped|abnormally"
    r"|traceback|too many|is full|connection (?:lost|reset)|lost connection|bad gateway"
    r"|does not exist|violat(?:es|ion)|e(?:conn[a-z]{5,7}|noent|acces|timedout|nospc|pipe))\b"
    r"|失败|错误|异常|超时|拒绝|无法|崩溃|耗尽|不足|溢出|死锁|不可用|未通过|未找到|找不到|不存在|出错",
    example="connection refused",
)
ALL_CLEAR = Regex(
    r"\b(?:0|no|zero|without) (?:errors?|failures?|failed|exceptions?)\b"
    r"|\b(?:errors?|failures?|failed|exceptions?)\"? ?[=:] ?(?:0|null|none|<?nil|false)\b(?!\.\d)"
    r"|(?:无|没有|\b0 ?个?)(?:错误|异常|失败)|(?:错误|异常|失败)数?[:：= ]{0,2}0\b",
    example="0 errors",
)


def reads_like_failure(message: str) -> bool:
    """True of "connection refused" and "连接超时", but not of "finished with 0 errors"."""
    lowered = message.lower()
    return bool(FAILURE.search(lowered) and FAILURE.search(ALL_CLEAR.sub("", lowered)))
