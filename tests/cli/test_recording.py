"""Importing, adding, resolving and looking."""

import os

import pytest
from click.testing import CliRunner
from support import DISK, POOL, SAMPLES, run, run_json

from ticketknn import History, Ticket
from ticketknn.cli import cli, last_summary
from ticketknn.triage.layout import width

SHEET = f'Key,Subject,Notes,Created\nA-1,Checkout is down,"{POOL}",2026-01-05\n'


def best(text):
    return run_json("similar", text)[0]["matches"][0]


def test_an_incident_from_the_page_to_the_next_page(db, monkeypatch):
    monkeypatch.setenv("TICKETKNN_DB", db)
    run("similar", "--file", SAMPLES / "checkout.log", status=1)
    run("add", "--from-last", "1", "--id", "N-1", "--team", "database")
    assert "no fix recorded" in run("show", "N-1").stdout
    run("resolve", "N-1", "Grew the volume.")
    run("resolve", "N-1", "Pruned old WAL.")
    assert all(fix in run("show", "N-1").stdout for fix in ("Grew the volume.", "Pruned old WAL."))
    (found, _) = sorted(run_json("similar", "--file", SAMPLES / "checkout.log"), key=count)
    match = found["matches"][0]
    assert [match[key] for key in ("id", "verdict", "resolution", "service")] == [
        *("N-1", "same"),
        *("Pruned old WAL.", "orders-db"),
    ]
    run("add", "--id", "N-2", stdin=f"2027-01-02T03:04:05Z ERROR [cart] {POOL}\n")
    run("link", "N-2", "--duplicate-of", "N-1")
    assert "Pruned old WAL. (from N-1" in run("similar", POOL).stdout
    assert run("list", "--service", "cart").stdout.split()[:2] == ["N-2", "2027-01-02"]
    run("remove", "N-1")
    assert run_json("info")[0]["tickets"] == 1


def test_text_may_start_with_a_dash():
    run("add", "-bash: jq: command not found", "--fix", "- install jq", "--team=on call")
    match = best("-bash: jq: command not found")
    assert [match[key] for key in ("title", "resolution", "team", "verdict")] == [
        *("-bash: jq: command not found", "- install jq"),
        *("on call", "same"),
    ]


def count(found):
    return found["count"]


def test_import_says_what_it_read_and_reads_it_again(tmp_path, home):
    (tmp_path / "a.csv").write_text(SHEET)
    options = ("--map", "body=Notes", "--url-template", "https://tracker.example/{id}")
    assert "Checkout is down" in run("import", "a.csv", "--dry-run", *options).stdout
    assert not home.exists()
    said = run("import", "a.csv", *options).stdout
    assert "title        <- Subject" in said
    assert said.endswith(
        "0 with a recorded fix, 0 with comments, 1 with an error line, 0 with a service, "
        "1 with a link.\n"
    )
    (tmp_path / "a.csv").write_text(SHEET + "A-2,Disk,No space left on device,2026-01-06\n")
    assert "1 new, 0 updated, 1 unchanged" in run("import", "--again").stdout
    assert best("No space left on device")["url"] == "https://tracker.example/A-2"


def test_a_bad_row_is_reported_and_the_good_ones_are_kept():
    done = run("import", "-", stdin='{"title": "One"}\n{"title": \n{"title": "Two"}\n', status=2)
    assert "line 2" in done.stderr
    assert {ticket["title"] for ticket in run_json("list")} == {"One", "Two"}


def test_two_spreadsheets_with_the_same_ids_do_not_overwrite_each_other(tmp_path):
    for name, title in (("a.csv", POOL), ("b.csv", "Disk is full")):
        (tmp_path / name).write_text(f'id,title\n42,"{title}"\n')
    for name in ("a.csv", "b.csv", "b.csv", "a.csv"):
        run("import", name)
    assert sorted(ticket["title"] for ticket in run_json("list")) == ["Disk is full", POOL]


def test_documents_of_one_name_are_kept_apart_and_may_move(tmp_path):
    for team in ("payments", "search"):
        (tmp_path / "docs" / team / "runbooks").mkdir(parents=True)
        page = tmp_path / "docs" / team / "runbooks" / "latency.md"
        page.write_text(f"# High latency\n\n## Diagnosis\n\nCheck {team}.\n")
    run("import", "docs")
    page.write_text(page.read_text() + "\nThen wait.\n")
    assert "0 new, 1 updated, 1 unchanged" in run("import", "docs").stdout
    (tmp_path / "docs").rename("moved")
    run("import", "moved")
    summaries = sorted(ticket["summary"] for ticket in run_json("list"))
    assert summaries == ["Check payments.", "Check search.\n\nThen wait."]


