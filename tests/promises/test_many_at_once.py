import gzip
import os
import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest
from support import DISK, NOBODY, POOL, ROOT, many_tickets, require, run, run_json

from ticketknn import History, Ticket
from ticketknn.store.writer import writing


def test_eight_writers_and_eight_readers_on_a_history_that_does_not_exist_yet(db):
    tickets = many_tickets(16)

    def write(number):
        for ticket in tickets[number::8]:
            assert not run("add", ticket.body, "--id", ticket.id, "--db", db).stderr
            assert ticket.id in run("similar", ticket.body, "--db", db).stdout

    def read(number):
        for ticket in tickets[number::8]:
            assert "lock" not in run("similar", ticket.title, "--db", db, status=(0, 1)).stderr

    with ThreadPoolExecutor(16) as pool:
        for job in [pool.submit(work, number) for number in range(8) for work in (write, read)]:
            job.result()
    assert {ticket["id"] for ticket in run_json("list", "--db", db)} == {t.id for t in tickets}


def test_a_query_finds_a_ticket_that_another_process_is_updating(db):
    with History.open(db) as reader, History.open(db) as writer:
        writer.save([Ticket("A", POOL), *many_tickets(3)])
        reader.similar(POOL)
        with writer.engine.upkeep.indexer.locked():  # committed, and not yet indexed
            for comment in ("First.", "Second."):
                with writer.store.writing() as change:
                    old = change.tables.with_keys([("", "A")])
                    change.insert([Ticket("A", POOL, comments=(comment,))], old)
            best = reader.similar(POOL)[0]
        assert (best.ticket.id, best.verdict, best.ticket.comments) == ("A", "same", ("Second.",))


def test_many_threads_share_one_history(db):
    def update(number):
        for version in range(3):
            history.save([Ticket("A", POOL, comments=(f"Update {number} {version}.",))])

    def record(number):
        for version in range(3):
            history.resolve("A", f"Fix {number} {version}.")
            history.remove(history.add(DISK).id)

    def search(number):
        while not all(job.done() for job in writers):
            answer = history.triage(POOL)
            assert answer.findings[0].result.matches[0].ticket.id == "A"
            assert answer.outage is None

    with History.open(db) as history, ThreadPoolExecutor(6) as pool:
        history.save([Ticket("A", POOL), *many_tickets(3)])
        writers = [pool.submit(work, number) for number in range(2) for work in (update, record)]
        for job in [*writers, *(pool.submit(search, number) for number in range(2))]:
            job.result()
        assert len(history.get("A").fixes) == 6
        assert history.info().counts == {"ticket": 4}


def test_a_query_does_not_wait_for_an_import(history):
    history.add(POOL, id="A")
    with history.engine.upkeep.indexer.locked():
        with writing(history.store.primary()) as writer:
            writer.insert(many_tickets(500))
            assert run("similar", POOL).stdout.startswith("SAME")
        assert run("similar", POOL).stdout.startswith("SAME")


@pytest.mark.parametrize("kind", ["indexed", "not indexed", "of release 0.1.0"])
def test_a_read_only_history_can_be_searched(tmp_path, kind):
    folder, user = tmp_path / "read-only", ()
    with History.open(folder / "history.db") as history:
        history.add(POOL)
    if kind != "indexed":
        shutil.rmtree(history.store.index_folder)
    if kind == "of release 0.1.0":
        packed = ROOT / "tests" / "store" / "format_1" / "history.db.gz"
        (folder / "history.db").write_bytes(gzip.decompress(packed.read_bytes()))
    if os.geteuid() == 0:  # becomes a user who may read everything, and write nothing
        require(shutil.which("setpriv"), "setpriv")
        caps = (f"--{name}-caps=+dac_read_search" for name in ("inh", "ambient"))
        user = ("setpriv", f"--reuid={NOBODY}", f"--regid={NOBODY}", "--clear-groups", *caps)
    for path in (folder, *folder.rglob("*")):
        path.chmod(0o500 if path.is_dir() else 0o400)
    db = ("--db", folder / "history.db")
    assert run("similar", POOL, *db, under=user).stdout.startswith("SAME")
    run("add", DISK, "--id", "refused", *db, under=user, status=2)
    assert "refused" not in run("list", *db, under=user).stdout
