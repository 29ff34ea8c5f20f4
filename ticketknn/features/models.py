"""Find an embedding model's files by its name, and identify them by their content."""

import os
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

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

MODEL_SUFFIXES = (".json", ".txt", ".model", ".safetensors")
"""The files of a sentence-transformers model. Pickled weights (.bin) are never read."""
PUBLISHED_NETWORK = "onnx/model.onnx"
"""Where a sentence-transformers model keeps its ONNX file, if it has one."""


class Model(NamedTuple):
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
        return Model(name, _fetched(name, DEFAULT_REPOSITORY, DEFAULT_COMMIT), DEFAULT_FINGERPRINT)
    if name == DEFAULT:
        folder = Path(os.environ[FOLDER_VARIABLE]).expanduser()
        if not _is_default(folder):
            raise ModelError(f"{folder} does not hold the default model. {_how_to_supply(name)}")
    elif Path(name).is_absolute():
        folder = Path(name)
    else:
        folder = _fetched(name, name if "/" in name else f"sentence-transformers/{name}", None)
    if _is_default(folder):
        return Model(name, folder, DEFAULT_FINGERPRINT)
    files = sorted(file for file in folder.rglob("*") if file.suffix in MODEL_SUFFIXES)
    if not any(file.suffix == ".safetensors" for file in files):
        if not (folder / PUBLISHED_NETWORK).is_file():
            raise ModelError(f"{folder} holds no weights in .safetensors or {PUBLISHED_NETWORK}.")
        files += sorted(folder.glob(f"{PUBLISHED_NETWORK}*"))
    return Model(name, folder, _fingerprint(files))


def _fetched(name: str, repository: str, commit: str | None) -> Path:
    """The model's folder in the hub's cache, after downloading it if need be."""
    # A link of our own spares each query the import of huggingface_hub.
    link = cache_folder() / (commit or xxhash.xxh3_64_hexdigest(repository.encode()))
    if _is_whole(link, commit) or (not commit and (link / PUBLISHED_NETWORK).is_file()):
        return link
    from ticketknn.features import hub

    try:
        folder = hub.cached(repository, ONNX_FILES[0] if commit else "config.json", commit)
        if not (folder and _is_whole(folder, commit)):
            folder = hub.download(repository, commit, _default_files if commit else _model_files)
        if commit and not _is_default(folder):
            raise ModelError(f"the files in {folder} are damaged, so delete that folder")
    except (ModelError, ValueError) as error:  # A malformed name raises ValueError.
        raise ModelError(
            f"The model {name} is not on this machine, and cannot be downloaded: {error}. "
            f"{_how_to_supply(name)}"
        ) from error
    with suppress(OSError):
        link.parent.mkdir(parents=True, exist_ok=True)
        link.unlink(missing_ok=True)
        link.symlink_to(folder, target_is_directory=True)
    return folder


def _default_files(_listed: list[str]) -> Sequence[str]:
    return ONNX_FILES


def _model_files(listed: list[str]) -> Sequence[str]:
    """The files to download. The weights come last, so a folder that has them is whole."""
    settings = [file for file in listed if file.endswith(MODEL_SUFFIXES[:-1])]
    network = sorted((file for file in listed if file.startswith(PUBLISHED_NETWORK)), reverse=True)
    weights = [file for file in listed if file.endswith(".safetensors")]
    weights.sort(key=lambda file: "/" not in file)
    return [*settings, *network, *weights] if network or weights else []


def _is_whole(folder: Path, commit: str | None) -> bool:
    if commit:
        return all((folder / file).is_file() for file in ONNX_FILES)
    return any(file.is_file() for file in folder.glob("*.safetensors"))


def _how_to_supply(name: str) -> str:
    if name != DEFAULT:
        return "To do without a download, copy its folder here and pass --model FOLDER."
    return (
        f"To do without a download, copy {' and '.join(ONNX_FILES)} from "
        f"https://huggingface.co/{DEFAULT_REPOSITORY} into a folder, "
        f"and set {FOLDER_VARIABLE} to it."
    )


def _is_default(folder: Path) -> bool:
    files = [folder / file for file in ONNX_FILES]
    return all(map(Path.is_file, files)) and _fingerprint(files) == DEFAULT_FINGERPRINT


def _fingerprint(files: Sequence[Path]) -> str:
    """A hash of the files' content, which is remembered until one of them is touched."""
    stamps = [(s.st_ino, s.st_size, s.st_mtime_ns, s.st_ctime_ns) for s in map(Path.stat, files)]
    key = xxhash.xxh3_64_hexdigest(repr((files, stamps)).encode())
    note = cache_folder() / "fingerprints" / key
    with suppress(OSError):
        if remembered := note.read_text():
            return remembered
    digest = xxhash.xxh3_64()
    for file in files:
        with file.open("rb") as content:
            while chunk := content.read(1 << 20):
                digest.update(chunk)
    with suppress(OSError):
        note.parent.mkdir(parents=True, exist_ok=True)
        note.write_text(digest.hexdigest())
    return digest.hexdigest()
