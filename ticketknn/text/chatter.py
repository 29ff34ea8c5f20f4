"""Recognise the lines around a failure that say nothing about it, and measure what a line says."""

from ticketknn.text.regex import Regex

_OUTCOME = """
abort aborted aborting backoff crash crashloopbackoff dumped elifecycle err errimagepull error
errored errors exception exit exited exiting fail failed failing failure failures fatal
imagepullbackoff problem problems stop stopped stopping terminated wrong 失败 错误
"""
_GENERAL = """
a above after all an and are as assertions at back be been below build builds built by code
command compilation compile complete completed configuring container core could details did done
due during elapsed emitted encountered entered errno example examples execution files filtered
finished following for found from generated generating generation gmake has have ignored image
in incomplete info is it its job ld lifecycle lines main make measured metadata more ms ninja no
non not npm occurred of off on one or out output package passed passing pending pipeline
previous process pulling rake recipe report restarting result results returned run running runs
script sec seconds see service short skipped skips solve some specs stage state status step
subcommand subprocess successfully suite suites summary target task test tests that the there
this time to total unit warning warnings was went were what while with yarn your zero 任务 构建
"""
_OUTCOME_PHRASES = (["could", "not"], ["did", "not"], ["code"])
OUTCOME_WORDS = frozenset(_OUTCOME.split())
GENERAL_WORDS = OUTCOME_WORDS | frozenset(_GENERAL.split())
"""Any tool may say these of any failure."""
LONGEST_CHATTER = 1000

WORD = Regex(
    r"(?<![a-z\d])(?!(?:\d++|\d{1,4}[a-z]{1,3})(?![a-z\d]))[a-z\d]{2,}+"
    r"|[一-鿿]{2}|[à-öø-ῼぁ-ヺ가-힣]{2,}+",
    example="refused",
)
"""A word or an id in any script, but not a number or a duration."""
PATH = Regex(r"(?<!\S)[^\s/]{0,300}+/\S*+", example="/srv/app/cart.py:7")
WHAT_WAS_RUN = Regex(
    r'(?<=ommand )(?:".*"|\'.*\'|`.*`)|(?<=rocess )".*"|\*\*\* \[.{1,300}\]'
    r"|(?<=compile )`.{1,200}?`(?: \(.{1,99}\))?"
    r"|(?<=for t)a(?:sk|rget) \S++|(?<=^> Task) \S++|(?<=^FAIL)\t.*"
    r"|^[\w-]{1,30}(?= exited with code \d{1,3}\.$)|^\S{1,200}\.service:"
    r"|^\S{1,99}:\d{1,7}: (?=recipe)|^\S{1,99}(?= aborted!)"
    r"|execute goal .{1,300} on project [^\s:]++|(?<=failed container) .++|(?<=pulling image) .++"
    r"|(?<=\): )\[.*|(?<=^Failed to) start [^:]{1,200}\.$|(?<=REPORT)={4}.*"
    r"|(?<=FAILURE!) --? in .*|^\w{1,30}(?= build )"
    r"|^\S{1,253}+ ++: ok=.*(?=failed=)|rescued=\d|(?:(?<=error in )|(?<=errors in ))\S++$"
    r"|to rerun .*|^collect\d:|(?<=^×) .{1,300}(?= did not run)",
    example="*** [Makefile:7: all]",
)
"""The name of the command, target or unit that closing chatter is about."""
KILLED = Regex(r"(?:code|status|with|Error)[ =:]{1,2}137\b", example="exit code 137")
"""This exit code is news: the process was killed, most often for want of memory."""
ADVICE = Regex(
    r"(?i:[*>=(\s-]{0,9}+(?:(?:note|help|hint): )?(?:"
    r"for (?:more|further) (?:information|details|help)|to (?:see|learn|get) (?:the full|more)"
    r"|(?:re-?)?run (?:\w{1,20} )?(?:with|using|again)|see (?:full trace|above|https?:"
    r"|\S{1,300} for )"
    r"|a complete log|this is (?:probably not|most likely) a problem|\[help \d|try:$|get more help"
    r"|please (?:refer|report|see|include)|after correcting|visit https?:|some errors have detailed"
    r"|fix the upstream|this command with|to accept an incorrect|you can rerun|for a full report"
    r"|(?:\d{3} )?note that you can|failed examples:$|rspec \./"
    r"|this (?:error originates|is an issue with)|╰─> see above|\[end of output"
    r"|mvn <|make sure you have the latest))",
    example="For more information about this error, try `rustc --explain E0308`.",
)
EXCERPT = Regex(
    r">? {0,9}\d{1,7} {0,9}\|(?: |$)|\|(?:$|  |\s?[\^~_|-])"
    r"|https?://\S++$|--> \S{1,500}$|on \S{1,300} line \d"
    r"|[\^~]{1,300}+$|[.EFS]{1,999}+$|[^\s:]{1,500}+(?::\d{1,7}){1,2}:?$",
    example="7 |     let total: u32 = items;",
)
"""A line of source code under a compiler's message, or the place where that code stands."""


def own_words(message: str) -> list[str]:
    """The words that tell this failure from others."""
    words = WORD.findall(PATH.sub(" ", message[:LONGEST_CHATTER]).lower())
    return [word for word in words if word not in GENERAL_WORDS]


def is_closing(message: str) -> bool:
    """Whether a message says only that a run failed, as "Build failed" and "exit status 1" do."""
    if KILLED.search(message):
        return False
    words = WORD.findall(WHAT_WAS_RUN.sub(" ", message[:LONGEST_CHATTER]).lower())
    is_outcome = not OUTCOME_WORDS.isdisjoint(words) or words[:2] in _OUTCOME_PHRASES
    return is_outcome and GENERAL_WORDS.issuperset(words)


def is_advice(message: str) -> bool:
    """Whether a message is what a tool says after every failure, such as where its log is."""
    return bool(ADVICE.match(message))
