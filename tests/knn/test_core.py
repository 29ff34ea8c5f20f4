import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.neighbors import KNeighborsClassifier
from sklearn.preprocessing import StandardScaler
from support import seeded

from ticketknn.equipment import Classifier, Records
from ticketknn.knn import Categories, Numbers, Space, Standardizer, vote
from ticketknn.knn.neighbours import smallest


@seeded
@given(
    seed=st.integers(0, 2**32 - 1),
    rows=st.integers(8, 60),
    width=st.integers(1, 5),
    k=st.integers(1, 8),
    weighting=st.sampled_from(["uniform", "distance"]),
    constant=st.sampled_from([None, 0.0, 0.1, 1e9]),
)
def test_neighbours_and_predictions_are_scikit_learns(seed, rows, width, k, weighting, constant):
    random = np.random.default_rng(seed)
    values = random.normal(5, 1, (rows + 10, width)) * 10 ** random.uniform(-3, 4, width)
    if constant is not None:
        values = np.column_stack([values, np.full(len(values), constant)])
    train, labels = values[:rows], random.integers(3, size=rows)
    test = values[rows - 2 :]  # two of them are at distance zero from a training row
    scaler = StandardScaler().fit(train)
    theirs = KNeighborsClassifier(k, weights=weighting, algorithm="kd_tree")
    theirs.fit(scaler.transform(train), labels)
    columns = [f"column {number}" for number in range(values.shape[1])]
    ours = Classifier(k, weighting=weighting, columns=columns).fit(Records(train, labels))

    distances, neighbours = theirs.kneighbors(scaler.transform(test))
    assert [ours.neighbours(row).rows.tolist() for row in test] == neighbours.tolist()
    np.testing.assert_allclose([ours.neighbours(row).distances for row in test], distances, 1e-6)
    assert ours.predict(test) == theirs.predict(scaler.transform(test)).tolist()


def fitted(blocks, rows, weights=None, **options):
    standardizer = Standardizer(**options).fit(blocks, rows)
    return Space(blocks, standardizer, weights or dict.fromkeys(blocks, 1.0))


def test_weights_come_after_standardizing_and_a_missing_block_is_left_out():
    values = np.array([0.0, 2.0])
    blocks = {"a": Numbers(values), "b": Numbers(1000 * values)}
    space = fitted(blocks, [{"a": x, "b": 1000 * x} for x in values], {"a": 1.0, "b": 3.0})
    assert space.measure({"a": 0, "b": 0}).nearest(2).distances.tolist() == [0, 4]
    assert space.measure({"a": 0}).nearest(2).distances.tolist() == [0, 2]
    with pytest.raises(ValueError, match="none of the blocks"):
        space.measure({"c": 0})


def test_a_query_teaches_the_standardizer_nothing():
    space = fitted({"a": Numbers(np.array([0.0, 2.0]))}, [{"a": 0}, {"a": 2}])
    space.measure({"a": 1e9})
    assert space.standardizer.variances == {"a": 1}


def test_a_rare_category_is_no_farther_than_a_common_one():
    codes = np.array([1] * 50 + [2] * 49 + [3])
    space = fitted({"service": Categories(codes)}, [{"service": code} for code in codes])
    far = space.measure({"service": 1}).nearest(100).distances[50:]
    assert len(set(far.tolist())) == 1


def test_few_rows_are_shrunk_toward_the_neutral_variance():
    blocks, rows = {"a": Numbers(np.array([0.0, 6.0]))}, [{"a": 0}, {"a": 6}]
    assert Standardizer().fit(blocks, rows).variance("a") == 9
    assert Standardizer(prior_rows=6, neutral=1).fit(blocks, rows).variance("a") == 3


@seeded
@given(st.lists(st.tuples(st.integers(0, 3), st.integers(0, 3)), min_size=1), st.integers(1, 9))
def test_the_smallest_are_those_of_a_full_sort(pairs, k):
    values, ties = np.array(pairs).T
    expected = sorted(range(len(pairs)), key=lambda i: (values[i], -ties[i], i))[:k]
    assert smallest(values.astype(float), k, ties).tolist() == expected


def test_a_filter_applies_before_the_cut():
    space = Space({"a": Numbers(np.arange(6.0))}, Standardizer(), {"a": 1.0})
    distances = space.measure({"a": 0})
    assert distances.nearest(2, np.arange(6) > 2).rows.tolist() == [3, 4]
    assert distances.nearest(2, np.zeros(6, bool)).rows.tolist() == []


def test_votes():
    assert vote(["b", "a"], [1, 2]).label == "a"
    assert vote(["b", "a", "a"], [1, 3, 3], "distance").label == "b"
    result = vote(["a", "a", "b"], [1e-9, 1e-9, 0], "distance")
    assert (result.label, result.count, result.voters, result.share) == ("b", 1, 3, 1)
