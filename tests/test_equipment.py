import numpy as np
import pytest
from support import run

from ticketknn.equipment import EXAMPLE, Classifier, Records, accuracies, make_records

TABLE = {
    1: [0.53, 0.87, 0.87, 0.82, 0.87],
    3: [0.47, 0.90, 0.90, 0.91, 0.90],
    5: [0.48, 0.92, 0.92, 0.90, 0.91],
    15: [0.37, 0.90, 0.90, 0.91, 0.90],
    51: [0.43, 0.85, 0.85, 0.90, 0.87],
}


@pytest.mark.parametrize("k", TABLE)
def test_the_accuracies_are_the_textbooks(k):
    assert list(accuracies(k).values()) == TABLE[k]


def test_unscaled_the_hours_choose_the_neighbours():
    train, _ = make_records()
    raw = Classifier(3, standardize=False).fit(train)
    near = raw.neighbours(np.array(EXAMPLE))
    assert ["{:.1f} {:.2f} {:.0f}".format(*train.values[row]) for row in near.rows] == [
        "74.7 4.74 2985",
        "60.7 1.74 2957",
        "61.9 7.80 2944",
    ]
    assert train.labels[near.rows].tolist() == [1, 0, 1]
    assert near.distances.round(1).tolist() == [15.3, 46.6, 58.7]
    assert raw.predict(np.array([EXAMPLE])) == [1]


def test_one_neighbour_fits_the_training_rows_unless_equal_rows_disagree():
    train, _ = make_records()
    assert Classifier(1).fit(train).accuracy(train) == 1
    torn = Records(
        np.vstack([train.values, train.values[0]]), np.append(train.labels, 1 - train.labels[0])
    )
    assert Classifier(1).fit(torn).accuracy(torn) == 200 / 201


def test_the_command_prints_the_table_and_draws(tmp_path):
    lines = [line.split() for line in run("experiment", "--plot", "out").stdout.splitlines()]
    for k, row in TABLE.items():
        assert [str(k), *(f"{share:.3f}" for share in row)] in lines
    for name in ("boundaries.png", "scaling.png"):
        assert (tmp_path / "out" / name).read_bytes().startswith(b"\x89PNG")
