import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import seeded
from wcwidth import wcswidth

from ticketknn.triage.layout import clip, clip_error, wrap, wrap_steps

PIECES = ["disk", "x" * 70, "磁盘已满", ": ", "：", " ", "\n", "\n\n", "\n- ", "1. ", "…", "é"]
texts = st.lists(st.sampled_from(PIECES), max_size=40).map("".join)


@pytest.mark.parametrize(
    ("text", "clipped"),
    [
        (
            "dial tcp: lookup ledger.prod.svc.local: i/o timeout",
            "dial tcp: lookup ledger.pr…: i/o timeout",
        ),
        (
            "从供应商的接口同步今天的库存数据时失败：连接被拒绝",
            "从供应商的接口同步今天的库…：连接被拒绝",
        ),
        (
            'upstream sent too big a header, request: "GET /"',
            "upstream sent too big a header, request…",
        ),
        (
            "sync failed: the lease was lost while it was renewed",
            "sync failed: the lease was lost while i…",
        ),
        ("sync failed : no space", "sync failed : no space"),
    ],
)
def test_a_cut_error_keeps_a_short_cause(text, clipped):
    assert clip_error(text, 40) == clipped


def test_paragraphs_and_items_start_a_line():
    text = "Check\nthese:\n- the disk\n- the pool\n\nThen restart."
    assert wrap(text, 40, 9) == ["Check these:", "- the disk", "- the pool", "Then restart."]


@seeded
@given(texts, st.integers(10, 80), st.integers(1, 6))
def test_nothing_is_wider_or_longer_than_asked(text, columns, most_lines):
    for lines in (wrap(text, columns, most_lines), wrap_steps(text, columns, most_lines)):
        assert len(lines) <= most_lines
        assert all(0 < wcswidth(line) <= columns for line in lines)
    assert all(0 <= wcswidth(fit(text, columns)) <= columns for fit in (clip, clip_error))


@seeded
@given(texts, st.integers(10, 80))
def test_with_room_enough_no_character_is_lost(text, columns):
    for fill in (wrap, wrap_steps):
        assert "".join("".join(fill(text, columns, 1000)).split()) == "".join(text.split())
