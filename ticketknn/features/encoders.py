"""Turning text into vectors: the default model on ONNX Runtime, any other on torch."""

import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from ticketknn.errors import MissingExtraError, ModelError
from ticketknn.features.models import ONNX_FILES, Model, cache_folder

Vector = NDArray[np.float32]

MOST_TOKENS = 256


class Encoder(Protocol):
    def encode(self, texts: Iterable[str], *, many: bool = False) -> list[Vector]:
        """A unit vector for each text. `many` asks for every core to be used."""

    def knows(self, text: str) -> bool:
        """Whether the model's vocabulary spells all of `text`."""


def load_encoder(model: Model) -> Encoder:
    # Both are read at import, and nothing else stops all of either library's telemetry.
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
    try:
        return OnnxEncoder(model) if model.is_default else TorchEncoder(model)
    except MissingExtraError:
        raise
    except Exception as error:  # these libraries' errors share no narrower base
        raise ModelError(f"Cannot load the model in {model.folder.resolve()}: {error}") from error


class OnnxEncoder:
    """all-MiniLM-L6-v2 in int8.

    Each text is run alone and unpadded: int8 ranges are found anew for each call, so in a batch
    a text's vector would depend on the others.
    """

    def __init__(self, model: Model) -> None:
        tokenizer, network = (model.folder / file for file in ONNX_FILES)
        self._tokenizer = _load_tokenizer(tokenizer)
        self._session = _load_session(network, model.fingerprint)
        self._unknown = self._tokenizer.token_to_id("[UNK]")

    def encode(self, texts: Iterable[str], *, many: bool = False) -> list[Vector]:
        if not many:
            return list(map(self._encode, texts))
        from ticketknn.features.threads import parallel_map

        return parallel_map(self._encode, texts)

    def knows(self, text: str) -> bool:
        return self._unknown not in self._tokenizer.encode(text).ids

    def _encode(self, text: str) -> Vector:
        *ids, end = self._tokenizer.encode(text).ids
        tokens = np.array([[*ids[: MOST_TOKENS - 1], end]], dtype=np.int64)
        inputs = {
            "input_ids": tokens,
            "attention_mask": np.ones_like(tokens),
            "token_type_ids": np.zeros_like(tokens),
        }
        mean: Vector = self._session.run(None, inputs)[0][0].mean(axis=0)
        return mean / np.linalg.norm(mean)


class TorchEncoder:
    """Any sentence-transformers model."""

    def __init__(self, model: Model) -> None:
        try:
            from sentence_transformers import SentenceTransformer
            from transformers.utils.logging import disable_progress_bar
        except ImportError as error:
            raise MissingExtraError(f"The model {model.name}", "models") from error
        disable_progress_bar()  # type: ignore[no-untyped-call]
        self._model = SentenceTransformer(
            str(model.folder), local_files_only=True, model_kwargs={"use_safetensors": True}
        )

    def encode(self, texts: Iterable[str], *, many: bool = False) -> list[Vector]:
        return list(self._model.encode(list(texts), normalize_embeddings=True))

    def knows(self, text: str) -> bool:
        tokenizer = self._model.tokenizer
        return tokenizer.unk_token not in tokenizer.tokenize(text)


def _load_tokenizer(path: Path) -> Any:
    """The tokenizer, without the padding and truncation that its file asks for."""
    from tokenizers import Tokenizer

    tokenizer: Any = Tokenizer.from_file(str(path))
    if hasattr(tokenizer, "compile"):  # tokenizers 1; sentence-transformers still needs 0.x
        tokenizer.padding = tokenizer.truncation = None
        return tokenizer.compile()
    tokenizer.no_padding()
    tokenizer.no_truncation()
    return tokenizer


def _load_session(path: Path, fingerprint: str) -> Any:
    """Optimizing the graph takes twice as long as loading it, so the result is cached."""
    import onnxruntime as ort

    def session(file: Path, level: Any, save_as: Path | None = None) -> Any:
        options = ort.SessionOptions()
        options.intra_op_num_threads = 1
        options.log_severity_level = 4
        options.graph_optimization_level = level
        options.optimized_model_filepath = str(save_as or "")
        return ort.InferenceSession(file, options, providers=["CPUExecutionProvider"])

    levels = ort.GraphOptimizationLevel
    optimized = cache_folder() / f"{fingerprint}-{ort.__version__}.onnx"
    with suppress(Exception):  # not cached yet, or damaged
        return session(optimized, levels.ORT_DISABLE_ALL)
    draft = optimized.with_suffix(f".{os.getpid()}.onnx")
    with suppress(Exception):  # the cache is read-only or full
        draft.parent.mkdir(parents=True, exist_ok=True)
        session(path, levels.ORT_ENABLE_EXTENDED, save_as=draft)
        draft.replace(optimized)
    with suppress(OSError):
        draft.unlink()
    return session(path, levels.ORT_ENABLE_EXTENDED)
