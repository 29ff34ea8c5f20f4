"""Time whole processes of ticketknn and of Drain3 on the same logs.

    python benchmarks/logs.py LOGHUB [PART...] [--lines 200000] [--runs 3] [--earlier COMMAND]

Each Loghub system's lines are repeated, with fresh numbers wherever there are five digits or more.
In the synthetic logs hardly any two lines are equal. Times are the least CPU seconds of the
runs, from start-up to the end. `ticketknn similar` also searches a small history.
"""

import argparse
import itertools
import json
import os
import random
import re
import subprocess
import sys
import tempfile
import uuid
from collections.abc import Callable, Iterable, Iterator
from datetime import UTC, datetime, timedelta
from pathlib import Path
from statistics import median
from typing import NamedTuple

START = datetime(2027, 1, 2, tzinfo=UTC)
LONG_NUMBER = re.compile(r"\d{5,}")
TICKETKNN = (sys.executable, "-m", "ticketknn")
DRAIN = """
import sys
from drain3 import TemplateMiner
from drain3.template_miner_config import TemplateMinerConfig
miner = TemplateMiner(config=TemplateMinerConfig())
for line in sys.stdin:
    miner.add_log_message(line.rstrip())
"""
WITHOUT_FAST_PATH = """
from ticketknn.cli import main
from ticketknn.logs import scanner
scanner.SHORT_LOG = float("inf")
main()
"""
Command = Iterable[str | Path]

SERVICES = ("checkout", "cart", "billing", "search", "media", "ledger", "mailer", "export")
THINGS = (
    *("invoice", "basket", "coupon", "refund", "profile", "thumbnail", "report", "webhook"),
    *("shipment", "catalog", "price", "receipt", "review", "voucher", "address", "payout"),
    *("banner", "sitemap", "contract", "statement"),
)
FAILURES = (
    "could not load {thing} {number}: read timed out after {ms}ms req={hex}",
    "{thing} upload to {ip}:{port} failed: connection reset by peer",
    "{thing} {uuid} was rejected for user={user}: quota exceeded",
    "lease on {thing} lost pod=worker-{pod} after {seconds}s",
    "POST /api/{thing}/{number}/sync ended with status 503 in {ms} ms",
    "deadlock while saving {thing} {number}, attempt {small} of 5",
    "cannot write /var/data/{thing}/{hex}.tmp: [Errno 28] No space left on device",
    "{thing} queue is {number} messages behind, oldest is {seconds}s old",
    "checksum of {thing} does not match: expected {hex}, read {number} bytes",
    "{thing} worker {small} stopped with exit code 137 trace_id={uuid}",
)
ROUTINE = (
    "GET /api/{thing}/{number} 200 in {ms} ms req={hex}",
    "cached {thing} {uuid} for {seconds}s",
    "user={user} opened {thing} {number} from {ip}",
    "flushed {ms} {thing} rows in {seconds}s pod=worker-{pod}",
    "{thing} batch {number} finished with 0 errors trace_id={uuid}",
)


class Entry(NamedTuple):
    time: datetime
    level: str
    service: str
    message: str


FORMATS: dict[str, Callable[[Entry], str]] = {
    "text": lambda e: f"{e.time:%FT%T.%f}Z {e.level} [{e.service}] {e.message}",
    "java": lambda e: (
        f"{e.time:%F %T},{e.time.microsecond // 1000:03} [pool-1-thread-{e.time.second % 8}] "
        f"{e.level:5} com.example.{e.service}.Worker - {e.message}"
    ),
    "json": lambda e: json.dumps(
        {"time": e.time.isoformat(), "level": e.level, "service": e.service, "msg": e.message}
    ),
    "logfmt": lambda e: (
        f'ts={e.time:%FT%T.%f}Z level={e.level.lower()} service={e.service} msg="{e.message}"'
    ),
    "compose": lambda e: f"{e.service + '-1':12}| {e.time:%F %T} {e.level} {e.message}",
}


