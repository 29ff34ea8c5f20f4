"""A Markdown post-mortem or runbook as one ticket."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ticketknn.errors import InputError
from ticketknn.importers import states
from ticketknn.importers.dates import DateReader
from ticketknn.importers.export import Export, ImportOptions, NoTicketsError, quoted
from ticketknn.importers.fields import folded, match_columns, names
from ticketknn.importers.files import MAX_RECORD, TOO_LONG, File
from ticketknn.importers.markup import markdown_blocks, tidy
from ticketknn.importers.values import plain
from ticketknn.ticket import Ticket

SUFFIXES = (".md", ".markdown", ".mdx")
MAX_LINES = 50_000
MAX_FRONT_MATTER = 10_000
HEADINGS = {
    "fix": """resolution, fix, the fix, solution, how we fixed it, how it was fixed, what fixed it,
        how it was resolved, resolution and recovery, resolution steps, immediate fix,
        root cause and resolution, root cause and fix, remediation, recovery, mitigation,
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
FRONT_MATTER = re.compile(rf"\A\s*+---[ \t]*+\n(.{{0,{MAX_FRONT_MATTER}}}?)\n---[ \t]*+\n", re.S)
# "# Outage", or the start of front matter
MARKDOWN_START = re.compile(r"\A\s*+(?:#{1,2} [^\n,;\t]*+\n|---\n)")
# 2025-03-04, 2025_03_04, 20250304
ISO_DAY = re.compile(r"(?<!\d)((?:19|20)\d\d)[-_./]?(0[1-9]|1[0-2])[-_./]?([0-3]\d)(?!\d)")
# "Date: 4 March 2025", "- Service: checkout", "| Team | payments |"
LABELLED = re.compile(r"^[-| ]{0,4}+([^\n:：|]{1,30}+)[:：|]([^\n|]{1,2000}+)\|?$", re.M)
# data:image/png;base64,iVBORw0KGgo, as in Markdown saved from a word processor
EMBEDDED_FILE = re.compile(r"(?<=;base64,)[A-Za-z0-9+/=]{1000,}")
# "3. " in "3. Resolution"
HEADING_NUMBER = re.compile(r"^[\d.一二三四五六七八九十、]{1,6}")
# template.md, incident-template.md, template-incident-report.md; not 2025-03-04-template-error.md
TEMPLATE_NAME = re.compile(
    r"\A(?:[\W_0]|incident|report|post|mortem|runbook|模板)*+template"
    r"(?:[\W_]|incident|report|post|mortem|runbook)*+",
    re.I,
)
RUNBOOK_FOLDER = re.compile(r"runbook|playbook", re.I)  # ops/runbooks/HighLatency.md
# CHANGELOG, CODE_OF_CONDUCT; not OOM
PROJECT_PAGE = re.compile(r"[A-Z_]{5,}")
# {{ incident name }}, YYYY-MM-DD
UNFILLED = re.compile(r"^\{\{|yyyy-mm-dd", re.I)


@dataclass(frozen=True, slots=True)
class Section:
    heading: str
    text: str
    """The text under the heading, with that of its subsections."""


@dataclass(frozen=True, slots=True)
class Document:
    title: str
    body: str
    facts: dict[str, str]
    """Ticket fields from the front matter, and from lines such as "Team: payments" at the top."""
    sections: list[Section]
    opening: str

    def has(self, role: str) -> bool:
        return any(_name(section.heading) in names(HEADINGS[role]) for section in self.sections)

    def find(self, role: str) -> Section | None:
        """Return the section that best fills a role. A placeholder or a to-do list fills none."""
        named = {
            _name(section.heading): section
            for section in reversed(self.sections)
            if states.is_fix(section.text) and (role != "fix" or "- [ ] " not in section.text)
        }
        return next((named[name] for name in names(HEADINGS[role]) if name in named), None)


def is_markdown(file: File, head: str) -> bool:
    suffix = file.name.suffix.lower()
    return suffix in SUFFIXES or (file.is_piped and bool(MARKDOWN_START.match(head)))