def test_a_missing_column_erases_nothing_and_an_empty_cell_does():
    run("import", "-", stdin="ID,Title,Description,Team,Fix\n1,Down,No pool,web,Raised it.\n")
    run("import", "-", stdin="ID,Title,Team\n1,Down,\n")
    (ticket,) = run_json("list")
    assert [ticket[key] for key in ("body", "resolution", "team")] == [
        "No pool",
        "Raised it.",
        None,
    ]


def test_a_piped_trace_is_stored_whole():
    trace = "java.io.IOException: disk full\n" + "".join(
        f"\tat a.B.{x}(B.java:1)\n" for x in "abcdef"
    )
    (ticket,) = run_json("add", stdin=trace)
    assert (ticket["title"], ticket["body"]) == ("java.io.IOException: disk full", trace.strip())
    assert best(trace)["verdict"] == "same"


def test_the_newest_export_wins(tmp_path):
    (tmp_path / "exports").mkdir()
    for age, (name, fix) in enumerate((("feb.csv", "Promoted the replica."), ("jan.csv", ""))):
        (path := tmp_path / "exports" / name).write_text(f"Key,Title,Fix\nJ-1,Down,{fix}\n")
        os.utime(path, (1e9 - age, 1e9 - age))
    for arguments in (["exports/jan.csv", "exports/feb.csv"], ["--again"], ["exports"]):
        run("import", *arguments)
        assert run_json("show", "J-1")[0]["resolution"] == "Promoted the replica."


def test_only_a_fix_is_called_one(tmp_path):
    (tmp_path / "runbooks").mkdir()
    (tmp_path / "runbooks" / "DiskFull.md").write_text(
        "# DiskFull\n\n## Meaning\n\nA volume is full.\n\n## Diagnosis\n\nRun df.\n"
    )
    run("import", "runbooks")
    run("import", "-", stdin=f'{{"id": "A", "title": "{POOL}", "comments": ["Any news?"]}}')
    assert "no fix recorded" in run("similar", POOL).stdout
    alert = run("similar", "[FIRING:2] DiskFull namespace=prod").stdout
    assert alert.startswith("RUNBOOK")
    assert "diagnosis  Run df." in alert


def test_each_record_can_be_undone(tmp_path):
    (tmp_path / "a.csv").write_text(
        f'Key,Title,Comments\nA-1,"{POOL}",Raised it.\nA-2,Disk is full,\n'
    )
    run("import", "a.csv")
    assert run("resolve", "A-1", "--comment", "1").stdout == "Resolved A-1: Raised it.\n"
    assert run("resolve", "A-1", "--undo").stdout.endswith("It has none.\n")
    run("link", "A-2", "--duplicate-of", "A-1")
    assert run("unlink", "A-2").stdout == "A-2 is no longer a duplicate.\n"
    run("remove", "A-2")
    assert "0 new" in run("import", "--again").stdout
    run("remove", "--undo", "A-2")
    assert "1 new" in run("import", "--again").stdout


def test_the_last_query_can_be_corrected(history):
    history.save([Ticket("A", POOL), Ticket("B", DISK)])
    run("similar", "--json", POOL)
    assert run("wrong", "A").stdout.startswith("A is no longer offered for: HikariPool-1")
    run("similar", "--file", SAMPLES / "checkout.log", status=(0, 1))
    run("right", "B", "--row", "2", TICKETKNN_AUTHOR="on-call")
    wrong, right = run_json("corrections")
    assert [wrong[key] for key in ("ticket", "right", "text")] == ["A", False, POOL]
    assert [right[key] for key in ("ticket", "right", "author")] == ["B", True, "on-call"]
    assert right["text"] == last_summary.load(2)["text"].strip()
    run("corrections", "--undo", wrong["id"])
    assert run("corrections").stdout.startswith(right["id"])


def test_what_was_recorded_is_confirmed_within_the_screen(history):
    history.save([Ticket("OPS-1", POOL), Ticket("OPS-2", DISK, duplicate_of="OPS-3")])
    run("similar", POOL)
    for arguments in (
        ["resolve", "OPS-1", "连接池太小。" * 9 + "Gave the reports a pool of their own."],
        ["link", "OPS-2", "--duplicate-of", "OPS-1"],
        ["unlink", "OPS-2"],
        ["wrong", "OPS-1"],
        ["corrections"],
    ):
        said = CliRunner().invoke(cli, arguments, env={"COLUMNS": "80"}).stdout
        assert "OPS-" in said and max(map(width, said.splitlines())) <= 80


