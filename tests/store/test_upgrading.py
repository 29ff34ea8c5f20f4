"""Histories that the releases really wrote. `make_released.py` made them."""

import gzip
import json
import sqlite3
from dataclasses import replace
from pathlib import Path

import pytest
from support import DISK, POOL, bytes_under, execute, run

from ticketknn import History, Ticket
from ticketknn.errors import StoreError
from ticketknn.ingest.jobs import remembered
from ticketknn.store import database
from ticketknn.store.postgres import Postgres

FORMAT_1, FORMAT_2 = (Path(__file__).with_name(f"format_{number}") for number in (1, 2))
SECRET = "FAKE-hunt3r-2x"
PROFILE_OF_FORMAT_2 = """{"weights": {
    "line": {"meaning": 6.6, "words": 0.0, "title": 4.2, "headline": 4.1, "phrases": 0.0,
             "values": 2.6, "service": 1.2, "status": 0.6, "status class": 0.6},
    "prose": {"meaning": 5.7, "words": 6.1, "title": 4.5, "headline": 3.5, "phrases": 3.5,
              "values": 2.5, "service": 1.4, "status": 0.7, "status class": 0.7}},
    "priors": {"recent": 4.4, "recurring": 0.0}, "slope": 0.79, "shift": -0.65, "examples": 37,
    "time": "2027-01-04T18:01:45.149996+00:00", "model": "654e0ef31141547f"}"""
"""What `learn` stored in release 0.2.0. The small histories have too few links to learn from."""


def unpacked(name, fixtures=FORMAT_1):
    return gzip.decompress((fixtures / name).read_bytes())


def restored(db, fixtures):
    if "://" in db:
        execute(db, unpacked("postgres.sql.gz", fixtures).decode())
    else:
        Path(db).write_bytes(unpacked("history.db.gz", fixtures))
    return db


@pytest.fixture
def old(db):
    return restored(db, FORMAT_1)


def exported(history, fixtures, secret=SECRET):
    export = fixtures / ("postgres.jsonl" if history.store.shared else "sqlite.jsonl")
    lines = export.read_text(encoding="utf-8").replace(SECRET, secret).splitlines()
    return [Ticket.from_record(json.loads(line)) for line in lines]


def check_whole(history, secret, fixtures=FORMAT_1):
    """It has all that its release exported of it, and can be searched."""
    expected = set(exported(history, fixtures, secret))
    assert len(expected) == 7
    assert set(history.tickets()) == expected
    best = history.similar(POOL)[0]
    assert (best.ticket.id, best.verdict) == ("OPS-1", "same")
    assert best.resolution == "Gave reports a pool of their own."
    assert [ticket.id for ticket in history.duplicates(best.ticket)] == ["OPS-5"]
    assert history.similar("dump exited with 1")[0].ticket.id == "OPS-4"


def format_on_server(url):
    server = Postgres(url)
    try:
        return server.format()
    finally:
        server.close()


def test_it_opens_whole_and_loses_only_its_secrets(old, tmp_path, caplog):
    with History.open(old) as history:
        if history.store.shared:  # a read must not lock out those who have not upgraded
            check_whole(history, SECRET)
            assert format_on_server(old) == 1
        history.reindex()
        check_whole(history, "<redacted>")
    assert "Redacted secrets that were stored in 2 of its tickets" in caplog.text
    assert all(id_ in caplog.text for id_ in ("OPS-2", "OPS-4"))
    assert SECRET.encode() not in bytes_under(tmp_path)


def test_the_command_says_once_that_it_upgraded(old):
    assert "Upgraded the history" in run("resolve", "OPS-4", "Fixed.", "--db", old).stderr
    assert not run("resolve", "OPS-4", "Fixed again.", "--db", old).stderr


def test_its_fixes_can_be_undone(old):
    with History.open(old) as history:
        assert history.unresolve("OPS-1").resolution == "Restarted it."
        assert history.unresolve("OPS-2").resolution == "Renewed the lease."


def test_an_import_of_what_the_tracker_always_said_changes_nothing(old):
    with History.open(old) as history:
        before = history.get("OPS-1")
        history.save(
            [replace(before, resolution=None, state="open", fixes=(), records=(), tracker=None)]
        )
        assert history.get("OPS-1") == before


