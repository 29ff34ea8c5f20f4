"""What turns text into vectors, and how one is loaded for a model."""

from collections.abc import Iterable
from contextlib import suppress
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from ticketknn.errors import ModelError, TicketknnError
from ticketknn.features.models import Model, cache_folder

Vector = NDArray[np.float32]


class Encoder(Protocol):
    def encode(self, texts: Iterable[str]) -> list[Vector]:
        """A unit vector for each text."""

    def knows(self, text: str) -> bool:
        """Whether the model's vocabulary spells all of `text`."""


def load_encoder(model: Model) -> Encoder:
    from ticketknn.features.onnx_encoder import OnnxEncoder

    folder = cache_folder() / "models" / model.fingerprint
    with suppress(Exception):  # The model is not prepared yet, or its copy is damaged.
        return OnnxEncoder.prepared(model, folder)
    from ticketknn.features.preparing import prepare

    try:
        return prepare(model, folder)
    except TicketknnError:
        raise
    except Exception as error:  # These libraries' errors share no narrower base.
        raise ModelError(f"Cannot load the model in {model.folder.resolve()}: {error}") from error