def entries(share_of_errors: float) -> Iterator[Entry]:
    """An endless log with 200 kinds of error, in which hardly any two lines are equal."""
    pick = random.Random(0)
    for count in itertools.count():
        failed = pick.random() < share_of_errors
        thing = pick.randrange(len(THINGS))
        message = pick.choice(FAILURES if failed else ROUTINE).format(
            thing=THINGS[thing],
            number=pick.randrange(10 ** pick.randint(2, 8)),
            small=pick.randint(1, 5),
            ms=pick.randrange(3000),
            seconds=round(pick.uniform(0, 90), 1),
            hex=f"{pick.getrandbits(64):016x}",
            uuid=uuid.UUID(int=pick.getrandbits(128)),
            ip=f"10.{pick.randrange(256)}.{pick.randrange(256)}.{pick.randrange(256)}",
            port=pick.randrange(32768, 50000),
            user=f"u{pick.randrange(100_000)}",
            pod="6f9d7c5b8-" + "".join(pick.choices("bcdfghjklmnpqrstvwxz2456789", k=5)),
        )
        level = "ERROR" if failed else pick.choice(("INFO", "INFO", "INFO", "DEBUG"))
        service = SERVICES[thing % len(SERVICES)]
        yield Entry(START + timedelta(milliseconds=7 * count), level, service, message)


def repeated(log: Path) -> Iterator[str]:
    pick = random.Random(0)

    def fresh(number: re.Match[str]) -> str:
        return str(pick.randrange(10 ** (len(number[0]) - 1), 10 ** len(number[0])))

    for line in itertools.cycle(log.read_text(errors="replace").splitlines()):
        yield LONG_NUMBER.sub(fresh, line)


def wide_records(fields: int, share_of_errors: float = 0.02) -> Iterator[str]:
    """JSON with numeric fields, of which no two lines have the same lengths."""
    pick = random.Random(0)
    for entry in entries(share_of_errors):
        numbers = {f"count{n}": pick.randrange(10 ** pick.randint(1, 6)) for n in range(fields)}
        yield json.dumps(json.loads(FORMATS["json"](entry)) | numbers)


def with_causes() -> Iterator[str]:
    """JSON as zap writes it, with the cause in a field of its own."""
    for number, entry in enumerate(entries(1.0)):
        record = {"level": "error", "ts": entry.time.timestamp(), "caller": "sync/job.go:88"}
        yield json.dumps(record | {"msg": "job failed", "job": number, "error": entry.message})


def with_traces() -> Iterator[str]:
    """Java's log, in which each error has an exception and eight frames."""
    for entry in entries(1.0):
        yield FORMATS["java"](entry._replace(message=f"{entry.service} job failed"))
        yield f"java.io.IOException: {entry.message}"
        for depth, thing in enumerate(THINGS[:8]):
            yield f"\tat com.example.{entry.service}.Worker.{thing}(Worker.java:{depth * 17 + 9})"


def synthetic_logs() -> dict[str, Iterator[str]]:
    return {
        "text, 2% errors": map(FORMATS["text"], entries(0.02)),
        "JSON, 2% errors": map(FORMATS["json"], entries(0.02)),
        "JSON, 50 numbers": wide_records(50),
        "text, all errors": map(FORMATS["text"], entries(1.0)),
    }


def logs_of_errors() -> dict[str, Iterator[str]]:
    one_line = {name: map(write, entries(1.0)) for name, write in FORMATS.items()}
    return one_line | {"zap": with_causes(), "traces": with_traces()}


def run(command: Command, log: Path, copies: int = 1) -> tuple[float, float]:
    """Pipe a log in. Give the CPU seconds and the peak MB."""
    feed = subprocess.Popen(["cat", *[log] * copies], stdout=subprocess.PIPE)
    silence = subprocess.DEVNULL
    process = subprocess.Popen([*command], stdin=feed.stdout, stdout=silence, stderr=silence)
    _, status, usage = os.wait4(process.pid, 0)
    feed.wait()
    if os.waitstatus_to_exitcode(status) not in (0, 1):
        sys.exit(f"This failed: {command}")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def make_history(db: Path) -> None:
    sample = itertools.islice(entries(1.0), 50)
    tickets = "".join(
        json.dumps({"id": f"T-{number}", "title": entry.message}) + "\n"
        for number, entry in enumerate(sample)
    )
    command = [*TICKETKNN, "import", "-", "--db", db]
    subprocess.run(command, input=tickets.encode(), check=True, capture_output=True)


