"""The fitted model: a few logistic regressions, stored as plain numbers in weights.json."""

from collections.abc import Collection, Mapping
from functools import cache
from itertools import repeat
from math import exp, sqrt
from pathlib import Path
from typing import NamedTuple

import orjson

WEIGHTS_FILE = Path(__file__).with_name("weights.json")
BIAS = "(bias)"
UNIT = 100
"""Weights are stored in hundredths. Whole numbers add up to the same sum in any order."""

Weights = Mapping[str, int]


class FixModel(NamedTuple):
    """The weights of each regression. benchmarks/fit_fixes.py fits them."""

    fix: Weights
    """A text says what fixed the problem, or how to work around it."""
    failed: Weights
    """A comment says that an attempt failed, or that the problem is still there."""
    leading: Weights
    """A comment is of the kind that comes just before a fix, such as a diagnosis."""
    following: Weights
    """A comment is of the kind that comes just after a fix, such as a confirmation."""
    unsolved: Weights
    """A comment belongs to a thread that holds no fix, as "cannot reproduce" does."""
    heading: Weights
    """The sentence before a list or a block of code announces a fix, and not a plan or a log."""
    empty: Weights
    """A recorded resolution says nothing of what was done."""
    thread: Weights
    """A comment holds the fix, given its signs within the thread."""

    def __hash__(self) -> int:
        """Hash a model by its identity, so that what it says of a text can be cached."""
        return id(self)


@cache
def load_model() -> FixModel:
    return FixModel(**orjson.loads(WEIGHTS_FILE.read_bytes()))


def score_cues(weights: Weights, cues: Collection[str]) -> float:
    """Return the log-odds for a text. Its cues form a vector of length 1, however many they are."""
    total = sum(map(weights.get, cues, repeat(0)))
    return (weights[BIAS] + total / sqrt(len(cues) or 1)) / UNIT


def score_signs(weights: Weights, signs: Mapping[str, float]) -> float:
    """Return the log-odds for a comment with these signs."""
    return (weights[BIAS] + sum(weights[name] * value for name, value in signs.items())) / UNIT


def chance(log_odds: float) -> float:
    return 1 / (1 + exp(-log_odds))
