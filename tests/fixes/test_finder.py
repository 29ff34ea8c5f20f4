"""The shipped model, on small threads of the kinds that it must tell apart."""

import subprocess
import sys
from datetime import UTC, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import seeded

from ticketknn.fixes import Remedy, find_remedy
from ticketknn.ticket import Fix, Ticket

TODAY = datetime(2026, 3, 1, tzinfo=UTC)
FIX = "Raised the worker's memory limit to 6Gi and redeployed."
THREAD = ("Taking a look.", FIX, "No crashes since, closing.")


def remedy_of(*comments, **fields):
    return find_remedy(Ticket("OPS-1", comments=comments, **fields))


@pytest.mark.parametrize(
    ("number", "comments"),
    [
        (2, THREAD),
        (1, ["Renewed the expired certificate on the gateway."]),
        (3, ["Is it the proxy?", "Restarted the proxy, no change.", FIX, "Thanks!", "Closing."]),
        (2, ["Maybe we should drop the index?", "Rolled back to 3.2, errors stopped.", "ty"]),
        (2, ["Reproduced.", "PR: https://github.com/example/shop/pull/41", "Verified fixed."]),
        (1, ["Workaround: pass --legacy-peer-deps to npm.", "That works, thanks."]),
        (3, ["在看了。", "重启之后还是报错。", "把线程数调到 64，已经恢复。", "好的，谢谢。"]),
        (41, ["Any news?"] * 40 + [FIX] + ["Thanks!"] * 40),
    ],
)
def test_the_comment_with_the_fix_is_quoted(number, comments):
    remedy = remedy_of(*comments)
    assert (remedy.text, remedy.ticket, remedy.comment) == (comments[number - 1], "OPS-1", number)


@pytest.mark.parametrize(
    "comments",
    [
        [],
        ["", " \n"],
        ["Closing."],
        ["Looking into it.", "Fixed, closing."],
        ["Have you tried raising the limit?", "I will try that tomorrow."],
        ["Raised the timeout to 60s.", "Still timing out.", "Any ideas?"],
        ["ack", "monitor-bot: alert resolved after 12m"],
        ["Which version is this?", "I cannot reproduce it.", "Closing for lack of a reply."],
        ["是不是网络问题？", "重启了，没有效果。", "后来自己恢复了。"],
    ],
)
def test_a_thread_without_a_fix_has_no_remedy(comments):
    assert remedy_of(*comments) is None


@pytest.mark.parametrize("replies", [[], ["Done"], ["Follow-up: ILM policy in NOC-140"]])
@pytest.mark.parametrize(
    "fix",
    [
        "Bank rotated their host key without telling us. To fix:\n1. ssh to batch-1\n"
        "2. ssh-keygen -R sftp.bank.example\n3. re-run job bankfile-upload",
        "What I ran:\n{code}\ncurl -XDELETE es:9200/audit-2025.*\n{code}\nCluster is green again.",
        "What I ran:\ncurl -XDELETE es:9200/audit-2025.*\nCluster is green again.",
        "Workaround:\n```\nsudo systemctl restart chronyd\n```\nThe clock is right now.",
        "Applied:\n-  pool_size: 5\n+  pool_size: 50",
        "解决步骤：\n1、停止消费者\n2、删除积压的队列\n3、重启消费者",
    ],
)
def test_steps_and_commands_are_quoted_whole(fix, replies):
    assert remedy_of(fix, *replies).text == fix


@pytest.mark.parametrize(
    "comment",
    [
        "Steps to reproduce:\n1. Open the cart\n2. Remove the last item\n3. Reload",
        "$ kubectl get nodes\nNAME STATUS\nnode-1 NotReady",
        "09:00:01 INFO Restarted the worker\n09:00:02 INFO Raised the limit to 5",
        "Should we run this?\nsystemctl restart postgresql",
        "Root cause:\nFix:\nOwner:",
        "复现步骤：\n1、打开购物车\n2、删除商品\n3、刷新",
    ],
)
def test_what_only_looks_like_steps_is_not_quoted(comment):
    assert remedy_of(comment) is None


@pytest.mark.parametrize("reply", ["It still crashes.", "That didn't help.", "还是一样的报错。"])
def test_a_fix_that_the_next_comment_refutes_is_not_quoted(reply):
    assert remedy_of(FIX, "Works now, thanks.").comment == 1
    assert remedy_of(FIX, reply) is None


@pytest.mark.parametrize(
    "resolution",
    ["Rotated the signing key", "Bigger disk", "重建索引", "Перезапустили сервис", "Neustart"],
)
def test_a_telling_resolution_comes_before_the_comments(resolution):
    remedy = remedy_of(*THREAD, resolution=resolution)
    assert (remedy.text, remedy.comment) == (resolution, None)


@pytest.mark.parametrize(
    "resolution",
    [
        "Auto-resolved by monitor",
        "Automatically closed by the pager",
        "Issue is resolved now.",
        "Duplicate of WEB-9",
        "系统自动恢复，关闭",
        "...",
        "Solution:",
        "Root cause: TBD",
    ],
)
def test_a_resolution_that_says_nothing_gives_way(resolution):
    assert remedy_of(resolution=resolution) is None
    assert remedy_of(*THREAD, resolution=resolution).comment == 2


def test_the_latest_fix_recorded_here_counts_whatever_it_says():
    fixes = (Fix("Rotated the signing key"), Fix("Went away", TODAY))
    remedy = remedy_of(*THREAD, resolution="Went away", fixes=fixes)
    assert remedy == Remedy("Went away", "OPS-1", None, 1.0)


def test_a_runbook_is_not_doubted():
    assert remedy_of(resolution="No action needed.", kind="runbook").text == "No action needed."
    assert remedy_of(kind="runbook") is None


PIECES = [FIX, "Thanks!", "\n", "> ", "已回滚。", "x" * 700, "To fix:\n", "\n1.", "\n```\n"]
pieces = st.sampled_from(PIECES) | st.text(max_size=20)


@seeded
@given(st.lists(st.lists(pieces, max_size=8).map(" ".join), max_size=4))
def test_a_remedy_is_always_a_short_quotation(comments):
    if remedy := remedy_of(*comments):
        assert remedy.text in comments[remedy.comment - 1]
        assert 0 < len(remedy.text) <= 600
        assert 0 < remedy.score <= 1


def test_finding_a_remedy_does_not_load_numpy():
    program = f"""
import sys
from ticketknn.fixes import find_remedy
from ticketknn.ticket import Ticket
print(find_remedy(Ticket("A", comments={THREAD})).comment, "numpy" in sys.modules)
"""
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "2 False\n"