class Suite:
    def __init__(self, options: argparse.Namespace, folder: Path) -> None:
        self.options = options
        self.db, self.log = folder / "history.db", folder / "benchmark.log"

    def chosen(self, logs: dict[str, Iterator[str]]) -> list[tuple[str, Iterator[str]]]:
        return [(name, lines) for name, lines in logs.items() if re.search(self.options.only, name)]

    def save(self, lines: Iterator[str], count: int) -> None:
        with self.log.open("w") as file:
            file.writelines(f"{line}\n" for line in itertools.islice(lines, count))

    def compare(self, name: str, ours: Command, peer: Command, peers_name: str) -> float:
        runs = [[run(x, self.log) for x in (ours, peer)] for _ in range(self.options.runs)]
        (own, peak), (peers, _) = map(min, zip(*runs, strict=True))
        times = f"{own:5.2f} s, {peers_name} {peers:5.2f} s: {peers / own:.2f} times as fast"
        print(f"{name:28}{times}. {peak:.0f} MB", flush=True)
        return peers / own

    def beside_drain(self, logs: dict[str, Iterator[str]]) -> None:
        if not self.db.exists():
            make_history(self.db)
        similar = (*TICKETKNN, "similar", "--json", "--db", self.db)
        ratios = []
        for name, lines in self.chosen(logs):
            self.save(lines, self.options.lines)
            ratios.append(self.compare(name, similar, (sys.executable, "-c", DRAIN), "Drain3"))
            if self.options.memory:
                print(f"  {run(similar, self.log, copies=10)[1]:.0f} MB at ten times the lines")
        print(f"The median: {median(ratios):.2f}")

    def systems(self) -> None:
        logs = sorted(self.options.loghub.glob("*.log"))
        self.beside_drain({log.stem: repeated(log) for log in logs})

    def synthetic(self) -> None:
        self.beside_drain(synthetic_logs())

    def wide(self) -> None:
        """Beside the same command with every line read in full, on a tenth of the lines."""
        for fields, errors in itertools.product((20, 50, 90), (0.02, 1.0)):
            self.save(wide_records(fields, errors), self.options.lines // 10)
            without = sys.executable, "-c", WITHOUT_FAST_PATH, "parse"
            name = f"{fields} numbers, {errors:.0%} errors"
            self.compare(name, (*TICKETKNN, "parse"), without, "in full")

    def parse(self) -> None:
        """Beside another release's command. Loghub's logs are read with every level kept."""
        if not self.options.earlier:
            print("Name an earlier release's command with --earlier to time parse beside it.")
            return
        real = {log.stem: repeated(log) for log in sorted(self.options.loghub.glob("*.log"))}
        for name, lines in self.chosen(logs_of_errors() | real):
            self.save(lines, self.options.lines)
            for flags in ((), ("--json",)):
                given = "parse", "--level", "all", *flags
                commands = (*TICKETKNN, *given), (self.options.earlier, *given)
                self.compare(" ".join(["parse", *flags, name]), *commands, "earlier")


PARTS = ("systems", "synthetic", "wide", "parse")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("loghub", type=Path)
    parser.add_argument("parts", nargs="*", metavar="PART", help=", ".join(PARTS))
    parser.add_argument("--lines", type=int, default=200_000)
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--memory", action="store_true", help="also pipe each log in ten times")
    parser.add_argument("--earlier", metavar="COMMAND", help="an earlier release's ticketknn")
    parser.add_argument("--only", default="", metavar="REGEX", help="the names of the logs to time")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        suite = Suite(options, Path(folder))
        for part in options.parts or PARTS:
            getattr(suite, part)()


if __name__ == "__main__":
    main()
