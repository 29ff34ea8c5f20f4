"""What a model is given to embed, and how much of a text that is."""

from collections.abc import Iterable
from functools import cached_property
from itertools import tee
from typing import NamedTuple

import numpy as np
from xxhash import xxh3_64_hexdigest

from ticketknn.features.encoders import Encoder, load_encoder
from ticketknn.features.featurizer import VERSION
from ticketknn.features.gist import gist
from ticketknn.features.models import Model
from ticketknn.features.reading import Reading
from ticketknn.knn.vectors import Bytes, quantize
from ticketknn.text.regex import Regex

FOREIGN = Regex(r"[^\x00-\x7f]+", example="连接池已耗尽")
MOST_CHARACTERS = 2000
FOREIGN_CHARACTERS_IN_A_WORD = 2


class Passage(NamedTuple):
    """The part of a text that the model can read, and what share of the words that is."""

    text: str
    readable: float


class Embedder:
    def __init__(self, model: Model) -> None:
        self.model = model
        self.recipe = f"{VERSION}/{model.fingerprint}"

    @cached_property
    def encoder(self) -> Encoder:
        return load_encoder(self.model)

    def passage(self, reading: Reading) -> Passage:
        """The text to embed, without the runs of characters that the model cannot spell.

        MiniLM reads most Chinese as [UNK], which would make unrelated texts look alike.
        """
        text = reading.passage()[:MOST_CHARACTERS]
        unknown = [run for run in FOREIGN.findall(text) if not self.encoder.knows(run)]
        if not unknown:
            return Passage(text, 1.0)
        words = FOREIGN.sub(lambda run: " " if run[0] in unknown else run[0], text).split()
        lost = sum(map(len, unknown)) / FOREIGN_CHARACTERS_IN_A_WORD
        return Passage(" ".join(words), len(words) / (len(words) + lost))

    def digest(self, passage: Passage) -> str:
        """Tickets with the same digest can share a vector."""
        return xxh3_64_hexdigest(f"{self.model.fingerprint}\n{passage.text}".encode())

    def embed(self, texts: Iterable[str]) -> list[Bytes]:
        """An empty text gets zeros, which are near to nothing."""
        texts, again = tee(texts)  # They stay lazy, so that reading overlaps embedding.
        return [
            quantize(vector) if text else np.zeros(len(vector), np.int8)
            for vector, text in zip(self.encoder.encode(texts), again, strict=True)
        ]

    def shortened(self, passage: Passage) -> str:
        """What is embedded of a ticket. Whoever chose another model wants all that it can do."""
        return gist(passage.text) if self.model.is_default else passage.text
