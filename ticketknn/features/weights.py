"""The tuned numbers of the ranking. `benchmarks/fit.py` derives them again."""

from typing import Literal

Shape = Literal["line", "prose"]
"""A query is one line, or several: a description, a trace or a whole ticket."""

WEIGHTS: dict[Shape, dict[str, float]] = {
    "line": {
        "meaning": 4.0,
        "words": 0.1,
        "title": 1.0,
        "headline": 4.0,
        "phrases": 4.0,
        "values": 0.5,
        "service": 0.7,
    },
    "prose": {
        "meaning": 9.0,
        "words": 5.0,
        "title": 5.0,
        "headline": 3.5,
        "phrases": 2.8,
        "values": 2.3,
        "service": 1.5,
    },
}

STATUS_SHARES = {"status": 0.5, "status class": 0.5}
"""No public tracker has status codes to fit on. Together they weigh as much as the service."""

PRIOR_ROWS = 20
NEUTRAL_VARIANCE = 0.5
"""That of a block in which no two tickets are alike. A small history's are shrunk toward it."""
