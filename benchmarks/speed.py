"""Time ticketknn beside benchmarks/plain.py, on the same input, in one run.

    python benchmarks/speed.py DATA WORK [PART...] [--most 1000000]

The first run builds its histories in WORK. A million tickets take about 20 minutes and 6 GB.
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial
from pathlib import Path
from statistics import median
from typing import NamedTuple

import numpy as np
from synthetic import history_of, unit_vectors
from trackers import Tracker, arguments, read_trackers

from ticketknn import History
from ticketknn.backups import write_csv, write_jsonl
from ticketknn.features.reading import read_text_line
from ticketknn.index.statistics import evenly
from ticketknn.ticket import Ticket

OURS = (sys.executable, "-m", "ticketknn")
PLAIN = (sys.executable, Path(__file__).with_name("plain.py"))
LIBRARIES = ("faiss", "sklearn")
PEAK = ("/usr/bin/time", "--quiet", "--format=%M")
"""Asked for by this process, a child's peak would start at this process's own size."""


class Run(NamedTuple):
    seconds: float
    megabytes: float

    def __str__(self) -> str:
        return f"{self.seconds:.2f} s, {self.megabytes:.0f} MB"


def run(*command: object, stdin: str = "") -> Run:
    began = time.perf_counter()
    done = subprocess.run([*PEAK, *map(str, command)], input=stdin.encode(), capture_output=True)
    if done.returncode not in (0, 1) or b"Traceback" in done.stderr:
        sys.exit(done.stderr.decode())
    return Run(time.perf_counter() - began, int(done.stderr.split()[-1]) / 1024)


def typical(runs: Iterable[Run]) -> Run:
    seconds, megabytes = zip(*runs, strict=True)
    return Run(median(seconds), max(megabytes))


def compare(what: str, ours: Run, other: Run, name: str = "plain") -> None:
    print(f"{what}: {ours}; {name}: {other}; {other.seconds / ours.seconds:.1f} times as fast")


def milliseconds(function: Callable[[str], object], texts: list[str]) -> float:
    """The mean, after one call that loads what is needed."""
    function(texts[0])
    began = time.perf_counter()
    for text in texts[1:]:
        function(text)
    return 1000 * (time.perf_counter() - began) / (len(texts) - 1)


class Suite:
    def __init__(self, trackers: list[Tracker], scratch: Path, most: int) -> None:
        self.trackers, self.scratch, self.most = trackers, scratch, most
        self.largest = max(trackers, key=lambda tracker: len(tracker.tickets))

    def history(self, size: int) -> Path:
        """It lacks the tracker that gives the queries. Its index is put in the file cache."""
        db = history_of(size, [t for t in self.trackers if t is not self.largest])
        for segment in db.parent.glob(f"{db.name}.index/*"):
            segment.read_bytes()
        return db

    def error_lines(self, count: int) -> list[str]:
        """Real errors, all different, each with a word that no ticket holds."""
        lines = (x for t in self.largest.tickets for x in t.body.splitlines() if 40 < len(x) < 200)
        errors = {}
        for line in filter(lambda line: line.is_error, map(read_text_line, lines)):
            errors[line.key] = f"{line.message} in zonez"
            if len(errors) == count:
                break
        return list(errors.values())

    def vectors(self, db: Path) -> Path:
        if not (path := db.with_suffix(".npy")).exists():
            with History.open(db) as history:
                np.save(path, unit_vectors(history))
        return path

    def saved(self, name: str, tickets: list[Ticket]) -> Path:
        path = self.scratch / name
        with path.open("w", newline="", encoding="utf-8") as file:
            (write_csv if path.suffix == ".csv" else write_jsonl)(tickets, file)
        return path

    def plain_process(self, db: Path, stdin: str, times: int) -> Run:
        search = partial(run, *PLAIN, stdin=stdin)
        return min(typical(search(x, self.vectors(db)) for _ in range(times)) for x in LIBRARIES)

    def process(self) -> None:
        lines = self.error_lines(15)
        ours = {
            size: typical(run(*OURS, "similar", "--db", db, "--", line) for line in lines)
            for size in (10_000, self.most)
            for db in [self.history(size)]
        }
        compare(
            "New process, 10,000",
            ours[10_000],
            self.plain_process(self.history(10_000), lines[0], 3),
        )
        compare(f"New process, {self.most:,}", ours[self.most], ours[10_000], "at 10,000")

    def api(self) -> None:
        import plain

        model, lines = plain.load_model(), self.error_lines(200)
        for size in sorted({10_000, 100_000, self.most}):
            with History.open(db := self.history(size)) as history:
                ours = milliseconds(history.similar, lines)
            searches = (plain.searcher(x, np.load(self.vectors(db))) for x in LIBRARIES)
            peer = min(
                milliseconds(lambda x, s=s: s(model.encode([x])), lines[:50]) for s in searches
            )
            print(f"API, {size:,}: {ours:.1f} ms; plain: {peer:.1f} ms; {peer / ours:.1f} times")

    def pipe(self) -> None:
        db = self.history(100_000)
        log = "".join(f"2027-01-02T03:04:05Z ERROR {line}\n" for line in self.error_lines(1000))
        ours = typical(run(*OURS, "similar", "--db", db, stdin=log) for _ in range(3))
        compare("1,000 distinct errors, 100,000", ours, self.plain_process(db, log, 1))

    def importing(self) -> None:
        every = self.largest.tickets
        tickets = [every[i] for i in evenly(np.arange(len(every)), 10_000)]
        sample, db = self.saved("sample.jsonl", tickets), self.scratch / "sample.db"
        first, again = (run(*OURS, "import", sample, "--db", db) for _ in "12")
        peer = run(*PLAIN, "embed", sample, self.scratch / "sample.npy")
        compare(f"Import of {len(tickets):,}", first, peer)
        compare(f"Import of {len(tickets):,} again", again, first, "the first time")

    def recording(self) -> None:
        lines = self.error_lines(9)

        def times(size: int) -> tuple[Run, Run]:
            db, ids = ("--db", self.history(size)), [f"B-{os.urandom(4).hex()}" for _ in lines]
            added = typical(
                run(*OURS, "add", *db, "--id", i, "--", x) for i, x in zip(ids, lines, strict=True)
            )
            resolved = typical(run(*OURS, "resolve", *db, i, "Restarted it.") for i in ids)
            run(*OURS, "remove", *db, *ids)
            return added, resolved

        for name, large, small in zip(
            ("add", "resolve"), times(self.most), times(1_000), strict=True
        ):
            compare(f"{name}, {self.most:,}", large, small, "at 1,000")

    def shared(self) -> None:
        if not (url := os.environ.get("BENCHMARK_POSTGRES")):
            print("Set BENCHMARK_POSTGRES to the URL of an empty database to time that.")
            return
        local, lines = self.history(10_000), self.error_lines(15)
        with History.open(local) as source, History.open(url) as target:
            target.save(source.tickets())
            api = [milliseconds(x.similar, self.error_lines(200)) for x in (target, source)]
        runs = [[run(*OURS, "similar", "--db", db, line) for db in (url, local)] for line in lines]
        compare("New process, PostgreSQL", *map(typical, zip(*runs, strict=True)), "SQLite")
        print("API, PostgreSQL: {:.1f} ms; SQLite: {:.1f} ms".format(*api))

    def commands(self) -> None:
        print(f"--help: {run(*OURS, '--help')}")
        for size in (1_000, 100_000):
            db = self.scratch / f"copy-{size}.db"
            shutil.copy(self.history(size), db)
            for command in (
                "reindex",  # from nothing, since the index was not copied
                "reindex",
                "show S-7",
                "info",
                "list -n 50",
                "list",
                "export",
                "export --format csv",
                "remove S-9",
            ):
                print(f"{command}, {size:,}: {run(*OURS, *command.split(), '--db', db)}")

    def evaluating(self) -> None:
        for size in (1_000, len(self.largest.tickets)):
            with History.open(db := self.scratch / "teams.db") as history:
                history.save(replace(t, team=t.service) for t in self.largest.tickets[:size])
            print(f"evaluate, {size:,}: {run(*OURS, 'evaluate', '--db', db)}")

    def formats(self) -> None:
        import pandas as pd

        for tickets in (self.largest.tickets[:100], self.largest.tickets):
            lines = self.saved("export.jsonl", tickets)
            records = list(map(json.loads, lines.read_bytes().splitlines()))
            table = pd.DataFrame(records)[["id", "title", "body", "created"]]
            table = table.replace(r"[\x00-\x08\x0b-\x1f]", "", regex=True)
            table.to_csv(self.scratch / "export.csv", index=False)
            table.to_json(self.scratch / "export.json", orient="records")
            table.to_excel(self.scratch / "export.xlsx", index=False)
            for path in sorted(self.scratch.glob("export.*")):
                read = run(*OURS, "import", "--dry-run", path, "--db", self.scratch / "none.db")
                print(f"Reading {len(tickets):,} tickets as {path.suffix}: {read}")


PARTS = (
    "process",
    "api",
    "pipe",
    "importing",
    "recording",
    "shared",
    "commands",
    "formats",
    "evaluating",
)


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=", ".join(PARTS))
    parser.add_argument("--most", type=int, default=100_000, help="the largest history's size")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory(dir=options.work) as scratch:
        os.environ["XDG_STATE_HOME"] = os.environ["XDG_DATA_HOME"] = scratch
        subprocess.run(
            [*PLAIN, "embed", os.devnull, Path(scratch, "warm.npy")],
            capture_output=True,
            check=True,
        )
        os.environ["HF_HUB_OFFLINE"] = "1"  # or plain would wait for the hub each time
        suite = Suite(read_trackers(options), Path(scratch), options.most)
        for part in options.parts or PARTS:
            getattr(suite, part)()


if __name__ == "__main__":
    main()
