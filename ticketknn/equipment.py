"""The textbook experiment: which machines need maintenance?

Running hours say nothing about it, but they run to 10,000, so unscaled they decide who the
neighbours are. A raw timestamp would do the same to tickets, and the featurizer drops it.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from ticketknn.knn import Neighbours, Numbers, Space, Standardizer, Weighting, vote
from ticketknn.knn.blocks import Floats, Indices

COLUMNS = ("temperature", "vibration", "hours")
RELEVANT = COLUMNS[:2]
KS = (1, 3, 5, 15, 51)
MACHINES = 300
TRAINING_MACHINES = 200
EXAMPLE = (78.0, 5.5, 3000.0)


@dataclass(frozen=True, slots=True)
class Records:
    """A row of `values` for each machine, and a label: 1 if it needs maintenance."""

    values: Floats
    labels: Indices


def make_records() -> tuple[Records, Records]:
    """The synthetic training and test records."""
    random = np.random.default_rng(0)
    temperature = random.uniform(40, 100, MACHINES)
    vibration = random.uniform(0, 8, MACHINES)
    hours = random.uniform(0, 10_000, MACHINES)
    noise = random.normal(0, 0.6, MACHINES)
    labels = ((temperature - 70) / 15 + (vibration - 4) / 1.5 + noise > 0).astype(int)
    values = np.column_stack([temperature, vibration, hours])
    cut = TRAINING_MACHINES
    return Records(values[:cut], labels[:cut]), Records(values[cut:], labels[cut:])


@dataclass
class Classifier:
    """The core, with each numeric column as a block of its own."""

    k: int
    standardize: bool = True
    weighting: Weighting = "uniform"
    columns: Sequence[str] = COLUMNS

    def fit(self, records: Records) -> Self:
        blocks = {name: Numbers(values) for name, values in self._row(records.values.T).items()}
        standardizer = Standardizer()
        if self.standardize:
            standardizer.fit(blocks, [self._row(values) for values in records.values])
        self.space = Space(blocks, standardizer, weights=dict.fromkeys(blocks, 1.0))
        self.labels = records.labels
        return self

    def neighbours(self, values: Floats) -> Neighbours:
        return self.space.measure(self._row(values)).nearest(self.k)

    def predict(self, machines: Floats) -> list[int]:
        return [
            vote(self.labels[near.rows].tolist(), near.distances.tolist(), self.weighting).label
            for near in map(self.neighbours, machines)
        ]

    def accuracy(self, records: Records) -> float:
        return float(np.mean(self.predict(records.values) == records.labels))

    def _row(self, values: Floats) -> dict[str, Floats]:
        return dict(zip(self.columns, values, strict=False))


def accuracies(k: int) -> dict[str, float]:
    """The test accuracy of each variant."""
    from sklearn.neighbors import KNeighborsClassifier
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import StandardScaler

    train, test = make_records()
    reference = make_pipeline(StandardScaler(), KNeighborsClassifier(k))
    reference.fit(train.values, train.labels)

    def ours(classifier: Classifier) -> float:
        return classifier.fit(train).accuracy(test)

    return {
        "raw": ours(Classifier(k, standardize=False)),
        "standardized": ours(Classifier(k)),
        "scikit-learn, standardized": reference.score(test.values, test.labels),
        "temperature and vibration only": ours(Classifier(k, columns=RELEVANT)),
        "standardized, 1/d votes": ours(Classifier(k, weighting="distance")),
    }
