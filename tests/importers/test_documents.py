from datetime import UTC, datetime

import pytest

from ticketknn.errors import InputError
from ticketknn.importers import NoTicketsError

POST_MORTEM = """\
# 2024-01-01, queue stalled

**Service:** worker
**Team:** orders

-

## Summary

Orders waited for an hour.

## Timeline

> ERROR consumer timed out

    at Consumer.<init>

## Action items

### Fix

Add an alert.
"""
RUNBOOK = """\
---
title: Queue Backlog
team: [orders]
---

# QueueBacklog

## Meaning

Messages are piling up.

## Diagnosis

- Check the consumers.

## Mitigation

Scale them.
"""


def test_post_mortem(read, tmp_path):
    export, [ticket] = read(POST_MORTEM, "reviews/2025-03-04-queue.md")
    assert export.format == "Markdown post-mortem"
    assert ticket.key == ("reviews", "2025-03-04-queue")
    assert ticket.title == "2024-01-01, queue stalled"
    assert ticket.created == datetime(2025, 3, 4, tzinfo=UTC)
    assert (ticket.service, ticket.team) == ("worker", "orders")
    assert (ticket.resolution, ticket.summary) == (None, "Orders waited for an hour.")
    assert {"ERROR consumer timed out", "at Consumer.<init>"} <= set(ticket.body.splitlines())
    assert ticket.url == (tmp_path / "reviews/2025-03-04-queue.md").resolve().as_uri()


@pytest.mark.parametrize(
    ("text", "fix"),
    [
        ("## 3. Resolution\n\nRestarted it.\n\n## Impact\n\nSmall.", "Restarted it."),
        ("## Resolution\n\nRestarted it.\n\n### Follow-ups\n\nAdd an alert.", "Restarted it."),
        ("**Resolution:** Restarted it.\n\n**Detection:** An alert.", "Restarted it."),
        ("##\xa0Resolution  \r\n\r\nRestarted it. \r\n", "Restarted it."),
        ("## 二、解决方案\n\n重启了服务。", "重启了服务。"),
        ("## Resolution\n\nTODO", None),
        ("## Remediation\n\n- [ ] Add an alert", None),
    ],
)
def test_resolution(read, text, fix):
    _, [ticket] = read(f"# Outage\n\n{text}", "outage.md")
    assert ticket.resolution == fix


def test_opening_stands_in_for_a_summary(read):
    _, [ticket] = read("# Outage\nDate: 4 March 2025\n\nIt broke.\n\n## Timeline\n\nx", "a.md")
    assert (ticket.summary, ticket.created) == ("It broke.", datetime(2025, 3, 4, tzinfo=UTC))


def test_runbook(read):
    _, [ticket] = read(RUNBOOK, "QueueBacklog.md")
    assert (ticket.kind, ticket.title, ticket.team) == ("runbook", "QueueBacklog", "orders")
    assert (ticket.summary, ticket.resolution) == ("- Check the consumers.", None)


def test_runbook_without_a_diagnosis_shows_its_meaning(read):
    _, [ticket] = read(RUNBOOK.replace("- Check the consumers.", "TODO"), "QueueBacklog.md")
    assert ticket.summary == "Messages are piling up."


def test_readme_in_an_incidents_own_folder(read):
    _, [ticket] = read(POST_MORTEM, "reviews/2025-03-04-queue/README.md")
    assert ticket.key == ("reviews", "2025-03-04-queue")


def test_url_template_replaces_the_link_to_the_file(read):
    _, [ticket] = read(POST_MORTEM, "queue.md", url_template="https://wiki.example/{id}")
    assert ticket.url == "https://wiki.example/queue"


def test_embedded_images_are_dropped(read):
    _, [ticket] = read(f"# Outage\n\n[1]: <data:image/png;base64,{'A' * 5000}>", "a.md")
    assert ticket.body == "[1]: <data:image/png;base64,>"


@pytest.mark.parametrize(
    ("name", "text", "reason"),
    [
        ("incident-template.md", POST_MORTEM, "template"),
        ("new.md", "# YYYY-MM-DD, what broke\n\nText", "template"),
        ("index.md", "# Reviews\n\n## Overview\n\n- [One](one.md)", "index"),
        ("CHANGELOG.md", "# Changes\n\nNone", "own page"),
        ("stub.md", "# Outage\n", "no text"),
    ],
)
def test_other_pages_are_skipped(read, name, text, reason):
    with pytest.raises(NoTicketsError, match=reason):
        read(text, name)


def test_incident_about_a_template_is_no_template(read):
    _, [ticket] = read(POST_MORTEM, "2025-03-04-template-error.md")
    assert ticket.id == "2025-03-04-template-error"


def test_too_many_lines(read):
    with pytest.raises(InputError, match="50,000 lines"):
        read("#\n" * 60_000, "a.md")
