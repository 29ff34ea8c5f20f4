import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from support import seeded

from ticketknn.knn import Space, Standardizer, Terms, Vectors
from ticketknn.knn.columns import Column
from ticketknn.knn.terms import Postings
from ticketknn.knn.vectors import Packed, Whitening, _dots, quantize

bags = st.dictionaries(st.integers(0, 9) | st.just(2**64 - 1), st.floats(0.01, 1), max_size=5)


def clustered(rows):
    random = np.random.default_rng(0)
    values = random.normal(size=(rows, 24)) @ random.normal(size=(24, 384))
    values += random.normal(1, 2, values.shape)
    packed = Packed.of(np.array([quantize(row) for row in values]))
    return Vectors([packed], Whitening.fit(packed.values * packed.scales[:, None]))


@seeded
@given(st.lists(bags, min_size=2, max_size=9), bags.filter(bool), st.booleans(), st.data())
def test_terms_do_not_depend_on_how_rows_are_divided(rows, query, weighted, data):
    cut = data.draw(st.integers(1, len(rows) - 1))
    parts = [Postings.from_bags(rows[:cut]), Postings.from_bags(rows[cut:])]
    whole = Terms([Postings.from_bags(rows)], weighted).squared_distances(query)
    joined = Postings.join(parts, np.ones(len(rows), bool))
    assert Terms(parts, weighted).squared_distances(query).tolist() == whole.tolist()
    assert Terms([joined], weighted).squared_distances(query).tolist() == whole.tolist()
    assert all(0 <= squared <= 1 for squared in whole)
    for term in query:
        holders = [number for number, row in enumerate(rows) if term in row]
        assert Terms(parts).holders(term).tolist() == holders


def test_a_rare_term_counts_for_more():
    terms = Terms([Postings.from_bags([{1: 1}, {2: 1}, {2: 1}, {1: 1, 2: 1}, {3: 1}, {2: 1}])])
    rare, common, _, both, neither, _ = terms.squared_distances({1: 1, 2: 1})
    assert 0 == both < rare < common < neither == 1


def test_a_vector_is_at_distance_zero_from_itself():
    vectors = clustered(50)
    for row, value in enumerate(vectors.parts[0].values):
        squared = vectors.squared_distances(value)
        assert squared[row] == 0
        assert squared.min() >= 0


def test_the_shortlist_keeps_the_exact_neighbours_and_their_distances():
    vectors = clustered(8000)
    exact, short = (Space({"v": vectors}, Standardizer(), {"v": 1}, most) for most in (10**9, 0))
    for value in vectors.parts[0].values[:20]:
        for allowed in (None, np.arange(8000) % 3 == 0, np.arange(8000) < 4):
            a, b = (space.measure({"v": value}).nearest(5, allowed) for space in (exact, short))
            assert (a.rows.tolist(), a.distances.tolist()) == (
                b.rows.tolist(),
                b.distances.tolist(),
            )


def test_the_largest_products_do_not_overflow():
    rows = np.array([[127] * 1024, [-127] * 1024], np.int8)
    assert _dots(rows[0], rows).tolist() == [127 * 127 * 1024, -127 * 127 * 1024]


def test_a_column_in_parts_gives_what_the_whole_one_does():
    whole = np.arange(100, 110)
    column = Column([whole[:4], whole[4:5], whole[5:]])
    for rows in ([], [4], [9, 0, 4, 3, 5, 5]):
        assert column[np.array(rows, int)].tolist() == whole[rows].tolist()
    assert np.asarray(column).tolist() == whole.tolist()
