"""One small export of each tracker, and the ticket that it must give."""

from datetime import UTC, datetime

import pytest

from ticketknn.importers.fields import NAMES, names
from ticketknn.ticket import Ticket

WHEN = datetime(2025, 3, 14, 10, 15, tzinfo=UTC)
ISO = "2025-03-14T10:15:00Z"


def ticket(id, source, **fields):
    return Ticket(id, **{"title": "Down", "created": WHEN, "source": source, **fields})


def adf(*nodes):
    return {"type": "doc", "version": 1, "content": list(nodes)}


def node(kind, text):
    return {"type": kind, "content": [{"type": "text", "text": text}]}


JIRA_ISSUE = {
    "id": "10001",
    "key": "OPS-1",
    "self": "https://issues.example/jira/rest/api/3/issue/10001",
    "fields": {
        "summary": "Down",
        "description": adf(node("paragraph", "It broke:"), node("codeBlock", "E1\n  at <init>")),
        "created": "2025-03-14T18:15:00.000+0800",
        "status": {"name": "Closed"},
        "resolution": {"name": "Done", "description": "Work has been completed on this issue."},
        "components": [{"name": "checkout"}],
        "comment": {"total": 1, "comments": [{"body": adf(node("paragraph", "Restarted"))}]},
        "issuelinks": [
            {"type": {"name": "Blocks"}, "outwardIssue": {"key": "OPS-7"}},
            {"type": {"name": "Duplicate"}, "inwardIssue": {"key": "OPS-8"}},
            {"type": {"name": "Duplicate"}, "outwardIssue": {"key": "OPS-9"}},
        ],
    },
}
GITHUB_ISSUE = {
    "id": 9001,
    "node_id": "I_1",
    "number": 42,
    "title": "Down",
    "body": "<!-- Describe it -->\n**Log**\n```\nKeyError: '__id__'\n```",
    "html_url": "https://github.com/acme/pull/issues/42",
    "state": "closed",
    "state_reason": "not_planned",
    "comments": 3,
    "created_at": ISO,
}

