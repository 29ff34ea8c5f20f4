"""A command is killed, interrupted or refused space at one of its writes, chosen at random.

FAULTS=200 runs that many of each kind, in place of a few.
"""

import os
import random
import re
import shutil
import sqlite3
from collections import Counter
from contextlib import closing

import pytest
from support import DISK, POOL, as_jsonl, many_tickets, require, run

from ticketknn import History

WRITES = ("pwrite64", "fsync", "fdatasync", "?rename", "?renameat", "?unlink", "?unlinkat")
FAULTS = {
    "kill": ("signal=KILL:when={}", (-9, 137)),
    "ctrl-c": ("signal=INT:when={}", (-2, 130)),
    "full disk": ("error=ENOSPC:when={}+", (2,)),
}
COMMANDS = (
    ("import", "more.jsonl"),
    ("add", DISK, "--id", "added"),
    ("reindex",),
    ("remove", "T-1"),
    ("resolve", "T-2", "Restarted it."),
    ("add", DISK, "--id", "added", "--db", "work/new.db"),  # this one migrates
)
TICKETS = many_tickets(540)


def strace(*options):
    require(shutil.which("strace"), "strace")
    return ("strace", "-qq", "-o", "calls", "-e", f"trace={','.join(WRITES)}", *options)


def check_whole(history):
    """Every ticket is in the index, and nothing else is."""
    tickets = list(history.tickets())
    matches = history.similar("could not load", k=len(TICKETS) + 1)
    assert sorted(m.ticket.id for m in matches) == sorted(ticket.id for ticket in tickets)
    assert not tickets or history.similar(tickets[-1].title)[0].verdict != "weak"
    return {ticket.id for ticket in tickets}


@pytest.mark.parametrize("fault", FAULTS)
@pytest.mark.parametrize("number", range(int(os.environ.get("FAULTS", len(COMMANDS)))))
def test_a_history_survives(tmp_path, monkeypatch, number, fault):
    command, (injection, statuses) = COMMANDS[number % len(COMMANDS)], FAULTS[fault]
    (tmp_path / "more.jsonl").write_text(as_jsonl(TICKETS[20:]))
    monkeypatch.setenv("TICKETKNN_DB", "work/history.db")

    def prepare():
        shutil.rmtree("work", ignore_errors=True)
        with History.open() as history:
            history.save(TICKETS[:20])

    prepare()
    run(*command, under=strace())
    calls = re.findall(r"^(\w+)\(", (tmp_path / "calls").read_text(), re.MULTILINE)
    pick = random.Random(f"{fault} {number}")
    call, count = pick.choice(sorted(Counter(calls).items()))
    prepare()
    inject = f"inject={call}:{injection.format(pick.randint(1, count))}"
    acknowledged = not run(*command, under=strace("-e", inject), status=(0, *statuses)).returncode

    with History.open() as history, History.open("work/new.db") as new:
        ids = check_whole(history) | check_whole(new)
        assert ids >= {ticket.id for ticket in TICKETS[:20]} - {"T-1"}
        if acknowledged and command[0] == "add":
            assert "added" in ids
        missing = [ticket for ticket in TICKETS if ticket.id not in ids]
        if command[0] == "import":
            assert history.save(TICKETS).embedded == len(missing)
            assert not (acknowledged and missing)
            check_whole(history)


@pytest.mark.parametrize("pattern", ["manifest", "*.segment"])
@pytest.mark.parametrize("damage", ["deleted", "emptied", "cut short", "garbled"])
def test_a_damaged_index_is_rebuilt(history, damage, pattern):
    history.save(TICKETS[:20])
    expected = run("similar", "--json", TICKETS[3].body).stdout
    (path,) = history.store.index_folder.glob(pattern)
    data = path.read_bytes()
    middle = len(data) // 2
    path.unlink()
    if damage != "deleted":
        garbled = data[:middle] + bytes(byte ^ 85 for byte in data[middle:])
        path.write_bytes({"emptied": b"", "cut short": data[:middle], "garbled": garbled}[damage])
    assert run("similar", "--json", TICKETS[3].body).stdout == expected


def test_the_index_of_another_history_is_not_used(tmp_path):
    run("add", POOL, "--db", "a.db")
    run("add", DISK, "--db", "b.db")
    shutil.copy("b.db", "a.db")
    run("similar", DISK, "--db", "a.db")
    run("similar", POOL, "--db", "a.db", status=1)


@pytest.mark.parametrize("command", [("similar", POOL), ("add", POOL), ("reindex",), ("list",)])
@pytest.mark.parametrize(
    ("flaw", "message"),
    [("garbled", "is damaged"), ("newer", "newer ticketknn"), ("foreign", "another program")],
)
def test_a_database_that_cannot_be_trusted_is_left_alone(tmp_path, flaw, message, command):
    path = tmp_path / "history.db"
    if flaw != "foreign":
        with History.open(path) as history:
            history.save(TICKETS[:3])
    if flaw == "garbled":
        path.write_bytes(path.read_bytes()[:4096].ljust(path.stat().st_size, b"\xa5"))
    else:
        with closing(sqlite3.connect(path, isolation_level=None)) as connection:
            newer = "INSERT INTO tk_migrations VALUES (99)"
            connection.execute(newer if flaw == "newer" else "CREATE TABLE places (url TEXT)")
    before = path.read_bytes()
    assert message in run(*command, "--db", path, status=2).stderr
    assert path.read_bytes() == before
