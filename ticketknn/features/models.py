"""Finding an embedding model on disk, and downloading it the one time that it is not there."""

import os
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import platformdirs
import xxhash

from ticketknn.errors import ModelError

DEFAULT = "all-MiniLM-L6-v2"
ALIASES = {
    "default": DEFAULT,
    DEFAULT: DEFAULT,
    f"sentence-transformers/{DEFAULT}": DEFAULT,
    "multilingual": "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
}
FOLDER_VARIABLE = "TICKETKNN_MODEL_DIR"

ONNX_FILES = ("tokenizer.json", "onnx/model_quantized.onnx")
DEFAULT_REPOSITORY = "Xenova/all-MiniLM-L6-v2"
DEFAULT_COMMIT = "751bff37182d3f1213fa05d7196b954e230abad9"
DEFAULT_FINGERPRINT = "654e0ef31141547f"
HUB_TIMEOUT_SECONDS = 10

MODEL_SUFFIXES = (".json", ".txt", ".model", ".safetensors")
"""The files of a sentence-transformers model. Pickled weights (.bin) are never read."""


@dataclass(frozen=True, slots=True)
class Model:
    """A model's files. Two models with one fingerprint give the same vectors."""

    name: str
    folder: Path
    fingerprint: str

    @property
    def is_default(self) -> bool:
        return self.fingerprint == DEFAULT_FINGERPRINT


def model_name(given: str) -> str:
    """The name under which a history remembers a model."""
    if given in ALIASES:
        return ALIASES[given]
    folder = Path(given).expanduser()
    return str(folder.resolve()) if folder.is_dir() else given


def cache_folder() -> Path:
    return platformdirs.user_cache_path("ticketknn")


def find_model(name: str) -> Model:
    if name == DEFAULT and FOLDER_VARIABLE not in os.environ:
        return Model(name, _default_folder(), DEFAULT_FINGERPRINT)
    if name == DEFAULT:
        folder = Path(os.environ[FOLDER_VARIABLE]).expanduser()
        if not _is_default(folder):
            raise ModelError(f"{folder} does not hold the default model. {_how_to_supply(name)}")
    elif Path(name).is_absolute():
        folder = Path(name)
    else:
        folder = _download(name, _repository(name), [f"*{suffix}" for suffix in MODEL_SUFFIXES])
    if _is_default(folder):
        return Model(name, folder, DEFAULT_FINGERPRINT)
    files = sorted(file for file in folder.rglob("*") if file.suffix in MODEL_SUFFIXES)
    if not any(file.suffix == ".safetensors" for file in files):
        raise ModelError(f"{folder} holds no model with .safetensors weights.")
    return Model(name, folder, _fingerprint(files))


def _default_folder() -> Path:
    # A link of our own spares each query the import of huggingface_hub.
    link = cache_folder() / DEFAULT_COMMIT
    if all((link / file).is_file() for file in ONNX_FILES):
        return link
    folder = _download(DEFAULT, DEFAULT_REPOSITORY, list(ONNX_FILES), DEFAULT_COMMIT)
    with suppress(OSError):
        link.parent.mkdir(parents=True, exist_ok=True)
        link.unlink(missing_ok=True)
        link.symlink_to(folder, target_is_directory=True)
    return folder


def _repository(name: str) -> str:
    return name if "/" in name else f"sentence-transformers/{name}"


def _download(name: str, repository: str, files: list[str], commit: str | None = None) -> Path:
    os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
    from huggingface_hub import snapshot_download

    fetch = partial(snapshot_download, repository, revision=commit, allow_patterns=files)
    with suppress(OSError):
        folder = Path(fetch(local_files_only=True))
        # An interrupted download leaves a folder without its largest file.
        if _is_default(folder) or (commit is None and any(folder.glob("*.safetensors"))):
            return folder
    try:
        return Path(fetch(etag_timeout=HUB_TIMEOUT_SECONDS))
    except Exception as error:  # the hub's client raises those of its HTTP library too
        raise ModelError(
            f"The model {name} is not on this machine, and huggingface.co did not supply it "
            f"({type(error).__name__}). {_how_to_supply(name)}"
        ) from error


def _how_to_supply(name: str) -> str:
    if name != DEFAULT:
        return "Copy the model's folder here, and pass --model FOLDER to import or reindex."
    return (
        f"Copy {' and '.join(ONNX_FILES)} from https://huggingface.co/{DEFAULT_REPOSITORY} "
        f"into a folder, and set {FOLDER_VARIABLE} to it."
    )


def _is_default(folder: Path) -> bool:
    files = [folder / file for file in ONNX_FILES]
    return all(map(Path.is_file, files)) and _fingerprint(files) == DEFAULT_FINGERPRINT


def _fingerprint(files: Iterable[Path]) -> str:
    digest = xxhash.xxh3_64()
    for file in files:
        with file.open("rb") as content:
            while chunk := content.read(1 << 20):
                digest.update(chunk)
    return digest.hexdigest()
