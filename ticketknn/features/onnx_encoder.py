"""Encode text with a tokenizer and an ONNX network, from a folder that `preparing` has filled."""

import json
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import NDArray

from ticketknn.features.models import Model
from ticketknn.features.networks import NETWORK, Network
from ticketknn.features.plans import Plan
from ticketknn.features.threads import parallel_map
from ticketknn.features.tokenizing import Tokenizer

Vector = NDArray[np.float32]

PLAN = "plan.json"
POOLERS: dict[str | None, Callable[[Vector], Vector]] = {
    None: lambda pooled: pooled,
    "mean": lambda tokens: tokens.mean(axis=0),
    "max": lambda tokens: tokens.max(axis=0),
    "cls": lambda tokens: tokens[0],
    "lasttoken": lambda tokens: tokens[-1],
}


class OnnxEncoder:
    """Each text is run alone and unpadded.

    An int8 network finds its ranges anew for each call, so in a batch a text's vector would
    depend on the other texts.
    """

    def __init__(self, model: Model, network: Path, plan: Plan, folder: Path) -> None:
        """`folder` holds the tokenizer."""
        self._plan = plan
        self._network = Network(
            network, is_optimized=network.name == NETWORK, is_integer=model.is_default
        )
        self._tokenizer = Tokenizer(folder)

    @classmethod
    def prepared(cls, model: Model, folder: Path) -> Self:
        plan = Plan(**json.loads((folder / PLAN).read_bytes()))
        return cls(model, folder / NETWORK, plan, folder)

    def encode(self, texts: Iterable[str]) -> list[Vector]:
        return list(parallel_map(self._encode, texts))

    def knows(self, text: str) -> bool:
        return self._plan.unknown_id not in self._tokenizer.ids(text)

    def _encode(self, text: str) -> Vector:
        # A text that is too long keeps the token that marks its end.
        *ids, end = self._tokenizer.ids(self._plan.prompt + text) or [0]
        output = self._network.run([*ids[: self._plan.most_tokens - 1], end])
        vector = POOLERS[self._plan.pooling](output)
        return vector / np.linalg.norm(vector)
