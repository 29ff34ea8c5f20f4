"""A Markdown post-mortem or runbook as one ticket."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC
from pathlib import Path
from typing import Any

from ticketknn.errors import InputError
from ticketknn.importers import states
from ticketknn.importers.dates import DateReader, read_timezone
from ticketknn.importers.export import Export, ImportOptions, NoTicketsError
from ticketknn.importers.fields import folded, match_columns, names
from ticketknn.importers.files import MB, File
from ticketknn.importers.markup import markdown_blocks, tidy
from ticketknn.importers.records import finished
from ticketknn.importers.values import plain
from ticketknn.ticket import Ticket

SUFFIXES = (".md", ".markdown", ".mdx")
MAX_DOCUMENT = 2 * MB
MAX_FRONT_MATTER = 10_000
HEADINGS = {
    "fix": """resolution, fix, the fix, solution, how we fixed it, how it was fixed, what fixed it,
        how it was resolved, resolution and recovery, remediation, recovery, mitigation,
        mitigation and resolution, workaround, 解决方案, 解决办法, 解决方法, 处理方法, 处理措施,
        修复方案, 恢复措施, lösung, solución""",
    "summary": """summary, incident summary, executive summary, issue summary, tl;dr, overview,
        what happened, description, root cause, root causes, 摘要, 概要, 概述, 故障概述, 故障描述,
        事件概述, 故障现象, 根因, zusammenfassung, resumen""",
    "diagnosis": """diagnosis, troubleshooting, triage, investigation, debugging, steps, meaning,
        诊断, 排查, 排查步骤, 排查方法""",
    "plans": """action items, actions, follow-up, follow-ups, follow-up actions, next steps,
        corrective actions, prevention, lessons learned, lessons learnt, 改进措施, 后续行动,
        待办""",
    "incident": "timeline, incident timeline, what went wrong, 时间线, 故障时间线",
    "runbook": "diagnosis, meaning, runbook, playbook, 排查步骤",
}
INDEX_NAMES = names("index, readme, _index")

# ---\ntitle: Outage\n---
FRONT_MATTER = re.compile(rf"\s*+---[ \t]*+\n(.{{0,{MAX_FRONT_MATTER}}}?)\n---[ \t]*+\n", re.S)
# "# Outage", or the start of front matter
MARKDOWN_START = re.compile(r"\s*+(?:#{1,2} [^\n,;\t]*+\n|---\n)")
# 2025-03-04, 2025_03_04, 20250304
ISO_DAY = re.compile(r"(?<!\d)((?:19|20)\d\d)[-_./]?(0[1-9]|1[0-2])[-_./]?([0-3]\d)(?!\d)")
# "Date: 4 March 2025", "- Service: checkout", "| Team | payments |"
LABELLED = re.compile(r"^[-| ]{0,4}+([^\n:：|]{1,30}+)[:：|]([^\n|]{1,300}+)\|?$", re.M)
# "3. " in "3. Resolution"
HEADING_NUMBER = re.compile(r"^[\d.一二三四五六七八九十、]{1,6}")
# template.md, incident-template.md, template-incident-report.md; not 2025-03-04-template-error.md
TEMPLATE_NAME = re.compile(
    r"(?:[\W_0]|incident|report|post|mortem|runbook|模板)*+template"
    r"(?:[\W_]|incident|report|post|mortem|runbook)*+",
    re.I,
)
# CHANGELOG, CODE_OF_CONDUCT; not OOM
PROJECT_PAGE = re.compile(r"[A-Z_]{5,}")
# {{ incident name }}, YYYY-MM-DD
UNFILLED = re.compile(r"^\{\{|yyyy-mm-dd", re.I)


@dataclass(frozen=True, slots=True)
class Section:
    heading: str
    text: str
    """With its subsections."""


def is_markdown(file: File, head: str) -> bool:
    suffix = file.name.suffix.lower()
    return suffix in SUFFIXES or (file.is_piped and bool(MARKDOWN_START.match(head)))


def read_document(file: File, options: ImportOptions) -> Export:
    if file.size > MAX_DOCUMENT:
        raise InputError(f"it is larger than {MAX_DOCUMENT // MB} MB, the limit for Markdown")
    facts, text = _front_matter(file.read_text(MAX_DOCUMENT))
    blocks = list(markdown_blocks(text))
    top = next((index for index, (level, _) in enumerate(blocks[:3]) if level == 1), None)
    title = blocks.pop(top)[1].strip() if top is not None else ""
    sections = list(_sections(blocks))
    body = tidy("".join(block for _, block in blocks))
    preamble = "".join(block for _, block in blocks[: _first_heading(blocks)])
    facts = _by_field(dict(LABELLED.findall(preamble))) | _by_field(facts)

    path = Path(title or "stdin") if file.is_piped else file.path.absolute().parent / file.name
    title = title or facts.get("title") or path.stem
    fix, summary, diagnosis = (_find(sections, role) for role in ("fix", "summary", "diagnosis"))
    _check_is_ticket(path, title, body, has_sections=bool(fix or summary or diagnosis))
    if folded(path.stem) in INDEX_NAMES:
        path = path.parent.with_name(f"{path.parent.name or 'index'}.md")
    is_runbook = _is_runbook(path, sections)
    if is_runbook:
        summary = diagnosis or summary
    opening = tidy(LABELLED.sub("", preamble)) or next((s.text for s in sections[:1]), "")

    written = _day(path.stem) or facts.get("created") or _day(title)
    dates = DateReader(options.day_first, lambda: [("its date", written)])
    created = dates.read(written) if written else None
    if created and not created.tzinfo:
        created = created.replace(
            tzinfo=read_timezone(options.timezone) if options.timezone else UTC
        )

    ticket = Ticket(
        id=title if file.is_piped else path.stem,
        title=title,
        body=body,
        service=facts.get("service"),
        created=created,
        resolution=fix.text if fix and not is_runbook else None,
        state=states.read_state(facts.get("state", ""), ""),
        kind="runbook" if is_runbook else "ticket",
        url=None if file.is_piped or options.url_template else file.path.resolve().as_uri(),
        team=facts.get("team"),
        source=path.parent.name or "markdown",
        summary=summary.text if summary else opening or None,
    )
    used = {"resolution": None if is_runbook else fix, "summary": summary}
    return Export(
        format="Markdown runbook" if is_runbook else "Markdown post-mortem",
        columns={field: section.heading for field, section in used.items() if section},
        tickets=iter([finished(ticket, options)]),
        total=1,
        anonymous=not options.source,
    )


def _front_matter(text: str) -> tuple[dict[str, Any], str]:
    match = FRONT_MATTER.match(text)
    if match is None:
        return {}, text
    import yaml

    try:
        # Every value stays a string, so that an id of 007 or a team called "no" is not changed.
        facts = yaml.load(match[1], yaml.BaseLoader)
    except (yaml.YAMLError, RecursionError):
        return {}, text
    return (facts, text[match.end() :]) if isinstance(facts, dict) else ({}, text)


def _by_field(facts: dict[str, Any]) -> dict[str, str]:
    # Of a list only the first item is read: YAML's aliases can nest lists without end.
    firsts = {key: v[0] if isinstance(v, list) and v else v for key, v in facts.items()}
    texts = {key: plain(value) for key, value in firsts.items() if isinstance(value, str)}
    matched = match_columns(filter(texts.get, texts), {}, {})
    return {field: texts[found[0]] for field, found in matched.items()}


def _first_heading(blocks: list[tuple[int, str]]) -> int:
    return next((index for index, (level, _) in enumerate(blocks) if level), len(blocks))


def _sections(blocks: list[tuple[int, str]]) -> Iterator[Section]:
    """Every section with some text, except plans for the future and whatever is under them."""
    kept: list[tuple[int, str]] = []
    plans_level = 0
    for level, block in blocks:
        if level and (not plans_level or level <= plans_level):
            plans_level = level if _name(block) in names(HEADINGS["plans"]) else 0
        # An empty heading still ends the section before the plans.
        kept.append((level, "" if plans_level else block))
    for start, (level, heading) in enumerate(kept):
        if level and heading:
            ends = (i for i in range(start + 1, len(kept)) if 0 < kept[i][0] <= level)
            text = tidy("".join(block for _, block in kept[start + 1 : next(ends, len(kept))]))
            yield Section(heading.strip(), text)


def _name(heading: str) -> str:
    return folded(HEADING_NUMBER.sub("", heading.strip()))


def _find(sections: list[Section], role: str) -> Section | None:
    named = {_name(s.heading): s for s in reversed(sections) if states.is_fix(s.text)}
    return next((named[name] for name in names(HEADINGS[role]) if name in named), None)


def _is_runbook(path: Path, sections: list[Section]) -> bool:
    headings = {_name(section.heading) for section in sections}
    if _day(path.stem) or headings & set(names(HEADINGS["incident"])):
        return False
    place = "/".join(path.parts[-3:]).lower()
    return (
        "runbook" in place
        or "playbook" in place
        or bool(headings & set(names(HEADINGS["runbook"])))
    )


def _check_is_ticket(path: Path, title: str, body: str, has_sections: bool) -> None:
    if TEMPLATE_NAME.fullmatch(path.stem) or UNFILLED.search(title):
        raise NoTicketsError("it is a template")
    if not has_sections and (folded(path.stem) in INDEX_NAMES or PROJECT_PAGE.fullmatch(path.stem)):
        raise NoTicketsError("it is an index or a project's own page, not a post-mortem or runbook")
    if not body:
        raise NoTicketsError("it has no text below its title")


def _day(text: str) -> str:
    match = ISO_DAY.search(text)
    return "-".join(match.groups()) if match else ""