def test_its_links_stay_until_a_tracker_has_claimed_them(old):
    def imported(id_, link):
        history.save([Ticket(id_, "Title", source="spreadsheet", duplicate_of=link)])
        return history.get(id_).duplicate_of

    with History.open(old) as history:
        assert [imported("OPS-5", link) for link in (None, "OPS-2")] == ["OPS-1", "OPS-1"]
        assert [imported("OPS-3", link) for link in ("OPS-2", None)] == ["OPS-2", None]


def test_its_export_is_imported_whole():
    with History.open() as history:
        history.import_files(FORMAT_1 / "sqlite.jsonl")
        check_whole(history, "<redacted>")
        history.save([Ticket("OPS-5", "Title", source="spreadsheet")])
        assert history.get("OPS-5").duplicate_of == "OPS-1"


def test_a_read_only_file_is_read_as_it_is(tmp_path, monkeypatch):
    def connect_read_only(path, **options):
        return connect(f"{path.as_uri()}?mode=ro", uri=True, **options)

    connect, path = sqlite3.connect, tmp_path / "history.db"
    path.write_bytes(unpacked("history.db.gz"))
    monkeypatch.setattr(database.sqlite3, "connect", connect_read_only)
    with History.open(path) as history:
        check_whole(history, SECRET)
        with pytest.raises(StoreError, match="readonly"):
            history.resolve("OPS-4", "Lost?")
    assert path.read_bytes() == unpacked("history.db.gz")


@pytest.mark.parametrize("db", ["postgres"], indirect=True)
def test_roles_keep_their_rights(old, postgres):
    def role(name, rights):
        execute(
            old,
            f"CREATE ROLE {name} LOGIN PASSWORD '{postgres.PASSWORD}'",
            f"GRANT {rights} ON ALL TABLES IN SCHEMA public TO {name}",
        )
        return History.open(old.replace("//ops:", f"//{name}:"))

    with (
        role("reader", "SELECT") as reader,
        role("oncall", "SELECT, INSERT, UPDATE, DELETE") as oncall,
    ):
        check_whole(reader, SECRET)
        with pytest.raises(StoreError, match="owns the database run: ticketknn reindex"):
            oncall.resolve("INC-1", "Too early.")
        with History.open(old) as owner:
            owner.reindex()
        check_whole(reader, "<redacted>")
        oncall.resolve("INC-1", "Pruned old WAL.")
        assert reader.similar(DISK)[0].resolution == "Pruned old WAL."
        assert reader.outage is None


def check_format_2(history):
    """Besides the tickets, it has every record of the team's, and they still take effect."""
    check_whole(history, SECRET, FORMAT_2)
    ours, theirs = (
        {record for ticket in tickets for record in ticket.records}
        for tickets in (history.export(), exported(history, FORMAT_2))
    )
    assert ours == theirs
    assert {r.kind for r in ours} == {"fix", "link", "unlink", "right", "wrong", "removal"}
    found = [match.ticket.id for match in history.similar("lease lost")]
    assert found[0] == "OPS-3"
    assert "OPS-2" not in found
    (sighting,) = history.triage("quota exceeded").rows[0].result.sightings
    assert sighting.count == 3


def test_format_2_opens_whole_and_can_be_written_to(db):
    with History.open(restored(db, FORMAT_2)) as history:
        check_format_2(history)
        history.reindex()
        check_format_2(history)
        assert history.save([Ticket("OPS-6", "Removed", source="spreadsheet")]).removed == 1
        assert history.unresolve("OPS-1").resolution == "Restarted it."


def test_the_export_of_format_2_is_imported_whole(history):
    history.import_files(FORMAT_2 / "sqlite.jsonl")
    check_format_2(history)


def test_format_2_keeps_its_learnt_profile_and_its_list_of_imports():
    with History.open(restored("history.db", FORMAT_2)) as history:
        history.store.local.database.run(
            "INSERT INTO tk_settings VALUES ('profile', ?)", PROFILE_OF_FORMAT_2
        )
        check_format_2(history)
        assert history.learnt().priors.recent == 4.4
        assert [job.path.name for job in remembered(history.store.local)] == [
            "app.log",
            "sheet.csv",
        ]
