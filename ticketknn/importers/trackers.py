"""The trackers that are recognised, and what each does differently."""

import re
from collections import ChainMap
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field

from ticketknn.importers import markup
from ticketknn.importers.fields import ID_OR_TITLE, folded, match_columns, meaning, names
from ticketknn.ticket import FIELDS


@dataclass(frozen=True, slots=True)
class Tracker:
    name: str
    marks: str = ""
    """Columns that identify it. Any one is enough, and "a + b" asks for both."""
    columns: Mapping[str, str] = field(default_factory=dict)
    """Names that it uses in a way of its own. They come before `fields.NAMES`."""
    to_text: Callable[[str], str] = markup.from_unknown
    site: re.Pattern[str] | None = None
    """Finds, in one of its links, the `host` and `project` within which ids are unique."""
    link: str | None = None
    """A ticket's page, where the export has only the API's address: `{root}` comes from `site`."""
    state_name: Callable[[str, str], str] = lambda _, state: state
    """Turns a ticket's id and its state, which may be a number, into the name of that state."""
    notes_duplicates: bool = False
    """It records a duplicate link only in a comment, such as "Duplicate of #12"."""
    opens_with_comment: bool = False
    """Its first comment is the ticket's description."""
    timezone: str | None = None
    """The zone of its times, if that is the same for everybody."""


# https://acme.pagerduty.com/incidents/Q1
HOST = re.compile(r"https?://(?P<host>[^/]+)")
# https://issues.example/jira/rest/api/2/issue/10063
JIRA_SITE = re.compile(r"(?P<root>https?://(?P<host>[^/]+)(?:/[^/]+){0,3}?)/(?:rest|browse)/")
# https://github.com/acme/shop/issues/4, https://api.github.com/repos/acme/shop/issues/4
GITHUB_SITE = re.compile(
    r"https?://(?:api\.)?(?P<host>[^/]+)(?:/api/v\d)?(?:/repos)?(?P<project>/[^/]+/[^/]+)"
)
# https://gitlab.example/acme/web/shop/-/issues/4
GITLAB_SITE = re.compile(r"https?://(?P<host>[^/]+)(?P<project>(?:/[^/]+){1,20}?)/(?:-|issues)/")
# https://linear.app/acme/issue/ENG-4
LINEAR_SITE = re.compile(r"https?://(?P<host>linear\.app)(?P<project>/[^/]+)")
# https://sentry.io/organizations/acme/issues/4/, https://acme.sentry.io/issues/4/
SENTRY_SITE = re.compile(r"https?://(?P<host>[^/]+)(?:/organizations(?P<project>/[^/]+))?")
# https://acme.zendesk.com/api/v2/tickets/4.json
ZENDESK_SITE = re.compile(r"(?P<root>https?://(?P<host>[^/]+))")
# https://dev.azure.com/acme/shop/_apis/wit/workItems/4
AZURE_SITE = re.compile(
    r"(?P<root>https?://(?P<host>[^/]+)(?P<project>/[^/]+)?(?:/[^/]+){0,2})/_apis/"
)

SERVICENOW_STATES = {
    "INC": {1: "new", 2: "in progress", 3: "on hold", 6: "resolved", 7: "closed", 8: "canceled"},
    "TASK|RITM|REQ": {-5: "pending", 1: "open", 2: "in progress", 3: "closed"}
    | {4: "closed incomplete", 7: "closed skipped"},
    "PRB|PTASK": {1: "open", 2: "known error", 3: "pending change", 4: "closed", 101: "new"}
    | {102: "assess", 103: "root cause analysis", 104: "fix in progress", 106: "resolved"}
    | {107: "closed", 151: "new", 152: "assess", 154: "in progress", 157: "closed"},
    "CHG": {-5: "new", -4: "assess", -3: "authorize", -2: "scheduled", -1: "implement"}
    | {0: "review", 3: "closed", 4: "canceled"},
    "CS": {1: "new", 10: "open", 18: "awaiting info", 6: "resolved", 3: "closed", 7: "canceled"},
}
"""Each table numbers its states in its own way. The letters of a record's number name the table."""


def _servicenow_state(number: str, state: str) -> str:
    tables = [codes for letters, codes in SERVICENOW_STATES.items() if re.search(letters, number)]
    names_by_code = ChainMap(*tables or [SERVICENOW_STATES["INC"]])
    return next((name for code, name in names_by_code.items() if str(code) == state), state)


OWN_COLUMNS = {name: name for name in FIELDS}
EXPORTED = Tracker("ticketknn", "fixes + sightings", OWN_COLUMNS, str)
"""Written by `ticketknn export`, and so read back exactly as it is written."""
NATIVE = Tracker("ticketknn", columns=OWN_COLUMNS, to_text=str)
"""Written by somebody's script, with our field names."""
UNKNOWN = Tracker("")
SUMMARIES = "summary, 概要, 摘要, 概述"
SUMMARIZED = Tracker("", columns={"details": SUMMARIES})
"""A table that has a title, and a summary besides. Elsewhere, the summary is the title."""
GITHUB = Tracker(
    "GitHub",
    "number + title + node id, number + title + repository url",
    to_text=markup.from_markdown,
    site=GITHUB_SITE,
    notes_duplicates=True,
)

