"""Time `ticketknn similar` on synthetic logs, beside Drain3 on the same messages.

    python benchmarks/logs.py [--lines 1000000] [--format text json ...] [--memory]

ticketknn is timed as a whole process, from start-up to the last search. Drain3 is timed in this
process, without start-up or reading, and is given the messages without their headers.
"""

import argparse
import itertools
import json
import os
import random
import subprocess
import sys
import tempfile
import time
import uuid
from collections.abc import Callable, Iterator
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import NamedTuple

from drain3 import TemplateMiner
from drain3.template_miner_config import TemplateMinerConfig

SHARES_OF_ERRORS = {0.02: 10, 1.0: 2}
"""Each share of errors, and how many times Drain3's speed is aimed for."""
DRAIN_SAMPLE = 100_000
START = datetime(2027, 1, 2, tzinfo=UTC)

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


def drain_speed(messages: list[str]) -> float:
    miner = TemplateMiner(config=TemplateMinerConfig())
    began = time.perf_counter()
    for message in messages:
        miner.add_log_message(message)
    return len(messages) / (time.perf_counter() - began)


def run(log: Path, db: Path, repeats: int = 1) -> tuple[float, int, float]:
    """Pipe a log in. Give the seconds taken, the distinct errors found and the peak MB."""
    began = time.perf_counter()
    feed = subprocess.Popen(["cat", *[log] * repeats], stdout=subprocess.PIPE)
    command = [sys.executable, "-m", "ticketknn", "similar", "--json", "--db", db]
    process = subprocess.Popen(command, stdin=feed.stdout, stdout=subprocess.PIPE)
    assert process.stdout
    distinct = sum(1 for _ in process.stdout)
    _, status, usage = os.wait4(process.pid, 0)
    feed.wait()
    if os.waitstatus_to_exitcode(status) not in (0, 1):
        sys.exit("ticketknn similar failed")
    return time.perf_counter() - began, distinct, usage.ru_maxrss / 1024


def make_history(db: Path) -> None:
    sample = itertools.islice(entries(1.0), 50)
    tickets = "".join(
        json.dumps({"id": f"T-{number}", "title": entry.message}) + "\n"
        for number, entry in enumerate(sample)
    )
    command = [sys.executable, "-m", "ticketknn", "import", "-", "--db", db]
    subprocess.run(command, input=tickets.encode(), check=True, capture_output=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--lines", type=int, default=1_000_000)
    parser.add_argument("--format", nargs="+", choices=FORMATS, default=list(FORMATS))
    parser.add_argument("--memory", action="store_true", help="also pipe each log in ten times")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        db, log = Path(folder, "history.db"), Path(folder, "synthetic.log")
        make_history(db)
        for (share, aim), name in itertools.product(SHARES_OF_ERRORS.items(), options.format):
            with log.open("w") as file:
                lines = map(FORMATS[name], itertools.islice(entries(share), options.lines))
                file.writelines(f"{line}\n" for line in lines)
            drain = drain_speed([e.message for e in itertools.islice(entries(share), DRAIN_SAMPLE)])
            seconds, distinct, peak = run(log, db)
            speed = options.lines / seconds
            memory = f", {run(log, db, 10)[2]:.0f} MB at 10 times" if options.memory else ""
            print(
                f"{name:8}{share:5.0%} errors, {distinct} distinct: {speed:9,.0f} lines/s, "
                f"Drain3 {drain:7,.0f}: {speed / drain:4.1f}x (aim {aim}x). {peak:.0f} MB{memory}",
                flush=True,
            )


if __name__ == "__main__":
    main()
