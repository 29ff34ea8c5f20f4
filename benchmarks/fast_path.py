"""Check on real logs that the fast path gives the events that reading every line gives.

    python benchmarks/fast_path.py LOG...

Each log is read five times over, since a kind of line is only remembered once it has recurred.
"""

import argparse
import io
import math
import sys
from pathlib import Path
from unittest.mock import patch

from ticketknn.logs import Event, LogFormat, Totals, read_events, scanner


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
    logs = parser.parse_args().logs
    differing = [
        log for log in logs if not all(agrees(log.read_bytes() * 5, x) for x in ("warn", "all"))
    ]
    print(*differing, f"{len(logs) - len(differing)} of {len(logs)} logs agree", sep="\n")
    sys.exit(bool(differing))


if __name__ == "__main__":
    main()
