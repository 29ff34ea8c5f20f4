import gzip
import io
import json
import random
import subprocess
import zipfile

import pytest
from support import COMMAND, POOL, as_jsonl, many_tickets, run, run_json

from ticketknn.store.writer import writing

CAPPED = ("sh", "-c", 'ulimit -d 2000000; ulimit -t 60; exec "$@"', "sh")
"""2 GB, and a minute of processor time."""


def swollen_workbook():
    with zipfile.ZipFile(data := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/workbook.xml", "<workbook/>")
        archive.writestr("xl/worksheets/sheet1.xml", b" " * 200_000_000)
    return data.getvalue()


INPUTS = {
    "empty.log": lambda: b"",
    "binary.csv": lambda: random.Random(0).randbytes(100_000),
    "invalid.log": lambda: b"ERROR caf\xe9 \xff\xfe failed\n",
    "long.log": lambda: b"ERROR " + b"no room " * 6_250_000,
    "long.json": lambda: json.dumps({"title": "failed " * 7_200_000}).encode(),
    "nested.json": lambda: b'{"a":' * 100_000 + b"1" + b"}" * 100_000,
    "nested-list.json": lambda: b"[" * 100_000,
    "swollen.gz": lambda: gzip.compress(b"\n" * 100_000_000) * 20,
    "swollen.xlsx": swollen_workbook,
}


@pytest.mark.parametrize("name", INPUTS)
def test_it_gets_a_result_or_a_short_refusal(tmp_path, name):
    (tmp_path / name).write_bytes(INPUTS[name]())
    for command in (("similar", "--demo", "--file"), ("parse",), ("import",), ("import", "--logs")):
        done = run(*command, name, under=CAPPED, status=(0, 1, 2))
        assert done.stdout or done.stderr
        assert "ulimit" not in done.stderr
        assert len(done.stdout + done.stderr) < 10_000


@pytest.mark.parametrize("name", ["invalid.log", "long.log", "nested.json"])
def test_one_bad_line_does_not_stop_a_log(name):
    good = f"2027-01-02T03:04:05Z ERROR {POOL}\n".encode()
    found = run_json("similar", "--demo", stdin=good + INPUTS[name]() + b"\n" + good, under=CAPPED)
    assert (found[0]["count"], found[0]["matches"][0]["id"]) == (2, "OPS-212")


@pytest.mark.parametrize("command", ["list", "export", "export --format csv", "parse a.jsonl"])
def test_head_ends_quietly(history, tmp_path, command):
    tickets = many_tickets(2000)
    with writing(history.store.primary()) as writer:
        writer.insert(tickets)
    (tmp_path / "a.jsonl").write_text(as_jsonl(tickets).replace('"body"', '"msg"'))
    pipeline = f"'{COMMAND}' {command} | head -1"
    done = subprocess.run(["bash", "-o", "pipefail", "-c", pipeline], capture_output=True)
    assert (done.returncode, done.stderr, done.stdout.count(b"\n")) == (0, b"", 1)
