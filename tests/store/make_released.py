"""Write a small synthetic history with a released command, on both databases, and export it.

Usage, from this folder: PYTHONPATH=.. python make_released.py FORMAT PATH_OF_THE_COMMAND

Release 0.1.0 wrote format 1, and release 0.2.0 wrote format 2. The files go into format_FORMAT.
"""

import gzip
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from support import DISK, POOL, Postgres

SHEET = f"""Key,Title,Description,Service,Status,Created,Fix,Duplicate of,Comments
OPS-1,Checkout is down,"{POOL}",checkout,Open,2026-01-05T10:00Z,,,Any news?
OPS-2,Reports are slow,lease lost,reports,Done,2026-01-06T10:00Z,Renewed the lease.,,
OPS-3,Reports hang,lease was lost again,reports,Done,2026-01-07T10:00Z,,OPS-2,
OPS-4,Backup fails,dump --db-password FAKE-hunt3r-2x exited with 1,backup,Open,2026-01-08T10:00Z,,,
OPS-5,库存扣减失败,连接池已耗尽,inventory,Open,2026-01-09T10:00Z,,,
OPS-6,Removed,kumquat overflow,,Open,2026-01-10T10:00Z,,,
"""
STEPS = (
    ("import", "sheet.csv"),
    ("import", "--logs", "app.log"),
    ("add", DISK, "--id", "INC-1", "--fix", "Grew the volume."),
    ("resolve", "OPS-1", "Restarted it."),
    ("resolve", "OPS-1", "Gave reports a pool of their own."),
    ("resolve", "OPS-2", "Ran renew --db-password FAKE-hunt3r-2x by hand."),
    ("link", "OPS-5", "--duplicate-of", "OPS-1"),
    ("remove", "OPS-6"),
)
STEPS_SINCE_FORMAT_2 = (
    ("resolve", "OPS-4", "A guess."),
    ("resolve", "OPS-4", "--undo"),
    ("unlink", "OPS-3"),
    ("similar", "lease lost"),
    ("wrong", "OPS-2"),
    ("right", "OPS-3"),
)
FORMAT, COMMAND = int(sys.argv[1]), sys.argv[2]
FIXTURES = Path(f"format_{FORMAT}").resolve()


def fill(db, folder, export):
    homes = {f"XDG_{kind}_HOME": str(folder) for kind in ("DATA", "STATE", "CONFIG")}
    environment = os.environ | homes | {"TICKETKNN_AUTHOR": "oncall"}
    newer = STEPS_SINCE_FORMAT_2 if FORMAT >= 2 else ()
    for step in (*STEPS, *newer, ("export", "-o", FIXTURES / export)):
        subprocess.run([COMMAND, *step, "--db", db], cwd=folder, env=environment, check=True)


with tempfile.TemporaryDirectory() as name:
    folder, server = Path(name), Postgres()
    (folder / "sheet.csv").write_text(SHEET)
    (folder / "app.log").write_text("2026-02-01T03:00:00Z ERROR [cart] quota exceeded\n" * 3)
    try:
        fill("history.db", folder, "sqlite.jsonl")
        fill(url := server.create_database(), folder, "postgres.jsonl")
        dump = [shutil.which("pg_dump"), "--inserts", "--no-owner", "--no-privileges", url]
        lines = subprocess.run(dump, capture_output=True, check=True).stdout.splitlines(True)
    finally:
        server.destroy()
    # Settings and backslash commands differ between versions of PostgreSQL.
    statements = b"".join(x for x in lines if not x.startswith((b"\\", b"SET ", b"--")))
    (FIXTURES / "postgres.sql.gz").write_bytes(gzip.compress(statements))
    (FIXTURES / "history.db.gz").write_bytes(gzip.compress((folder / "history.db").read_bytes()))
