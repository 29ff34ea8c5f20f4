"""Judge from its words whether a message reports a failure, and how plainly."""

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
    r"\b(?:0|no|zero|without) (?:errors?|failures?|failed|exceptions?|rejected|missing)\b"
    r"|\b(?:errors?|failures?|failed|exceptions?)\"? ?[=:] ?(?:0|null|none|<?nil|false)\b(?!\.\d)"
    r"|\b(?:unreachable|rejected|timeouts?)=0\b(?!\.\d)"
    r"|(?:无|没有|\b0 ?个?)(?:错误|异常|失败)|(?:错误|异常|失败)数?[:：= ]{0,2}0\b",
    example="0 errors",
)
COMPLAINT = Regex(
    r"\b(?:missing|undefined|unresolved|unsupported|unrecogni[sz]ed|unknown \w|insufficient"
    r"|mismatch|conflict(?:s|ing)?\b|incompatible|malformed|is required|must (?:be|not)"
    r"|not (?:set|defined|supported|installed|match|equal|valid|running)|did ?n[o']t|doesn't exist"
    r"|no (?:\S{1,60} ){1,4}(?:found|available)|already (?:exists|in use)|no rule to make"
    r"|terminate called|terminated (?:by|with)|went wrong|crashloopbackoff|imagepullbackoff"
    r"|exit(?:ed with| code| status)[ a-z:]{0,12}[1-9]|non-zero|main process exited"
    r"|(?:exited|restarting) \([1-9]|not ?ready"
    r"|no more |out(?:side)? (?:of |the )(?:range|bounds)|stalled\b|inconsistent)",
    example="undefined reference",
)
"""Tools complain in these words, but in a ticket's prose they are too common to mark an error."""
FAULT = Regex(
    r"\b(?:out of (?:memory|disk|space)|oom[ -]?kill|cannot allocate|no space left|quota exceeded"
    r"|(?:disk|volume|queue|pool|table) (?:is )?full|too many (?:open files|connections|clients)"
    r"|pool (?:is )?exhausted|deadlock (?:detected|found)|seg(?:mentation )?fault|core dumped"
    r"|(?:killed|terminated) (?:by signal|process)|connection (?:refused|reset|timed out)"
    r"|no route to host|no such host|address already in use|(?:permission|access) denied"
    r"|certificate (?:has |is )?expired|read-only file system|(?:i/o|input/output) error"
    r"|corrupt(?:ed|ion)\b|e(?:connrefused|connreset|acces|timedout|nospc|mfile)\b)"
    r"|内存(?:溢出|不足)|空间不足|磁盘已满|耗尽|死锁|拒绝连接|连接被拒绝",
    example="no space left on device",
)
PLAIN_FAILURE = Regex(
    r"\b(?:failed (?:to|with|for|because|after|due)\b|(?<!\d )failed(?::|[.!]?$)|unable to "
    r"|could ?n[o']t |cannot |timed out\b|crashed\b|panicked\b"
    r"|refus(?:ed|ing)\b|denied\b|has expired|exhausted\b|limit (?:reached|exceeded)"
    r"|reached (?:the |its )?(?:max|limit)|consider (?:raising|increasing)"
    r"|stalled\b|still waiting for |blocked for more than |exit(?:ed with)? (?:status|code) [1-9]"
    r"|(?:fatal|unhandled|uncaught) (?:error|exception)"
    r"|(?:^|(?<=[:\]|>] ))(?:error|fatal|panic)[:!])"
    r"|失败(?![数率次])|无法|崩溃|(?<![未不置])超时(?![时设配阈值为数率次:：=])",
    example="failed to connect",
)
RECOVERY = Regex(
    r"\b(?:succe(?:eded|ssful)|recovered|ignor(?:ed|ing)|skipping|as expected"
    r"|fall(?:ing)? ?back|using (?:the )?default)|成功|已恢复",
    example="retry succeeded",
)
"""Words with which a mild line says that the failure in it did no harm."""
EXCEPTION_NAME = Regex(
    r"[a-z](?:(?:Error|Exception)(?::|\)?$)|Exception(?= (?:at|in|while|during|when) ))",
    example="KeyError: 'region'",
)
NAME = Regex(
    r"(?<![^\s'\"(\[=])(?:--?[a-z]|(?!i/o|input/)[\w@.~-]{0,200}+[/\\]"
    r"|[\w-]{1,200}+(?:\.[a-z]{1,5}\b(?!\.)|@| v\d{1,4}\.\d{1,4}\.\d)"
    r"|(?!oom-|read-only|non-zero)[a-z0-9]{1,99}+[-_](?!\w{0,30}error:))[^\s:]*+",
    example="src/errors.py",
)
"""A flag, a path, a package with its version, or words that are joined into one name."""
NO_NEWS = Regex(
    r"[✓✔√]|\[\+\] |[$+] [\w./]|checking |-- (?:Performing Test|Looking for) |(?:throw|raise) \w"
    r"|(?:ok|PASS(?:ED)?|--- (?:PASS|SKIP)|=== (?:RUN|PAUSE|CONT)|\[ *+(?:OK|RUN) *+\])(?:[\s:]|$)"
    r"|.{0,300}\s(?:\.\.\. ?ok|OK|PASS(?:ED)?|SKIPPED|passed \([\d.]{1,9} seconds\)\.?)"
    r"(?: {1,200}+\[[ \d]{1,4}%\])?$",
    example="✓ rejects an invalid card",
)
"""A test that passed, a probe of `configure`, the echo of a command, or quoted code."""
FAILED_TEST = Regex(
    r"[✗✘✖✕×❌●] |not ok\b|(?:--- )?FAIL(?:ED)?\b|\[ {0,4}FAILED {0,4}\]|\[-\] "
    r"|_{3,200}+ \S.{0,300} _{3}|---- \S{1,300} stdout ----"
    r"|.{1,300}\s(?:FAIL(?:ED)?|\*\*\* FAILED \*\*\*|<<< (?:FAILURE|ERROR)!)(?: \(.{1,40}\))?$",
    example="not ok 6 totals add up",
)
DIAGNOSTIC = Regex(
    r"(?:[\w@./\\-]{1,300}\.[a-z]{1,5}"
    r"(?::\d{1,7}:\d{1,5}:?|: ?\d{1,7}:(?= [A-Z]{1,4}\d{3})|:\[\d{1,7},\d{1,5}\])"
    r"|(?!\d\d:\d\d )\d{1,7}:\d{1,4}(?=\t|  ))\s{1,20}+(?!note|required|In )\S",
    example="cart.go:7:2: declared and not used: total",
)
"""What a compiler or a linter says about a line and a column."""