EXPORTS = {
    "Jira CSV": (
        "Summary,Issue key,Issue id,Status,Resolution,Created,Component/s,Component/s,"
        "Description,Custom field (Root cause),Comment,Comment,Outward issue link (Duplicate)\n"
        "Down,OPS-1,10001,Closed,Won't Do,14/Mar/25 10:15 AM,web,api,{code}E1{code},Bad config,"
        "14/Mar/25 11:00 AM;abc;Looking,14/Mar/25 12:00 PM;abc;Left; as is,OPS-9\n",
        ticket(
            "OPS-1",
            "jira",
            body="E1\n\nBad config",
            service="web",
            state="won't fix",
            comments=("Looking", "Left; as is"),
            duplicate_of="OPS-9",
        ),
    ),
    "Jira JSON": (
        {"startAt": 0, "total": 1, "issues": [JIRA_ISSUE]},
        ticket(
            "OPS-1",
            "issues.example",
            body="It broke:\nE1\n  at <init>",
            service="checkout",
            state="closed",
            url="https://issues.example/jira/browse/OPS-1",
            comments=("Restarted",),
            duplicate_of="OPS-9",
        ),
    ),
    "GitHub JSON": (
        [GITHUB_ISSUE, GITHUB_ISSUE | {"number": 43, "pull_request": {"url": "x"}}],
        ticket(
            "42",
            "github.com/acme/pull",
            body="Log\n\nKeyError: '__id__'",
            state="won't fix",
            url="https://github.com/acme/pull/issues/42",
        ),
    ),
    "GitHub JSON from gh": (
        [
            {
                "number": 4,
                "title": "Down",
                "createdAt": ISO,
                "comments": [{"body": "Duplicate of #3"}],
            }
        ],
        ticket("4", "github", comments=("Duplicate of #3",), duplicate_of="3"),
    ),
    "GitLab JSON": (
        [{"id": 9, "iid": 4, "title": "Down", "web_url": "https://git.example/a/b/-/issues/4"}],
        ticket("4", "git.example/a/b", created=None, url="https://git.example/a/b/-/issues/4"),
    ),
    "ServiceNow CSV": (
        "Number,Opened,Short description,Configuration item,State,Assignment group,"
        "Resolution code,Resolution notes,Work notes\n"
        "INC0010001,2025-03-14 10:15:00,Down,mail,Closed,Network,Solved (Permanently),"
        '[code]<b>Restarted</b>[/code] it,"2025-03-14 12:00:00 - On-call (Work notes)\nSecond\n\n'
        '2025-03-14 11:00:00 - On-call (Work notes)\nFirst"\n',
        ticket(
            "INC0010001",
            "servicenow",
            service="mail",
            state="closed",
            team="Network",
            resolution="Restarted it",
            comments=("First", "Second"),
        ),
    ),
    "ServiceNow JSON": (
        {
            "result": [
                {
                    "number": "INC1",
                    "short_description": "Down",
                    "state": "6",
                    "opened_at": {"display_value": "03-14-2025 03:15", "value": "2025-03-14 10:15"},
                    "cmdb_ci": {"link": "https://now.example/api", "value": "ab12" * 8},
                    "assignment_group": {"display_value": "Network", "value": "cd34" * 8},
                    "close_notes": "Restarted it",
                }
            ]
        },
        ticket("INC1", "servicenow", state="resolved", team="Network", resolution="Restarted it"),
    ),
    "PagerDuty JSON": (
        {
            "more": False,
            "incidents": [
                {
                    "id": "Q1",
                    "incident_number": 4,
                    "title": "Down",
                    "summary": "[#4] Down",
                    "body": {"type": "incident_body", "details": {"error": "E1"}},
                    "created_at": ISO,
                    "service": {"id": "P1", "summary": "web"},
                    "teams": [{"id": "P2", "summary": "edge"}],
                    "escalation_policy": {"id": "P3"},
                    "html_url": "https://pd.example/incidents/Q1",
                }
            ],
        },
        ticket(
            "4",
            "pd.example",
            body="error: E1",
            service="web",
            team="edge",
            url="https://pd.example/incidents/Q1",
        ),
    ),
    "PagerDuty CSV": (
        "id,incident_number,description,service_name,escalation_policy_name,created_on\n"
        f"Q1,4,Down,web,Default,{ISO}\n",
        ticket("4", "pagerduty", service="web"),
    ),
    "Opsgenie CSV": (
        "Alert ID,TinyID,Message,Status,CreatedAt,Teams\na-1,7,Down,closed,1741947300000,edge\n",
        ticket("a-1", "opsgenie", state="closed", team="edge"),
    ),
    "Zendesk JSON": (
        {
            "count": 2,
            "results": [
                {
                    "id": 42,
                    "url": "https://help.example/api/v2/tickets/42.json",
                    "subject": "Down",
                    "requester_id": 1,
                    "description": "E1",
                    "comments": [{"body": "E1"}, {"body": "Thanks"}],
                    "created_at": ISO,
                },
                {"id": 1, "name": "A customer", "result_type": "user"},
            ],
        },
        ticket(
            "42",
            "help.example",
            body="E1",
            comments=("Thanks",),
            url="https://help.example/agent/tickets/42",
        ),
    ),
    "Zendesk CSV": (
        "Id,Requester,Subject,Group,Status,Created at\n42,x,Down,Support,Solved,2025-03-14 10:15\n",
        ticket("42", "zendesk", team="Support", state="solved"),
    ),
    "Sentry JSON": (
        [
            {
                "id": "1",
                "shortId": "WEB-1A",
                "title": "Down",
                "culprit": "cart in total",
                "metadata": {"type": "KeyError", "value": "'sku'"},
                "project": {"name": "Web shop", "slug": "web"},
                "firstSeen": ISO,
                "permalink": "https://sentry.example/organizations/acme/issues/1/",
            }
        ],
        ticket(
            "WEB-1A",
            "sentry.example/acme",
            body="'sku'\n\ncart in total",
            service="web",
            url="https://sentry.example/organizations/acme/issues/1/",
        ),
    ),
    "Linear CSV": (
        "ID,Team,Title,Status,Cycle Number,Created\n"
        "ENG-1,Edge,Down,Done,1,Fri Mar 14 2025 18:15:00 GMT+0800 (China Standard Time)\n",
        ticket("ENG-1", "linear", team="Edge", state="done"),
    ),
    "Linear JSON": (
        {
            "data": {
                "issues": {
                    "nodes": [
                        {
                            "identifier": "ENG-1",
                            "title": "Down",
                            "createdAt": ISO,
                            "state": {"name": "Todo"},
                            "comments": {"nodes": [{"body": "Looking"}]},
                        }
                    ]
                }
            }
        },
        ticket("ENG-1", "linear", state="todo", comments=("Looking",)),
    ),
    "Bugzilla JSON": (
        {
            "faults": [],
            "bugs": [
                {
                    "id": 7,
                    "summary": "Down",
                    "product": "Shop",
                    "component": "UI",
                    "status": "RESOLVED",
                    "resolution": "DUPLICATE",
                    "dupe_of": 5,
                    "duplicates": [9],
                    "url": "https://shop.example/cart",
                    "creation_time": ISO,
                    "comments": [{"text": "E1"}],
                }
            ],
        },
        ticket("7", "bugzilla", body="E1", service="UI", state="duplicate", duplicate_of="5"),
    ),
    "TAPD JSON": (
        {
            "status": 1,
            "data": [
                {
                    "Bug": {
                        "id": "1100",
                        "workspace_id": "9",
                        "title": "Down",
                        "description": "<div>一</div><div>二</div>",
                        "created": "2025-03-14 18:15:00",
                        "status": "closed",
                        "resolution": "fixed",
                    }
                }
            ],
        },
        ticket("1100", "tapd", body="一\n二", state="closed"),
    ),
    "ZenTao CSV": (
        "Bug编号,所属模块,Bug标题,重现步骤,Bug状态,创建日期,解决方案,重复ID\n"
        "3,/支付(#12),Down,<p>[步骤]付款</p>,已关闭,2025-03-14 10:15,设计如此,0\n",
        ticket("3", "zentao", body="[步骤]付款", service="支付", state="not a bug"),
    ),
}


