"""Load a model with sentence-transformers and torch, to export it to ONNX or to run it there."""

import logging
import os
import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"  # The hub's client reads this when it is imported.

import numpy as np
import torch
from numpy.typing import NDArray
from sentence_transformers import SentenceTransformer
from transformers.utils.logging import disable_progress_bar

from ticketknn.features.models import Model
from ticketknn.features.plans import Plan

SAMPLES = (
    "OOMKilled",
    "Cannot write /var/lib/db: 磁盘空间不足",
    "The export stops halfway. " * 120,
)
"""An exported network must give these texts the vectors that the model itself gives."""


class TorchEncoder:
    """Any sentence-transformers model, at the price of seconds to start."""

    def __init__(self, model: Model) -> None:
        disable_progress_bar()  # type: ignore[no-untyped-call]
        self._model = SentenceTransformer(
            str(model.folder),
            device="cpu",
            local_files_only=True,
            model_kwargs={"use_safetensors": True},
        )

    def encode(self, texts: Iterable[str]) -> list[NDArray[np.float32]]:
        return list(self._model.encode(list(texts), normalize_embeddings=True))

    def knows(self, text: str) -> bool:
        tokenizer = self._model.tokenizer
        return tokenizer.unk_token not in tokenizer.tokenize(text)

    def export(self, network: Path, tokenizer_file: Path) -> Plan:
        """Write all of the model's modules as one network, and its tokenizer beside it."""
        model, tokenizer = self._model, self._model.tokenizer
        example = torch.tensor([tokenizer(SAMPLES[1])["input_ids"]])
        with _quietly():
            torch.onnx.export(
                _Whole(model).float().eval(),
                (example,),
                network,
                input_names=["input_ids"],
                dynamic_shapes=({1: torch.export.Dim.DYNAMIC},),
                dynamo=True,
                verbose=False,
            )
        tokenizer.backend_tokenizer.save(str(tokenizer_file), pretty=False)
        prompt = model.prompts.get(model.default_prompt_name or "") or ""
        return Plan(model.max_seq_length or 512, tokenizer.unk_token_id, None, prompt)


class _Whole(torch.nn.Module):
    """A model as a function from one text's tokens to its vector."""

    def __init__(self, model: SentenceTransformer) -> None:
        super().__init__()
        self.model = model

    def forward(self, input_ids: torch.Tensor) -> torch.Tensor:
        features = {"input_ids": input_ids, "attention_mask": torch.ones_like(input_ids)}
        vectors: torch.Tensor = self.model(features)["sentence_embedding"]
        return vectors


@contextmanager
def _quietly() -> Iterator[None]:
    """The exporter warns about its own internals, which a user can do nothing about."""
    logger = logging.getLogger("torch.onnx")
    level = logger.level
    logger.setLevel(logging.ERROR)
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    finally:
        logger.setLevel(level)