def reads_like_failure(message: str) -> bool:
    """True of "connection refused" and "连接超时", but not of "finished with 0 errors"."""
    lowered = message.lower()
    return bool(FAILURE.may_match(lowered) and FAILURE.search(_without_all_clear(lowered)))


def reports_failure(message: str) -> bool:
    """Whether a line without a level, as builds and tools print them, is about a failure.

    Unlike a ticket, such output is full of names that only hold a failure's word: those of tests
    that passed, of files, of packages and of a compiler's flags.
    """
    if FAILED_TEST.match(message) or DIAGNOSTIC.match(message):
        return True
    return _says(message, FAILURE, COMPLAINT, FAULT)


def states_failure(message: str) -> bool:
    """Whether a message says so plainly that something failed that a mild level cannot hide it."""
    is_plain = FAILED_TEST.match(message) or _says(message, PLAIN_FAILURE, FAULT)
    return bool(is_plain) and not RECOVERY.search(message.lower())


def names_fault(message: str) -> bool:
    """Whether a message names a fault of the system, such as a full disk or a refused login."""
    return _holds(message.lower(), FAULT)


def _says(message: str, *phrases: Regex) -> bool:
    """Whether a message names an exception, or has one of the phrases outside of any name."""
    lowered = message.lower()
    found = [regex for regex in phrases if _holds(lowered, regex)]
    names_exception = EXCEPTION_NAME.search(message)
    if not (found or names_exception) or NO_NEWS.match(message):
        return False
    words = NAME.sub(" ", _without_all_clear(lowered))
    return bool(names_exception) or any(regex.search(words) for regex in found)


def _holds(lowered: str, phrases: Regex) -> bool:
    return bool(phrases.may_match(lowered) and phrases.search(lowered))


def _without_all_clear(lowered: str) -> str:
    return ALL_CLEAR.sub("", lowered) if ALL_CLEAR.may_match(lowered) else lowered
