"""One history on PostgreSQL, and several machines."""

import os
import re
import signal
from concurrent.futures import ThreadPoolExecutor

import pytest
from support import (
    DISK,
    POOL,
    as_jsonl,
    bytes_under,
    distant,
    execute,
    many_tickets,
    run,
    run_json,
    start,
)

from ticketknn import History, Ticket
from ticketknn.errors import StoreError
from ticketknn.features.embedding import Embedder
from ticketknn.store.writer import writing


@pytest.fixture
def url(postgres, monkeypatch):
    monkeypatch.setenv("TICKETKNN_DB", postgres.create_database())
    return os.environ["TICKETKNN_DB"]


@pytest.fixture
def elsewhere(tmp_path):
    return {"XDG_DATA_HOME": tmp_path / "elsewhere"}


def test_two_machines_see_each_others_changes(url, elsewhere, tmp_path):
    run("add", POOL, "--id", "A")
    run("add", "kumquat overflow", "--id", "B", **elsewhere)
    run("resolve", "A", "Moved reports.", **elsewhere)
    assert "Moved reports." in run("similar", POOL).stdout
    run("remove", "B")
    run("similar", "kumquat overflow", status=1, **elsewhere)
    assert b"kumquat" not in bytes_under(tmp_path / "elsewhere")


def test_nobody_embeds_a_ticket_twice(url, elsewhere, monkeypatch):
    run("import", "-", stdin=as_jsonl(many_tickets(20)), **elsewhere)
    monkeypatch.setattr(Embedder, "embed", None)
    with History.open() as history:
        assert history.save(many_tickets(20)).unchanged == 20
        assert len(history.engine.snapshot().index) == 20


def test_a_slow_transaction_is_not_overtaken_and_missed(url, elsewhere):
    with History.open() as slow, History.open() as reader, ThreadPoolExecutor() as pool:
        slow.add(POOL, id="first")
        with writing(slow.store.primary()) as writer:
            writer.insert([Ticket("slow", "Began first")])
            quick = pool.submit(run, "add", DISK, "--id", "quick", **elsewhere)
            with pytest.raises(TimeoutError):
                quick.result(timeout=2)
            assert [ticket.id for ticket in reader.tickets()] == ["first"]
        quick.result()
        assert [ticket.id for ticket in reader.tickets()] == ["first", "slow", "quick"]


@pytest.mark.parametrize("fault", ["stopped", "hung"])
def test_without_the_server_the_copy_answers_and_writes_fail(url, postgres, fault):
    run("add", POOL, "--id", "A")
    postgres.stop() if fault == "stopped" else os.kill(postgres.pid, signal.SIGSTOP)
    try:
        answer, refusal = run("similar", POOL), run("resolve", "A", "Lost?", status=2)
    finally:
        postgres.start() if fault == "stopped" else os.kill(postgres.pid, signal.SIGCONT)
    assert answer.stdout.startswith("SAME")
    assert "this machine's copy, last updated" in answer.stderr
    assert "Cannot use the history" in refusal.stderr
    assert postgres.PASSWORD not in answer.stderr + refusal.stderr


def test_stopping_the_server_during_an_import_loses_nothing_acknowledged(url, postgres):
    def stop(count):
        acknowledged.append(count)
        postgres.stop()

    acknowledged, tickets = [], many_tickets(600)
    with History.open() as history:
        try:
            with pytest.raises(StoreError):
                history.save(tickets, progress=stop)
        finally:
            postgres.start()
        assert history.store.primary().count() == {"ticket": sum(acknowledged)}
        assert history.save(tickets).embedded == 600 - sum(acknowledged)


def test_a_role_that_may_only_read_can_search(url, postgres, elsewhere):
    run("add", POOL, "--id", "A")
    role = "searcher"
    execute(
        url,
        f"CREATE ROLE {role} LOGIN PASSWORD '{postgres.PASSWORD}'",
        f"GRANT SELECT ON ALL TABLES IN SCHEMA public TO {role}",
    )
    reader = ("--db", url.replace("//ops:", f"//{role}:"))
    assert run("similar", POOL, *reader, **elsewhere).stdout.startswith("SAME")
    assert "permission denied" in run("add", DISK, *reader, status=2, **elsewhere).stderr


def test_a_client_with_another_model_cannot_write(url):
    with History.open() as history:
        history.add(POOL)
        with pytest.raises(StoreError, match="uses the model all-MiniLM-L6-v2"):
            history.save(many_tickets(1), model="multilingual")
        assert history.info().counts == {"ticket": 1}


def test_the_password_is_neither_printed_nor_stored(url, postgres, home):
    said = [run("add", POOL), run("info"), run("info", "--json")]
    for wrong in (
        url.replace(postgres.PASSWORD, f"{postgres.PASSWORD}%zz"),
        url.replace(postgres.PASSWORD, f"x{postgres.PASSWORD}") + "x",
        f"{url}x?password={postgres.PASSWORD}&nonsense=1",
    ):
        said.append(run("add", DISK, "--db", wrong, status=2))
    assert "s3rver" not in "".join(done.stdout + done.stderr for done in said)
    assert b"s3rver" not in bytes_under(home)


