"""The featurizer: what is stored of a ticket, what is asked of a query, and the blocks between.

| Block        | Compares                                                        |
|--------------|-----------------------------------------------------------------|
| meaning      | the embeddings of the two texts                                 |
| words        | all the words of both, with early ones counting for more        |
| title        | the query's words with the ticket's title                       |
| headline     | the words of the query's first line with anywhere in the ticket |
| phrases      | the word pairs of the query's errors with anywhere in it        |
| values       | what masking hides: versions, line numbers, hashes              |
| service      | one-hot                                                         |
| status       | one-hot                                                         |
| status class | one-hot, so that 502 is nearer to 503 than to 404               |

No timestamp reaches a block: headers are stripped, and times within a line are masked.
"""

import math
from collections import Counter
from collections.abc import Iterable, Mapping
from enum import IntEnum
from itertools import chain
from typing import Any, NamedTuple

from numpy.typing import ArrayLike
from xxhash import xxh3_64_intdigest, xxh32_intdigest

from ticketknn.features.reading import Reading, TextLine
from ticketknn.knn import Block, Categories, Terms, Vectors
from ticketknn.text.services import service_name
from ticketknn.ticket import Status

VERSION = 2
"""Raise it with any change to masks, words or blocks. Vectors and indexes are then redone."""

ONE_HOT_BLOCKS = ("service", "status", "status class")
WORD_BLOCKS = ("words", "title", "headline", "phrases", "values")
TEXT_BLOCKS = ("meaning", *WORD_BLOCKS)

HEADLINE_COUNT = 2.0
"""A word in the headline counts as this many at the start of the text."""
HALF_WEIGHT_WORDS = 80
"""A word counts half after this many: a report starts with its point, and ends with its dumps."""
MOST_ERROR_LINES = 12


class Field(IntEnum):
    """All terms share one inverted index, and each is hashed with its field as the seed."""

    WORD = 1
    TITLE = 2
    PAIR = 3
    VALUE = 4
    LINE = 5
    TRACE = 6
    FAMILY = 7
    SERVICE = 8
    LOG = 9
    FLAG = 10


class Subject(NamedTuple):
    """A ticket or a query, with the service and status that it was given or that it names."""

    reading: Reading
    service: str | None
    status: Status | None

    @classmethod
    def of(cls, reading: Reading, service: str | None, status: Status | None) -> "Subject":
        return cls(
            reading,
            service_name(service) if service else reading.service,
            reading.status if status is None else status,
        )


def stored_terms(subject: Subject) -> dict[int, float]:
    """A ticket's side of the word blocks."""
    lines = subject.reading.lines
    return (
        _unit(Field.WORD, _word_counts(subject.reading))
        | _unit(Field.TITLE, Counter(_words(lines[:1])))
        | _unit(Field.VALUE, _value_counts(lines))
        | flags(Field.PAIR, _pairs([*lines, *subject.reading.condensed]))
    )


def one_hot_codes(subject: Subject) -> dict[str, int]:
    """Each one-hot block's category as a number, which is 0 for none."""
    status = subject.status
    is_http = isinstance(status, int) and 100 <= status <= 599
    categories = (subject.service, status, str(status)[0] if is_http else None)
    return dict(zip(ONE_HOT_BLOCKS, map(category_code, categories), strict=True))


def query_row(subject: Subject, vector: Any) -> dict[str, Any]:
    """A query's side of each block. What it lacks is left out, and so out of the distance."""
    reading = subject.reading
    words = _word_counts(reading)
    errors = reading.lines if len(reading.lines) == 1 else reading.error_lines[:MOST_ERROR_LINES]
    row: dict[str, Any] = {
        "words": _unit(Field.WORD, words),
        "title": _unit(Field.TITLE, words),
        "headline": flags(Field.WORD, _words(reading.headlines)),
        "phrases": flags(Field.PAIR, _pairs(errors)),
        "values": _unit(Field.VALUE, _value_counts(reading.lines)),
        **one_hot_codes(subject),
    }
    row = {name: value for name, value in row.items() if value}
    return row if vector is None else row | {"meaning": vector}


def make_blocks(
    vectors: Vectors, words: Terms, columns: Mapping[str, ArrayLike]
) -> dict[str, Block]:
    """The stored rows, as the core sees them."""
    weighted, held = words._replace(weighted=True), words
    return {
        "meaning": vectors,
        "words": weighted,
        "title": weighted,
        "headline": held,
        "phrases": held,
        "values": weighted,
        **{name: Categories(columns[name]) for name in ONE_HOT_BLOCKS},
    }


def term(field: Field, text: str) -> int:
    return xxh3_64_intdigest(text.encode(), field)


def flags(field: Field, texts: Iterable[str]) -> dict[int, float]:
    return {xxh3_64_intdigest(text.encode(), field): 1.0 for text in texts}


def category_code(category: Status | None) -> int:
    return (
        0
        if category in (None, "")
        else xxh32_intdigest(str(category).casefold().encode()) // 2 or 1
    )


def _unit(field: Field, counts: Mapping[str, float]) -> dict[int, float]:
    """Damped counts, as a vector of length 1."""
    weights = [math.log1p(2 * count) for count in counts.values()]
    length = math.hypot(*weights)
    return {
        xxh3_64_intdigest(text.encode(), field): weight / length
        for text, weight in zip(counts, weights, strict=True)
    }


def _word_counts(reading: Reading) -> dict[str, float]:
    counts = dict.fromkeys(_words(reading.headlines), HEADLINE_COUNT)
    position = 0
    for line in reading.lines[1:]:
        share = HALF_WEIGHT_WORDS / (HALF_WEIGHT_WORDS + position)
        for word in line.words:
            counts[word] = counts.get(word, 0) + share
        position += len(line.words)
    return counts


def _value_counts(lines: Iterable[TextLine]) -> Counter[str]:
    return Counter(chain.from_iterable(line.values for line in lines))


def _words(lines: Iterable[TextLine]) -> Iterable[str]:
    return chain.from_iterable(line.words for line in lines)


def _pairs(lines: Iterable[TextLine]) -> Iterable[str]:
    return chain.from_iterable(line.pairs for line in lines)
