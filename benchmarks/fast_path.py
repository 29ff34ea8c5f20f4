"""Check on real logs that the fast path gives the events that reading every line gives.

    python benchmarks/fast_path.py LOG... [--lines 2000]

Each log is read five times over, since a kind of line is only remembered once it has recurred.
Each time, a third of the numbers in the second halves of its lines are replaced by others.
"""

import argparse
import io
import math
import random
import re
import sys
from pathlib import Path
from unittest.mock import patch

from ticketknn.logs import Event, LogFormat, Totals, read_events, scanner

NUMBER = re.compile(rb"(?<=[ =(])\d+(?=[ ,)]|ms|$)")
NOTABLE = (0, 137, 200, 404, 443, 503, 1006, 2020, 5432)


def varied(lines: list[bytes], pick: random.Random) -> bytes:
    def other(number: re.Match[bytes]) -> bytes:
        if number.start() < len(number.string) / 2 or pick.random() > 1 / 3:
            return number[0]
        return b"%d" % pick.choice((pick.choice(NOTABLE), pick.randrange(10 ** pick.randint(1, 9))))

    return b"".join(NUMBER.sub(other, line) + b"\n" for line in lines * 5)


def read(data: bytes, level: str) -> tuple[list[Event], Totals]:
    totals = Totals()
    return list(read_events(io.BytesIO(data), LogFormat(level), totals)), totals


def agrees(data: bytes, level: str) -> bool:
    with patch.object(scanner, "SHORT_LOG", 0):
        quick = read(data, level)
    with patch.object(scanner, "SHORT_LOG", math.inf):
        return quick == read(data, level)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("logs", type=Path, nargs="+")
    parser.add_argument("--lines", type=int, default=2000, help="how many of each log to use")
    options = parser.parse_args()
    logs, differing = options.logs, []
    for log in logs:
        data = varied(log.read_bytes().splitlines()[: options.lines], random.Random(0))
        if not (agrees(data, "warn") and agrees(data, "all")):
            differing.append(log)
    print(*differing, f"{len(logs) - len(differing)} of {len(logs)} logs agree", sep="\n")
    sys.exit(bool(differing))


if __name__ == "__main__":
    main()
