"""Columns that no tracker of ours is known for. All the tables are synthetic."""

import pytest

from ticketknn.importers import NoTicketsError
from ticketknn.importers.fields import match_columns


@pytest.mark.parametrize(
    ("column", "field"),
    [
        ("Case Comments", "comments"),
        ("Incident Root Cause", "details"),
        ("ticket_status", "state"),
        ("告警内容", "body"),
        ("问题概述", "title"),
        ("attributes.title", "title"),
        ("Incident date", "created"),
        ("problem_id", None),
        ("Issue Type", None),
        ("Parent summary", None),
    ],
)
def test_a_name_may_say_what_it_is_of(column, field):
    assert match_columns([column], {}, {}) == ({field: (column,)} if field else {})


def test_the_plain_name_comes_first_and_a_mapping_takes_only_its_own():
    columns = ["Incident status", "Status"]
    assert match_columns(columns, {}, {}) == {"state": ("Status", "Incident status")}
    assert match_columns(columns, {"team": "status"}, {})["state"] == ("Incident status",)


@pytest.mark.parametrize(
    ("table", "title", "body"),
    [
        ("Title,Summary,Root cause\nOutage,Saw 500s,Pool full", "Outage", "Saw 500s\n\nPool full"),
        ("Name,Summary\nOutage,Saw 500s", "Outage", "Saw 500s"),
        ("故障标题,故障概述\n支付超时,网关 504", "支付超时", "网关 504"),
        ("Name,Summary,Description\nOn-call,Outage,Saw 500s", "Outage", "Saw 500s"),
        ("Issue,Summary\nOPS-1,Outage", "Outage", ""),
        ("Custom field (Title),Summary,Issue key\nDr,Outage,OPS-1", "Outage", ""),
    ],
)
def test_neither_a_title_nor_a_summary_is_lost(read, table, title, body):
    _, [ticket] = read(table)
    assert (ticket.title, ticket.body) == (title, body)


def test_a_fix_in_a_second_column_of_resolutions(read):
    _, [ticket] = read(
        "Summary,Issue key,Resolution,Custom field (Incident resolution)\n"
        "Outage,OPS-1,Won't Fix,Moved the reports to the replica."
    )
    assert (ticket.state, ticket.resolution) == ("won't fix", "Moved the reports to the replica.")


def test_azure_devops(read):
    fields = {
        "System.Title": "Cannot sign in",
        "System.State": "Closed",
        "System.CreatedDate": "2025-03-14T14:05:00Z",
        "Microsoft.VSTS.TCM.ReproSteps": "<div>NullReferenceException</div>",
        "Microsoft.VSTS.Common.ResolvedReason": "As Designed",
    }
    url = "https://dev.azure.com/acme/shop/_apis/wit/workItems/297"
    _, [ticket] = read({"count": 1, "value": [{"id": 297, "fields": fields, "url": url}]})
    assert (ticket.key, ticket.title) == (("dev.azure.com/acme", "297"), "Cannot sign in")
    assert (ticket.body, ticket.state) == ("NullReferenceException", "not a bug")
    assert ticket.url == "https://dev.azure.com/acme/shop/_workitems/edit/297"
    assert ticket.created.isoformat() == "2025-03-14T14:05:00+00:00"


@pytest.mark.parametrize("text", ['<rss version="0.92"><item/></rss>', "<!DOCTYPE html><p>Log in"])
def test_markup_is_called_what_it_is(read, text):
    with pytest.raises(NoTicketsError, match="XML or a web page"):
        read(text)