def test_export_piped_to_import_moves_a_history_either_way(url, sample):
    for source, target in ((sample.store.name, url), (url, "back.db")):
        with start("export", "--db", source) as export:
            run("import", "-", "--db", target, stdin=export.stdout.read())
    assert run_json("list", "--db", "back.db") == run_json("list", "--db", sample.store.name)


def restore_to_before_the_last_add(url):
    last = "(SELECT max(revision) FROM tk_commits)"
    execute(
        url,
        f"DELETE FROM tk_vectors WHERE number = {last}",
        f"DELETE FROM tk_tickets WHERE number = {last}",
        f"DELETE FROM tk_commits WHERE revision = {last}",
    )


def make_anew(url):
    execute(url, "DROP SCHEMA public CASCADE", "CREATE SCHEMA public")


@pytest.mark.parametrize("lose", [restore_to_before_the_last_add, make_anew])
def test_what_a_restored_server_lost_can_be_put_back(url, lose, tmp_path, monkeypatch, caplog):
    with History.open() as history:
        history.add(POOL, id="A", fix="Raised it.")
        history.add(DISK, id="lost")
    lose(url)
    with monkeypatch.context() as patch:
        patch.setenv("XDG_DATA_HOME", str(tmp_path / "elsewhere"))
        with History.open() as other:
            other.add("kumquat overflow", id="B")
    with History.open() as history:
        assert history.similar("kumquat overflow")[0].ticket.id == "B"
        assert "lost" not in [ticket.id for ticket in history.tickets()]
    (kept,) = re.findall(r'export --db "(.+?)" \| ticketknn import -\n', caplog.text)
    assert kept in run("import", "-", stdin=run("export", "--db", kept).stdout).stderr
    os.remove(kept)  # noqa: PTH107
    caplog.clear()
    with History.open() as history:
        fixes = {ticket.id: ticket.resolution for ticket in history.tickets()}
    assert (fixes, caplog.text) == ({"A": "Raised it.", "B": None, "lost": None}, "")


def test_the_copy_answers_for_an_empty_server_until_it_is_written_to(url, caplog):
    with History.open() as history:
        history.add(POOL, id="A")
        make_anew(url)
        answer = history.triage(POOL)
        assert answer.findings[0].result.matches[0].ticket.id == "A"
        assert "is empty" in answer.outage.reason
        history.add(DISK, id="B")
        assert [ticket.id for ticket in history.tickets()] == ["B"]
    (kept,) = re.findall(r'export --db "(.+?)"', caplog.text)
    with History.open(kept) as copy:
        assert [ticket.id for ticket in copy.tickets()] == ["A"]


def test_a_distant_server_is_not_down(url, postgres, tmp_path, monkeypatch):
    with distant(postgres.port) as link:
        far = url.replace(f":{postgres.port}/", f":{link.port}/")
        with History.open(far) as history:
            history.add(POOL, id="A")
        with History.open() as near:
            near.resolve("A", "Raised it.")
        link.round_trip = 0.3  # connecting and asking then take far longer than a read's patience
        with History.open(far) as history:
            assert history.store.refresh() is None
            assert history.store.local.where_in("id", ["A"])[0].ticket.resolution == "Raised it."


def test_a_restart_of_the_server_is_no_outage(url, postgres):
    with History.open() as history:
        history.add(POOL, id="A")
        history.get("A")
        postgres.stop()
        postgres.start()
        assert history.store.refresh() is None
        assert history.resolve("A", "Raised it.").resolution == "Raised it."


def test_a_setting_that_is_unset_leaves_every_copy(url, tmp_path, monkeypatch):
    with History.open() as ours:
        ours.add(POOL)
        monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "elsewhere"))
        with History.open() as theirs:
            for change, expected in (
                (lambda w: w.set(profile="{}"), "{}"),
                (lambda w: w.unset("profile"), None),
            ):
                with ours.store.writing() as writer:
                    change(writer)
                theirs.store.refresh()
                assert theirs.store.local.settings().get("profile") == expected


def test_a_removed_ticket_leaves_the_copy_of_another_spelling_too(url, postgres, home, caplog):
    with History.open(f"{url}?application_name=old") as unused:
        unused.add(POOL, id="A")
        unused.add("kumquat overflow", id="B")
    with History.open(postgres.create_database()) as unrelated:
        unrelated.add("loquat underflow", id="B")
    with History.open() as history:
        history.remove("B")
    assert b"kumquat" not in bytes_under(home)
    assert b"loquat" in bytes_under(home)
    with History.open(f"{url}?application_name=old") as unused:
        assert [ticket.id for ticket in unused.tickets()] == ["A"]
        assert unused.similar(POOL)[0].verdict == "same"
    assert not caplog.text