@pytest.mark.parametrize("name", EXPORTS)
def test_tracker(read, name):
    content, expected = EXPORTS[name]
    export, tickets = read(content)
    assert tickets == [expected]
    assert name.startswith(export.format)
    assert export.problems == []


@pytest.mark.parametrize(
    ("header", "date"),
    [
        ("概要,问题关键字,描述,创建日期", "14/三月/25 10:15 上午"),
        ("要約,課題キー,説明,作成日", "2025/03/14 10:15"),
        ("Résumé,Clé de ticket,Description,Création", "14/mars/25 10:15 AM"),
        ("Resumen,Clave de incidencia,Descripción,Creada", "14/mar/25 10:15 AM"),
        ("Resumo,Chave do item,Descrição,Criado", "14/mar/25 10:15"),
        ("Zusammenfassung,Vorgangsschlüssel,Beschreibung,Erstellt", "14/Mär/25 10:15"),
    ],
)
def test_localized_jira(read, header, date):
    _, tickets = read(f"{header}\nDown,OPS-1,{{{{E1}}}},{date}\n")
    assert tickets == [ticket("OPS-1", "jira", body="E1")]


def test_pull_requests_are_counted(read):
    issues = [
        {"number": n, "title": "Down", "url": f"https://github.com/acme/shop/{kind}/{n}"}
        for n, kind in enumerate(["issues", "pull", "pull"])
    ]
    export, tickets = read(issues)
    assert [t.id for t in tickets] == ["0"]
    assert export.notes == ["2 pull requests left out"]


def test_no_name_belongs_to_two_fields():
    every = [name for listed in NAMES.values() for name in set(names(listed))]
    assert len(every) == len(set(every))