def test_an_options_value_may_start_with_a_dash_and_hold_a_space():
    pattern = r"-(?P<service>\w+)- (?P<level>\w+) (?P<message>.*)"
    (event,) = run_json("parse", "--pattern", pattern, stdin="-cart- ERROR no stock\n")
    assert (event["service"], event["text"]) == ("cart", "no stock")


def test_the_choices_for_an_ambiguous_id_can_be_pasted_into_a_shell(history):
    history.save([Ticket("A-1", POOL, source=source) for source in (None, "jira", "sheet/Q 2")])
    said = CliRunner().invoke(cli, ["resolve", "A-1", "Restarted."]).stderr
    assert said.endswith("Write one of: '#A-1', jira#A-1, 'sheet/Q 2#A-1'\n")


@pytest.mark.parametrize("fault", [OSError("No space left on device"), KeyboardInterrupt()])
def test_an_export_that_fails_leaves_the_last_backup(history, tmp_path, monkeypatch, fault):
    def failing(self):
        yield from history.tickets()
        raise fault

    history.add(POOL)
    (backup := tmp_path / "backups" / "backup.jsonl").parent.mkdir()
    backup.write_text("precious")
    backup.chmod(0o644)
    with monkeypatch.context() as patch:
        patch.setattr(History, "export", failing)
        assert CliRunner().invoke(cli, ["export", "-o", str(backup)]).exit_code in (2, 130)
    assert [path.read_text() for path in backup.parent.iterdir()] == ["precious"]
    run("export", "-o", backup)
    assert (POOL in backup.read_text(), backup.stat().st_mode & 0o777) == (True, 0o600)


def test_an_empty_history_never_overwrites_a_backup(tmp_path):
    (tmp_path / "backup.jsonl").write_text("precious")
    assert run("export").stdout == ""
    run("export", "-o", "backup.jsonl", status=2)
    assert (tmp_path / "backup.jsonl").read_text() == "precious"


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["add"], "needs a title"),
        (["add", "--from-last", "1"], "no last summary"),
        (["resolve", "X-1", "Fixed."], "no ticket X-1"),
        (["add", "Down", "--fix", "todo"], "is no fix"),
        (["resolve", "X-1"], "--comment N"),
        (["remove", "--undo", "X-1"], "No ticket X-1 has been removed"),
        (["wrong", "X-1"], "no last"),
        (["corrections", "--undo", "1"], "no correction 1"),
        (["show", "X-1"], "no ticket X-1"),
        (["remove", "X-1"], "no ticket X-1"),
        (["import", "missing.csv"], "missing.csv"),
        (["import", "--again"], "No file has been imported"),
        (["export", "-o", "missing/a.csv"], "missing"),
    ],
)
def test_a_mistake_is_named(arguments, cause):
    assert cause in run(*arguments, status=2).stderr


@pytest.mark.parametrize(
    ("arguments", "status", "unneeded"),
    [
        (["--help"], 0, {"numpy"}),
        (["similar", "--nonsense"], 2, {"numpy"}),
        (["show", "A"], 0, {"numpy"}),
        (["resolve", "A", "Fixed."], 0, {"numpy"}),
        (["parse"], 0, {"onnxruntime"}),
        (["similar", DISK], 0, {"torch", "sklearn", "pandas", "scipy", "huggingface_hub"}),
    ],
)
def test_a_command_loads_only_what_it_needs(history, arguments, status, unneeded):
    history.add(DISK, id="A")
    imports = run(*arguments, status=status, PYTHONPROFILEIMPORTTIME=1).stderr.splitlines()
    loaded = {line.rpartition("|")[2].strip() for line in imports}
    assert "click" in loaded
    assert not loaded & unneeded


def test_show_does_not_repeat_a_title_that_opens_the_body(history):
    history.add("Refunds hang", id="A", body="Refunds hang\nsince noon")
    shown = run("show", "A").stdout
    assert (shown.count("Refunds hang"), "since noon" in shown) == (1, True)


def test_the_demo_can_be_browsed():
    assert len(run_json("list", "--demo", "-n", "3")) == 3
    assert run_json("info", "--demo")[0]["tickets"] > 3
