from ticketknn.features.gist import MOST_CHARACTERS, gist

TITLE = "Checkout fails when the connection pool of orders is exhausted"


def test_a_short_passage_is_left_as_it_is():
    assert gist(f"{TITLE} and the pool is exhausted") == f"{TITLE} and the pool is exhausted"


def test_after_the_opening_only_words_that_add_something_are_kept():
    passage = f"{TITLE} {'The connections of checkout are failing. ' * 9}Reports hold them."
    assert gist(passage) == f"{TITLE} Reports hold them"


def test_a_gist_ends_at_a_word_within_its_limit():
    words = [f"{a}{b}ster" for a in "bcdfghjklm" for b in "aeiou"]
    kept = gist(" ".join((TITLE, *words)))
    assert MOST_CHARACTERS - 7 < len(kept) <= MOST_CHARACTERS
    assert kept.split() == [*TITLE.split(), *words][: len(kept.split())]
