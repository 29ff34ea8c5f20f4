"""Shorten a ticket's passage for the default model, whose work grows with each word.

The word blocks see all of a ticket, so the embedding only has to say what the ticket is about.
"""

from ticketknn.text.words import split_words

MOST_CHARACTERS = 240
"""This is half of a usual passage. `benchmarks/accuracy.py --no-gists` shows what it costs."""
OPENING_WORDS = 10
"""About as many as a title has."""


def gist(passage: str) -> str:
    """The opening as it is, and then each word that adds something new, while there is room."""
    if len(passage) <= MOST_CHARACTERS:
        return passage
    words = passage.split()
    text = " ".join(words[:OPENING_WORDS])
    said = set(split_words(text).words)
    for word in words[OPENING_WORDS:]:
        if not said.issuperset(stems := split_words(word).words):
            said.update(stems)
            longer = " ".join((text, word.strip(".,'\"")))
            if len(longer) > MOST_CHARACTERS:
                break
            text = longer
    return text
