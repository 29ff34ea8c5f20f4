"""Tell a ticket's state and outcome from its status code and its fix."""

import re
import unicodedata

from ticketknn.importers.fields import folded, names
from ticketknn.text.secrets import redact
from ticketknn.ticket import Status

OUTCOMES = {
    "resolved": """fixed, done, resolved, completed, complete, solved, implemented, delivered,
        solved (permanently), solved (work around), solved remotely (permanently),
        solution provided, 已解决, 已修复, 完成, 已完成, 修复, 已修改, erledigt, behoben, fertig,
        résolu, corrigé, terminé, resuelta, resuelto, listo, hecho, resolvido, concluído""",
    "won't fix": """won't fix, won't do, will not fix, not planned, declined, rejected, ignore,
        abandoned, not fixable, 不予解决, 不修复, 不予修复, 无需解决, 已拒绝, wird nicht behoben,
        ne sera pas corrigé, no se solucionará, não será corrigido""",
    "duplicate": "duplicate, duplicated, 重复, 重复bug, duplikat, doublon, duplicado, duplicada",
    "cannot reproduce": """cannot reproduce, can't reproduce, not reproducible, works for me,
        unable to reproduce, not repro, irreproducible, 无法重现, 无法复现, 不能重现""",
    "not a bug": """not a bug, not a problem, invalid, by design, works as designed, intentional,
        as designed, no change required, 设计如此, 不是问题""",
}
STATES = """open, opened, new, to do, backlog, triage, active, assigned, in progress, pending, hold,
    on hold, reopened, unresolved, triggered, acknowledged, investigating, monitoring, mitigated,
    closed, verified, canceled, cancelled, incomplete, later, postponed, external, workaround,
    auto closed, information provided, feedback received, known error, moved, to story,
    convert to story, expired, 延期解决, 挂起, 需求变更, 已转需求, 转为需求, 转为研发需求,
    问题描述不准确, 未解决, 已关闭, 关闭, 处理中, 待处理, 激活, 延期处理, 外部原因, nicht erledigt,
    non résolu"""
PLACEHOLDERS = """todo, tbd, tba, tbc, wip, n/a, none, null, nan, nil, unknown, not yet, no fix,
    #div/0!, #value!, #ref!, #name?, yes, no, true, false, xxx, to be determined, 无, 暂无, 待定,
    待补充, 待填写"""

OUTCOME_OF = {name: outcome for outcome, listed in OUTCOMES.items() for name in names(listed)}
STATE_WORDS = frozenset((*OUTCOME_OF, *names(STATES)))
LONGEST_WORD = 40
LONGEST_OUTCOME = 32

# "504", "504.0", "5.04E+02", "HTTP 504", "504 Gateway Timeout"
NUMERIC_STATUS = re.compile(
    r"(?:HTTP )?((?:-?[1-9]\d{0,9}|0)(?:[.,]0+)?|[1-9]\.\d{1,9}E\+0?\d)(?: [A-Z][A-Z -]*)?",
    re.I | re.A,
)
# "TODO: write this up"
TO_DO_NOTE = re.compile(r"\W{0,5}(?:TODO|TBD)\b[^\n]*")


def is_state(text: str) -> bool:
    return len(text) <= LONGEST_WORD and folded(text) in STATE_WORDS


def is_blank(text: str) -> bool:
    """Whether this is what people write in a cell that they have nothing for."""
    if len(text) > LONGEST_WORD:
        return False
    return folded(text) in names(PLACEHOLDERS) or not any(map(str.isalnum, text))


def is_fix(text: str) -> bool:
    """Whether the text says what was done, and not only that something was or should be."""
    return not (is_blank(text) or is_state(text) or TO_DO_NOTE.fullmatch(text))


def fix_and_outcome(notes: list[str], outcomes: list[str]) -> tuple[str | None, str]:
    """Sort resolution notes from outcomes such as "Done". People put either in either column."""
    prose = [x for x in outcomes if len(x) > LONGEST_OUTCOME or x.endswith((".", "。"))]
    words = [*(x for x in outcomes if x and x not in prose), *filter(is_state, notes)]
    return next(filter(is_fix, (*notes, *prose)), None), words[0] if words else ""


def read_status(text: str) -> Status | None:
    if numeric := NUMERIC_STATUS.fullmatch(unicodedata.normalize("NFKC", text[:LONGEST_WORD])):
        return round(float(numeric[1].replace(",", ".")))
    return None if is_blank(text) else text


def read_state(state: str, outcome: str) -> str | None:
    """Return the state in lower case, or an outcome that says more, such as "won't fix"."""
    for word in filter(None, (outcome, state)):
        known = OUTCOME_OF.get(folded(word))
        if known and (known != "resolved" or not state):
            return known
    # Some secrets are recognised by their capitals, so redacting comes before lowering.
    return redact(unicodedata.normalize("NFKC", state)).lower().rstrip(".。") or None