def read_document(file: File, options: ImportOptions) -> Export:
    if file.size > MAX_RECORD:
        raise InputError(TOO_LONG)
    text = file.read_text(MAX_RECORD)
    if text.count("\n") > MAX_LINES:
        raise InputError(f"it has more than {MAX_LINES:,} lines, the limit for Markdown")
    document = _parse(text)
    path = Path("untitled") if file.is_piped else file.path.resolve().parent / file.name
    title = document.title or path.stem
    _check_is_ticket(path, document)
    if folded(path.stem) in INDEX_NAMES:  # one folder for each incident
        path = path.parent.parent / f"{path.parent.name}.md"

    is_runbook = _is_runbook(path, document)
    fix = None if is_runbook else document.find("fix")
    summary = (is_runbook and document.find("diagnosis")) or document.find("summary")
    written = _day(path.stem) or document.facts.get("created") or _day(title)
    dates = DateReader(options.day_first, options.timezone, lambda: [("its date", written)])
    ticket = Ticket(
        id=title if file.is_piped else path.stem,
        title=title,
        body=document.body,
        service=document.facts.get("service"),
        created=dates.read(written),
        resolution=fix.text if fix else None,
        state=states.read_state(document.facts.get("state", ""), ""),
        kind="runbook" if is_runbook else "ticket",
        url=None if file.is_piped or options.url_template else file.path.resolve().as_uri(),
        team=document.facts.get("team"),
        source=path.parent.name or "markdown",
        summary=summary.text if summary else document.opening or None,
        exported=file.modified,
        unstated=("duplicate_of",),
    )
    used = {"resolution": fix, "summary": summary}
    return Export(
        format="Markdown runbook" if is_runbook else "Markdown post-mortem",
        columns={field: quoted(part.heading)[1:-1] for field, part in used.items() if part},
        tickets=iter([options.linked(ticket)]),
        total=1,
        naming="anonymous",
    )


def _parse(text: str) -> Document:
    front, text = _front_matter(EMBEDDED_FILE.sub("", text).replace("\xa0", " "))
    blocks = list(markdown_blocks("\n".join(line.rstrip() for line in text.split("\n"))))
    first = _first_heading(blocks)
    level, heading = blocks[first] if first < len(blocks) else (0, "")
    is_title = level == 1 and not any(_name(heading) in names(n) for n in HEADINGS.values())
    if is_title:
        del blocks[first]
    preamble = _joined(blocks[: _first_heading(blocks)])
    labelled = {label.strip(): value.strip() for label, value in LABELLED.findall(preamble)}
    stated, sections = _by_field(front), list(_sections(blocks))
    return Document(
        title=heading.strip() if is_title else stated.get("title", ""),
        body=_joined(blocks),
        facts=_by_field(labelled) | stated,
        sections=sections + [Section(label, value) for label, value in labelled.items()],
        opening=tidy(LABELLED.sub("", preamble)) or (sections[0].text if sections else ""),
    )


def _joined(blocks: list[tuple[int, str]]) -> str:
    return tidy("".join(block for _, block in blocks))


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
    """Yield every section, except plans for the future and whatever is under them."""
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
            yield Section(heading.strip(), _joined(kept[start + 1 : next(ends, len(kept))]))


def _name(heading: str) -> str:
    return folded(HEADING_NUMBER.sub("", heading.strip()))


def _is_runbook(path: Path, document: Document) -> bool:
    if _day(path.stem) or document.has("incident"):
        return False
    return bool(RUNBOOK_FOLDER.search("/".join(path.parts[-3:]))) or document.has("runbook")


def _check_is_ticket(path: Path, document: Document) -> None:
    if TEMPLATE_NAME.fullmatch(path.stem) or UNFILLED.search(document.title):
        raise NoTicketsError("it is a template")
    is_page = folded(path.stem) in INDEX_NAMES or PROJECT_PAGE.fullmatch(path.stem)
    if is_page and not any(map(document.has, ("fix", "incident", "runbook"))):
        raise NoTicketsError("it is an index or a project's own page, not a post-mortem or runbook")
    if not document.body:
        raise NoTicketsError("it has no text below its title")


def _day(text: str) -> str:
    match = ISO_DAY.search(text)
    return "-".join(match.groups()) if match else ""
