import gzip
import io
import json
import random
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from ticketknn.errors import InputError
from ticketknn.importers import NoTicketsError, find_files, read_export
from ticketknn.ticket import FIELDS, Ticket

SAMPLE = Path(__file__).parents[2] / "sample_logs" / "incidents.jsonl"


def lines(*records):
    return "".join(json.dumps(record) + "\n" for record in records)


def test_sample_history():
    export = read_export(SAMPLE)
    tickets = {ticket.id: ticket for ticket in export.tickets}
    assert len(tickets) == export.total > 100
    assert export.problems == []
    uncommented = [ticket for ticket in tickets.values() if not ticket.comments]
    assert all(t.resolution or tickets[t.duplicate_of].resolution for t in uncommented)


def test_our_json_lines_is_taken_as_written(read):
    records = [
        {"id": "007", "title": "a", "body": "<p>*a*</p>", "status": "ECONNRESET", "service": "12"},
        {"id": "007", "body": "b", "status": 504, "kind": "runbook", "source": "wiki"},
        {"id": 8, "title": "c", "status": "Closed", "resolution": "TODO"},
    ]
    export, tickets = read(lines(*records), "a.jsonl")
    assert tickets == [
        Ticket("007", "a", "<p>*a*</p>", service="12", status="ECONNRESET"),
        Ticket("007", body="b", status=504, kind="runbook", source="wiki"),
        Ticket("8", "c", state="closed"),
    ]
    assert export.naming == "stated"


def test_bad_lines_are_reported_and_the_others_kept(read):
    text = f'{{"title": "a"}}\n{{"title": \n7\n\n{"[" * 100_000}\n{{"title": "b\\ud83d"}}\n'
    export, tickets = read(text, "a.jsonl")
    assert [t.title for t in tickets] == ["a", "b?"]
    assert [problem[:7] for problem in export.problems] == ["line 2:", "line 3:", "line 5:"]


def test_pages_and_pretty_printed_objects_that_follow_one_another(read):
    text = '[{"number": 1, "title": "a"}][{"number": 2, "title": "b"}]\n{\n"number":3,"title":"c"}'
    assert [t.id for t in read(text, "a.json")[1]] == ["1", "2", "3"]


@pytest.mark.parametrize(
    "content", ['[{"number": 1, "title": "Down"}]', "id;title\n1;Down\n", "# Down\n\nIt broke.\n"]
)
def test_standard_input(monkeypatch, content):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(content.encode())))
    assert [ticket.title for ticket in read_export(Path("-")).tickets] == ["Down"]


def test_source_comes_from_the_data_and_not_the_file_name(read):
    def issue(repository):
        return [{"number": 42, "title": "a", "url": f"https://github.com/{repository}/issues/42"}]

    export, [first] = read(issue("acme/shop"), "a.json")
    assert export.naming == "site"
    assert read(issue("acme/shop"), "a (3).json")[1][0].key == first.key
    assert read(issue("acme/docs"), "a.json")[1][0].key != first.key


def test_a_file_that_does_not_say_whose_it_is(read):
    for content in ("id,title\n1,a\n", [{"number": 1, "title": "a"}], [{"id": 1, "title": "a"}]):
        assert read(content)[0].naming == "anonymous"


def test_rows_without_ids_keep_theirs_when_moved_or_resolved(read):
    _, before = read("title,date,fix\na,2025-03-04,\nb,2025-03-04,\n")
    _, after = read("title,date,fix\nb,2025-03-04,Restarted\na,2025-03-04,\n", timezone="+08:00")
    assert [t.id for t in before] == [t.id for t in reversed(after)]


def test_rows_without_ids_that_differ_only_in_their_fix_are_all_kept(read):
    export, tickets = read("title,fix\na,Restarted\na,Rolled back\na,Scaled\na,Scaled\n")
    assert len({t.id for t in tickets}) == len(tickets) == 3
    assert export.notes == ["1 repeated row left out"]


def test_ids_come_from_the_column_without_gaps(read):
    _, tickets = read("ID,Ticket ID,Title\n1,OPS-4,a\n2,,b\n")
    assert [t.id for t in tickets] == ["1", "2"]


def test_a_column_called_incident_holds_ids_or_titles(read):
    _, [keyed] = read("Incident,Description\nINC-1,Down\n")
    _, [worded] = read("Incident,Description\nOutage,Down\n")
    assert (keyed.id, keyed.title, worded.title) == ("INC-1", "Down", "Outage")


@pytest.mark.parametrize(
    ("column", "cell", "status", "state"),
    [
        ("Status", "Open", None, "open"),
        ("Status", "504", 504, None),
        ("Status code", "504 Gateway Timeout", 504, None),
        ("Status code", "５０４", 504, None),
        ("Status code", "5.04E+02", 504, None),
        ("Status code", "#DIV/0!", None, None),
        ("Error code", "ORA-00600", "ORA-00600", None),
    ],
)
def test_status_or_state(read, column, cell, status, state):
    _, [ticket] = read(f"Title,{column}\nDown,{cell}\n")
    assert (ticket.status, ticket.state) == (status, state)


