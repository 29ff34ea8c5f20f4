import csv
import io
import tempfile
from datetime import UTC, datetime, timedelta, timezone
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ticketknn.backups import write_csv, write_jsonl
from ticketknn.importers import read_export
from ticketknn.importers.restoring import as_exported
from ticketknn.text.controls import clean
from ticketknn.ticket import Fix, Sighting, TeamRecord, Ticket

AWKWARD = ["=1+1", "'=1", "'", " -x", "<p>a</p>", "TODO", "Closed", "Total", '"a",\nb', "007"]
TEXT = st.sampled_from(AWKWARD) | st.text(min_size=1).map(clean).filter(bool)
OPTIONAL = st.none() | TEXT
TIMES = st.datetimes(timezones=st.sampled_from([UTC, timezone(timedelta(hours=5, minutes=30))]))
TICKETS = st.builds(
    Ticket,
    id=TEXT,
    title=st.just("") | TEXT,
    body=TEXT,
    status=st.none() | st.integers(-1, 999) | st.sampled_from(AWKWARD),
    created=st.none() | TIMES,
    kind=st.sampled_from(["ticket", "runbook", "log"]),
    comments=st.lists(TEXT, max_size=2).map(tuple),
    fixes=st.lists(st.builds(Fix, TEXT, st.none() | TIMES), max_size=2).map(tuple),
    sightings=st.lists(st.builds(Sighting, TIMES, st.integers(1, 99), TEXT), max_size=2).map(tuple),
    **dict.fromkeys(["service", "resolution", "state", "url", "team"], OPTIONAL),
    **dict.fromkeys(["duplicate_of", "source", "summary"], OPTIONAL),
)


def written(write, tickets):
    stream = io.StringIO(newline="")
    write(tickets, stream)
    return stream.getvalue()


def imported(text):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "export")
        path.write_bytes(text.encode())
        return list(read_export(path).tickets)


@pytest.mark.parametrize("write", [write_jsonl, write_csv])
@settings(derandomize=True, deadline=None)
@given(st.lists(TICKETS, min_size=1, max_size=3, unique_by=lambda ticket: ticket.key))
def test_round_trip(write, tickets):
    assert imported(written(write, tickets)) == tickets


@pytest.mark.parametrize("text", ["=SUM(A1)", "+1", "-1+2", "@cmd", "\t=1", "  =1", "＝1"])
def test_a_spreadsheet_sees_no_formula(text):
    [row] = csv.DictReader(io.StringIO(written(write_csv, [Ticket(text, text, status=-1)])))
    assert (row["id"], row["title"], row["status"]) == (f"'{text}", f"'{text}", "-1")


def test_csv_saved_again_by_a_spreadsheet_keeps_its_fixes():
    when = datetime(2025, 3, 14, tzinfo=UTC)
    ticket = Ticket("1", "=Down", created=when, comments=("a", "b"), fixes=(Fix("Reboot", when),))
    respelled = written(write_csv, [ticket]).replace(when.isoformat(), "14/03/2025", 1)
    assert imported(respelled) == [ticket]


@pytest.mark.parametrize(
    "flaw",
    [
        {"kind": "other"},
        {"recorded": None},
        {"recorded": "2026-01-01T10:00"},
        {"text": "B\x1b[2J"},
        {"text": 7},
        {"target": ["one"]},
        {"undone": "no"},
    ],
)
def test_a_record_that_export_did_not_write_is_refused(flaw):
    link = TeamRecord("1", "link", datetime(2026, 1, 1, tzinfo=UTC), text="B")
    record = Ticket("A", "Down", duplicate_of="B", records=(link,)).to_record()
    assert as_exported(record).records == (link,)
    record["records"][0] |= flaw
    assert as_exported(record) is None


def test_csv_whose_header_was_capitalized_keeps_its_records():
    link = TeamRecord("1", "link", datetime(2026, 1, 1, tzinfo=UTC), text="B")
    ticket = Ticket("A", "Down", duplicate_of="B", records=(link,))
    header, rows = written(write_csv, [ticket]).split("\n", 1)
    assert [t.records for t in imported(f"{header.title()}\n{rows}")] == [(link,)]