TRACKERS = (
    EXPORTED,
    Tracker(
        "Jira",
        """summary + issue key, summary + issue id, work item key, key + fields,
        key + summary + issuetype,
        问题关键字, 事务关键字, 事务密钥, 課題キー, 이슈 키, clé de ticket, clave de incidencia,
        chave do item, chave da item, vorgangsschlüssel, ключ проблемы""",
        {
            "title": "summary",  # before any custom field that is called Title
            "outcome": "resolution, 解决方案, resolución, resolução, lösung, risoluzione, решение",
        },
        markup.from_wiki,
        JIRA_SITE,
        "{root}/browse/{id}",
    ),
    Tracker(
        "PagerDuty",
        "escalation policy, escalation policy name, incident number + urgency + html url",
        {
            "title": "title",
            "details": "body.details, first trigger log entry.channel",
            "duplicate_of": "resolve reason.incident",
            "unused": "summary, body",
        },
        site=HOST,
    ),
    Tracker(
        "Opsgenie",
        "tiny id",
        {
            "id": "id, alert id, incident id",
            "title": "message",
            "service": "impacted services, entity",
            "details": "details, extra properties",
        },
        site=HOST,
    ),
    Tracker(
        "ServiceNow",
        "sys id, number + short description",
        {"created": "opened at.value", "updated": "sys updated on.value", "details": "cause notes"},
        markup.from_journal,
        state_name=_servicenow_state,
    ),
    Tracker(
        "Zendesk",
        "raw subject, subject + requester id, subject + requester + id, ticket subject + ticket id",
        {"team": "group, ticket group", "api_url": "url"},
        site=ZENDESK_SITE,
        link="{root}/agent/tickets/{id}",
        opens_with_comment=True,
    ),
    Tracker(
        "Sentry",
        "culprit, short id + first seen",
        {"service": "project.slug, project", "details": "metadata.value, culprit"},
        str,
        SENTRY_SITE,
    ),
    Tracker(
        "Linear",
        "cycle number, identifier + title",
        {"service": "project", "unused": "number"},
        markup.from_markdown,
        LINEAR_SITE,
    ),
    Tracker(
        "TAPD",
        "workspace id + title, 标题 + 处理人 + 严重程度 + id",
        {"id": "id", "outcome": "resolution"},
        markup.from_html,
        timezone="Asia/Shanghai",
    ),
    Tracker(
        "ZenTao",
        "opened build, opened by + opened date, bug编号 + bug标题",
        {"id": "id", "body": "steps, 重现步骤, repro steps", "outcome": "resolution"},
        markup.from_html,
    ),
    Tracker(
        "Bugzilla",
        "bug id + short desc, bug id + product + summary, creation time + summary + product",
        # A bug's `url` is the page on which it was seen, and `duplicates` points the other way.
        {"outcome": "resolution", "unused": "url, duplicates"},
        str,
        opens_with_comment=True,
    ),
    Tracker(
        "Azure DevOps",
        "system.title",
        {
            "title": "system.title",
            "body": "system.description",
            "details": "microsoft.vsts.tcm.repro steps",
            "service": "system.area path",
            "created": "system.created date",
            "updated": "system.changed date",
            "state": "system.state",
            "outcome": "microsoft.vsts.common.resolved reason",
            "resolution": "microsoft.vsts.common.resolution",
            "comments": "system.history",
            "api_url": "url",
        },
        markup.from_html,
        AZURE_SITE,
        "{root}/_workitems/edit/{id}",
    ),
    Tracker(
        "GitLab",
        "iid + title, issue id + title + confidential",
        {"duplicate_of": "_links"},
        markup.from_markdown,
        GITLAB_SITE,
    ),
    GITHUB,
)
"""A file belongs to the first of these whose marks it has."""

NOT_TICKETS = {
    "comments, without their tickets": "author id + body, issue url + body, body + update author",
    "a rich-text document": "version + type + content",
    "a list of people": "name + email",
    "a package's description": "name + version",
    "log events": "level + message, level + msg, severity + message + timestamp",
}
"""What a file without a plain title column may hold instead, by its marks."""


def identify(columns: list[str], is_json: bool) -> Tracker:
    for tracker in TRACKERS:
        if has_marks(columns, tracker.marks):
            return tracker
    # `gh` writes only the fields that were asked for.
    if is_json and {"number", "title"} <= set(columns):
        return GITHUB
    # A file is a script's own if it calls the main fields by our names, and by no others.
    matched = match_columns(columns, {}, OWN_COLUMNS)
    foreign = {"id", "title", "body"} & {f for f, found in matched.items() if found[0] != f}
    if "title" not in matched:
        foreign |= {"summary"} & matched.keys()
    if not foreign and (is_json or "source" in columns):
        return NATIVE
    return SUMMARIZED if _has_title_and_summary(columns) else UNKNOWN


def _has_title_and_summary(columns: list[str]) -> bool:
    matched = match_columns(columns, {}, {})
    titles = set(map(meaning, matched.get("title", ()))) - set(names(ID_OR_TITLE))
    if "body" in matched:  # beside a summary and a description, a name is likely a person's
        titles.discard("name")
    return not titles.isdisjoint(names(SUMMARIES)) and not titles.issubset(names(SUMMARIES))


def has_marks(columns: Iterable[str], marks: str) -> bool:
    present = set(map(folded, columns))
    wanted = (set(names(mark.replace("+", ","))) for mark in marks.split(","))
    return any(mark <= present for mark in wanted)