@pytest.mark.parametrize("header", ["Title,Key,Resolution", "Summary,Issue key,Resolution"])
@pytest.mark.parametrize(
    ("cell", "fix", "state"),
    [
        ("Restarted the pool.", "Restarted the pool.", None),
        ("Fixed", None, "resolved"),
        ("Cannot Reproduce", None, "cannot reproduce"),
        ("TODO: write up", None, None),
        ("n/a", None, None),
        ("-", None, None),
    ],
)
def test_fix_or_outcome(read, header, cell, fix, state):
    _, [ticket] = read(f"{header}\nDown,A-1,{cell}\n")
    assert (ticket.resolution, ticket.state) == (fix, state)


def test_mapping(read):
    export, [ticket] = read(
        "Ref,Title,What,Cure,Notes\nA 1,Dr,Down,Restarted,private\n",
        mapping={"title": "what", "resolution": "Cure", "comments": ""},
        url_template="https://tracker.example/{id}",
    )
    assert export.columns == {"id": "Ref", "title": "What", "resolution": "Cure"}
    assert (ticket.title, ticket.resolution, ticket.comments) == ("Down", "Restarted", ())
    assert ticket.url == "https://tracker.example/A%201"


def test_mapping_finds_a_header_of_unknown_names(read):
    _, [ticket] = read("Report\nFoo;Bar\n1;Down\n", mapping={"title": "Bar"})
    assert ticket.title == "Down"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"mapping": {"title": "Nope"}}, 'no column "Nope"; the columns are "id", "title"'),
        ({"mapping": {"colour": "id"}}, 'no field "colour"'),
        ({"url_template": "https://tracker.example/"}, "needs {id}"),
    ],
)
def test_mistaken_options(read, options, message):
    with pytest.raises(InputError, match=message):
        read("id,title\n1,a\n", **options)


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        ("", "empty"),
        ("Error\n", "no rows"),
        ("Foo,Bar\n1,2\n", "--map title=COLUMN"),
        ("Some notes\nError\nmore notes\n", "--map title=COLUMN"),
        ("name,email\na,b\n", "people"),
        pytest.param(random.Random(0).randbytes(5000), "binary", id="binary"),
        ([1, 2], "no JSON objects"),
        ({"comments": [{"id": 1, "author_id": 2, "body": "a"}], "meta": {}}, "comments"),
        ({"version": 1, "type": "doc", "content": []}, "rich-text"),
        (lines(*[{"level": "error", "message": "a"}] * 2), "log events"),
    ],
)
def test_files_without_tickets(read, content, reason):
    with pytest.raises(NoTicketsError, match=reason):
        read(content)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('[{"title": "a"},\n{"title": ', "line 2, column 11"),
        ("[" * 100_000, "nested too deeply"),
        ("x" * 17_000_000, "longer than 16 MB"),
        (gzip.compress(b"\n" * 20_000_000), "100 times its size"),
        (gzip.compress(b"id,title\n1,a\n")[:-9], "cut short"),
    ],
    ids=["cut JSON", "deep JSON", "long line", "gzip bomb", "cut gzip"],
)
def test_unreadable_files(read, content, message):
    with pytest.raises(InputError, match=message) as raised:
        read(content)
    assert not isinstance(raised.value, NoTicketsError)


def test_messages_hold_no_secrets_or_escapes(read):
    export, _ = read("title,created\nDown,\x1b[2Jpostgres://app:hunter2pass@db/x\n")
    [problem] = export.problems
    assert "hunter2pass" not in problem
    assert "\x1b" not in problem


KEYS = st.sampled_from(
    [*FIELDS, "fields", "key", "number", "data", "issuelinks", "type", "content", "text"]
)
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text() | st.just("doc"),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner),
    max_leaves=10,
)


@settings(
    derandomize=True, deadline=None, suppress_health_check=[HealthCheck.function_scoped_fixture]
)
@given(st.lists(st.dictionaries(KEYS, VALUES), min_size=1, max_size=3))
def test_json_of_any_shape_gives_sound_tickets_or_a_refusal(read, records):
    with suppress(InputError):
        for ticket in read(records)[1]:
            assert ticket.id
            assert Ticket.from_record(json.loads(json.dumps(ticket.to_record()))) == ticket


def test_find_files(tmp_path):
    for name in ["b.csv", "a/c.md", ".git/config", "a/.hidden", "~$b.xlsx"]:
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    (tmp_path / "a/loop").symlink_to(tmp_path)
    assert find_files(tmp_path) == [tmp_path / "a/c.md", tmp_path / "b.csv"]
    assert find_files(Path("-")) == [Path("-")]
    with pytest.raises(InputError, match="no such file"):
        find_files(tmp_path / "missing.csv")


def test_json_lines_loads_no_heavy_library():
    script = (
        "import sys, pathlib, ticketknn.importers as i;"
        "list(i.read_export(pathlib.Path(sys.argv[1])).tickets);"
        "print(sorted({'pandas', 'dateparser', 'markdown_it', 'click'} & set(sys.modules)))"
    )
    assert subprocess.check_output([sys.executable, "-c", script, SAMPLE]).strip() == b"[]"
