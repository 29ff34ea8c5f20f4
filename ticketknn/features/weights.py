"""The tuned numbers of the ranking. `benchmarks/fit_weights.py` derives them again."""

from typing import Literal

Shape = Literal["line", "prose"]
"""A query is one line, or several: a description, a trace or a whole ticket."""

FITTED_BLOCKS = ("meaning", "words", "title", "headline", "phrases", "values", "service")

WEIGHTS: dict[Shape, dict[str, float]] = {
    "line": dict(zip(FITTED_BLOCKS, (6.6, 0.0, 4.2, 4.1, 0.0, 2.6, 1.2), strict=True)),
    "prose": dict(zip(FITTED_BLOCKS, (5.7, 6.1, 4.5, 3.5, 3.5, 2.5, 1.4), strict=True)),
}
"""For a line, the phrases need no weight of their own, as they scale all the text blocks."""

STATUS_SHARES = {"status": 0.5, "status class": 0.5}
"""No public tracker has status codes to fit on. Together they weigh as much as the service."""

PRIOR_ROWS = 20
NEUTRAL_VARIANCE = 0.5
"""That of a block in which no two tickets are alike. A small history's are shrunk toward it."""
